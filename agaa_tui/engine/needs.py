"""Finds what needs a person, and has the alert sent."""

import asyncio
from collections.abc import Callable, Hashable, Iterator

from agaa_tui import tasks
from agaa_tui.api import Event
from agaa_tui.config.schema import Config
from agaa_tui.engine import clock
from agaa_tui.engine.attention import GATHERING, Attention, Need
from agaa_tui.engine.background import Background
from agaa_tui.engine.endpoints import Endpoints
from agaa_tui.engine.entry import Entry, Lane
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.notices import Notices
from agaa_tui.engine.queue import Queue
from agaa_tui.wording import blind_spot, finished_sentence, waits_in_background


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
        for entry in self._queue.listed():
            if entry.lane in visited and self._needs_person(entry, will_visit=visited[entry.lane]):
                yield Need((entry.id, entry.ticket.plan.verdict.action == "hold"), self._queue.view(entry))
        for lane in lanes:
            target = lane.panel.target
            if trouble := blind_spot(target):
                yield Need((target.id, target.state), trouble)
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
