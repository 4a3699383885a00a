"""When to call the user: once for each burst of needs, and again for what still waits. No I/O."""

import math
from collections.abc import Hashable, Iterable

from msgspec import Struct

from agaa_tui.api import Event, Pending
from agaa_tui.config.schema import Timings
from agaa_tui.text import duration
from agaa_tui.wording import alert_sentence

GATHERING = 0.3  # Seconds for the rest of a burst to arrive, and for what passes by itself to pass.
LONGEST_SILENCE = 3600.0  # Reminders come at doubling intervals, up to this.
MOST_NAMED = 30


class Need(Struct, frozen=True):
    """Something that a person should hear of."""

    key: Hashable  # The same for as long as it lasts.
    about: str | Pending  # A sentence, or a request that is worded only when it is told.
    urgent: bool = False  # Does not wait for the burst to end.
    reminds: bool = True

    @property
    def message(self) -> str:
        return self.about if isinstance(self.about, str) else alert_sentence(self.about)

    @property
    def is_held(self) -> bool:
        return isinstance(self.about, Pending) and self.about.verdict.action == "hold"


class _Told(Struct):
    first_seen: float
    last_told: float | None = None
    reminders: int = 0


class Attention:
    """Remembers what the user has been told, and words the next alert."""

    def __init__(self) -> None:
        self._known: dict[Hashable, _Told] = {}
        self._burst_end = -math.inf

    def next_alert(self, needs: Iterable[Need], timings: Timings, now: float) -> Event | None:
        current = {need.key: need for need in needs}
        self._known = {key: self._known.get(key) or _Told(now) for key in current}
        due = [need for key, need in current.items() if _is_due(need, self._known[key], timings, now)]
        if not due or (now < self._burst_end and not any(need.urgent for need in due)):
            return None
        self._burst_end = now + timings.alert_burst
        due.sort(key=lambda need: (not need.urgent, not need.is_held))
        lines = [self._tell(need, now) for need in due]
        if len(lines) > MOST_NAMED:
            lines[MOST_NAMED:] = [f"And {len(lines) - MOST_NAMED} more. `agaa-tui pending` lists them all."]
        requests = tuple(need.about for need in due if isinstance(need.about, Pending))
        return Event("alert", "\n".join(lines), requests)

    def _tell(self, need: Need, now: float) -> str:
        told = self._known[need.key]
        is_reminder = told.last_told is not None
        told.last_told, told.reminders = now, told.reminders + is_reminder
        return f"Reminder, after {duration(now - told.first_seen)}: " * is_reminder + need.message


def _is_due(need: Need, told: _Told, timings: Timings, now: float) -> bool:
    if told.last_told is None:
        return True
    interval = min(timings.remind * 2.0 ** min(told.reminders, 30), max(LONGEST_SILENCE, timings.remind))
    return need.reminds and timings.remind > 0 and now >= told.last_told + interval
