"""Every request that waits: where it is filed, its short id, and how a front end sees it."""

import asyncio
import hashlib
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from agaa_tui.api import Pending
from agaa_tui.engine import clock
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.panel import Changes, Panel, likeness
from agaa_tui.engine.ticket import State, Ticket
from agaa_tui.model import Request, Target, Verdict
from agaa_tui.source import HasWindows, Source

ID_LENGTH = 5
_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # Without those that are easily mistaken for each other.


def short_id(*facts: object) -> str:
    digest = hashlib.sha256(ascii(facts).encode()).digest()
    return "".join(_ID_LETTERS[byte % len(_ID_LETTERS)] for byte in digest[:ID_LENGTH])


@dataclass(eq=False)
class Lane:
    """A panel with the source that reports it. Its answers take turns."""

    panel: Panel
    source: Source
    # One answer at a time, so that each is judged on the page as the last one left it.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    dots_since: dict[str, float] = field(default_factory=dict)  # By conversation, since the epoch.

    def __post_init__(self) -> None:
        self.windows = self.source if isinstance(self.source, HasWindows) else None


@dataclass(eq=False)
class Entry:
    """What the queue keeps beside a ticket. None of it says whether the request has been answered."""

    ticket: Ticket
    lane: Lane
    arrived: float = field(default_factory=time.time)  # Since the epoch.
    earlier_hold: str = ""  # Why the request was held before its card turned unrecognisable.
    approved_as: tuple[str, Verdict] | None = None  # Its id and verdict, if the user approved it as a call.
    has_outside_row: bool = False  # The bridge has written its row of history.
    announced: tuple[str, ...] = ()
    judged: tuple[tuple[object, ...], Verdict] | None = None  # The verdict, with all that it depends on.
    timer: asyncio.TimerHandle | None = None
    _salt: str = field(default_factory=secrets.token_hex)
    _named: tuple[Request, str] | None = None

    @property
    def id(self) -> str:
        request = self.ticket.request
        if self._named is None or self._named[0] is not request:
            asked = (request.outside_sandbox, request.causes, request.arguments, request.diff, request.page)
            self._named = (request, short_id(self._salt, likeness(request), asked))
        return self._named[1]

    @property
    def place(self) -> Literal["in view", "out of view", "background"]:
        panel = self.lane.panel
        if not panel.is_hidden(self.ticket):
            return "in view"
        is_open = self.ticket.request.conversation == panel.target.conversation
        return "out of view" if is_open else "background"

    def view(self, now: float, *, read_only: bool = False) -> Pending:
        ticket, plan, place = self.ticket, self.ticket.plan, self.place
        due = self.arrived + plan.due - ticket.since if plan.answer and ticket.is_open else None
        title = self.lane.panel.titles.get(ticket.request.conversation, "")
        return Pending(
            ticket.request,
            plan.verdict,
            self._state(now),
            self.arrived,
            due=due if plan.counts_down else None,
            id=self.id,
            place=place,
            title=title if place == "background" else "",
            rejects_at=due if plan.verdict.action == "hold" else None,
            read_only=read_only,
        )

    def _state(self, now: float) -> Literal["waiting", "countdown", "clicking", "not responding"]:
        ticket = self.ticket
        if ticket.state is State.WAITING:
            return "countdown" if ticket.plan.counts_down and ticket.plan.due > now else "waiting"
        return "not responding" if ticket.state is State.STUCK or ticket.is_overdue(now) else "clicking"


@dataclass
class Filed:
    """What a report did to the queue."""

    arrived: list[Entry]
    changed: list[Entry]
    answered: list[Entry]
    dropped: list[Entry]


class Queue:
    """Files what the sources report, and tells the planner."""

    def __init__(self, gate: Gate) -> None:
        self.lanes: dict[str, Lane] = {}  # By the target's id.
        self.entries: dict[Ticket, Entry] = {}
        self.on_filed: Callable[[Filed], None] = lambda filed: None
        self._gate = gate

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
        # Filed before anything else is tried, so that no later failure can hide a request.
        arrived = [self.entries.setdefault(ticket, Entry(ticket, lane)) for ticket in changes.arrived]
        answered, dropped = (
            [self.entries.pop(t) for t in each] for each in (changes.answered, changes.dropped)
        )
        changed = [self.entries[ticket] for ticket in changes.changed if ticket in self.entries]
        self.on_filed(Filed(arrived, changed, answered, dropped))
