"""Finds what needs a person, and calls them: once for each burst, and again for what still waits."""

import asyncio
import math
from collections.abc import Callable, Hashable, Iterable, Iterator

from msgspec import Struct

from agaa_tui import tasks
from agaa_tui.api import Event, Pending
from agaa_tui.config.schema import Config, Timings
from agaa_tui.engine import clock
from agaa_tui.engine.background import Background
from agaa_tui.engine.endpoints import Endpoints
from agaa_tui.engine.events import Events, Notices
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.queue import Entry, Lane, Queue
from agaa_tui.text import duration
from agaa_tui.wording import (
    alert_sentence,
    blind_spot,
    brief,
    finished_sentence,
    question_sentence,
    waits_in_background,
)

GATHERING = 0.3  # Seconds for the rest of a burst to arrive, and for what passes by itself to pass.
LONGEST_SILENCE = 3600.0  # Reminders come at doubling intervals, up to this.
MOST_NAMED = 30
SLOW_RESTORE_POINT = 60.0  # Seconds for which an agent may wait for one before the user is told.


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


class Needs:
    """Looks shortly after each change, and once a second, for anything that the user has not been told."""

    def __init__(
        self,
        queue: Queue,
        endpoints: Endpoints,
        background: Background,
        gate: Gate,
        notices: Notices,
        events: Events,
        config: Callable[[], Config],
    ) -> None:
        self._queue, self._endpoints, self._background = queue, endpoints, background
        self._gate, self._notices, self._events, self._config = gate, notices, events, config
        self._attention = Attention()
        self._finished: set[Hashable] = set()
        self._timer: asyncio.TimerHandle | None = None

    def look_soon(self) -> None:
        self._timer = self._timer or tasks.later(GATHERING, self._look, "raising an alert")

    def _look(self) -> None:
        self._timer = None
        if self._gate.is_closing:
            return
        lanes = [each for each in self._queue.lanes.values() if not self._gate.follows(each.panel.target)]
        finished = {need.key: need for need in self._finished_agents(lanes)}
        for key in finished.keys() - self._finished:
            self._events.emit(Event("finished", finished[key].message))
        self._finished = set(finished)
        needs = (*self._faults(), *self._requests(lanes), *finished.values())
        if alert := self._attention.next_alert(needs, self._config().timings, clock.now()):
            self._events.emit(alert)

    def _faults(self) -> Iterator[Need]:
        if stopped := self._gate.stopped:
            yield Need(stopped, f"Automatic answers have stopped. {stopped}", urgent=True)
        for failure in self._notices.failures():
            yield Need(failure, failure, urgent=True, reminds=False)
        for loss in self._endpoints.lost.values():
            yield Need(loss, loss.message, urgent=True, reminds=False)

    def _requests(self, lanes: list[Lane]) -> Iterator[Need]:
        visited = {lane: self._background.will_visit(lane) for lane in lanes}
        with_requests = {ticket.request.conversation for ticket in self._queue.entries}
        for entry in self._queue.listed():
            if entry.lane in visited and self._needs_person(entry, will_visit=visited[entry.lane]):
                yield Need((entry.id, entry.ticket.plan.verdict.action == "hold"), self._queue.view(entry))
            if (since := entry.awaits_restore_point_since) and clock.now() > since + SLOW_RESTORE_POINT:
                yield Need(
                    (entry.id, since), f"{brief(entry.ticket.request)} waits for a slow restore point."
                )
        for lane in lanes:
            target = lane.panel.target
            if trouble := blind_spot(target):
                yield Need((target.id, target.state), trouble)
            if lane.asks_elsewhere and target.conversation not in with_requests:
                yield Need((target.id, target.activity_note), question_sentence(target), reminds=False)
            for each in lane.panel.only_dots():
                if each.id in lane.panel.unreadable or not visited[lane]:
                    yield Need((target.id, each.id), waits_in_background(target, each))

    def _needs_person(self, entry: Entry, *, will_visit: bool) -> bool:
        ticket, panel, place = entry.ticket, entry.lane.panel, entry.place
        if ticket.plan.deferred:  # Nobody is called for a muted request, so it would wait for that for ever.
            return all(
                each.plan.deferred or each.plan.verdict.action == "muted" for each in panel.beside(ticket)
            )
        if ticket.plan.verdict.action != "auto" or place == "in view":
            return ticket.needs_person
        # No rule can answer what is out of sight, unless a visit brings it into view.
        is_elsewhere = place == "background" or self._background.is_away(panel.target.id)
        return not (will_visit and is_elsewhere) or ticket.request.conversation in panel.unreadable

    def _finished_agents(self, lanes: list[Lane]) -> Iterator[Need]:
        """The page and the hook can tell of the same conversation."""
        for panel in (lane.panel for lane in lanes if lane.panel.has_finished(clock.now())):
            agent = panel.target.conversation or panel.target.id
            yield Need(("finished", agent), finished_sentence(panel.target), reminds=False)
