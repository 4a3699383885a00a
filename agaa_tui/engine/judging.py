"""Gets each request its verdict. What is large or needs the disk is judged in a thread."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.engine import clock
from agaa_tui.engine.queue import Case, Entry
from agaa_tui.engine.rulebook import Rulebook
from agaa_tui.model import Request, Verdict
from agaa_tui.policy import judge
from agaa_tui.workspace.facts import examine

LARGE = 1000  # Characters. A smaller request is judged in a few milliseconds at worst.
PATIENCE = 30.0  # Seconds.
FRESH = 0.02  # Seconds from the start of a look. An answer takes longer than this to be carried out.
BEING_JUDGED = Verdict("ask", "It has not been judged yet.", needs_facts=True)
NOT_JUDGED = Verdict("hold", "agaa-tui failed to judge this. The log has the details.")
TOO_SLOW = Verdict("hold", f"agaa-tui could not judge this in {PATIENCE:g} seconds.")


class Judging:
    """The engine's only caller of the policy. A fault here neither answers a request nor hides it."""

    def __init__(self, rulebook: Rulebook) -> None:
        self.on_judged: Callable[[Entry], None] = lambda entry: None
        self._rulebook = rulebook

    def verdict(self, entry: Entry) -> Verdict:
        """By the rules in force. If it has `needs_facts`, `on_judged` tells when the final one is there."""
        case = (entry.ticket.request, self._rulebook.rules, self._rulebook.context)
        if case != entry.case:
            entry.case, verdict = case, BEING_JUDGED
            if not _is_large(case[0]):
                verdict = NOT_JUDGED
                with tasks.reporting("judging a request"):
                    verdict = judge(*case)
            entry.depends_on_disk = verdict.needs_facts and verdict is not BEING_JUDGED
            if verdict.needs_facts:
                verdict = replace(entry.verdict, needs_facts=True) if entry.verdict else verdict
                self._start(entry, case)
            entry.verdict = verdict
        return entry.verdict or BEING_JUDGED

    async def finished(self, entry: Entry) -> None:
        """Waits for the judging under way, if there is any."""
        if entry.judging and not entry.judging.done():
            await asyncio.wait([entry.judging])

    async def look_again(self, entry: Entry, *, automatic: bool) -> None:
        """The files may have changed since the verdict, unless a rule's answer follows it at once."""
        await self.finished(entry)
        is_fresh = automatic and clock.now() < entry.looked_at + FRESH
        if entry.case and entry.depends_on_disk and not is_fresh:
            self._start(entry, entry.case)
            await self.finished(entry)

    def _start(self, entry: Entry, case: Case) -> None:
        entry.looked_at = clock.now()
        entry.judging = tasks.start(self._judge_aside(entry, case), "judging a request")

    async def _judge_aside(self, entry: Entry, case: Case) -> None:
        verdict, needs_disk = NOT_JUDGED, entry.depends_on_disk
        with tasks.reporting("judging a request"):
            if not needs_disk:
                verdict = await _in_time(lambda: judge(*case))
                needs_disk = verdict.needs_facts
            if needs_disk:
                async with entry.lane.looks:
                    verdict = await _in_time(lambda: examine(*case))
        if entry.case is case:
            entry.verdict, entry.depends_on_disk = NOT_JUDGED if verdict.needs_facts else verdict, needs_disk
            self.on_judged(entry)


async def _in_time(work: Callable[[], Verdict]) -> Verdict:
    try:
        async with asyncio.timeout(PATIENCE):
            return await tasks.in_thread(work)
    except TimeoutError:
        return TOO_SLOW


def _is_large(request: Request) -> bool:
    judged = (request.subject, request.arguments, request.folder, request.detail, *request.causes)
    return sum(map(len, judged)) > LARGE
