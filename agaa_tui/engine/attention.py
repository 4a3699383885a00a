"""Calls the user once per burst when a person is needed."""

import asyncio
import time
from collections.abc import Callable, Hashable, Iterable

from msgspec import Struct

from agaa_tui.engine.views import Event, Pending

GATHERING = 0.3  # Seconds for the rest of a burst to arrive, and for what passes by itself to pass.


class Need(Struct, frozen=True):
    key: Hashable  # The same for as long as it lasts.
    sort: str  # One alert speaks for the later needs of its sort in that burst.
    message: str
    pending: Pending | None = None
    urgent: bool = False  # Does not wait for the burst to end.


class Attention:
    def __init__(
        self, needs: Callable[[], Iterable[Need]], burst: Callable[[], float], alert: Callable[[Event], None]
    ) -> None:
        self._needs, self._burst, self._alert = needs, burst, alert
        self._told: dict[Hashable, Need] = {}
        self._folded: set[Hashable] = set()
        self._burst_end = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def poke(self) -> None:
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(GATHERING, self._look)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _look(self) -> None:
        self._timer = None
        now, current = time.monotonic(), {need.key: need for need in self._needs()}
        self._told = {key: need for key, need in self._told.items() if key in current}
        self._folded.intersection_update(current)
        new = [need for key, need in current.items() if key not in self._told]
        in_burst = now < self._burst_end
        if in_burst:
            self._folded.update(need.key for need in new)
        # What an alert spoke for gets its own only if the user has dealt with that alert and missed these.
        sorts = {need.sort for need in self._told.values()}
        new = [need for need in new if not (need.key in self._folded and need.sort in sorts)]
        if new and in_burst and not any(need.urgent for need in new):
            self.poke()
        elif new:
            self._burst_end = now + self._burst()
            self._told.update((need.key, need) for need in new)
            first = max(new, key=lambda need: need.urgent)
            more = f" (and {len(new) - 1} more)" if len(new) > 1 else ""
            self._alert(Event("alert", first.message + more, pending=first.pending))
