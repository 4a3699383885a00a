"""The one way to start work in the background, so that no failure goes unseen."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from typing import Any, TypeVar

log = logging.getLogger(__name__)

Result = TypeVar("Result")

# The engine sets this, and every task and timer that starts from it inherits it.
on_failure: ContextVar[Callable[[str, BaseException], None]] = ContextVar("on_failure")
_running: set[asyncio.Task[Any]] = set()  # The loop itself keeps only weak references.


def report_failure(doing: str, error: BaseException) -> None:
    """Logs the trace and shows the user a fault. `doing` completes "agaa-tui failed while …"."""
    log.error("Failed while %s", doing, exc_info=error)
    if tell := on_failure.get(None):
        tell(doing, error)


def start(work: Coroutine[Any, Any, Result], doing: str) -> asyncio.Task[Result]:
    task = asyncio.create_task(work, name=doing)  # noqa: TID251
    _running.add(task)
    task.add_done_callback(_ended)
    return task


def _ended(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        report_failure(task.get_name(), error)


async def stop(*tasks: asyncio.Task[Any]) -> None:
    """Cancels the tasks and waits for their end."""
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)
