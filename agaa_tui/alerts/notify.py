"""Calls the user: a desktop notification, and the `notify.command` hook. Neither is ever waited for."""

import asyncio
import contextlib
import html
import importlib.util
import json
import logging
import os
import signal
import subprocess
import sys
from collections.abc import Coroutine, Mapping, Sequence
from typing import Any

from agaa_tui.config.schema import Notify
from agaa_tui.text import mask_secrets, shorten, visible

log = logging.getLogger(__name__)

APP = "agaa-tui"
TIMEOUT = 15.0
GRACE = 1.0  # For what is under way when we quit.
AT_ONCE = 16

_APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")
_BALLOON = (
    "Add-Type -AssemblyName System.Windows.Forms, System.Drawing;"
    "$icon = New-Object System.Windows.Forms.NotifyIcon;"
    "$icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true;"
    "$icon.ShowBalloonTip(8000, $env:AGAA_TITLE, $env:AGAA_BODY, 'Info');"
    "Start-Sleep 8; $icon.Dispose()"
)


def system_notifier(title: str, body: str, platform: str = sys.platform) -> tuple[list[str], dict[str, str]]:
    """The command and the variables that show a notification. The text is never part of a script."""
    if platform == "win32":
        command = ["powershell", "-NoProfile", "-NonInteractive", "-Command", _BALLOON]
        return command, {"AGAA_TITLE": title, "AGAA_BODY": body or title}
    if platform == "darwin":
        lines = (word for line in _APPLESCRIPT for word in ("-e", line))
        return ["osascript", *lines, "--", title, body], {}
    # notify-send reads backslash escapes in the body, and the desktop then reads markup.
    body = html.escape(body, quote=False).replace("\\", "\\\\")
    return ["notify-send", f"--app-name={APP}", "--", title, body], {}


class Notifier:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()
        self._library: Any = None

    def send(self, settings: Notify, title: str, body: str, event: dict[str, Any]) -> None:
        if settings.command:
            self._start(self._hook(settings.command, event))
        if settings.desktop:
            self._start(self._desktop(title, body))

    async def close(self) -> None:
        if self._tasks:
            _, late = await asyncio.wait(self._tasks, timeout=GRACE)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        if len(self._tasks) >= AT_ONCE:
            log.warning("Dropped a notification: %d earlier ones have not ended", AT_ONCE)
            work.close()
            return
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _hook(self, command: Sequence[str], event: dict[str, Any]) -> None:
        program = os.path.expanduser(command[0])
        if failure := await _run([program, *command[1:]], stdin=json.dumps(event) + "\n"):
            # The arguments may hold a push service's token.
            log.warning("notify.command (%s) %s", program, failure)

    async def _desktop(self, title: str, body: str) -> None:
        title, body = (shorten(visible(mask_secrets(text[:2000])), 250) for text in (title, body))
        if await self._through_library(title, body):
            return
        command, variables = system_notifier(title, body)
        if failure := await _run(command, variables):
            log.info("No desktop notification: %s %s", command[0], failure)

    async def _through_library(self, title: str, body: str) -> bool:
        # It silently shows nothing under an unsigned Python on macOS, or without a session bus.
        usable = sys.platform == "win32" or (
            sys.platform != "darwin" and "DBUS_SESSION_BUS_ADDRESS" in os.environ
        )
        if not (usable and importlib.util.find_spec("desktop_notifier")):
            return False
        try:
            async with asyncio.timeout(TIMEOUT):
                if self._library is None:
                    module = await asyncio.to_thread(importlib.import_module, "desktop_notifier")
                    self._library = module.DesktopNotifier(app_name=APP)
                shown = asyncio.Event()
                text = body if sys.platform == "win32" else html.escape(body, quote=False)
                await self._library.send(title=title, message=text, on_dispatched=shown.set)
        except Exception as error:  # Each of its back ends has errors of its own.
            log.info("desktop-notifier failed: %r", error)
            return False
        return shown.is_set()


async def _run(command: Sequence[str], variables: Mapping[str, str] | None = None, stdin: str = "") -> str:
    """What went wrong, or nothing."""
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **(variables or {})},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, ValueError) as error:
        return f"could not start: {error}"
    try:
        async with asyncio.timeout(TIMEOUT):
            await process.communicate(stdin.encode())
    except TimeoutError:
        return f"timed out after {TIMEOUT:g} s and was stopped"
    finally:
        if process.returncode is None:
            with contextlib.suppress(OSError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
    return f"failed with exit code {process.returncode}" if process.returncode else ""
