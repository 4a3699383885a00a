"""Command prefixes. One that allows reads strictly; one that holds or mutes reads generously."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from agaa_tui.model import Rule
from agaa_tui.policy.harmless import is_helper, obstacle
from agaa_tui.policy.line_check import Line
from agaa_tui.policy.parts import Part
from agaa_tui.policy.shells.powershell_aliases import command_name
from agaa_tui.policy.shells.programs import program_name
from agaa_tui.policy.shells.reading import Step
from agaa_tui.text import shorten

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")


class Coverage(Struct, frozen=True):
    rules: tuple[Rule, ...]  # Those that cover a part.
    uncovered: tuple[Step, ...]
    gap: str  # Why the rules do not cover the whole line; empty if they do.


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


def starts_with(part: Part, prefix: Sequence[str]) -> bool:
    if not prefix or len(prefix) > len(part.words):
        return False
    texts = [word.text for word in part.words[: len(prefix)]]
    if part.shell == "bash":
        return texts == list(prefix)
    ours, theirs = (name.lower().replace("\\", "/") for name in (texts[0], prefix[0]))
    if ours != theirs and ("/" in ours + theirs or _program(theirs, part) != part.program):
        return False
    if part.shell == "powershell" and "-" in part.program:
        return [text.lower() for text in texts[1:]] == [text.lower() for text in prefix[1:]]
    return texts[1:] == list(prefix[1:])


def _program(name: str, part: Part) -> str:
    return command_name(name, part.words[1:]) if part.shell == "powershell" else program_name(name)


def resembles(part: Part, prefix: Sequence[str]) -> bool:
    """By base name and in any case, past options: `git push` is found in `/usr/bin/git -C api push`."""
    if not prefix or not part.words:
        return False
    if _program(prefix[0], part) not in (part.program, program_name(part.words[0].text)):
        return False
    texts = [word.text.lower() for word in part.words[1:]]
    wanted = [text.lower() for text in prefix[1:]]
    flags = {text.partition("=")[0] for text in texts}.union(texts)
    if not flags.issuperset(text for text in wanted if text.startswith("-")):
        return False
    operands = [text for text in wanted if not text.startswith("-")]
    before = ""
    for word, text in zip(part.words[1:], texts, strict=True):
        if operands and text == operands[0]:
            del operands[0]
        elif not text.startswith(("-", "+")) and not before.startswith("-"):
            return not operands or word.computed
        before = text
    return not operands


def coverage(line: Line, rules: Sequence[Rule]) -> Coverage:
    used: dict[Rule, None] = {}
    lengths: dict[int, int] = {}  # By the id of a step, the length of the longest prefix that it starts with.
    uncovered, gaps = [], []
    for step in line.steps:
        part = step.part
        matching = [rule for rule in rules if starts_with(part, words_of(rule.command or ""))]
        named = lengths.get(id(step.wrapper), 0)
        if matching:
            rule = max(matching, key=lambda rule: len(words_of(rule.command or "")))
            used[rule] = None
            lengths[id(step)] = len(words_of(rule.command or ""))
        elif step.wrapper and named >= step.reach:
            lengths[id(step)] = _named_words(step, step.wrapper, named)
        elif not is_helper(part, line.places):
            uncovered.append(step)
            gaps.append(f"no rule covers {shorten(as_prefix([word.text for word in part.words]), 60)}")
        if reason := obstacle(part):
            gaps.append(f"a command prefix does not cover {reason}")
    if not line.complete:
        gaps.append("a command prefix does not cover what cannot be read")
    if not line.places.inside(".", line.folder):
        gaps.append("it runs outside the workspace, which a command prefix does not cover")
    if not used:
        gaps.insert(0, "no rule covers it")
    return Coverage(tuple(used), tuple(uncovered), gaps[0] if gaps else "")


def _named_words(step: Step, wrapper: Step, named: int) -> int:
    """How many of a wrapped command's words the rule for its wrapper spells out."""
    unnamed = len(wrapper.part.words) - named
    return max(1, len(step.part.words) - unnamed)
