"""One window of the workbench, used as a person would: with the keyboard and the mouse."""

import contextlib
import json

from agaa_tui.cdp.connection import CdpError
from agaa_tui.demo.server import replica_script
from tests.support.pages import Replica
from tests.support.waiting import until

SLOW = 120.0
# Stock code-server serves webviews from the page's own origin, so the page can reach into them.
WEBVIEW = (
    "document.querySelector('iframe.webview')?.contentDocument?.getElementById('active-frame')?.contentWindow"
)


class Window:
    """`panel` is the replica in the webview."""

    def __init__(self, tab, folder):
        self.tab, self.folder = tab, folder
        self.panel = Replica(tab)
        self.panel.js = self._in_webview

    async def _in_webview(self, expression):
        return await self.tab.js(f"(({{replica, ide}}) => {expression})({WEBVIEW})")

    async def has_panel(self):
        with contextlib.suppress(CdpError):
            return await self.tab.js(f"!!{WEBVIEW}?.ide")

    async def ready(self):
        await until(self.has_panel, timeout=SLOW)
        return self

    async def mount_side_panel(self):
        """A second replica in the workbench's own document, where most builds of Antigravity have theirs."""
        await self.tab.js(replica_script())
        await self.tab.js(
            "replica.mount({surface: 'side panel', into: document.querySelector('.part.sidebar')})"
        )
        return Replica(self.tab)

    async def do(self, action, until_shown):
        """Asks the extension for one of its ACTIONS, and waits for a selector."""
        await self._in_webview(f"ide.do({json.dumps(action)})")
        await until(lambda: self.texts(until_shown), f"{until_shown} shows", timeout=SLOW)

    async def pressed(self):
        """The commands, buttons and debugger steps that reached the extension."""
        return await self._in_webview("ide.pressed")

    async def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return await self.tab.js(f"{found}.map(each => each.textContent.replaceAll('\\xa0', ' ').trim())")

    async def shows(self, selector, text):
        async def is_there():
            return text in " ".join(await self.texts(selector))

        await until(is_there, f"{text!r} in {selector}")

    async def click(self, selector):
        """Presses until a click arrives: a button that is redrawn between press and release gets none."""
        await self.tab.js(f"""
            window.clicked = false;
            window.noteClick ??= (event) => (clicked ||= !!event.target.closest(aimedAt));
            window.aimedAt = {json.dumps(selector)};
            addEventListener("click", noteClick, true)""")

        async def is_clicked():
            await self._press(selector, "left")
            return await self.tab.js("clicked")

        await until(is_clicked, f"{selector} got a click")

    async def open_menu(self, selector):
        await self._press(selector, "right")

    async def _press(self, selector, button):
        box = await self.tab.js(
            f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()"
        )
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            await self.tab.call("Input.dispatchMouseEvent", type=kind, button=button, clickCount=1, **place)

    async def type(self, text):
        for letter in text:
            key = {"key": letter, "windowsVirtualKeyCode": ord(letter.upper())}
            await self.tab.call("Input.dispatchKeyEvent", type="keyDown", text=letter, **key)
            await self.tab.call("Input.dispatchKeyEvent", type="keyUp", **key)
