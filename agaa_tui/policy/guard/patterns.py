"""Rows that hold a program by its subcommand and flags.

Commas divide a row's patterns. In a pattern:

    stack rm      these subcommands, first and in order; options and their values may stand between
    a|b, delete-* alternatives and globs, in lower case
    ...           any words before the next one
    -f|--force    the flag is present, in any place, cluster or abbreviation; /s likewise
    !-n           this flag or word is absent
"""

import re
from fnmatch import fnmatchcase
from functools import cache

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, Inspector, for_programs

_FLAG = re.compile(r"[-+].|/[\w?]+(?::\S*)?$")


def hold(check: str, effect: str, rows: dict[str, str]) -> list[tuple[str, Inspector]]:
    """`rows` maps programs to their patterns, which commas divide. An empty pattern is any use."""
    return [
        entry
        for programs, patterns in rows.items()
        for entry in for_programs(programs, _row(check, effect, patterns))
    ]


def _row(check: str, effect: str, patterns: str) -> Inspector:
    def inspect(call: Call) -> Findings:
        for pattern in patterns.split(","):
            matched = match(call, pattern)
            if matched is not None and not call.only_pretends():
                yield Finding(check, f"{' '.join([call.program, *matched])} {effect}")
                return

    return inspect


def match(call: Call, pattern: str) -> list[str] | None:
    """The words and flags by which the call fits the pattern, or None."""
    subcommands, tokens = _parsed(pattern)
    matched = _subcommand(call.texts, subcommands)
    if matched is None:
        return None
    for token in tokens:
        if token[0] == "!" and any(_is_present(call, item) for item in token[1:].split("|")):
            return None
        if token[0] in "-/":
            flag = next((flag for flag in token.split("|") if call.has(flag)), None)
            if flag is None:
                return None
            matched.append(flag)
    return matched


@cache
def _parsed(pattern: str) -> tuple[list[str], list[str]]:
    """Its subcommands, and its conditions on flags."""
    tokens = pattern.split()
    return [each for each in tokens if each[0] not in "-/!"], [each for each in tokens if each[0] in "-/!"]


def _is_present(call: Call, item: str) -> bool:
    return call.has(item) if item[0] in "-/" else any(_fits(text.lower(), item) for text in call.texts)


def _fits(text: str, token: str) -> bool:
    names = token.split("|")
    return text in names or ("*" in token and any(fnmatchcase(text, name) for name in names))


def _subcommand(texts: list[str], tokens: list[str]) -> list[str] | None:
    """Any word after a flag may be that flag's value, so it is tried both as a subcommand and skipped."""
    reached: dict[int, list[str]] = {0: []}  # Tokens used so far, and the words that fitted them.
    after_flag = False
    for text in texts:
        if len(tokens) in reached or not reached:
            break
        if _FLAG.match(text):
            after_flag = "=" not in text
            continue
        following = dict(reached) if after_flag else {}
        for used, fitted in reached.items():
            if tokens[used] == "...":
                following[used] = fitted
                used += 1
            if _fits(text.lower(), tokens[used]):
                following[used + 1] = [*fitted, text[:40]]
        reached, after_flag = following, False
    return reached.get(len(tokens))
