"""What the channels share: how a send fails, and how it stays off the event loop."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from agaa_tui import tasks
from agaa_tui.programs import find_program, start_options

TIMEOUT = 15.0  # For one try.

Result = TypeVar("Result")


class NotSent(Exception):
    """The message says why, for the user, and holds no secret."""

    def __init__(self, reason: str, *, may_pass: bool = True) -> None:
        super().__init__(reason)
        self.may_pass = may_pass  # Another try could succeed.


async def within_timeout(work: Callable[[], Result]) -> Result:
    try:
        async with asyncio.timeout(TIMEOUT):
            return await tasks.in_thread(work)
    except TimeoutError:
        raise NotSent(f"it timed out after {TIMEOUT:g} s") from None


async def run_program(
    command: Sequence[str], variables: Mapping[str, str] | None = None, stdin: str = ""
) -> None:
    """Raises NotSent, which never names the arguments: they may hold a push service's token."""
    program = find_program(command[0])
    if program is None:
        raise NotSent(f"the program {command[0]} was not found, or may not be run", may_pass=False)
    try:
        process = subprocess.Popen(
            **start_options([program, *command[1:]], {**os.environ, **(variables or {})}),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, ValueError) as error:
        raise NotSent(f"{program.name} could not start: {getattr(error, 'strerror', error)}") from None
    try:
        await within_timeout(lambda: process.communicate(stdin.encode()))
    finally:
        if process.returncode is None:
            _kill_with_children(process.pid)
    if process.returncode:
        raise NotSent(f"{program.name} failed with exit code {process.returncode}")


def _kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        import psutil

        with contextlib.suppress(psutil.Error):
            parent = psutil.Process(pid)
            for process in (parent, *parent.children(recursive=True)):
                process.kill()
    else:
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
