"""Carries out a front end's commands."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from agaa_tui import api, tasks
from agaa_tui.engine.answerer import NO_EXCEPTION, Answerer
from agaa_tui.engine.background import Background
from agaa_tui.engine.events import Notices
from agaa_tui.engine.gate import READ_ONLY, Gate
from agaa_tui.engine.panel import REMOUNT
from agaa_tui.engine.planner import Planner
from agaa_tui.engine.queue import Entry, Queue
from agaa_tui.engine.rulebook import RuleKeeper
from agaa_tui.engine.ticket import GONE
from agaa_tui.model import Answer, Refused
from agaa_tui.source import HasWindows, Source
from agaa_tui.store import pause
from agaa_tui.store.paths import Paths

OUT_OF_VIEW = "Its card is not on the page now. Scroll to it in the IDE, and then answer."
ANOTHER_MODE = "The agaa-tui that answers keeps its own mode. `agaa-tui mode` sets that of every instance."
NO_RAISING = "The window did not come to the front. This IDE may not let another program raise it."


class Commands:
    """Hands each command to the part that it concerns. Whatever is not done raises Refused."""

    def __init__(
        self,
        paths: Paths,
        sources: Sequence[Source],
        queue: Queue,
        planner: Planner,
        answerer: Answerer,
        background: Background,
        rule_keeper: RuleKeeper,
        gate: Gate,
        notices: Notices,
        share_pause: Callable[[bool], None],
    ) -> None:
        self.added: dict[type[api.Command], Callable[[Any], Awaitable[str]]] = {}  # By optional parts.
        self._paths, self._sources, self._queue, self._answerer = paths, sources, queue, answerer
        self._background, self._rule_keeper, self._gate = background, rule_keeper, gate
        self._planner, self._notices, self._share_pause = planner, notices, share_pause

    async def do(self, command: api.Command) -> str:
        match command:
            case api.AnswerRequest():
                return await self._answer(command)
            case api.MakeException(pending_id):
                pending = self._queue.view(self._entry(pending_id))
                if not (pending.may_except and (once := pending.request.choice("once"))):
                    raise Refused(NO_EXCEPTION)
                return await self._answer(
                    api.AnswerRequest(pending_id, Answer((once,)), True), excepting=True
                )
            case api.EndException(exception_id):
                self._planner.exceptions.end(exception_id)
                self._planner.review_all()
            case api.ForgetRequest(pending_id):
                if (entry := self._entry(pending_id)).place == "in view":
                    raise Refused("That request is on the page, so it stays listed. You can mute it.")
                self._queue.forget(entry)
            case api.SetPaused(paused, share):
                self._set_paused(paused, share)
            case api.OpenConversation(target_id, conversation):
                await self._background.open_for_user(target_id, conversation)
            case api.RaiseWindow(target_id):
                await self._raise_window(target_id)
            case api.NoteKeyPress():
                self._background.note_key_press()
            case api.NoteLostWork(text):
                self._notices.note_lost_work(text)
            case api.DismissFailures():
                self._notices.dismiss_failures()
            case _ if type(command) in self.added:
                return await self.added[type(command)](command)
            case _ if not self._rule_keeper.do(command):
                raise Refused("This run of agaa-tui cannot do that.")
            case api.SetMode() if self._gate.following:
                return ANOTHER_MODE
        return ""

    def _entry(self, pending_id: str) -> Entry:
        if entry := self._queue.find(pending_id):
            return entry
        raise Refused(READ_ONLY if self._gate.following else GONE)

    async def _answer(self, command: api.AnswerRequest, *, excepting: bool = False) -> str:
        entry = self._entry(command.id)
        if entry.place == "background":
            request = entry.ticket.request
            entry.ticket.check(command.answer, 0, automatic=False, confirmed=command.confirmed)
            await self._background.open_for_user(request.target, request.conversation)
            await tasks.wait_for(lambda: entry.place == "in view", REMOUNT)
            entry = self._entry(command.id)
        if entry.place != "in view":
            raise Refused(OUT_OF_VIEW)
        return await self._answerer.answer_by_hand(
            entry, command.answer, confirmed=command.confirmed, via=command.via, excepting=excepting
        )

    def _set_paused(self, paused: bool, share: bool) -> None:
        self._gate.set_paused(paused)
        for source in self._sources if paused else ():
            if isinstance(source, HasWindows):
                source.halt()
        if share:
            self._share_pause(paused)
        problem = pause.mark(self._paths, paused)
        self._notices.warn("pause", (problem,) if problem else ())

    async def _raise_window(self, target_id: str) -> None:
        lane = self._queue.lanes.get(target_id)
        if lane is None or not lane.windows:
            raise Refused("That conversation has no window that agaa-tui can see.")
        if not await lane.windows.raise_window(target_id):
            raise Refused(NO_RAISING)
