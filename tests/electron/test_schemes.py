"""Panels at the URLs that they have in Electron. AGAA_QT_PYTHON names a Python that has PySide6."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from agaa_tui.cdp.probe import Browser, probe
from tests.cdp.markup import APP, SIDE_PANEL, run_card
from tests.cdp.watching import watching
from tests.support.browser import OFFLINE, free_port
from tests.support.waiting import until

pytestmark = pytest.mark.electron

WORKBENCH = "vscode-file://vscode-app/{}/resources/app/out/vs/code/electron-browser/workbench/workbench.html"
WEBVIEW = "vscode-webview://1a2b3c"


def workbench(title, uri, body):
    configuration = json.dumps({"workspace": {"uri": uri}})
    preload = f"window.vscode = {{ context: {{ configuration: () => ({configuration}) }} }}"
    return f"<!doctype html><title>{title}</title><script>{preload}</script>{body}"


def asking(panel, command):
    """A click brings up a second prompt, whose command tells which button was pressed."""
    after = json.dumps(run_card("echo PRESSED"))
    reaction = (
        f"steps.innerHTML = {after}.replace('PRESSED', target.closest('button').textContent.slice(0, 3))"
    )
    card = panel.replace('<div id="steps">', f'<div id="steps">{run_card(command)}')
    return f"{card}<script>onclick = ({{ target }}) => {{ {reaction} }}</script>"


@contextlib.contextmanager
def qt_ide(file, urls):
    python = os.environ.get("AGAA_QT_PYTHON") or pytest.fail("Set AGAA_QT_PYTHON to a Python with PySide6.")
    port = free_port()
    environment = os.environ | {
        "QT_QPA_PLATFORM": "offscreen",
        "QTWEBENGINE_REMOTE_DEBUGGING": f"127.0.0.1:{port}",
        "QTWEBENGINE_CHROMIUM_FLAGS": f'--no-sandbox --disable-gpu "{OFFLINE}"',
    }
    with subprocess.Popen(
        [python, Path(__file__).with_name("qt_ide.py"), file, *urls], env=environment
    ) as ide:
        try:
            yield ide, port
        finally:
            ide.kill()


async def test_a_side_panel_and_a_nested_one_are_answered_in_their_workspaces(site, tmp_path):
    site.pages["/c/one"] = asking(APP, "npm test")
    local, remote = WORKBENCH.format("first"), WORKBENCH.format("second")
    pages = {
        local: workbench(
            "shop - Work - Antigravity IDE",
            {"scheme": "file", "path": "/c:/code/shop"},
            asking(SIDE_PANEL, "dir /b"),
        ),
        remote: workbench(
            "blog [WSL: Ubuntu] - Antigravity IDE",
            {"scheme": "vscode-remote", "authority": "wsl+Ubuntu", "path": "/home/dev/blog"},
            f'<iframe src="{WEBVIEW}/index.html?id=1"></iframe>',
        ),
        f"{WEBVIEW}/index.html": '<iframe src="fake.html"></iframe>',
        f"{WEBVIEW}/fake.html": f'<iframe src="{site.url("/c/one")}?extensionView=true"></iframe>',
    }
    file = tmp_path / "pages.json"
    file.write_text(json.dumps(pages), encoding="utf-8")
    expected = {
        "dir /b": ("side panel", "shop", "c:\\code\\shop", ""),
        "npm test": ("nested", "blog", "/home/dev/blog", "wsl"),
    }
    with qt_ide(file, [local, remote]) as (ide, port):
        await until(lambda: ide.poll() is not None or isinstance(probe(port), Browser), "Qt started", 90)
        assert ide.poll() is None
        async with watching(port) as seen:
            for command, facts in expected.items():
                request = await seen.appears(command)
                target, _ = seen.shown[request.target]
                assert (target.surface, request.window, request.workspace, request.remote) == facts
                assert (await seen.answer(request)).state == "clicked"
            await until(lambda: [request.subject for request in seen.requests] == ["echo Run"] * 2)
