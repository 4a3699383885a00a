"""Keeps a key from answering a request that the user has not had time to see."""

import asyncio
import math
from collections.abc import Hashable

from textual.message import Message

from agaa_tui.api import Pending
from agaa_tui.model import Refused

SETTLE = 0.5  # Seconds for which a request that appeared by itself takes no answer.
REPEAT_GAP = 0.25  # The same key sooner than this is held down.
LONGEST_DELAY = 1.1  # The longest that a keyboard waits before it starts to repeat.
LOOK_AHEAD = 0.15


class DoesNotApply(Refused):
    """A key that does not fit what is on the screen. Its message goes when that changes."""


def now() -> float:
    """The clock of Textual's events."""
    return Message().time


def as_judged(item: Pending) -> Hashable:
    """What the user must have seen of a request. A script can change while its command stays the same."""
    verdict = item.verdict
    return item.id, item.request.choices, verdict.action == "hold", verdict.findings, verdict.scripts_read


class Press:
    """One use of an action's key, hint or palette entry."""

    def __init__(self, action: str, previous: "Press | None", at: float) -> None:
        self.action = action
        self.at = at
        self.gap = math.inf
        self.repeated = False
        if previous and previous.action == action:
            self.gap = self.at - previous.at
            previous.repeated = True

    async def refuse_if_held_down(self) -> None:
        # Terminals do not report key repeat. The first one looks like a second press, until more follow.
        if REPEAT_GAP <= self.gap < LONGEST_DELAY:
            await asyncio.sleep(LOOK_AHEAD)
        if self.gap < REPEAT_GAP or (self.gap < LONGEST_DELAY and self.repeated):
            raise Refused("A repeated key was ignored. Press it once each time.")

    def refuse_if_unseen(self, changed_at: float, what: str = "request") -> None:
        if self.at - changed_at < SETTLE:
            raise Refused(f"The {what} just changed. Read it, then press again.")
