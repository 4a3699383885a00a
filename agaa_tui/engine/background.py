"""The conversations that wait out of sight: which need a person, and which is visited next."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agaa_tui.engine.attention import Need
from agaa_tui.engine.tickets import Panel
from agaa_tui.engine.views import Event
from agaa_tui.engine.visit import Visit
from agaa_tui.engine.wording import waits_in_background
from agaa_tui.model import Conversation, Target

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine

DOT_GONE = 3.0  # Seconds. A sidebar that is being redrawn has no dots either.


def waiting_in(panel: Panel) -> tuple[Conversation, ...]:
    """Those with a dot, and those in which we left something, whose dot our visit may have cleared."""
    listed = {each.id: each for each in panel.target.waiting}
    listed |= {conversation_id: left.conversation for conversation_id, left in panel.leftovers.items()}
    return tuple(each for each in listed.values() if each.id != panel.target.conversation)


class Background:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._visits: dict[str, tuple[Visit, asyncio.Task[None]]] = {}

    def is_away(self, target_id: str) -> bool:
        return target_id in self._visits and bool(self._visits[target_id][0].home)

    def needs(self, panel: Panel) -> Iterator[Need]:
        for each in waiting_in(panel):
            left = panel.leftovers.get(each.id)
            if left.is_puzzle if left else not self._may_visit(panel.target):
                yield Need(
                    (panel.target.id, each.id), "conversation", waits_in_background(panel.target, each)
                )

    def target_changed(self, before: Target | None, panel: Panel) -> None:
        target = panel.target
        for each in target.waiting:
            is_news = not before or all(each.id != earlier.id for earlier in before.waiting)
            if is_news and not self.is_away(target.id) and each.id not in panel.leftovers:
                self._engine.emit(Event("conversation", waits_in_background(target, each)))
        if before and before.conversation != target.conversation:
            panel.leftovers.pop(target.conversation, None)
            panel.dots.pop(target.conversation, None)

    def forget_the_answered(self) -> None:
        """One whose dot has gone was answered elsewhere."""
        now = time.monotonic()
        for panel in self._engine.desk.panels.values():
            panel.dots.update((each.id, now) for each in panel.target.waiting)
            for conversation_id in [each for each, seen in panel.dots.items() if seen < now - DOT_GONE]:
                for record in (panel.dots, panel.leftovers, panel.parked):
                    record.pop(conversation_id, None)
                self._engine.changed()

    def reconsider(self) -> None:
        """After a change of rules, what needed a person may not any more."""
        desk = self._engine.desk
        for panel in desk.panels.values():
            for conversation_id, left in panel.leftovers.items():
                if any(map(desk.rules_would_answer, panel.parked.get(conversation_id, ()))):
                    left.again_at = 0.0

    def start_visits(self) -> None:
        for target_id, panel in self._engine.desk.panels.items():
            if target_id not in self._visits and self._may_visit(panel.target) and (due := _next(panel)):
                visit = Visit(self._engine, panel, due)
                self._visits[target_id] = (visit, asyncio.create_task(self._run(visit, panel)))

    async def _run(self, visit: Visit, panel: Panel) -> None:
        await visit.run()
        self._end(panel.target.id)

    def give_way(self, target_id: str) -> None:
        """Ends a visit where it is."""
        if target_id in self._visits:
            self._visits[target_id][1].cancel()
            self._end(target_id)

    def _end(self, target_id: str) -> None:
        del self._visits[target_id]
        if self._engine.desk.panels[target_id].is_gone:
            self._engine.listening.target_gone(target_id)

    async def stop(self) -> None:
        """Leaves no window on a conversation that the user did not open."""
        homes = [(visit, visit.home) for visit, _ in self._visits.values() if visit.home]
        for target_id in list(self._visits):
            self.give_way(target_id)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(1):
                for visit, home in homes:
                    await visit.switch_to(home)

    def _may_visit(self, target: Target) -> bool:
        engine = self._engine
        is_wanted = engine.options.background and (target.can_return or self.is_away(target.id))
        return is_wanted and not engine.click_blocker(target.id, automatic=True)


def _next(panel: Panel) -> Conversation | None:
    """They take turns."""
    now = time.time()
    not_yet = {conversation_id for conversation_id, left in panel.leftovers.items() if left.again_at > now}
    due = (each for each in waiting_in(panel) if each.id not in not_yet)
    return min(due, key=lambda each: panel.last_visits.get(each.id, 0.0), default=None)
