"""The only sender of an answer to a source: the last checks, the history row, the answer and its reply."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import Any

from agaa_tui import tasks
from agaa_tui.config.schema import Config
from agaa_tui.engine import clock
from agaa_tui.engine.approvals import ApprovedCalls
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.journal import Outcomes
from agaa_tui.engine.planner import Planner
from agaa_tui.engine.queue import Entry, Queue
from agaa_tui.engine.ticket import GONE, State
from agaa_tui.model import Answer, ClickResult, Decider, Refused, Via

LAST_ANSWERS = 2.0  # Seconds for the answers under way when we quit.
FAILED = "agaa-tui failed while it answered, so the answer may or may not have arrived."


class Answerer:
    """Carries out the plans that are due and the user's own answers, one at a time in each panel."""

    def __init__(
        self,
        queue: Queue,
        planner: Planner,
        outcomes: Outcomes,
        gate: Gate,
        approved: ApprovedCalls,
        config: Callable[[], Config],
        refresh: Callable[[], Awaitable[None]],
    ) -> None:
        """`refresh` catches up with the config file, the locks and the rules' expiry."""
        self._queue, self._planner, self._outcomes, self._gate = queue, planner, outcomes, gate
        self._approved, self._config, self._refresh = approved, config, refresh
        self._in_line: set[Entry] = set()
        self._under_way: set[asyncio.Task[str]] = set()

    def answer_as_planned(self, entry: Entry) -> None:
        if entry not in self._in_line:
            self._in_line.add(entry)
            self._start(entry, self._follow_plan(entry))

    async def answer_by_hand(self, entry: Entry, answer: Answer, *, confirmed: bool, via: Via) -> None:
        """Raises Refused unless the source took the answer."""
        if self._gate.is_closing:
            raise Refused("agaa-tui is closing.")
        # Shielded, since a front end that closes must not leave the answer without its outcome.
        work = self._follow_user(entry, entry.id, answer, confirmed, via)
        if refusal := await asyncio.shield(self._start(entry, work)):
            raise Refused(refusal)

    async def finish(self) -> None:
        """Lets the answers under way learn their outcome. The gate lets no rule start another by now."""

        def is_done() -> bool:
            return not (self._under_way or any(each.state is State.CLICKED for each in self._queue.entries))

        await tasks.wait_for(is_done, LAST_ANSWERS)
        await tasks.stop(*self._under_way)

    def _start(self, entry: Entry, work: Coroutine[Any, Any, None]) -> asyncio.Task[str]:
        task = tasks.start(self._attempt(entry, work), "answering a request")
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)
        return task

    async def _attempt(self, entry: Entry, work: Coroutine[Any, Any, None]) -> str:
        """Returns why no answer was given, if none was."""
        try:
            await work
        except Refused as refusal:
            return str(refusal)
        except Exception as error:
            tasks.report_failure("answering a request", error)
            self._outcomes.write(entry, entry.ticket.failed())
            return FAILED
        finally:
            self._planner.review(entry)
        return ""

    @contextlib.asynccontextmanager
    async def _turn(self, entry: Entry, *, automatic: bool) -> AsyncIterator[None]:
        """Pause, the rules or the page may have changed while an answer waited for its turn."""
        async with entry.lane.turn:
            await self._refresh()
            if not entry.lane.panel.is_shown(entry.ticket):
                raise Refused(GONE)
            self._planner.plan(entry)
            if refusal := self._gate.refusal(entry.lane.panel.target, automatic=automatic):
                raise Refused(refusal)
            yield

    async def _follow_plan(self, entry: Entry) -> None:
        try:
            async with self._turn(entry, automatic=True):
                if answer := (plan := entry.ticket.plan).answer:
                    entry.ticket.check(answer, clock.now(), automatic=True)
                    via: Via = "hook" if plan.by == "user" else ""
                    await self._send(entry, answer, plan.by, via, automatic=True)
                    self._planner.count_hit(plan.verdict)
        finally:
            self._in_line.discard(entry)

    async def _follow_user(self, entry: Entry, seen: str, answer: Answer, confirmed: bool, via: Via) -> None:
        ticket = entry.ticket
        async with self._turn(entry, automatic=False):
            if entry.id != seen:
                raise Refused(GONE)
            ticket.check(answer, clock.now(), automatic=False, confirmed=confirmed)
            verdict = ticket.plan.verdict
            await self._send(entry, answer, "user", via, automatic=False)
            if ticket.request.source == "hook" and answer.choices[0].role == "once":
                self._approved.remember(ticket.request, verdict, clock.now())

    async def _send(self, entry: Entry, answer: Answer, by: Decider, via: Via, *, automatic: bool) -> None:
        ticket, timings = entry.ticket, self._config().timings
        again = ticket.state is State.STUCK
        ticket.sent(self._outcomes.begin(entry, answer, by, via), automatic=automatic)
        self._planner.review(entry)
        result = await entry.lane.source.answer(ticket.request, answer, again=again)
        patience = timings.confirm if result.state == "clicked" else timings.click_deadline
        self._outcomes.write(entry, ticket.replied(result, clock.now() + patience))
        if result.state != "clicked":
            raise Refused(_excuse(result))


def _excuse(result: ClickResult) -> str:
    if result.state == "lost":
        return "The window did not reply, so the answer may or may not have arrived."
    return f"Nothing was answered, because {result.reason}."
