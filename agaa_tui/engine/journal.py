"""The history as the engine writes it: a row before each answer, completed when its outcome is known."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from functools import partial

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.api import Event
from agaa_tui.engine import clock
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.pacing import Pacing
from agaa_tui.engine.panel import likeness
from agaa_tui.engine.queue import Entry, Queue
from agaa_tui.engine.restoring import Restoring
from agaa_tui.engine.ticket import Ending
from agaa_tui.model import Answer, Decider, Decision, Outcome, Refused, Request, Verdict, Via, Withdrawal
from agaa_tui.policy import describe
from agaa_tui.store.history import History, HistoryError
from agaa_tui.wording import decision_line, sentence, subject_for_the_record

LARGEST_BACKLOG = 10_000
COMES_BACK_WITHIN = 5.0  # Seconds.
EXCEPTION = "an exception for this held request"
_WITHDRAWN = {
    "timeout": "Nobody answered before the hook's timeout, so the call was denied.",
    "quit": "agaa-tui ended before anybody answered, so the call was denied.",
    "hung up": "Antigravity stopped waiting for an answer, as when the agent is stopped.",
}


class Journal:
    """Writes each decision before it is carried out, and announces it once its outcome is known."""

    def __init__(self, history: History, gate: Gate, events: Events) -> None:
        self._history, self._gate, self._events = history, gate, events
        self._backlog: deque[Callable[[], object]] = deque(maxlen=LARGEST_BACKLOG)

    def begin(self, decision: Decision) -> Decision:
        """Raises Refused, since only a rejection may be sent without its row. That one is written later."""
        if decision.role == "reject" and self._gate.has_fault("history"):
            return decision
        try:
            return self._history.record(decision)
        except HistoryError as error:
            self._gate.set_fault("history", str(error))
            if decision.role == "reject":
                return decision
            raise Refused(str(error)) from None

    def complete(self, row: Decision, outcome: Outcome, reason: str = "") -> None:
        completed = replace(row, outcome=outcome, reason=reason or row.reason)
        if not row.id:
            self.note(completed)
            return
        self._write(partial(self._history.complete, row.id, outcome, reason))
        self._announce(completed)

    def note(self, decision: Decision) -> None:
        """For what has happened already."""
        stored = self._write(partial(self._history.record, decision))
        self._announce(stored if isinstance(stored, Decision) else decision)

    async def recover(self) -> None:
        """Tries a faulty file in a thread first, since waiting for its lock would stall every request."""
        try:
            await tasks.in_thread(self._try_writing)
        except HistoryError as error:
            self._gate.set_fault("history", str(error))
        else:
            self.check()

    def check(self) -> None:
        """Ends a fault if the file can be written again, and then writes what had to wait."""
        try:
            self._history.check_writable()
            while self._backlog:
                self._backlog[0]()
                self._backlog.popleft()
        except HistoryError as error:
            self._gate.set_fault("history", str(error))
        else:
            self._gate.set_fault("history", "")

    def close(self) -> None:
        if self._backlog:
            self.check()
        self._history.close()

    def _try_writing(self) -> None:
        with closing(History(self._history.path)) as trial:
            trial.check_writable()

    def _write(self, write: Callable[[], object]) -> object:
        try:
            if not self._gate.has_fault("history"):
                return write()
        except HistoryError as error:
            self._gate.set_fault("history", str(error))
        self._backlog.append(write)
        return None

    def _announce(self, decision: Decision) -> None:
        self._events.emit(lambda: Event("decision", decision_line(decision), decision=decision))


class Outcomes:
    """Writes the row before an answer, and completes it when the ticket's ending is known."""

    def __init__(self, journal: Journal, pacing: Pacing, gate: Gate) -> None:
        self._journal, self._pacing, self._gate = journal, pacing, gate
        self._confirmed: deque[tuple[object, Decision, float]] = deque(maxlen=20)

    def begin(self, entry: Entry, answer: Answer, by: Decider, via: Via, rule: str) -> Decision:
        """Raises Refused, and then nothing may be sent."""
        row = self._journal.begin(_decision(entry, by, "unconfirmed", answer, via, rule))
        if by == "rule":
            self._pacing.pressed(entry.ticket.request, clock.now())
        return row

    def write(self, entry: Entry, ending: Ending | None) -> None:
        if ending is None:
            return
        request = entry.ticket.request
        if ending.row is None:
            if self._was_answered_in_ide(entry):
                self._journal.note(_decision(entry, "ide", "external"))
            return
        if ending.outcome == "stale" and ending.row.by == "rule":
            self._pacing.pressed(request, clock.now(), step=-1)
        if ending.outcome == "confirmed" and ending.row.id:
            self._confirmed.append(((request.target, likeness(request)), ending.row, clock.now()))
        entry.is_recorded |= request.may_hand_back
        was_handed_back = ending.outcome == "confirmed" and ending.row.by == "ide"
        self._journal.complete(ending.row, "external" if was_handed_back else ending.outcome, ending.reason)

    def withdrawn(self, entry: Entry, why: Withdrawal) -> None:
        """Records what the agent got for a call that ended without our answer."""
        ticket, reject = entry.ticket, entry.ticket.request.choice("reject")
        if not ticket.is_open or entry.is_recorded:
            return
        if why == "hung up" or reject is None:
            row = _decision(entry, "ide", "stale")
        else:
            row = _decision(
                entry, "rule", "confirmed", Answer((reject,)), rule="deny a call that nobody answers"
            )
        held = f"{sentence(row.reason)} " if row.verdict == "hold" else ""
        self._journal.note(replace(row, reason=held + _WITHDRAWN[why]))

    def arrived(self, entry: Entry) -> None:
        request, now = entry.ticket.request, clock.now()
        self._pacing.appeared(request, now)
        if not request.clicked:
            return
        for each in reversed(self._confirmed):
            same, row, at = each
            if same == (request.target, likeness(request)) and now - at < COMES_BACK_WITHIN:
                self._confirmed.remove(each)
                self._journal.complete(row, "unconfirmed", "The prompt came back after the click.")
                return

    def left(self, entry: Entry, *, answered: bool) -> None:
        ticket, shown = entry.ticket, entry.lane.panel.shown.values()
        was_our_expand = ticket.request.kind == "expand" and not ticket.is_open
        newcomers = (each.request.kind for each in shown if each.shown_since > ticket.shown_since)
        if was_our_expand and set(newcomers) == {"expand"}:
            self._pacing.toggled(ticket.request)
        self._pacing.left(ticket.request, clock.now(), answered=answered)
        self.write(entry, ticket.left(answered=answered))

    def _was_answered_in_ide(self, entry: Entry) -> bool:
        """A read-only instance cannot tell, since the other one may have answered it."""
        is_follower = self._gate.follows(entry.lane.panel.target)
        was_listed = clock.now() >= entry.ticket.listed_from
        return was_listed and not (is_follower or self._gate.dry_run or entry.is_recorded)


def rule_words(verdict: Verdict) -> str:
    if verdict.is_excepted:
        return EXCEPTION
    if verdict.action == "hold":
        return "reject a held request that nobody answers"
    return "; ".join((*map(describe, verdict.rules), *([f"{verdict.mode} mode"] if verdict.mode else ())))


def _decision(
    entry: Entry, by: Decider, outcome: Outcome, answer: Answer | None = None, via: Via = "", rule: str = ""
) -> Decision:
    ticket = entry.ticket
    request, verdict = ticket.request, ticket.plan.verdict
    chosen = ", ".join(choice.text for choice in answer.choices) if answer else ""
    return Decision(
        time=time.time(),
        window=request.window,
        workspace=request.workspace,
        kind=request.kind,
        label=request.label,
        subject=subject_for_the_record(request),
        by=by,
        rule=rule,
        choice=f"{chosen}: {answer.note}" if answer and answer.note else chosen,
        role=answer.choices[0].role if answer and answer.choices else "",
        outcome=outcome,
        verdict=verdict.action,
        reason=verdict.reason,
        waited=clock.now() - ticket.since,
        source=request.source,
        via=via,
    )


class OutsideLedger:
    """Implements `api.OutsideAnswers`."""

    def __init__(self, queue: Queue, gate: Gate, journal: Journal, restoring: Restoring) -> None:
        self._queue, self._gate, self._journal, self._restoring = queue, gate, journal, restoring

    def refusal(self, target_id: str | None, *, automatic: bool) -> str:
        lane = self._queue.lanes.get(target_id or "")
        if any(
            each.lane.windows and each.ticket.plan.verdict.needs_facts
            for each in self._queue.entries.values()
        ):
            return "a request is still being judged, and the commands could accept it"
        return self._gate.refusal(lane.panel.target if lane else None, automatic=automatic)

    async def take_restore_point(self, about: Request, *, automatic: bool) -> str:
        return await self._restoring.before(about, Verdict("ask", "It is unseen."), automatic=automatic)

    def record(self, decision: Decision, pending_id: str | None, about: Request) -> Decision:
        row = self._journal.begin(decision)
        self._restoring.let_through(about, row.id)
        if entry := self._queue.find(pending_id or ""):
            entry.is_recorded = True
        return row

    def complete(self, row: Decision, *, answered: bool) -> None:
        self._journal.complete(row, "confirmed" if answered else "unconfirmed")
