"""The words of a rule's command prefix, and whether a command has a flag however it is spelled."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.programs import invocation_of
from agaa_tui.policy.shells.powershell_aliases import ALIASES, command_name
from agaa_tui.policy.shells.programs import program_name

TAKES_PROSE = re.compile(r"-[a-z]*m|--message|--body|--title")

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")
_LETTERS = re.compile(r"-[a-z]{1,5}")  # As in `rm -rf`. A longer word is a flag such as find's `-delete`.
_SWITCHES = re.compile(r"(?:/[a-z?](?::\w+)?)+")
# Long flags whose first letter means the same to nearly every program that has both.
_ALSO_A_LETTER = frozenset(
    {"--recursive", "--force", "--yes", "--all", "--global", "--delete", "--in-place", "--volumes", "--write"}
)


@lru_cache(maxsize=4096)
def words_of(prefix: str) -> tuple[str, ...]:
    """Quotes group words. A backslash is an ordinary character, as in a Windows path."""
    return tuple(_QUOTED.sub(r"\1\2", word) for word in _WORD.findall(prefix))


def as_prefix(texts: Sequence[str]) -> str:
    def quoted(text: str) -> str:
        if text and not re.search(r"""[\s"']""", text):
            return text
        return "'" + text.replace("'", """'"'"'""") + "'" if '"' in text else f'"{text}"'

    return " ".join(map(quoted, texts))


def texts_of(part: Part) -> list[str]:
    return [word.text for word in part.words]


@lru_cache(maxsize=4096)
def programs_named(word: str) -> frozenset[str]:
    """The programs that a prefix's first word stands for in one shell or another."""
    name = word.lower()
    return frozenset({name, ALIASES.get(name, name), command_name(name, [Word("-Uri")]), program_name(name)})


def is_flag(text: str, part: Part) -> bool:
    """Takes lower case. Windows programs have switches such as `/s`."""
    return text.startswith("-") or (part.shell != "bash" and _SWITCHES.fullmatch(text) is not None)


def has_flag(part: Part, flag: str) -> bool:
    """Takes lower case. `-rf` is found in `-fr`, `-r -f`, `--recursive --force` and `-Recurse -Force`."""
    given = [text for word in part.words[1:] if is_flag(text := word.text.lower(), part)]
    names = [text.partition("=")[0] for text in given]
    if flag in given or flag in names or ("*" in flag and any(fnmatchcase(text, flag) for text in given)):
        return True
    if flag.startswith("--") and flag in invocation_of(part).flags:  # Given by another of its names.
        return True
    if flag == "--fix" and not {"--fix-only", "--add-noqa"}.isdisjoint(names):
        return True
    if flag.startswith("/"):
        switches = {switch for text in given if text.startswith("/") for switch in text.split("/")}
        return switches.issuperset(flag.split("/"))
    if flag.startswith("--") and any(len(name) > 2 and flag.startswith(name) for name in names):
        return True
    letters = _letters(flag, part)
    if part.shell == "powershell" and "-" in part.program:
        names = [name.partition(":")[0] for name in names if len(name) > 1]
        if any(flag.startswith(name) or name.startswith(flag) for name in names):
            return True
        return bool(letters) and letters <= {name[1] for name in names}
    return bool(letters) and letters <= {letter for name in names for letter in _letters(name, part)}


def _letters(flag: str, part: Part) -> set[str]:
    if flag in _ALSO_A_LETTER:
        return {flag[2]}
    return set(flag[1:]) if _LETTERS.fullmatch(flag) and invocation_of(part).row.style != "word" else set()


def may_hide_words(part: Part) -> bool:
    """Whether a variable, a substitution or `xargs` could add any flag or word when it runs."""
    return part.more_arguments or any(
        word.computed
        and re.match(r"-*[$%`(@]", word.text) is not None
        and not re.match(r"[$%][\w{}:%]+[\\/]", word.text)
        and not TAKES_PROSE.fullmatch(before.text)
        for before, word in zip(part.words, part.words[1:], strict=False)
    )
