"""Plays the story to the engine directly, where there is no browser to play it in."""

import asyncio
import contextlib
import itertools
import math
from pathlib import Path

from msgspec.structs import replace

from agaa_tui.config.schema import Config
from agaa_tui.demo.prompts import CHAT, request_for
from agaa_tui.demo.story import Step, Story, Thread, write_artifacts
from agaa_tui.model import Answer, ClickResult, Conversation, Endpoint, Listener, Request, Target

TARGET = "demo"


class StorySource:
    """As in Antigravity, only the open conversation shows its prompt, and the others show that they wait."""

    name = "demo"

    def __init__(self, story: Story, home: Path) -> None:
        self._story, self._home = story, home
        self._open = story.conversations[0].id
        self._waiting: dict[str, tuple[Request, asyncio.Event]] = {}
        self._numbers = itertools.count(1)
        self._started = asyncio.Event()
        self._listener: Listener | None = None

    async def run(self, listener: Listener) -> None:
        self._listener = listener
        listener.endpoints_changed((Endpoint(TARGET, "connected", "demo", browser_id="demo"),))
        self._publish()
        self._started.set()
        await asyncio.gather(*map(self._play, self._story.conversations))
        await asyncio.Event().wait()

    async def _play(self, thread: Thread) -> None:
        for step in thread.steps:
            await asyncio.sleep(step.delay / 1000)
            if step.task is not None:
                write_artifacts(self._home, thread, step.task)
            if step.shape not in CHAT:
                await self._ask(thread, step)
            if step.step:
                await self._ask(thread, step.step)

    async def _ask(self, thread: Thread, step: Step) -> None:
        answered = asyncio.Event()
        self._waiting[thread.id] = (self._mounted(request_for(step), thread.id), answered)
        self._publish()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(step.lasts / 1000 or None):
                await answered.wait()
        self._waiting.pop(thread.id, None)
        self._publish()

    def _mounted(self, request: Request, conversation: str) -> Request:
        """A prompt gets a new id each time that it comes into view."""
        return replace(
            request,
            id=f"{TARGET}-{next(self._numbers)}",
            target=TARGET,
            window=self._story.project,
            workspace=self._story.workspace,
            conversation=conversation,
        )

    def _publish(self) -> None:
        out_of_sight = self._waiting.keys() - {self._open}
        threads = self._story.conversations
        target = Target(
            id=TARGET,
            endpoint=TARGET,
            window_id=TARGET,
            window=self._story.project,
            surface="app",
            state="watching",
            workspace=self._story.workspace,
            conversation=self._open,
            can_return=True,
            waiting=tuple(Conversation(each.id, each.title) for each in threads if each.id in out_of_sight),
        )
        shown = self._waiting.get(self._open)
        if self._listener:
            self._listener.target_changed(target, (shown[0],) if shown else ())

    async def settled(self) -> None:
        await self._started.wait()

    def configure(self, config: Config) -> None:
        """No setting changes the story."""

    async def answer(self, request: Request, answer: Answer, *, again: bool) -> ClickResult:
        shown = self._waiting.get(self._open)
        if shown is None or shown[0].id != request.id:
            return ClickResult("stale", "the prompt changed first")
        if not answer.choices or not set(answer.choices) <= set(shown[0].choices):
            return ClickResult("no_choice", "that choice is no longer offered")
        self._waiting.pop(self._open)[1].set()
        return ClickResult("clicked")

    def halt(self) -> None:
        """An answer takes one step here, so none is ever under way."""

    async def open_conversation(self, target_id: str, conversation_id: str, idle: float) -> bool:
        if conversation_id not in (thread.id for thread in self._story.conversations):
            return False
        if conversation_id != self._open and (waiting := self._waiting.get(conversation_id)):
            self._waiting[conversation_id] = (self._mounted(waiting[0], conversation_id), waiting[1])
        self._open = conversation_id
        self._publish()
        return True

    async def idle_seconds(self, target_id: str) -> float:
        return math.inf

    async def raise_window(self, target_id: str) -> bool:
        return False
