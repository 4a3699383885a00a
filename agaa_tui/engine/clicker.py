"""The only caller of a click: the last checks, the history row, the click, and its outcome."""

import asyncio
import contextlib
import time
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agaa_tui.engine.tickets import Ticket
from agaa_tui.engine.views import Event, Refused
from agaa_tui.engine.wording import decision_line
from agaa_tui.model import Answer, ClickResult, Decider, Decision, Outcome
from agaa_tui.policy.rules import describe

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine
    from agaa_tui.engine.desk import Desk

MOST_MISSES = 3  # Clicks that provably came too late, before a person is asked.
GONE = "That prompt has changed or gone, so nothing was clicked."


class Clicker:
    def __init__(self, engine: "Engine", desk: "Desk") -> None:
        self._engine, self._desk = engine, desk
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, ticket: Ticket) -> None:
        ticket.state = "clicking"
        task = asyncio.create_task(self._answer_by_rule(ticket))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def finish(self, patience: float) -> None:
        """Lets the clicks under way learn their outcome. The engine allows no new one by now."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=patience)
        for task in self._tasks:
            task.cancel()

    async def _answer_by_rule(self, ticket: Ticket) -> None:
        if ticket.left:
            return
        async with self._desk.panels[ticket.request.target].turn:
            await self._engine.live_config.catch_up()
            # Pause, the rules or the page may have changed while it waited for its turn.
            is_open = not (ticket.left or ticket.row)
            if is_open and self._desk.decide(ticket) and (choice := ticket.verdict.choice):
                with contextlib.suppress(Refused):
                    await self._press(ticket, Answer((choice,)), "rule")
                    return
        self._desk.review(ticket)
        self._engine.changed()

    async def answer_by_hand(self, request_id: str, answer: Answer, confirmed: bool) -> ClickResult:
        ticket = self._desk.find(request_id)
        if ticket is None:
            raise Refused(GONE)
        async with self._desk.panels[ticket.request.target].turn:
            if ticket.left:
                raise Refused(GONE)
            if ticket.state == "clicking":
                raise Refused("That prompt is already being answered.")
            if blocker := self._engine.click_blocker(ticket.request.target, automatic=False):
                raise Refused(blocker)
            if not answer.choices or not set(answer.choices) <= set(ticket.request.choices):
                raise Refused("That prompt does not offer this choice.")
            rejects = all(choice.role == "reject" for choice in answer.choices)
            if ticket.verdict.action == "hold" and not (confirmed or rejects):
                raise Refused(f"This is held, and needs your confirmation. {ticket.verdict.reason}")
            # An interface that closes must not leave the click without its outcome.
            return await asyncio.shield(self._press(ticket, answer, "user"))

    async def _press(self, ticket: Ticket, answer: Answer, by: Decider) -> ClickResult:
        engine, request, again = self._engine, ticket.request, by == "user" and ticket.pressed
        row = engine.journal.record(self._decision(ticket, by, "unconfirmed", answer))
        ticket.cancel_timer()
        ticket.row, ticket.click, ticket.state, ticket.due = row, "sent", "clicking", None
        if by == "rule":
            self._desk.pacing.pressed(request, row.time)
        engine.changed()
        result = await engine.source.answer(request, answer, again=again)
        if result.state in ("clicked", "lost"):
            ticket.click = "landed" if result.state == "clicked" else "lost"
            if by == "rule":
                engine.rulebook.count_hits(ticket.verdict.rules)
            if ticket.left:
                self.conclude(ticket)
            else:
                timings = engine.config.timings
                patience = timings.confirm if result.state == "clicked" else timings.click_deadline
                ticket.timer = asyncio.get_running_loop().call_later(patience, self._time_out, ticket)
        else:
            self._missed(ticket, result)
        engine.changed()
        return result

    def _missed(self, ticket: Ticket, result: ClickResult) -> None:
        """The page says that it gave no answer."""
        if ticket.row and ticket.row.by == "rule":
            self._desk.pacing.pressed(ticket.request, ticket.row.time, step=-1)
            ticket.misses += 1
            if result.state != "late" or ticket.misses >= MOST_MISSES:
                ticket.trouble = f"A rule could not answer it: {result.reason}."
        self._close_row(ticket, "stale", f"Nothing was answered: {result.reason}.")
        self._desk.review(ticket)

    def _time_out(self, ticket: Ticket) -> None:
        ticket.timer = None
        if ticket.click == "landed":
            ticket.pressed = True
            self._close_row(ticket, "unconfirmed", "The prompt stayed after the click.")
        ticket.state = "not responding"
        self._desk.review(ticket)
        self._engine.changed()

    def is_busy_with(self, ticket: Ticket) -> bool:
        """True while a click's outcome is open. Settles a lost one once its window is awake."""
        is_awake = self._desk.panels[ticket.request.target].target.state == "watching"
        if ticket.click == "lost" and not ticket.timer and is_awake:
            if ticket.request.clicked:
                self._close_row(ticket, "unconfirmed", "The prompt stayed after the click.")
            else:
                self._missed(ticket, ClickResult("late", "the window woke too late"))
        return ticket.state == "clicking" or ticket.row is not None

    def conclude(self, ticket: Ticket) -> None:
        """Writes down how a request that has left the page ended."""
        if ticket.click == "landed" and ticket.left == "answered":
            self._close_row(ticket, "confirmed")
        elif ticket.click in ("landed", "lost"):
            self._close_row(ticket, "unconfirmed", "The window did not show what became of the click.")
        elif not (ticket.click or ticket.bridged) and self._was_answered_in_ide(ticket):
            self._tell(self._engine.journal.note(self._decision(ticket, "ide", "external")))

    def _was_answered_in_ide(self, ticket: Ticket) -> bool:
        """A read-only instance cannot tell: the one that clicks may have answered it."""
        if ticket.left != "answered" or not ticket.listed or self._engine.options.dry_run:
            return False
        return self._desk.panels[ticket.request.target].target.endpoint not in self._engine.peers.following

    def _close_row(self, ticket: Ticket, outcome: Outcome, reason: str = "") -> None:
        row, ticket.row, ticket.click, ticket.state = ticket.row, None, "", "waiting"
        if row:
            self._engine.journal.complete(row.id, outcome, reason)
            self._tell(replace(row, outcome=outcome, reason=reason or row.reason))

    def _tell(self, decision: Decision) -> None:
        self._engine.emit(Event("decision", decision_line(decision), decision=decision))

    @staticmethod
    def _decision(ticket: Ticket, by: Decider, outcome: Outcome, answer: Answer | None = None) -> Decision:
        request, verdict, now = ticket.request, ticket.verdict, time.time()
        chosen = ", ".join(choice.text for choice in answer.choices) if answer else ""
        return Decision(
            time=now,
            window=request.window,
            workspace=request.workspace,
            kind=request.kind,
            label=request.label,
            subject=request.subject,
            by=by,
            rule="; ".join(map(describe, verdict.rules)) if by == "rule" else "",
            choice=f"{chosen}: {answer.note}" if answer and answer.note else chosen,
            role=answer.choices[0].role if answer else "",
            outcome=outcome,
            verdict=verdict.action,
            reason=verdict.reason,
            waited=max(0.0, now - ticket.since),
        )
