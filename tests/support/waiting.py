"""Waiting for a condition, in place of sleeping."""

import asyncio
import inspect
import time

PATIENCE = 30.0


def _gave_up(condition, what):
    return AssertionError(f"never came true: {what or inspect.getsource(condition).strip()}")


async def until(condition, what="", timeout=PATIENCE):
    """Returns the first true value of `condition()`, which may be awaitable."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        if time.monotonic() > deadline:
            raise _gave_up(condition, what)
        await asyncio.sleep(0.02)


def wait_until(condition, what="", timeout=PATIENCE):
    """The same for a test without an event loop."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise _gave_up(condition, what)
        time.sleep(0.02)
    return value
