"""Shows a notification on this computer's desktop."""

import asyncio
import html
import importlib.util
import logging
import os
import sys
from typing import Any

from agaa_tui import tasks
from agaa_tui.alerts.sending import TIMEOUT, run_program
from agaa_tui.text import mask_secrets, shorten, visible

log = logging.getLogger(__name__)

APP = "agaa-tui"
_MAX_TEXT = 250  # A Windows balloon takes no more.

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


def where_to_allow(platform: str = sys.platform) -> str:
    """No system tells us whether a notification was shown, so this says what to check if none was."""
    if platform == "darwin":
        return (
            "macOS shows it only if Script Editor may notify: see System Settings > Notifications > "
            "Script Editor, and Focus."
        )
    return "If you saw none, check Do Not Disturb and the system's notification settings."


class Desktop:
    """Notifies through the optional desktop-notifier library, or else through the system's own program."""

    def __init__(self) -> None:
        self._library: Any = None

    async def show(self, title: str, body: str) -> None:
        """Raises NotSent."""
        title, body = (
            shorten(visible(mask_secrets(text[:4000]), keep_newlines=True), _MAX_TEXT)
            for text in (title, body)
        )
        if not await self._through_library(title, body):
            await run_program(*system_notifier(title, body))

    async def _through_library(self, title: str, body: str) -> bool:
        # The library silently shows nothing under an unsigned Python on macOS, or without a session bus.
        usable = sys.platform == "win32" or (
            sys.platform != "darwin" and "DBUS_SESSION_BUS_ADDRESS" in os.environ
        )
        if not (usable and importlib.util.find_spec("desktop_notifier")):
            return False
        try:
            async with asyncio.timeout(TIMEOUT):
                if self._library is None:
                    module = await tasks.in_thread(lambda: importlib.import_module("desktop_notifier"))
                    self._library = module.DesktopNotifier(app_name=APP)
                shown = asyncio.Event()
                text = body if sys.platform == "win32" else html.escape(body, quote=False)
                await self._library.send(title=title, message=text, on_dispatched=shown.set)
        except Exception as error:  # Each of its back ends has errors of its own.
            log.info("desktop-notifier failed: %r", error)
            return False
        return shown.is_set()
