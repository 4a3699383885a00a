"""One visit to a conversation in the background: open it, let the rules answer, and come back."""

import asyncio
import math
from collections.abc import Callable

from agaa_tui import tasks
from agaa_tui.api import Event
from agaa_tui.engine import clock
from agaa_tui.engine.entry import Lane
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import Gate
from agaa_tui.source import HasWindows

# All in seconds.
OPENING = 3.0  # For a conversation to open, and then for it to show its prompt.
REDRAW = 0.3  # After it has opened, what the last one showed may still be going.
LINGER = 0.8  # For the next prompt after an answer. Longer than an unknown one takes to be listed.
LONGEST_VISIT = 20.0  # So that one busy agent does not keep the others waiting.
SHORT_COUNTDOWN = 5.0  # One that ends sooner is waited for; for a longer one we come back.
BREATH = 0.5
TRIES_TO_RETURN = 3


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
