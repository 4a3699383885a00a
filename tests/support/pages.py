"""Pages for Chromium: the replica panel (agaa_tui/demo/replica/replica.js), and markup of a test's own."""

import json

import pytest

from agaa_tui.demo.server import SURFACE_PATHS, ReplicaServer
from tests.support.waiting import until


class Replica:
    """`window.replica` of one tab. A step is a dict, such as {"shape": "run", "subject": "ls"}."""

    def __init__(self, tab):
        self.tab, self.js, self.port = tab, tab.js, tab.driver.port

    async def call(self, method, *arguments):
        return await self.js(f"replica.{method}(...{json.dumps(arguments)})")

    async def show(self, shape, subject=None, conversation=None, **fields):
        step = {"shape": shape, **fields} | ({} if subject is None else {"subject": subject})
        await self.call("show", step, conversation)

    async def queue(self, *steps, conversation=None):
        await self.call("queue", steps, conversation)

    async def answers(self):
        return await self.js("replica.answers")

    async def answered(self, count=1):
        """The answers, once there are at least `count`."""
        await until(lambda: self.js(f"replica.answers.length >= {count}"), f"{count} answers in the replica")
        return await self.answers()

    async def clicks(self):
        return await self.js("replica.clicks")


@pytest.fixture
def site():
    """A loopback server: set `site.pages[path] = html` and open `site.url(path)`."""
    with ReplicaServer() as server:
        yield server


@pytest.fixture
def open_replica(browser, site):
    """`await open_replica("side panel")` opens one more window."""

    async def open_surface(surface="app"):
        return Replica(await browser.open(site.url(SURFACE_PATHS[surface])))

    return open_surface


@pytest.fixture
async def replica(open_replica):
    """The replica as the desktop app shows it. Give the product `replica.port`."""
    return await open_replica()
