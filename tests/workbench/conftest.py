import contextlib
import tempfile
from pathlib import Path

import pytest

from agaa_tui.cdp.connection import CdpError
from tests.support.browser import drive, start_browser
from tests.workbench.code_server import CodeServer
from tests.workbench.window import Window


@pytest.fixture(scope="module")
def code_server():
    # Not under tmp_path: the server's sockets need a short path, and its script one without spaces.
    with (
        tempfile.TemporaryDirectory(prefix="agaa-ide-", ignore_cleanup_errors=True) as home,
        CodeServer(Path(home).resolve()).running() as server,
    ):
        yield server


@pytest.fixture(scope="module")
def workbench_browser():
    with start_browser(extra_args=("--window-size=1400,900",)) as started:
        yield started


@pytest.fixture
def port(workbench_browser):
    return workbench_browser.port


@pytest.fixture
async def open_window(code_server, port, monkeypatch):
    """`await open_window("shop")` opens a new folder of that name, and returns when its panel shows."""
    monkeypatch.setenv("AGAA_RUNTIME_DIR", str(code_server.runtime))
    async with drive(port) as driver:

        async def open_folder(name):
            folder = Path(tempfile.mkdtemp(dir=code_server.home), name)
            folder.mkdir()
            (folder / "notes.txt").touch()
            tab = await driver.open(f"http://127.0.0.1:{code_server.port}/?folder={folder}")
            return await Window(tab, folder).ready()

        yield open_folder
        # A window that leaves in good order ends its extension host, which would otherwise linger for hours.
        for tab in driver.tabs:
            with contextlib.suppress(CdpError):
                await tab.goto("about:blank")
