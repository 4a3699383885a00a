"""Opens the conversations that wait out of sight: in turn with `--background`, and when the user asks."""

import asyncio
import contextlib
import math
from collections.abc import Callable

from agaa_tui import tasks
from agaa_tui.config.schema import Config
from agaa_tui.engine import clock
from agaa_tui.engine.entry import Lane
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.queue import Queue
from agaa_tui.engine.visit import OPENING, Visit, open_conversation
from agaa_tui.model import Refused

HEAD_START = 1.0  # Seconds by which a visit comes before the end of a countdown.


class Background:
    """Chooses which conversation is visited next. A panel has one visit at a time."""

    def __init__(
        self, queue: Queue, gate: Gate, events: Events, config: Callable[[], Config], *, wanted: bool
    ) -> None:
        self._queue, self._gate, self._events, self._config = queue, gate, events, config
        self._wanted = wanted
        self._last_key = -math.inf
        self._visits: dict[str, tuple[Visit, asyncio.Task[None]]] = {}  # By target.
        self._last_visits: dict[str, float] = {}  # By conversation.
        self._gone: set[str] = set()  # Targets that went during a visit, which may rebuild the whole page.

    def note_key_press(self) -> None:
        self._last_key = clock.now()

    def is_away(self, target_id: str) -> bool:
        return target_id in self._visits and bool(self._visits[target_id][0].home)

    def will_visit(self, lane: Lane) -> bool:
        target = lane.panel.target
        can_return = target.can_return or self.is_away(target.id)
        return self._wanted and can_return and not self._gate.refusal(target, automatic=True)

    def keeps_for_a_visit(self, target_id: str) -> bool:
        """The target has gone. True if it may be back before the visit ends."""
        if self.is_away(target_id):
            self._gone.add(target_id)
            return True
        self._give_way(target_id)
        return False

    def target_is_back(self, target_id: str) -> None:
        self._gone.discard(target_id)

    def start_visits(self) -> None:
        for target_id, lane in self._queue.lanes.items() if self._wanted else ():
            if target_id in self._visits or not (lane.windows and self.will_visit(lane)):
                continue
            if conversation := self._next(lane):
                self._last_visits[conversation] = clock.now()
                visit = Visit(lane, lane.windows, self._gate, self._events, self._idle, self._user_is_here)
                task = tasks.start(self._run(visit, target_id, conversation), "visiting a conversation")
                self._visits[target_id] = (visit, task)

    async def open_for_user(self, target_id: str, conversation: str) -> None:
        """Raises Refused."""
        lane = self._queue.lanes.get(target_id)
        if lane is None or not lane.windows:
            raise Refused("That conversation has no window to be opened in.")
        if refusal := self._gate.refusal(lane.panel.target, automatic=False):
            raise Refused(refusal)
        self.note_key_press()
        self._give_way(target_id)
        if not await open_conversation(lane, lane.windows, conversation, idle=0, patience=OPENING):
            raise Refused("That conversation could not be opened. Open it in the IDE.")

    async def stop(self) -> None:
        """Leaves no window on a conversation that the user did not open."""
        homes = [(visit, visit.home) for visit, _ in self._visits.values() if visit.home]
        self._wanted = False
        for target_id in list(self._visits):
            self._give_way(target_id)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(1):
                for visit, home in homes:
                    await visit.open(home, patience=0)

    def _next(self, lane: Lane) -> str | None:
        """They take turns. One whose requests are known is visited only if a rule would answer one."""
        panel, soon = lane.panel, clock.now() + HEAD_START
        due = [each.id for each in panel.only_dots() if each.id not in panel.unreadable]
        due += (ticket.request.conversation for ticket in panel.hidden() if ticket.is_due(soon))
        elsewhere = [each for each in due if each not in (panel.target.conversation, *panel.unreadable)]
        return min(elsewhere, key=lambda each: self._last_visits.get(each, -math.inf), default=None)

    def _idle(self) -> float:
        return self._config().timings.background_idle

    def _user_is_here(self) -> bool:
        return clock.now() < self._last_key + self._idle()

    async def _run(self, visit: Visit, target_id: str, conversation: str) -> None:
        await visit.run(conversation)
        self._end(target_id)

    def _give_way(self, target_id: str) -> None:
        """Ends a visit where it is."""
        if target_id in self._visits:
            self._visits[target_id][1].cancel()
            self._end(target_id)

    def _end(self, target_id: str) -> None:
        del self._visits[target_id]
        if target_id in self._gone:
            self._gone.remove(target_id)
            self._queue.drop(target_id)
        self._events.changed()
