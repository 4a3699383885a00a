"""Which approved requests are worth a look: those whose effect reaches beyond the project's own files."""

import re
from collections.abc import Sequence

from agaa_tui.model import Decision
from agaa_tui.policy import Context, request_of, tags_of
from agaa_tui.store.history import Repeated

# In the order in which they are listed.
CATEGORIES = ("deploy", "push", "writing tool", "outside path", "install", "outside the sandbox")
_LISTED_AS = {"share": "push"}

# Reading a command takes time, so a summary reads only so much.
_MAX_COMMANDS = 2000
_MAX_CHARACTERS = 400_000

_LIKELY = re.compile(r"push|deploy|publish|release|apply|install|upgrade|--prod|\b(?:add|i|up|sync)\b", re.I)


def find_notable(approved: Sequence[Repeated], context: Context) -> tuple[list[tuple[Repeated, str]], int]:
    """Those worth a look, each with its category, and how many decisions were examined."""
    found: list[tuple[Repeated, str]] = []
    examined, commands, characters = 0, 0, 0
    # A telling word decides nothing. It only puts a command first, in case not all can be read.
    for each in sorted(approved, key=lambda each: not _LIKELY.search(each.decision.subject)):
        if each.decision.kind in ("command", "permission"):
            if commands >= _MAX_COMMANDS or characters >= _MAX_CHARACTERS:
                continue
            commands += 1
            characters += len(each.decision.subject)
        examined += each.count
        if category := category_of(each.decision, context):
            found.append((each, category))
    return sorted(found, key=lambda pair: -pair[0].decision.id), examined


def category_of(decision: Decision, context: Context) -> str:
    """The first of CATEGORIES that applies, or nothing."""
    tags = {_LISTED_AS.get(tag, tag) for tag in tags_of(request_of(decision), context)}
    if decision.kind == "permission":
        tags.add("outside the sandbox")
    return next((category for category in CATEGORIES if category in tags), "")
