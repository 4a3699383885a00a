"""Carries out a front end's commands."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from agaa_tui import api, tasks
from agaa_tui.engine.answerer import Answerer
from agaa_tui.engine.background import Background
from agaa_tui.engine.events import Notices
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.panel import REMOUNT
from agaa_tui.engine.queue import Entry, Queue
from agaa_tui.engine.rulebook import RuleKeeper
from agaa_tui.engine.ticket import GONE
from agaa_tui.model import Refused
from agaa_tui.source import HasWindows, Source
from agaa_tui.store import pause
from agaa_tui.store.paths import Paths

OUT_OF_VIEW = "Its card is not on the page now. Scroll to it in the IDE, and then answer."
NO_RAISING = "The window did not come to the front. This IDE may not let another program raise it."


class Commands:
    """Hands each command to the part that it concerns. Whatever is not done raises Refused."""

    def __init__(
        self,
        paths: Paths,
        sources: Sequence[Source],
        queue: Queue,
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
        self._notices, self._share_pause = notices, share_pause

    async def do(self, command: api.Command) -> str:
        match command:
            case api.AnswerRequest():
                await self._answer(command)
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
            case api.DismissFailures():
                self._notices.dismiss_failures()
            case _ if type(command) in self.added:
                return await self.added[type(command)](command)
            case _ if not self._rule_keeper.do(command):
                raise Refused("This run of agaa-tui cannot do that.")
        return ""

    def _entry(self, pending_id: str) -> Entry:
        if entry := self._queue.find(pending_id):
            return entry
        raise Refused(GONE)

    async def _answer(self, command: api.AnswerRequest) -> None:
        entry = self._entry(command.id)
        if entry.place == "background":
            request = entry.ticket.request
            entry.ticket.check(command.answer, 0, automatic=False, confirmed=command.confirmed)
            await self._background.open_for_user(request.target, request.conversation)
            await tasks.wait_for(lambda: entry.place == "in view", REMOUNT)
            entry = self._entry(command.id)
        if entry.place != "in view":
            raise Refused(OUT_OF_VIEW)
        await self._answerer.answer_by_hand(
            entry, command.answer, confirmed=command.confirmed, via=command.via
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
