import contextlib

import pytest

from tests.cdp.markup import PAGE, SIDE_PANEL
from tests.cdp.watching import Panel, watching


@pytest.fixture
async def start_watching(browser):
    """`await start_watching()` connects, and returns once every page has reported."""
    async with contextlib.AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(watching(browser.port, **settings))


@pytest.fixture
async def seen(replica, start_watching):
    """What the product sees of the replica."""
    return await start_watching()


@pytest.fixture
def open_panel(browser, site, start_watching):
    """Opens a page of the test's own markup, and watches it."""

    async def open_markup(body=SIDE_PANEL, path="/workbench/workbench.html", **settings):
        site.pages[path.partition("?")[0]] = PAGE + body
        tab = await browser.open(site.url(path))
        return Panel(tab, await start_watching(**settings))

    return open_markup


@pytest.fixture
async def panel(open_panel):
    return await open_panel()
