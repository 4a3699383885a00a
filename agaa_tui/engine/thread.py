"""Runs the engine in a thread of its own, so that a front end that is stuck delays no answer."""

import asyncio
import contextlib
import contextvars
import logging
import threading
from collections import deque
from collections.abc import Callable

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.api import Command, Event, Snapshot
from agaa_tui.engine.core import Engine
from agaa_tui.model import Refused

log = logging.getLogger(__name__)

# Changes are handed over together after this long, so an automatic answer never waits for a repaint.
GATHERING = 0.04
LONGEST_BACKLOG = 1000  # Events that a frozen front end has not taken. The oldest go first.
STOPPING = 10.0  # Seconds.


class EngineThread:
    """An `Api` for a front end in another loop. Make it in that loop; it starts the engine at once."""

    def __init__(self, engine: Engine, on_crash: Callable[[], None]) -> None:
        self._engine, self._on_crash = engine, on_crash
        self._front_loop, self._loop = asyncio.get_running_loop(), asyncio.new_event_loop()
        self._front_context = contextvars.copy_context()  # Textual finds its app there.
        self._events: deque[Event] = deque(maxlen=LONGEST_BACKLOG)
        self._event_subscribers: list[Callable[[Event], None]] = []
        self._change_subscribers: list[Callable[[], None]] = []
        self._snapshot = engine.snapshot()
        self._is_gathering = self._is_calling = False
        self._stopping = asyncio.Event()
        engine.on_event(self._events.append)
        engine.on_change(self._changed)
        self._thread = threading.Thread(target=self._run, name="engine", daemon=True)
        self._thread.start()

    # In the front end's thread

    def snapshot(self) -> Snapshot:
        return self._snapshot

    async def do(self, command: Command) -> str:
        if not self._thread.is_alive():
            raise Refused("The engine has stopped.")
        sent = asyncio.run_coroutine_threadsafe(self._do(command), self._loop)
        # A front end that quits just after a key must not take that key back.
        return await asyncio.shield(asyncio.wrap_future(sent))

    def on_event(self, subscriber: Callable[[Event], None]) -> None:
        self._event_subscribers.append(subscriber)

    def on_change(self, subscriber: Callable[[], None]) -> None:
        self._change_subscribers.append(subscriber)

    def stop(self) -> None:
        """From any thread. Returns when the answers under way are recorded and the locks are free."""
        with contextlib.suppress(RuntimeError):  # The loop has ended already.
            self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join(STOPPING)

    def _tell_front_end(self) -> None:
        self._is_calling = False
        while self._events:
            event = self._events.popleft()
            for hear in self._event_subscribers:
                hear(event)
        for subscriber in self._change_subscribers:
            subscriber()

    # In the engine's thread

    def _run(self) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._run_until_stopped())
        except Exception:
            log.exception("The engine stopped")
            self._on_crash()

    async def _run_until_stopped(self) -> None:
        running = tasks.start(self._engine.run(), "running the engine")
        running.add_done_callback(lambda _: self._stopping.set())
        await self._stopping.wait()
        await tasks.stop(running)
        if not running.cancelled():
            running.result()

    async def _do(self, command: Command) -> str:
        try:
            return await self._engine.do(command)
        finally:
            self._take_snapshot()

    def _take_snapshot(self) -> None:
        try:
            self._snapshot = self._engine.snapshot()
        except Exception as error:
            tasks.report_failure("taking a snapshot", error)
            self._snapshot = replace(self._snapshot, status=replace(self._snapshot.status, all_clear=False))

    def _changed(self) -> None:
        if not self._is_gathering:
            self._is_gathering = True
            tasks.later(GATHERING, self._hand_over, "telling the interface")

    def _hand_over(self) -> None:
        self._is_gathering = False
        self._take_snapshot()
        if not self._is_calling:
            self._is_calling = True
            with contextlib.suppress(RuntimeError):  # The front end's loop has ended.
                self._front_loop.call_soon_threadsafe(self._tell_front_end, context=self._front_context)
