"""Whether a command is one that a hold or mute rule names. Unlike an allow rule, these read generously."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from agaa_tui.policy.parts import Part
from agaa_tui.policy.rules.as_meant import bare_prefix, composed
from agaa_tui.policy.rules.words import has_flag, is_flag, may_hide_words, programs_named, texts_of, words_of
from agaa_tui.policy.shells.programs import program_name

_BEFORE_A_STATEMENT = r"""(?i)(?:^|[;&|({}\n"']|(?:\b(?:do|then|else)|/c)\s)\s*"""
_KEYWORDS = ("if", "for", "foreach", "while", "until", "case", "switch", "try", "do", "function")


@lru_cache(maxsize=4096)
def _pattern(prefix: str) -> tuple[tuple[str, ...], str]:
    """The words to look for, and a glob for the whole command if the prefix has a wildcard."""
    text = composed(bare_prefix(prefix)).lower()
    words = words_of(text.removesuffix(":*"))
    return words[:1] + tuple(word for word in words[1:] if word != "*"), f"{text}*" if "*" in text else ""


@lru_cache(maxsize=1024)
def programs_of(prefixes: tuple[str, ...]) -> frozenset[str] | None:
    """The only programs that can resemble these. None if a wildcard or keyword leaves that open."""
    patterns = [_pattern(prefix) for prefix in prefixes]
    if any(glob or (words and words[0] in _KEYWORDS) for words, glob in patterns):
        return None
    return frozenset(name for words, _ in patterns for word in words[:1] for name in programs_named(word))


def starts_a_statement(text: str, prefix: str) -> bool:
    """For a prefix such as `if` or `foreach`, whose first word is the shell's own and so in no command."""
    wanted = _pattern(prefix)[0]
    if not wanted or wanted[0] not in _KEYWORDS:
        return False
    spelled = r"\s*".join(map(re.escape, wanted))
    return re.search(rf"{_BEFORE_A_STATEMENT}{spelled}(?![\w-])", text) is not None


def resembles(part: Part, prefix: str, *, if_unsure: bool) -> bool:
    """By base name and in any case, past options: `git push` is found in `/usr/bin/git -C api push`."""
    wanted, glob = _pattern(prefix)
    if not wanted or not part.words:
        return False
    name = program_name(part.words[0].text) if glob else part.program
    if glob and fnmatchcase(" ".join([name, *texts_of(part)[1:]]).lower(), glob):
        return True
    programs = programs_named(wanted[0])
    if not (
        part.program in programs or _is_written_as(part, programs) or (glob and fnmatchcase(name, wanted[0]))
    ):
        return False
    has_operands = _has_operands(part, [text for text in wanted[1:] if not is_flag(text, part)])
    if not (if_unsure if has_operands is None else has_operands):
        return False
    has_flags = all(has_flag(part, text) for text in wanted[1:] if is_flag(text, part))
    return has_flags or (if_unsure and may_hide_words(part))


def _is_written_as(part: Part, programs: frozenset[str]) -> bool:
    return not programs.isdisjoint(programs_named(part.words[0].text))


def _has_operands(part: Part, operands: list[str]) -> bool | None:
    """Whether the command's first operands are these, or None if that is only known when it runs."""
    before = ""
    for word in part.words[1:]:
        if not operands:
            return True
        text = composed(word.text).lower()
        if text == operands[0] or ("*" in operands[0] and fnmatchcase(text, operands[0])):
            del operands[0]
        elif not (is_flag(text, part) or text.startswith("+") or before.startswith("-")):
            return None if word.computed else False
        before = text
    if operands and (part.more_arguments or may_hide_words(part)):
        return None
    return not operands
