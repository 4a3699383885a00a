"""Every request that waits: where it is filed, its short id, and how a front end sees it."""

import asyncio
import hashlib
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from agaa_tui.api import Pending
from agaa_tui.engine import clock
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.panel import Changes, Panel, likeness
from agaa_tui.engine.ticket import State, Ticket
from agaa_tui.model import ALLOWABLE_KINDS, Request, Rule, Target, Verdict
from agaa_tui.policy import Context
from agaa_tui.source import HasWindows, Source

Case = tuple[Request, tuple[Rule, ...], Context]  # All that a verdict depends on, besides the disk.

OWN_WORK_UNLISTED = 1.0  # Seconds. A request that takes us longer is listed, with what it waits for.
LOOKS_AT_ONCE = 4  # In one panel. More would take each other's time, and each has a deadline.
NEVER_EXCEPTED = ("own-config", "unreadable")
ID_LENGTH = 5
_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # Without those that are easily mistaken for each other.


def short_id(*facts: object) -> str:
    digest = hashlib.sha256(ascii(facts).encode()).digest()
    return "".join(_ID_LETTERS[byte % len(_ID_LETTERS)] for byte in digest[:ID_LENGTH])


def asked_by(request: Request) -> tuple[object, ...]:
    """All that a request asks for, in whichever conversation."""
    more = (request.outside_sandbox, request.causes, request.arguments, request.diff, request.page)
    return (*likeness(request)[1:], *more)


def may_except(request: Request, verdict: Verdict) -> bool:
    """Only what the guard has read and objects to, and no hold rule catches."""
    checks = {finding.check for finding in verdict.findings}
    is_only_guarded = checks and checks.isdisjoint(NEVER_EXCEPTED) and not verdict.rules
    is_known = request.kind in ALLOWABLE_KINDS or request.outside_sandbox or request.may_hand_back
    is_final = verdict.action == "hold" and not verdict.needs_facts
    return bool(is_final and is_only_guarded and is_known and request.choice("once"))


@dataclass(eq=False)
class Lane:
    """A panel with the source that reports it. Its answers take turns."""

    panel: Panel
    source: Source
    # One answer at a time, so that each is judged on the page as the last one left it.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    looks: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(LOOKS_AT_ONCE))
    dots_since: dict[str, float] = field(default_factory=dict)  # By conversation, since the epoch.

    def __post_init__(self) -> None:
        self.windows = self.source if isinstance(self.source, HasWindows) else None

    @property
    def asks_elsewhere(self) -> bool:
        """Its agent waits for the answer to a question that only Antigravity shows."""
        return not (self.windows or self.panel.shown) and self.panel.target.activity == "waiting"


@dataclass(eq=False)
class Entry:
    """What the queue keeps beside a ticket. None of it says whether the request has been answered."""

    ticket: Ticket
    lane: Lane
    arrived: float = field(default_factory=time.time)  # Since the epoch.
    earlier_hold: str = ""  # Why the request was held before its card turned unrecognisable.
    approved_as: tuple[object, Verdict] | None = None  # What it asked, and the verdict on its approved call.
    is_recorded: bool = False  # Its end needs no row of history, since it has one.
    announced: tuple[str, ...] = ()
    case: Case | None = None
    verdict: Verdict | None = None  # The policy's, on that case.
    depends_on_disk: bool = False
    looked_at: float = 0.0
    judging: asyncio.Task[None] | None = None
    awaits_restore_point_since: float | None = None
    no_restore_point: str = ""  # Why the last one that it needed has failed.
    timer: asyncio.TimerHandle | None = None
    _salt: str = field(default_factory=secrets.token_hex)
    _named: tuple[Request, str] | None = None

    @property
    def asked(self) -> str:
        request = self.ticket.request
        if self._named is None or self._named[0] is not request:
            # Python's own hash is quick on a large text. It is salted, and never leaves this process.
            self._named = (request, f"{self._salt} {request.conversation} {hash(asked_by(request))}")
        return self._named[1]

    @property
    def id(self) -> str:
        """It changes with what is asked for, and with what the disk says that this would do."""
        verdict = self.verdict
        found = verdict and ([finding.check for finding in verdict.findings], verdict.scripts_read)
        return short_id(self.asked, found)

    @property
    def in_its_workspace(self) -> Request:
        """The desktop app's folder is known only to its target."""
        request, target = self.ticket.request, self.lane.panel.target
        return replace(
            request, workspace=request.workspace or target.workspace, remote=request.remote or target.remote
        )

    @property
    def only_looks(self) -> bool:
        """A call that reads in the workspace, and through no link out of it. Not even pause stops it."""
        return self.ticket.request.only_looks and not (self.verdict and self.verdict.leads_outside)

    @property
    def only_reads(self) -> bool:
        request = self.ticket.request
        writes_own_files = request.housekeeping or request.kind == "edit"
        return self.only_looks or (self.ticket.plan.verdict.access == "read" and not writes_own_files)

    def is_approved(self, verdict: Verdict) -> bool:
        """It is the card of a call that the user has approved, and nothing new speaks against it."""
        if self.approved_as is None:
            return False
        asked, approved = self.approved_as
        is_same_script = verdict.scripts_read in ("", approved.scripts_read)
        is_same = asked == asked_by(self.ticket.request) and is_same_script
        return is_same and _objections(verdict) <= _objections(approved)

    def is_listed(self, now: float) -> bool:
        is_new_work = self.ticket.plan.is_our_own_work and not self.announced
        is_passing = is_new_work and now < self.ticket.since + OWN_WORK_UNLISTED
        return self.lane.panel.is_listed(self.ticket, now) and not is_passing

    def next_wake(self, now: float) -> float | None:
        listed = self.ticket.since + OWN_WORK_UNLISTED
        is_passing = self.ticket.plan.is_our_own_work and now < listed
        return listed if is_passing else self.ticket.next_wake(now)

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
        judging = "judging it" if plan.verdict.needs_facts else ""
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
            busy="taking a restore point" if self.awaits_restore_point_since else judging,
            may_except=may_except(ticket.request, plan.verdict) and not read_only,
        )

    def _state(self, now: float) -> Literal["waiting", "countdown", "clicking", "not responding"]:
        ticket = self.ticket
        if ticket.state is State.WAITING:
            return "countdown" if ticket.plan.counts_down and ticket.plan.due > now else "waiting"
        return "not responding" if ticket.state is State.STUCK or ticket.is_overdue(now) else "clicking"


def _objections(verdict: Verdict) -> set[object]:
    holding = verdict.rules if verdict.action == "hold" else ()
    unnamed = [verdict.reason] if verdict.action == "hold" and not (verdict.findings or holding) else []
    return {*(each.check for each in verdict.findings), *holding, *unnamed}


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
        return [each for each in self.entries.values() if each.is_listed(now)]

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
