"""Real Chromium, driven as the user and the IDE would, over a connection apart from the product's."""

import asyncio
import contextlib
import getpass
import http.client
import json
import random
import socket
import tempfile
from pathlib import Path

import filelock
import pytest

from agaa_tui.cdp.browser import LocalBrowser, find_browser
from agaa_tui.cdp.connection import CdpError, open_connection
from tests.support.waiting import until

# `web.test` plays the web. No other name resolves, so no test can leave this machine.
OFFLINE = "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP *web.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"  # noqa: E501

_reserved = []  # The locks of the ports that `free_port` has given out.


def browser_program():
    return find_browser() or pytest.fail("No Chromium. `python tests/run.py` gets one, or set AGAA_BROWSER.")


def start_browser(port=0, extra_args=()):
    return LocalBrowser(browser_program(), "about:blank", port=port, extra_args=(OFFLINE, *extra_args))


def free_port():
    """Reserved until this process ends. The system gives no program a port this low by itself."""
    locks = Path(tempfile.gettempdir(), f"agaa-test-ports-{getpass.getuser()}")
    for port in random.SystemRandom().sample(range(20_000, 30_000), 200):
        lock = filelock.FileLock(locks / str(port), timeout=0, thread_local=False)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            lock.acquire()
            _reserved.append(lock)
            return port
    pytest.fail("No port is free.")


def socket_url(port):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", "/json/version")
        return json.load(connection.getresponse())["webSocketDebuggerUrl"]


class Tab:
    def __init__(self, driver, target_id, session):
        self.driver, self.target_id, self.session = driver, target_id, session

    async def call(self, method, **params):
        return await self.driver.connection.call(method, params, self.session)

    async def js(self, expression):
        """Evaluates in the page's own world, and gives the value."""
        reply = await self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if failure := reply.get("exceptionDetails"):
            raise AssertionError(failure.get("exception", {}).get("description", failure))
        return reply["result"].get("value")

    async def goto(self, url):
        await self.js("window.leaving = true")
        await self.call("Page.navigate", url=url)
        await until(self._has_loaded, f"{url} loaded")

    async def reload(self):
        await self.js("window.leaving = true")
        await self.call("Page.reload")
        await until(self._has_loaded, "the page reloaded")

    async def _has_loaded(self):
        with contextlib.suppress(CdpError):
            return await self.js("!window.leaving && document.readyState === 'complete'")

    async def minimise(self):
        window = await self.driver.call("Browser.getWindowForTarget", targetId=self.target_id)
        bounds = {"windowState": "minimized"}
        await self.driver.call("Browser.setWindowBounds", windowId=window["windowId"], bounds=bounds)
        await until(lambda: self.js("document.hidden"))

    async def close(self):
        with contextlib.suppress(CdpError):
            await self.driver.call("Target.closeTarget", targetId=self.target_id)


class Driver:
    """`port` is what the product gets. `events` holds the (method, params, session) that were asked for."""

    def __init__(self, port, connection):
        self.port, self.connection = port, connection
        self.tabs, self.events = [], []

    async def call(self, method, **params):
        return await self.connection.call(method, params)

    async def open(self, url):
        """A window of its own, loaded."""
        target_id = (await self.call("Target.createTarget", url="about:blank", newWindow=True))["targetId"]
        session = (await self.call("Target.attachToTarget", targetId=target_id, flatten=True))["sessionId"]
        tab = Tab(self, target_id, session)
        self.tabs.append(tab)
        await tab.goto(url)
        return tab

    async def has_closed_all(self):
        alive = {target["targetId"] for target in (await self.call("Target.getTargets"))["targetInfos"]}
        return alive.isdisjoint(tab.target_id for tab in self.tabs)


@contextlib.asynccontextmanager
async def drive(port):
    """Closes the windows that it opened."""
    async with open_connection(socket_url(port)) as connection:
        driver = Driver(port, connection)
        reading = asyncio.create_task(connection.read(lambda *event: driver.events.append(event)))
        try:
            yield driver
        finally:
            with contextlib.suppress(CdpError):
                for tab in driver.tabs:
                    await tab.close()
                await until(driver.has_closed_all)
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)


@pytest.fixture(scope="session")
def chromium():
    """One browser for all the tests that do it no harm."""
    with start_browser() as started:
        yield started


@pytest.fixture
async def browser(chromium):
    async with drive(chromium.port) as driver:
        yield driver
