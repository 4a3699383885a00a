"""Whether a command fits a pattern such as `stash drop|clear` or `push -f !-n`. rows.py has the notation."""

import re
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agaa_tui.policy.programs.invocation import Invocation

_ALSO_A_FLAG = re.compile(r"\+.|/[\w?]+(?::\S*)?$")  # `+nightly` or `/add`


def fitted(call: "Invocation", patterns: str) -> list[str] | None:
    """The words and flags by which it fits the first pattern that it does fit, or None."""
    for subcommands, conditions in _parsed(patterns):
        words = _subcommands(call, subcommands)
        for condition in conditions if words is not None else ():
            found = next((item for item in condition.lstrip("!").split("|") if _has(call, item)), None)
            if (found is None) != condition.startswith("!"):
                break
            words = [*(words or ()), *filter(None, [found])]
        else:
            if words is not None:
                return words
    return None


@cache
def _parsed(patterns: str) -> list[tuple[list[str], list[str]]]:
    """Of each pattern, its subcommands and its conditions."""
    return [
        ([each for each in tokens if each[0] not in "-/!"], [each for each in tokens if each[0] in "-/!"])
        for tokens in map(str.split, patterns.split(","))
    ]


def _has(call: "Invocation", item: str) -> bool:
    if item[0] in "-/":
        return call.has(item)
    return any(_fits(word.text.lower(), item) for word in (*call.operands, *call.rest))


def _fits(text: str, token: str) -> bool:
    names = token.split("|")
    return text in names or ("*" in token and any(fnmatchcase(text[:200], name) for name in names))


def _subcommands(call: "Invocation", tokens: list[str]) -> list[str] | None:
    """A word that may be the value of a flag is tried both as a subcommand and skipped."""
    reached: dict[int, list[str]] = {0: []}  # Tokens used so far, and the words that fitted them.
    after_flag = False
    for word, may_be_value in call.positions:
        if len(tokens) in reached or not reached:
            break
        if _ALSO_A_FLAG.match(word.text):
            after_flag = True
            continue
        following = dict(reached) if may_be_value or after_flag else {}
        for used, words in reached.items():
            if tokens[used] == "...":
                following[used] = words
                used += 1
            if _fits(word.text.lower(), tokens[used]):
                following[used + 1] = [*words, word.text[:40]]
        reached, after_flag = following, False
    return reached.get(len(tokens))
