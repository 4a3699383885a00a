"""Visits the conversations that wait out of sight, lets the rules answer them, and comes back."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agaa_tui.engine.attention import Need
from agaa_tui.engine.tickets import Panel
from agaa_tui.engine.views import Event
from agaa_tui.engine.wording import gist, waits_in_background
from agaa_tui.model import Conversation, Target

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine

# All in seconds.
OPENING = 3.0  # For a conversation to open, and then for it to show its prompt.
LINGER = 0.8  # For the next prompt after an answer. Longer than an unknown one takes to be listed.
LONGEST_VISIT = 20.0  # So that one busy agent does not keep the others waiting.
SHORT_COUNTDOWN = 5.0  # One that ends sooner is waited for; for a longer one we come back.
BETWEEN_VISITS = 0.5
TRIES_TO_RETURN = 3


@dataclass
class _Leftover:
    """What a visit could not answer."""

    conversation: Conversation
    again_at: float = math.inf
    is_puzzle: bool = False  # It waits, and no request tells for what.


class Background:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        # Both by target and conversation.
        self._leftovers: dict[tuple[str, str], _Leftover] = {}
        self._last_visits: dict[tuple[str, str], float] = {}
        self._tours: dict[str, asyncio.Task[None]] = {}
        self._homes: dict[str, str] = {}

    def waiting(self, target: Target) -> tuple[Conversation, ...]:
        """Those with a dot, and those in which we left something, whose dot our visit may have cleared."""
        listed = {each.id: each for each in target.waiting}
        listed |= {key[1]: left.conversation for key, left in self._leftovers.items() if key[0] == target.id}
        return tuple(each for each in listed.values() if each.id != target.conversation)

    def needs(self, target: Target) -> Iterator[Need]:
        for each in self.waiting(target):
            left = self._leftovers.get((target.id, each.id))
            if left.is_puzzle if left else not self._may_visit(target):
                yield Need((target.id, each.id), "conversation", waits_in_background(target, each))

    def target_changed(self, before: Target | None, target: Target) -> None:
        had_dot = {each.id for each in before.waiting} if before else set()
        for each in target.waiting:
            if each.id not in had_dot and target.id not in self._homes:
                self._engine.emit(Event("conversation", waits_in_background(target, each)))
        for conversation in had_dot.difference(each.id for each in target.waiting) - {target.conversation}:
            self._leftovers.pop((target.id, conversation), None)
            self._engine.desk.panels[target.id].parked.pop(conversation, None)
        if before and before.conversation != target.conversation:
            self._leftovers.pop((target.id, target.conversation), None)

    def target_gone(self, target_id: str) -> None:
        for record in (self._leftovers, self._last_visits):
            for key in [key for key in record if key[0] == target_id]:
                del record[key]
        self.give_way(target_id)

    def give_way(self, target_id: str) -> None:
        """Ends a visit where it is."""
        if tour := self._tours.pop(target_id, None):
            tour.cancel()

    def reconsider(self) -> None:
        """After a change of rules, what needed a person may not any more."""
        for (target_id, conversation), left in self._leftovers.items():
            parked = self._engine.desk.panels[target_id].parked.get(conversation, ())
            if any(self._engine.desk.rules_would_answer(ticket) for ticket in parked):
                left.again_at = 0.0

    def start_tours(self) -> None:
        for target_id, panel in self._engine.desk.panels.items():
            tour = self._tours.get(target_id)
            if (not tour or tour.done()) and self._may_visit(panel.target) and self._next(panel.target):
                self._tours[target_id] = asyncio.create_task(self._tour(panel))

    async def stop(self) -> None:
        """Leaves no window on a conversation that the user did not open."""
        homes = dict(self._homes)
        for tour in self._tours.values():
            tour.cancel()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(1):
                for target_id, home in homes.items():
                    await self._switch(target_id, home)

    def _may_visit(self, target: Target) -> bool:
        engine = self._engine
        is_wanted = engine.options.background and (target.can_return or target.id in self._homes)
        return is_wanted and not engine.click_blocker(target.id, automatic=True)

    def _next(self, target: Target) -> Conversation | None:
        def is_due(each: Conversation) -> bool:
            left = self._leftovers.get((target.id, each.id))
            return not left or left.again_at <= time.time()

        due = filter(is_due, self.waiting(target))
        return min(due, key=lambda each: self._last_visits.get((target.id, each.id), 0.0), default=None)

    async def _switch(self, target_id: str, conversation_id: str) -> bool:
        engine, idle = self._engine, self._engine.config.timings.background_idle
        is_allowed = not engine.click_blocker(target_id, automatic=True)
        return is_allowed and await engine.source.open_conversation(target_id, conversation_id, idle)

    async def _open(self, panel: Panel, conversation_id: str) -> bool:
        async with panel.turn:
            if not await self._switch(panel.target.id, conversation_id):
                return False
        return await _until(lambda: panel.target.conversation == conversation_id, OPENING)

    async def _user_is_active(self, panel: Panel) -> bool:
        idle = await self._engine.source.idle_seconds(panel.target.id)
        return idle < self._engine.config.timings.background_idle

    async def _tour(self, panel: Panel) -> None:
        await _until(lambda: not _is_busy(panel), LONGEST_VISIT)
        conversation = None if await self._user_is_active(panel) else self._next(panel.target)
        if conversation:
            key = (panel.target.id, conversation.id)
            home = self._homes[panel.target.id] = panel.target.conversation
            self._last_visits[key] = time.time()
            try:
                if await self._open(panel, conversation.id):
                    await self._visit(panel, conversation, home)
                elif self._may_visit(panel.target) and not await self._user_is_active(panel):
                    self._leftovers[key] = _puzzle(conversation, "It could not be opened.")
            finally:
                self._homes.pop(panel.target.id, None)
                self._engine.changed()
        await asyncio.sleep(BETWEEN_VISITS)

    async def _visit(self, panel: Panel, conversation: Conversation, home: str) -> None:
        key, arrived = (panel.target.id, conversation.id), time.time()
        await _until(lambda: panel.last_arrival >= self._last_visits[key], OPENING)
        tries = 0
        while tries < TRIES_TO_RETURN:
            while time.time() < arrived + LONGEST_VISIT and await _until(lambda: _is_busy(panel), LINGER):
                await _until(lambda: not _is_busy(panel), SHORT_COUNTDOWN)
            if await self._user_is_active(panel) or panel.target.conversation != conversation.id:
                break
            if not self._may_visit(panel.target):
                await asyncio.sleep(BETWEEN_VISITS)
                continue
            self._leftovers.pop(key, None)
            if left := _leftover(
                panel, conversation, saw_prompts=panel.last_arrival >= self._last_visits[key]
            ):
                self._leftovers[key] = left
            if await self._open(panel, home):
                return
            tries += 1
        self._leftovers.pop(key, None)
        if panel.target.conversation == conversation.id:
            why = "the way back is closed" if tries == TRIES_TO_RETURN else "you are using the window"
            message = f"{panel.target.window}: “{conversation.title}” stays open, as {why}."
            self._engine.emit(Event("notice", message))


def _puzzle(conversation: Conversation, note: str) -> _Leftover:
    return _Leftover(replace(conversation, note=note), is_puzzle=True)


def _leftover(panel: Panel, conversation: Conversation, *, saw_prompts: bool) -> _Leftover | None:
    if not saw_prompts:
        return _puzzle(conversation, "It shows no prompt that agaa-tui recognises.")
    tickets = [ticket for ticket in panel.tickets.values() if ticket.state != "clicking"]
    if not tickets:
        return None
    again_at = min((ticket.due - 1 for ticket in tickets if ticket.due), default=math.inf)
    first = max(tickets, key=lambda ticket: ticket.needs_person)
    return _Leftover(replace(conversation, note=f"{gist(first.request)} [{first.verdict.action}]"), again_at)


def _is_busy(panel: Panel) -> bool:
    soon = time.time() + SHORT_COUNTDOWN
    return any(
        ticket.state == "clicking" or not ticket.listed or (ticket.due or math.inf) < soon
        for ticket in panel.tickets.values()
    )


async def _until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(0.02)
    return condition()
