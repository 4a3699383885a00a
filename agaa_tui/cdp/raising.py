"""Bringing a window to the front, which Electron and the desktop may each refuse without a word."""

import asyncio
import contextlib

from agaa_tui.cdp.connection import CdpError, Connection
from agaa_tui.cdp.profile import local_call

TIME_TO_RISE = 1.5

_IS_IN_FRONT = local_call("() => document.hasFocus() && !document.hidden")


async def bring_to_front(connection: Connection, window_id: str, session: str) -> bool:
    """True only once the window shows and has the keyboard."""
    with contextlib.suppress(TimeoutError, CdpError):
        async with asyncio.timeout(TIME_TO_RISE):
            await _ask_to_rise(connection, window_id, session)
            check = {"expression": _IS_IN_FRONT, "timeout": TIME_TO_RISE * 1000}
            while (await connection.call("Runtime.evaluate", check, session))["result"].get(
                "value"
            ) is not True:
                await asyncio.sleep(0.05)
            return True
    return False


async def _ask_to_rise(connection: Connection, window_id: str, session: str) -> None:
    # Electron lacks the calls for window bounds and ignores `activateTarget`, which serve other browsers.
    with contextlib.suppress(CdpError):
        found = await connection.call("Browser.getWindowForTarget", {"targetId": window_id})
        if found["bounds"].get("windowState") == "minimized":
            restored = {"windowId": found["windowId"], "bounds": {"windowState": "normal"}}
            await connection.call("Browser.setWindowBounds", restored)
    with contextlib.suppress(CdpError):
        await connection.call("Target.activateTarget", {"targetId": window_id})
    await connection.call("Page.bringToFront", session=session)
