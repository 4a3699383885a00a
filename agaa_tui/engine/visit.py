"""One visit to a conversation in the background: open it, let the rules answer, and come back."""

import asyncio
import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agaa_tui.engine.tickets import Leftover, Panel
from agaa_tui.engine.views import Event
from agaa_tui.engine.wording import gist
from agaa_tui.model import Conversation

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine

# All in seconds.
OPENING = 3.0  # For a conversation to open, and then for it to show its prompt.
REDRAW = 0.3  # After it has opened, what the last one showed may still be going.
LINGER = 0.8  # For the next prompt after an answer. Longer than an unknown one takes to be listed.
LONGEST_VISIT = 20.0  # So that one busy agent does not keep the others waiting.
SHORT_COUNTDOWN = 5.0  # One that ends sooner is waited for; for a longer one we come back.
BREATH = 0.5
TRIES_TO_RETURN = 3


class Visit:
    def __init__(self, engine: "Engine", panel: Panel, conversation: Conversation) -> None:
        self.home = ""  # The conversation to come back to, while we may be away from it.
        self._engine, self._panel, self._conversation = engine, panel, conversation
        self._started = 0.0

    async def run(self) -> None:
        panel, conversation = self._panel, self._conversation
        await _until(self._is_at_rest, LONGEST_VISIT)
        is_due = panel.target.conversation != conversation.id and not self._user_is_answering()
        if is_due and await self._may_switch():
            self.home, self._started = panel.target.conversation, time.time()
            panel.last_visits[conversation.id] = self._started
            try:
                if await self._open(conversation.id):
                    await self._stay()
                elif await self._may_switch():
                    panel.leftovers[conversation.id] = self._puzzle("It could not be opened.")
            finally:
                self.home = ""
                self._engine.changed()
        await asyncio.sleep(BREATH)

    async def switch_to(self, conversation_id: str) -> bool:
        engine, target_id = self._engine, self._panel.target.id
        if engine.click_blocker(target_id, automatic=True):
            return False
        idle = engine.config.timings.background_idle
        return await engine.source.open_conversation(target_id, conversation_id, idle)

    async def _open(self, conversation_id: str) -> bool:
        panel = self._panel
        try:
            async with panel.turn:
                panel.leaving, panel.leaving_until = panel.target.conversation, math.inf
                # The page decides, as one that navigates may not live to say that it took the click.
                await self.switch_to(conversation_id)
            return await _until(lambda: panel.target.conversation == conversation_id, OPENING)
        finally:
            panel.leaving_until = time.time() + REDRAW

    async def _stay(self) -> None:
        panel, conversation = self._panel, self._conversation
        await _until(lambda: panel.last_arrival >= self._started, OPENING)
        tries = 0
        while tries < TRIES_TO_RETURN:
            await self._let_rules_answer()
            if panel.target.conversation != conversation.id or await self._user_is_active():
                break
            if self._engine.click_blocker(panel.target.id, automatic=True):
                await asyncio.sleep(BREATH)
                continue
            panel.leftovers.pop(conversation.id, None)
            if leftover := self._leftover():
                panel.leftovers[conversation.id] = leftover
            if await self._open(self.home):
                return
            tries += 1
        panel.leftovers.pop(conversation.id, None)
        if panel.target.conversation == conversation.id:
            why = "the way back is closed" if tries == TRIES_TO_RETURN else "you are using the window"
            message = f"{panel.target.window}: “{conversation.title}” stays open, as {why}."
            self._engine.emit(Event("notice", message))

    async def _let_rules_answer(self) -> None:
        while await _until(lambda: not self._is_at_rest(), LINGER):
            if time.time() > self._started + LONGEST_VISIT:
                return
            await _until(self._is_at_rest, SHORT_COUNTDOWN)

    def _is_at_rest(self) -> bool:
        soon = time.time() + SHORT_COUNTDOWN
        return bool(self._panel.target.surface) and not any(
            ticket.state == "clicking" or not ticket.listed or (ticket.due or math.inf) < soon
            for ticket in self._panel.tickets.values()
        )

    def _user_is_answering(self) -> bool:
        """A switch would take away the request that they are reading, or writing a note for."""
        is_here = time.time() < self._engine.last_key + self._engine.config.timings.background_idle
        return is_here and any(ticket.needs_person for ticket in self._panel.tickets.values())

    async def _user_is_active(self) -> bool:
        idle = await self._engine.source.idle_seconds(self._panel.target.id)
        return idle < self._engine.config.timings.background_idle

    async def _may_switch(self) -> bool:
        if await self._user_is_active():
            return False
        target = self._panel.target
        return target.can_return and not self._engine.click_blocker(target.id, automatic=True)

    def _leftover(self) -> Leftover | None:
        if self._panel.last_arrival < self._started:
            return self._puzzle("It shows no prompt that agaa-tui recognises.")
        tickets = [ticket for ticket in self._panel.tickets.values() if ticket.state != "clicking"]
        if not tickets:
            return None
        again_at = min((ticket.due - 1 for ticket in tickets if ticket.due), default=math.inf)
        first = max(tickets, key=lambda ticket: ticket.needs_person)
        note = f"{gist(first.request)} [{first.verdict.action}]"
        return Leftover(replace(self._conversation, note=note), again_at)

    def _puzzle(self, note: str) -> Leftover:
        return Leftover(replace(self._conversation, note=note), is_puzzle=True)


async def _until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(0.02)
    return condition()
