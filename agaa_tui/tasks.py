"""The one way to start work in the background, so that no failure goes unseen."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

log = logging.getLogger(__name__)

Result = TypeVar("Result")
RESTART_DELAY = 2.0

# The engine sets this, and every task and timer that starts from it inherits it.
on_failure: ContextVar[Callable[[str, BaseException], None]] = ContextVar("on_failure")
_running: set[asyncio.Task[Any]] = set()  # The loop itself keeps only weak references.


def report_failure(doing: str, error: BaseException) -> None:
    """Logs the trace and shows the user a fault. `doing` completes "agaa-tui failed while …"."""
    log.error("Failed while %s", doing, exc_info=error)
    if tell := on_failure.get(None):
        tell(doing, error)


@contextlib.contextmanager
def reporting(doing: str) -> Iterator[None]:
    """Reports a failure of the block, and goes on after it."""
    try:
        yield
    except Exception as error:
        report_failure(doing, error)


def later(seconds: float, work: Callable[[], object], doing: str) -> asyncio.TimerHandle:
    return asyncio.get_running_loop().call_later(seconds, reporting(doing)(work))


def keep_running(work: Callable[[], Awaitable[None]], doing: str) -> asyncio.Task[None]:
    """Starts work that lasts until it is cancelled, and starts it again after a failure."""

    async def again_and_again() -> None:
        while True:
            with reporting(doing):
                return await work()
            await asyncio.sleep(RESTART_DELAY)

    return start(again_and_again(), doing)


def start(work: Coroutine[Any, Any, Result], doing: str) -> asyncio.Task[Result]:
    task = asyncio.create_task(work, name=doing)  # noqa: TID251
    _running.add(task)
    task.add_done_callback(_ended)
    return task


def _ended(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        report_failure(task.get_name(), error)


def in_thread(work: Callable[[], Result]) -> Awaitable[Result]:
    """Runs blocking work in a thread of its own, which delays neither other work nor our exit."""
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return asyncio.wrap_future(outcome)


async def stop(*tasks: asyncio.Task[Any]) -> None:
    """Cancels the tasks and waits for their end."""
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)


async def wait_for(condition: Callable[[], object], seconds: float) -> bool:
    """False if the condition has not come true in that time."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + seconds
    while not condition() and loop.time() < deadline:
        await asyncio.sleep(0.02)
    return bool(condition())
