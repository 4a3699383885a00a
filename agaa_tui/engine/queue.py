"""Every request that waits, from every source, each with the plan that holds for it now."""

from collections.abc import Callable
from functools import partial

from agaa_tui import tasks
from agaa_tui.api import Event, Pending
from agaa_tui.engine import clock
from agaa_tui.engine.entry import Entry, Lane
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.outcomes import Outcomes
from agaa_tui.engine.panel import Changes, Panel
from agaa_tui.engine.planner import Planner
from agaa_tui.engine.ticket import State, Ticket
from agaa_tui.model import Request, Target
from agaa_tui.source import HandsBack, Source
from agaa_tui.wording import pending_line


class Queue:
    """Files what the sources report, and reviews a request whenever anything that bears on it changes."""

    def __init__(self, planner: Planner, outcomes: Outcomes, gate: Gate, events: Events) -> None:
        self.lanes: dict[str, Lane] = {}  # By the target's id.
        self.entries: dict[Ticket, Entry] = {}
        self.on_due: Callable[[Entry], None] = lambda entry: None
        self._planner, self._outcomes, self._gate, self._events = planner, outcomes, gate, events

    def listed(self) -> list[Entry]:
        now = clock.now()
        return [each for each in self.entries.values() if each.lane.panel.is_listed(each.ticket, now)]

    def find(self, pending_id: str) -> Entry | None:
        return next((each for each in self.listed() if each.id == pending_id), None)

    def view(self, entry: Entry) -> Pending:
        return entry.view(clock.now(), read_only=self._gate.follows(entry.lane.panel.target))

    def take_report(self, source: Source, target: Target, requests: tuple[Request, ...]) -> None:
        lane = self.lanes.get(target.id) or self.lanes.setdefault(target.id, Lane(Panel(target), source))
        self._apply(lane, lane.panel.take_report(target, requests, clock.now()))

    def drop(self, target_id: str) -> None:
        if lane := self.lanes.pop(target_id, None):
            self._apply(lane, Changes(dropped=[*lane.panel.shown.values(), *lane.panel.hidden()]))

    def forget(self, entry: Entry) -> None:
        """For one that is out of sight."""
        entry.lane.panel.unreadable.pop(entry.ticket.request.conversation, None)
        self._apply(entry.lane, Changes(dropped=entry.lane.panel.forget([entry.ticket])))

    def time_passed(self) -> None:
        for lane in self.lanes.values():
            dots = lane.panel.only_dots()
            changes = lane.panel.time_passed(clock.now())
            if changes != Changes() or dots != lane.panel.only_dots():
                self._apply(lane, changes)

    def _apply(self, lane: Lane, changes: Changes) -> None:
        # Filed before anything else is tried, so that no failure below can hide a request.
        arrived = [self.entries.setdefault(ticket, Entry(ticket, lane)) for ticket in changes.arrived]
        answered, dropped = (
            [self.entries.pop(t) for t in each] for each in (changes.answered, changes.dropped)
        )
        self._events.changed()
        for entry, was_answered in (dict.fromkeys(answered, True) | dict.fromkeys(dropped, False)).items():
            with tasks.reporting("recording the end of a request"):
                self._set_timer(entry, None)
                self._outcomes.left(entry, answered=was_answered)
        for entry in arrived:
            with tasks.reporting("taking in a request"):
                self._outcomes.arrived(entry)
                self._planner.arrived(entry, dropped)
        for ticket in dict.fromkeys((*changes.changed, *changes.arrived)):
            if ticket in self.entries:
                self.review(self.entries[ticket])

    def review_all(self) -> None:
        for entry in list(self.entries.values()):
            self.review(entry)
        self._events.changed()

    def review(self, entry: Entry) -> None:
        """Plans afresh, and starts the answer or the wait that follows."""
        if entry.ticket in self.entries:
            with tasks.reporting("deciding about a request"):
                self._review(entry)
            self._events.changed()

    def _review(self, entry: Entry) -> None:
        ticket, panel, now = entry.ticket, entry.lane.panel, clock.now()
        in_view, responds = panel.is_shown(ticket), panel.target.state == "watching"
        if ticket.state is State.CLICKED and not in_view:  # The user left its conversation during our click.
            self.forget(entry)
            return
        self._outcomes.write(entry, ticket.time_passed(now, window_responds=responds, in_view=in_view))
        self._planner.plan(entry)
        if self._hands_back(entry):
            return
        if ticket.is_due(now) and in_view and not self._gate.dry_run:
            self.on_due(entry)
        self._set_timer(entry, ticket.next_wake(now))
        if panel.is_listed(ticket, now):
            self._announce(entry)

    def _hands_back(self, entry: Entry) -> bool:
        ticket, source = entry.ticket, entry.lane.source
        is_ours = ticket.plan.verdict.action in ("auto", "hold") or ticket.state is not State.WAITING
        if is_ours or not (ticket.request.may_hand_back and isinstance(source, HandsBack)):
            return False
        ticket.handed_back()
        source.hand_back(ticket.request)
        return True

    def _set_timer(self, entry: Entry, moment: float | None) -> None:
        if entry.timer:
            entry.timer.cancel()
        if moment is not None:
            # A loop may call a timer a little early.
            delay = max(moment - clock.now(), 0.001)
            entry.timer = tasks.later(delay, partial(self.review, entry), "deciding about a request")

    def _announce(self, entry: Entry) -> None:
        verdict = entry.ticket.plan.verdict
        news = (verdict.action, verdict.reason)
        if news != entry.announced:
            if verdict.action in ("hold", "muted") and news[:1] != entry.announced[:1]:
                self._planner.count_hit(verdict)
            entry.announced = news
            self._events.emit(partial(self._pending_event, entry))

    def _pending_event(self, entry: Entry) -> Event:
        pending = self.view(entry)
        return Event("pending", pending_line(pending, dry_run=self._gate.dry_run), (pending,))
