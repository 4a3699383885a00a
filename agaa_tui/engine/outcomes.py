"""Turns what happens to tickets into rows of history, and keeps the pacing's counts in step."""

import time
from collections import deque

from agaa_tui.engine import clock
from agaa_tui.engine.entry import Entry
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.journal import Journal
from agaa_tui.engine.pacing import Pacing
from agaa_tui.engine.panel import likeness
from agaa_tui.engine.ticket import Ending
from agaa_tui.model import Answer, Decider, Decision, Outcome, Verdict, Via
from agaa_tui.policy import describe

COMES_BACK_WITHIN = 5.0  # Seconds.


class Outcomes:
    """Writes the row before an answer, and completes it when the ticket's ending is known."""

    def __init__(self, journal: Journal, pacing: Pacing, gate: Gate) -> None:
        self._journal, self._pacing, self._gate = journal, pacing, gate
        self._confirmed: deque[tuple[object, Decision, float]] = deque(maxlen=20)

    def begin(self, entry: Entry, answer: Answer, by: Decider, via: Via) -> Decision:
        """Raises Refused, and then nothing may be sent."""
        row = self._journal.begin(_decision(entry, by, "unconfirmed", answer, via))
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
        if ending.outcome == "confirmed":
            self._confirmed.append(((request.target, likeness(request)), ending.row, clock.now()))
        self._journal.complete(ending.row, ending.outcome, ending.reason)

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
        return was_listed and not (is_follower or self._gate.dry_run or entry.has_outside_row)


def _rule_words(verdict: Verdict) -> str:
    if verdict.action == "hold":
        return "reject a held request that nobody answers"
    return "; ".join((*map(describe, verdict.rules), *([f"{verdict.mode} mode"] if verdict.mode else ())))


def _decision(
    entry: Entry, by: Decider, outcome: Outcome, answer: Answer | None = None, via: Via = ""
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
        subject=request.subject,
        by=by,
        rule=_rule_words(verdict) if by == "rule" else "",
        choice=f"{chosen}: {answer.note}" if answer and answer.note else chosen,
        role=answer.choices[0].role if answer else "",
        outcome=outcome,
        verdict=verdict.action,
        reason=verdict.reason,
        waited=clock.now() - ticket.since,
        source=request.source,
        via=via,
    )
