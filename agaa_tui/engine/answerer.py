"""The only sender of an answer to a source: the last checks, the history row, the answer and its reply."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import Any

from agaa_tui import tasks
from agaa_tui.config.schema import Config
from agaa_tui.engine import clock
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.journal import EXCEPTION, Outcomes, rule_words
from agaa_tui.engine.judging import Judging
from agaa_tui.engine.planner import Planner
from agaa_tui.engine.queue import Entry, Queue, may_except
from agaa_tui.engine.restoring import Restoring
from agaa_tui.engine.ticket import GONE, State
from agaa_tui.model import HAND_BACK, Answer, ClickResult, Decider, Refused, Verdict, Via

LAST_ANSWERS = 2.0  # Seconds for the answers under way when we quit.
FAILED = "agaa-tui failed while it answered, so the answer may or may not have arrived."
NO_EXCEPTION = "No exception can be made for that request. You can still approve it once."


class Answerer:
    """Carries out the plans that are due and the user's own answers, one at a time in each panel."""

    def __init__(
        self,
        queue: Queue,
        judging: Judging,
        planner: Planner,
        restoring: Restoring,
        outcomes: Outcomes,
        gate: Gate,
        config: Callable[[], Config],
        refresh: Callable[[], Awaitable[None]],
    ) -> None:
        """`refresh` catches up with the config file, the locks and the rules' expiry."""
        self._queue, self._judging, self._planner, self._outcomes = queue, judging, planner, outcomes
        self._restoring, self._gate, self._config, self._refresh = restoring, gate, config, refresh
        self._in_line: set[Entry] = set()
        self._under_way: set[asyncio.Task[str | Refused]] = set()

    def answer_as_planned(self, entry: Entry) -> None:
        if entry not in self._in_line:
            self._in_line.add(entry)
            self._start(entry, self._follow_plan(entry))

    async def answer_by_hand(
        self, entry: Entry, answer: Answer, *, confirmed: bool, via: Via, excepting: bool = False
    ) -> str:
        """Returns a remark. Raises Refused unless the source took the answer."""
        if self._gate.is_closing:
            raise Refused("agaa-tui is closing.")
        # Shielded, since a front end that closes must not leave the answer without its outcome.
        work = self._follow_user(entry, (entry.asked, entry.id), answer, confirmed, via, excepting)
        if isinstance(result := await asyncio.shield(self._start(entry, work)), Refused):
            raise result
        return result

    async def finish(self) -> None:
        """Lets the answers under way learn their outcome. The gate lets no rule start another by now."""

        def is_done() -> bool:
            return not (self._under_way or any(each.state is State.CLICKED for each in self._queue.entries))

        await tasks.wait_for(is_done, LAST_ANSWERS)
        await tasks.stop(*self._under_way)

    def _start(self, entry: Entry, work: Coroutine[Any, Any, str]) -> asyncio.Task[str | Refused]:
        task = tasks.start(self._attempt(entry, work), "answering a request")
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)
        return task

    async def _attempt(self, entry: Entry, work: Coroutine[Any, Any, str]) -> str | Refused:
        try:
            return await work
        except Refused as refusal:
            return refusal
        except Exception as error:
            tasks.report_failure("answering a request", error)
            self._outcomes.write(entry, entry.ticket.failed())
            return Refused(FAILED)
        finally:
            self._planner.review(entry)

    @contextlib.asynccontextmanager
    async def _turn(self, entry: Entry, answer: Answer, *, automatic: bool) -> AsyncIterator[str]:
        """Takes the restore point and waits for the panel's turn, and then checks everything again.

        Pause, the rules, the files or the page may have changed meanwhile. A rejection needs no files.
        """
        ticket, lane, remark = entry.ticket, entry.lane, ""
        if not answer.rejects:
            await self._catch_up(entry, answer, automatic=automatic)
            covered = _changes(ticket.plan.verdict)
            remark = await self._restoring.before_answering(entry, automatic=automatic)
        async with lane.turn if lane.windows else contextlib.nullcontext():
            if not answer.rejects:
                await self._judging.look_again(entry, automatic=automatic)
            await self._catch_up(entry, answer, automatic=automatic)
            if not answer.rejects and _changes(ticket.plan.verdict) != covered:
                raise Refused(GONE)
            yield remark

    async def _catch_up(self, entry: Entry, answer: Answer, *, automatic: bool) -> None:
        """Plans by what holds now, and raises Refused unless the gate is open."""
        ticket, panel = entry.ticket, entry.lane.panel
        await self._refresh()
        while not answer.rejects and self._judging.verdict(entry).needs_facts:
            await self._judging.finished(entry)
            await self._refresh()
        if not panel.is_shown(ticket) or ticket not in self._queue.entries:
            raise Refused(GONE)
        self._planner.plan(entry)
        refusal = self._gate.refusal(
            panel.target, automatic=automatic, brakes=not entry.only_looks, needs_row=not answer.rejects
        )
        if refusal and not (answer == HAND_BACK and entry.only_looks):
            raise Refused(refusal)
        if automatic:
            ticket.check(answer, clock.now(), automatic=True)

    async def _follow_plan(self, entry: Entry) -> str:
        try:
            if answer := entry.ticket.plan.answer:
                async with self._turn(entry, answer, automatic=True):
                    await self._carry_out(entry, answer)
        finally:
            self._in_line.discard(entry)
        return ""

    async def _carry_out(self, entry: Entry, answer: Answer) -> None:
        plan, source = entry.ticket.plan, entry.lane.source
        if answer == HAND_BACK and entry.only_reads:
            entry.ticket.handed_back()
            await source.answer(entry.ticket.request, answer, again=False)
            return
        rule = rule_words(plan.verdict) if plan.by == "rule" else ""
        await self._send(entry, answer, plan.by, "hook" if plan.by == "user" else "", rule, automatic=True)
        self._planner.count_hit(entry, plan.verdict)
        if plan.verdict.is_excepted:
            self._remember(entry, answer, plan.verdict)

    async def _follow_user(
        self, entry: Entry, seen: tuple[str, str], answer: Answer, confirmed: bool, via: Via, excepting: bool
    ) -> str:
        ticket, (seen_request, seen_id) = entry.ticket, seen
        async with self._turn(entry, answer, automatic=False) as remark:
            # A rejection is right even if a script has changed meanwhile.
            if entry.asked != seen_request or (entry.id != seen_id and not answer.rejects):
                raise Refused(GONE)
            ticket.check(answer, clock.now(), automatic=False, confirmed=confirmed)
            request, verdict = ticket.request, ticket.plan.verdict
            if excepting and not may_except(request, verdict):
                raise Refused(NO_EXCEPTION)
            await self._send(entry, answer, "user", via, EXCEPTION * excepting, automatic=False)
            self._remember(entry, answer, verdict)
            if excepting:
                self._planner.exceptions.make(request, verdict)
                self._planner.review_all()
        return remark

    def _remember(self, entry: Entry, answer: Answer, verdict: Verdict) -> None:
        """Antigravity may still show a card of its own for a call that the user has approved."""
        if entry.ticket.request.may_hand_back and not answer.rejects:
            self._planner.approved.remember(entry.ticket.request, verdict, clock.now())

    async def _send(
        self, entry: Entry, answer: Answer, by: Decider, via: Via, rule: str, *, automatic: bool
    ) -> None:
        ticket, source, timings = entry.ticket, entry.lane.source, self._config().timings
        again = ticket.state is State.STUCK
        row = self._outcomes.begin(entry, answer, by, via, rule)
        ticket.sent(row, automatic=automatic)
        self._planner.review(entry)
        result = await source.answer(ticket.request, answer, again=again)
        if result.state in ("clicked", "lost") and not answer.rejects:
            self._restoring.let_through(ticket.request, row.id)
        patience = timings.confirm if result.state == "clicked" else timings.click_deadline
        self._outcomes.write(entry, ticket.replied(result, clock.now() + patience))
        if result.state != "clicked":
            raise Refused(_excuse(result))


def _excuse(result: ClickResult) -> str:
    if result.state == "lost":
        return "The window did not reply, so the answer may or may not have arrived."
    return f"Nothing was answered, because {result.reason}."


def _changes(verdict: Verdict) -> tuple[bool, tuple[str, ...]]:
    return verdict.may_change_files, verdict.changes_only
