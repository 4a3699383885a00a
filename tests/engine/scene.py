"""The whole engine on sources in memory, with a clock that the test moves."""

import asyncio
import contextlib
from unittest import mock

from agaa_tui.api import AnswerRequest
from agaa_tui.model import Answer
from tests.support.clock import Clock
from tests.support.memory import MemoryCalls, MemorySource
from tests.support.product import running_engine


class Threads:
    """Does the work of the engine's threads in the loop, so that the clock never runs past it."""

    def __init__(self):
        self._held = None

    def hold(self):
        """Work that starts from now on does not begin until `release`."""
        self._held = asyncio.Event()

    def release(self):
        held, self._held = self._held, None
        held.set()

    async def in_thread(self, work):
        await (self._held.wait() if self._held else asyncio.sleep(0))
        return work()


class Scene:
    def __init__(self, engine, page, hook, clock, threads):
        self.engine, self.page, self.hook, self.threads = engine, page, hook, threads
        self.wait, self.suspend = clock.advance, clock.suspend

    @property
    def status(self):
        return self.engine.snapshot().status

    @property
    def pending(self):
        return self.engine.snapshot().pending

    def listed(self, subject):
        (pending,) = (each for each in self.pending if each.request.subject == subject)
        return pending

    def told(self, name):
        return [event.message for event in self.engine.events if event.name == name]

    async def show(self, *arguments, source=None, **fields):
        request = (source or self.page).add(*arguments, **fields)
        await self.wait()
        return request

    async def do(self, command):
        try:
            return await self.engine.do(command)
        finally:
            await self.wait()

    async def press(self, subject, role="once", note="", **options):
        pending = self.listed(subject)
        await self.do(AnswerRequest(pending.id, Answer((pending.request.choice(role),), note), **options))


@contextlib.asynccontextmanager
async def playing(page=None, **options):
    page, hook, clock = page or MemorySource(), MemoryCalls(), Clock()
    threads = Threads()
    # Either clock ends a timed mode, so on a slow machine the real wall clock would end it early.
    with mock.patch("time.time", clock.wall), mock.patch("agaa_tui.tasks.in_thread", threads.in_thread):
        async with running_engine(page, hook, **options) as engine:
            await clock.advance()
            try:
                yield Scene(engine, page, hook, clock, threads)
            finally:
                await clock.advance(5)
                clock.release()
