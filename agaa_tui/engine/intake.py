"""Takes in what one source reports. A failure here is shown, and never reaches the source."""

from contextlib import AbstractContextManager

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.api import Event
from agaa_tui.engine.background import Background
from agaa_tui.engine.endpoints import Endpoints, Leadership
from agaa_tui.engine.events import Events, Notices
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.journal import Outcomes
from agaa_tui.engine.queue import Queue
from agaa_tui.engine.restoring import Restoring
from agaa_tui.model import Endpoint, HookState, Request, Target, Withdrawal
from agaa_tui.source import HasWindows, Source
from agaa_tui.wording import waits_in_background


class Intake:
    """The listener that a source is given."""

    def __init__(
        self,
        source: Source,
        queue: Queue,
        background: Background,
        gate: Gate,
        notices: Notices,
        events: Events,
        outcomes: Outcomes,
        leadership: Leadership,
        endpoints: Endpoints,
        restoring: Restoring,
    ) -> None:
        self._source, self._queue, self._background = source, queue, background
        self._gate, self._notices, self._events = gate, notices, events
        self._outcomes, self._leadership, self._endpoints = outcomes, leadership, endpoints
        self._restoring, self._has_windows = restoring, isinstance(source, HasWindows)
        self._failed: dict[str, tuple[Target, tuple[Request, ...]]] = {}

    def endpoints_changed(self, endpoints: tuple[Endpoint, ...]) -> None:
        with self._reporting():
            if not self._gate.is_closing:
                self._endpoints.take_report(self._source.name, endpoints)
                self._leadership.claim()

    def target_changed(self, target: Target, requests: tuple[Request, ...]) -> None:
        self._failed[target.id] = (target, requests)
        with self._reporting():
            lane = self._queue.lanes.get(target.id)
            self._tell_news(lane.panel.target if lane else None, target)
            self._background.target_is_back(target.id)
            self._queue.take_report(self._source, target, requests)
            self._restoring.saw(target)
            self._failed.pop(target.id, None)

    def try_failed_reports_again(self) -> None:
        """A source reports only changes, so a report that we dropped would not come again."""
        for report in list(self._failed.values()):
            self.target_changed(*report)

    def target_gone(self, target_id: str) -> None:
        self._failed.pop(target_id, None)
        with self._reporting():
            if not (lane := self._queue.lanes.get(target_id)):
                return
            target = lane.panel.target
            if self._background.keeps_for_a_visit(target_id):
                blank = replace(target, surface="", state="no panel", conversation="", waiting=())
                self._queue.take_report(self._source, blank, ())
                return
            if target.surface and self._has_windows and not self._gate.is_closing:
                self._events.emit(Event("panel", f"{target.window}: the panel is gone"))
            self._queue.drop(target_id)

    def problem(self, message: str) -> None:
        with self._reporting():
            self._gate.set_fault(self._source.name, message)

    def warning(self, message: str) -> None:
        self._notices.warn(self._source.name, tuple(message.splitlines()))

    def hook_changed(self, state: HookState) -> None:
        self._endpoints.hook = state
        self._events.changed()

    def withdrawn(self, request: Request, why: Withdrawal) -> None:
        with self._reporting():
            lane = self._queue.lanes.get(request.target)
            if lane and (ticket := lane.panel.shown.get(request.id)):
                self._outcomes.withdrawn(self._queue.entries[ticket], why)

    def _reporting(self) -> AbstractContextManager[None]:
        # A source may call from a task that did not start from the engine.
        tasks.on_failure.set(self._notices.failed)
        return tasks.reporting("taking in a report")

    def _tell_news(self, before: Target | None, target: Target) -> None:
        is_new = not before or (before.state, before.surface) != (target.state, target.surface)
        if is_new and self._has_windows:
            surface = f" ({target.surface})" if target.surface else ""
            self._events.emit(Event("panel", f"{target.window}: {target.state}{surface}"))
        known = {before.conversation, *(each.id for each in before.waiting)} if before else set()
        for each in target.waiting:
            if each.id not in known and not self._background.is_away(target.id):
                self._events.emit(Event("conversation", waits_in_background(target, each)))
