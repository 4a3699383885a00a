"""Opens the conversations that wait out of sight: in turn with `--background`, and when the user asks."""

import asyncio
import contextlib
import math
from collections.abc import Callable

from agaa_tui import tasks
from agaa_tui.api import Event
from agaa_tui.config.schema import Config
from agaa_tui.engine import clock
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.queue import Lane, Queue
from agaa_tui.model import Refused
from agaa_tui.source import HasWindows

# All in seconds.
OPENING = 3.0  # For a conversation to open, and then for it to show its prompt.
REDRAW = 0.3  # After it has opened, what the last one showed may still be going.
LINGER = 0.8  # For the next prompt after an answer. Longer than an unknown one takes to be listed.
LONGEST_VISIT = 20.0  # So that one busy agent does not keep the others waiting.
SHORT_COUNTDOWN = 5.0  # One that ends sooner is waited for; for a longer one we come back.
BREATH = 0.5
TRIES_TO_RETURN = 3
HEAD_START = 1.0  # Seconds by which a visit comes before the end of a countdown.


async def open_conversation(
    lane: Lane,
    windows: HasWindows,
    conversation: str,
    *,
    idle: float,
    patience: float,
    is_allowed: Callable[[], bool] = lambda: True,
) -> bool:
    panel, away_from = lane.panel, lane.panel.target.conversation
    try:
        async with lane.turn:
            if not is_allowed():
                return False
            panel.expect_switch(away_from, math.inf)
            # The page's next report decides, as a page that navigates may not live to reply.
            await windows.open_conversation(panel.target.id, conversation, idle)
        return await tasks.wait_for(lambda: panel.target.conversation == conversation, patience)
    finally:
        panel.expect_switch(away_from, clock.now() + REDRAW)


class Visit:
    """Never switches while the user works in the window, and says so when it cannot go back."""

    def __init__(
        self,
        lane: Lane,
        windows: HasWindows,
        gate: Gate,
        events: Events,
        idle: Callable[[], float],
        user_is_here: Callable[[], bool],
    ) -> None:
        """`idle` is how long the user must have left the window alone. `user_is_here`: at the interface."""
        self.home = ""  # The conversation to come back to, while we may be away from it.
        self._lane, self._panel, self._windows = lane, lane.panel, windows
        self._gate, self._events, self._idle, self._user_is_here = gate, events, idle, user_is_here
        self._started = 0.0

    async def run(self, conversation: str) -> None:
        panel = self._panel
        failure = "agaa-tui failed while it visited."
        with tasks.reporting("visiting a conversation"):
            await tasks.wait_for(self._is_at_rest, LONGEST_VISIT)
            is_due = panel.target.conversation != conversation and not self._user_is_answering()
            failure = await self._go(conversation) if is_due and await self._may_switch() else ""
        if failure:
            panel.unreadable[conversation] = failure
        self.home = ""
        self._events.changed()
        await asyncio.sleep(BREATH)

    async def open(self, conversation: str, patience: float = OPENING) -> bool:
        return await open_conversation(
            self._lane,
            self._windows,
            conversation,
            idle=self._idle(),
            patience=patience,
            is_allowed=self._may_click,
        )

    async def _go(self, conversation: str) -> str:
        """Returns why we still cannot tell what waits there, if we cannot."""
        panel = self._panel
        self.home, self._started = panel.target.conversation, clock.now()
        had_dot = any(each.id == conversation for each in panel.target.waiting)
        if not await self.open(conversation):
            return "It could not be opened." if await self._may_switch() else ""
        shows_something = await tasks.wait_for(lambda: panel.last_arrival >= self._started, OPENING)
        if not await self._come_back_from(conversation) and panel.target.conversation == conversation:
            title = panel.titles.get(conversation, "")
            why = "you are using the window" if await self._user_is_active() else "the way back is closed"
            self._events.emit(Event("notice", f"{panel.target.window}: “{title}” stays open, because {why}."))
            return ""
        if any(ticket.shown_since < self._started for ticket in panel.hidden_in(conversation)):
            return "Its request did not come into view."
        return "It shows no prompt that agaa-tui recognises." if had_dot and not shows_something else ""

    async def _come_back_from(self, conversation: str) -> bool:
        tries = 0
        while tries < TRIES_TO_RETURN:
            await self._let_rules_answer()
            if self._panel.target.conversation != conversation or await self._user_is_active():
                return False
            if not self._may_click():
                await asyncio.sleep(BREATH)
            elif await self.open(self.home):
                return True
            else:
                tries += 1
        return False

    async def _let_rules_answer(self) -> None:
        while await tasks.wait_for(lambda: not self._is_at_rest(), LINGER):
            if clock.now() > self._started + LONGEST_VISIT:
                return
            await tasks.wait_for(self._is_at_rest, SHORT_COUNTDOWN)

    def _is_at_rest(self) -> bool:
        now = clock.now()
        return bool(self._panel.target.surface) and not any(
            not (ticket.is_open or ticket.is_overdue(now))
            or now < ticket.listed_from
            or ticket.plan.verdict.needs_facts
            or ticket.is_due(now + SHORT_COUNTDOWN)
            for ticket in self._panel.shown.values()
        )

    def _user_is_answering(self) -> bool:
        """A switch would take away the request that they are reading, or writing a note for."""
        return self._user_is_here() and any(ticket.needs_person for ticket in self._panel.shown.values())

    async def _user_is_active(self) -> bool:
        return await self._windows.idle_seconds(self._panel.target.id) < self._idle()

    def _may_click(self) -> bool:
        return not self._gate.refusal(self._panel.target, automatic=True)

    async def _may_switch(self) -> bool:
        return not await self._user_is_active() and self._panel.target.can_return and self._may_click()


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
