"""Whether allow rules' command prefixes cover a line. They read strictly: whole words, and every part."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from msgspec import Struct

from agaa_tui.model import Rule
from agaa_tui.model.rule import listed
from agaa_tui.policy.line_check import Line
from agaa_tui.policy.parts import Part
from agaa_tui.policy.rules.as_meant import with_plain_dashes
from agaa_tui.policy.rules.further_words import (
    diverting_word,
    fetched_urls,
    further_actions,
    urls_sent_to,
    words_outside,
)
from agaa_tui.policy.rules.harmless import changes_environment, is_helper, obstacle, without_plain_settings
from agaa_tui.policy.rules.matching import has_host
from agaa_tui.policy.rules.wording import ANOTHER_ACTION, DEFAULT_BRANCH, OUTSIDE
from agaa_tui.policy.rules.words import (
    as_prefix,
    has_flag,
    may_hide_words,
    programs_named,
    texts_of,
    words_of,
)
from agaa_tui.policy.shells.powershell_aliases import command_name
from agaa_tui.policy.shells.programs import program_name
from agaa_tui.policy.shells.reading import SPLIT_ARGUMENTS, Step
from agaa_tui.text import shorten

NO_RULE = "no rule covers it"


class StepTests(Protocol):
    def only_reads(self, step: Step) -> bool: ...
    def is_safe(self, step: Step) -> bool: ...
    def pushes_for_good(self, step: Step) -> bool: ...


class Prefix(NamedTuple):
    """One item of a rule's `command`."""

    text: str
    words: tuple[str, ...]
    rule: Rule


class Coverage(Struct, frozen=True):
    prefixes: tuple[Prefix, ...]  # Those that cover a part.
    uncovered: tuple[Step, ...]
    gap: str  # Why the whole line is not covered; empty if it is.
    covered: frozenset[int]  # The ids of the steps that a prefix covers, whatever stands around them.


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


@lru_cache(maxsize=16)
def _by_program(rules: tuple[Rule, ...]) -> dict[str, list[Prefix]]:
    """The rules' prefixes under each program that they could be for, the longest first."""
    prefixes = [Prefix(text, words_of(text), rule) for rule in rules for text in listed(rule.command)]
    index: dict[str, list[Prefix]] = {}
    for prefix in sorted(prefixes, key=lambda prefix: (prefix.rule.access == "read", -len(prefix.words))):
        for program in programs_named(prefix.words[0]) if prefix.words else ():
            index.setdefault(program, []).append(prefix)
    return index


def _best_prefix(step: Step, line: Line, index: dict[str, list[Prefix]], tests: StepTests) -> Prefix | None:
    part = step.part
    for program in dict.fromkeys((part.program, program_name(part.words[0].text))) if part.words else ():
        for prefix in index.get(program, ()):
            rule = prefix.rule
            if (
                not starts_with(part, prefix.words)
                or _is_excepted(part, prefix, line)
                or not _has_hosts(part, rule, line)
                or (DEFAULT_BRANCH in listed(rule.unless) and tests.pushes_for_good(step))
            ):
                continue
            if rule.access is None or (rule.access == "read") == tests.only_reads(step):
                return prefix
    return None


def _has_hosts(part: Part, rule: Rule, line: Line) -> bool:
    if rule.host is None:
        return True
    urls = fetched_urls(part) or (urls_sent_to(part, line.places) if rule.access == "write" else [])
    return bool(urls) and all(
        any(has_host(host, url, strict=True) for host in listed(rule.host)) for url in urls
    )


def _is_excepted(part: Part, prefix: Prefix, line: Line) -> bool:
    items = listed(prefix.rule.unless)
    if ANOTHER_ACTION in items and further_actions(part, len(prefix.words)):
        return True
    if OUTSIDE in items and words_outside(part, len(prefix.words), line.places):
        return True
    flags = {flag for item in items for flag in with_plain_dashes(item)}
    return bool(items) and (
        may_hide_words(part) or any(has_flag(part, flag.lower()) or flag in texts_of(part) for flag in flags)
    )


def coverage(line: Line, rules: Sequence[Rule], tests: StepTests, *, reads_are_free: bool) -> Coverage:
    """With `reads_are_free`, the parts that safe mode would run need no prefix."""
    index = _by_program(tuple(rules))
    used: dict[Prefix, None] = {}
    lengths: dict[int, int] = {}  # By the id of a step, how many of its words a prefix spells out.
    uncovered, gaps, covered = [], [], set()
    as_reads: list[Step] = []
    has_reading_rule = False  # Whether a part was covered by a rule for reads only.
    for step in without_plain_settings(line.steps):
        part = step.part
        prefix = _best_prefix(step, line, index, tests)
        named = lengths.get(id(step.wrapper), 0)
        if reads_are_free and tests.is_safe(step):
            as_reads.append(step)
            if not prefix or prefix.rule.access == "read":
                continue
        if prefix:
            used[prefix] = None
            if prefix.rule.access == "read":
                has_reading_rule = True
                as_reads.append(step)
                continue
            lengths[id(step)] = len(prefix.words)
        elif step.wrapper and named >= step.reach:
            lengths[id(step)] = _named_words(step, step.wrapper, named)
        elif has_reading_rule and not part.program and tests.only_reads(step):
            as_reads.append(step)  # The `$x =` of `$x = Get-Content a.txt`.
        elif not is_helper(part, line.places):
            uncovered.append(step)
            gaps.append(f"no rule covers {shorten(as_prefix(texts_of(part)), 60)}")
        if id(step) in lengths and (word := diverting_word(part, lengths[id(step)])):
            gaps.append(f"a command prefix covers {shorten(word, 40)} only if it has that word too")
        elif id(step) in lengths and line.places.inside(".", part.folder):
            covered.add(id(step))
        if (reason := obstacle(part)) and not (as_reads and as_reads[-1] is step):
            gaps.append(f"a command prefix does not cover {reason}")
    if as_reads:
        gaps += _led_astray(line, as_reads, [step for step in line.steps if id(step) in lengths])
    gaps += (f"no command prefix is enough: {each}" for each in line.syntax if each != SPLIT_ARGUMENTS)
    if not line.complete:
        gaps.append("a command prefix does not cover a line that cannot be read in full")
    if not line.places.inside(".", line.folder):
        gaps.append("it runs outside the workspace, which a command prefix does not cover")
    if not used and not (reads_are_free and gaps):
        gaps.insert(0, NO_RULE)
    return Coverage(tuple(used), tuple(uncovered), gaps[0] if gaps else "", frozenset(covered))


def _led_astray(line: Line, as_reads: list[Step], by_prefix: list[Step]) -> list[str]:
    """A `cd` or a setting changes nothing by itself, but can change what an allowed command does."""
    others = [step for step in by_prefix if not any(step is read for read in as_reads)]
    if any(step.part.elsewhere or not line.places.inside(".", step.part.folder) for step in others):
        return ["a part of it runs outside the workspace, which a command prefix does not cover"]
    names = [name for step in as_reads if others and (name := changes_environment(step.part))]
    return [f"a command prefix does not cover setting {name}" for name in names]


def _named_words(step: Step, wrapper: Step, named: int) -> int:
    """How many of a wrapped command's words the rule for its wrapper spells out."""
    unnamed = len(wrapper.part.words) - named
    return max(1, len(step.part.words) - unnamed)
