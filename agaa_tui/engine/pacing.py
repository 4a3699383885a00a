"""The limits that keep Retry, Continue and Expand from looping. Time is always passed in."""

from collections import deque
from dataclasses import dataclass

from msgspec import Struct

from agaa_tui.config.schema import Config
from agaa_tui.model import Request

HOUR = 3600.0
FRUITLESS_EXPANDS = 2


class Pace(Struct, frozen=True):
    """When a rule may click, or why it may not."""

    due: float = 0.0
    objection: str = ""


@dataclass
class _Streak:
    count: int = 0
    ended: float = 0.0  # When the last error left the page.


class Pacing:
    """Counts the recent Retries, Continues and Expands, and says when the next may be pressed."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._errors: dict[str, _Streak] = {}
        self._continues: deque[float] = deque()
        self._expands: dict[str, _Streak] = {}

    def pace(self, request: Request, since: float, now: float) -> Pace:
        timings, limits = self.config.timings, self.config.limits
        if request.kind == "retry":
            count = self._errors.get(_place(request), _Streak()).count
            if count >= limits.retries:
                return Pace(objection=f"The error came back after {count} retries in a row.")
            return Pace(since + min(timings.retry_delay * 2 ** min(count, 30), HOUR))
        if request.kind == "continue":
            while self._continues and self._continues[0] < now - HOUR:
                self._continues.popleft()
            if (count := len(self._continues)) >= limits.continues_per_hour:
                return Pace(objection=f"Continue was pressed {count} times this hour, and it spends quota.")
        if request.kind == "expand" and (streak := self._expands.get(request.target)):
            if streak.count >= FRUITLESS_EXPANDS:
                return Pace(objection="Expand showed no prompt, so it is not pressed again.")
            return Pace(streak.ended + timings.expand_interval)
        return Pace()

    def appeared(self, request: Request, now: float) -> None:
        if request.kind == "retry":
            quiet_since = now - self.config.timings.retry_reset
            streak = self._errors.get(_place(request))
            if streak and streak.ended < quiet_since:
                del self._errors[_place(request)]
        if request.kind not in ("expand", "unknown") and request.target in self._expands:
            self._expands[request.target].count = 0

    def pressed(self, request: Request, now: float, step: int = 1) -> None:
        """Counts a rule's click as it is sent. A `step` of -1 takes back one that did not land."""
        if request.kind == "continue":
            if step > 0:
                self._continues.append(now)
            elif self._continues:
                self._continues.pop()
        elif request.kind in ("retry", "expand"):
            is_retry = request.kind == "retry"
            streaks, key = (self._errors, _place(request)) if is_retry else (self._expands, request.target)
            streak = streaks.setdefault(key, _Streak())
            streak.count, streak.ended = max(0, streak.count + step), now

    def toggled(self, request: Request) -> None:
        """Our Expand gave way to another Expand, which would only fold the step again."""
        self._expands.setdefault(request.target, _Streak()).count = FRUITLESS_EXPANDS

    def left(self, request: Request, now: float, *, answered: bool) -> None:
        if request.kind == "retry":
            if streak := self._errors.get(_place(request)):
                streak.ended = now
        elif answered and request.kind != "unknown":
            self._errors.pop(_place(request), None)


def _place(request: Request) -> str:
    return request.conversation or request.target
