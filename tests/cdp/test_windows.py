"""A window's workspace, and the ways in which a window could go unwatched."""

import json

import pytest

from agaa_tui import tasks
from agaa_tui.cdp import raising, window
from agaa_tui.cdp.connection import CdpError, Connection
from tests.cdp.markup import APP, SIDE_PANEL, run_card
from tests.support.waiting import until


def waiting(panel):
    return panel.replace('<div id="steps">', f'<div id="steps">{run_card("ls")}')


def preload(body):
    return f"<script>window.vscode = {{ context: {{ configuration() {{ {body} }} }} }}</script>"


def folder(path, scheme="file", authority=None):
    return {"workspace": {"uri": {"scheme": scheme, "authority": authority, "path": path}}}


def where(request):
    return request.window, request.workspace, request.remote


@pytest.fixture
def failures():
    reported = []
    tasks.on_failure.set(lambda _, error: reported.append(error))
    return reported


CONFIGURATIONS = [
    (folder("/home/dev/shop"), ("shop", "/home/dev/shop", "")),
    (folder("/c:/My Code/shop"), ("shop", "c:\\My Code\\shop", "")),
    (folder("/share/shop", authority="nas"), ("shop", "//nas/share/shop", "")),
    (folder("/srv/shop", "vscode-remote", "wsl+Ubuntu"), ("shop", "/srv/shop", "wsl")),
    (folder("/C:/shop", "vscode-remote", "ssh-remote%2Bbox"), ("shop", "C:\\shop", "ssh-remote")),
    ({"workspace": {"configPath": {"scheme": "file", "path": "/me/Work.code-workspace"}}}, ("Work", "", "")),
    ({"remoteAuthority": "ssh-remote+box"}, ("shop - Work", "", "ssh-remote")),
    (folder({"not": "text"}), ("shop - Work", "", "")),
]


async def test_the_first_report_of_a_request_has_the_workspace(browser, site, start_watching):
    seen = await start_watching()
    reports, keep = [], seen.target_changed
    seen.target_changed = lambda target, requests: (reports.extend(requests), keep(target, requests))
    site.pages["/c/one"] = waiting(APP)
    nested = f'<iframe src="http://localhost:{site.port}/c/one"></iframe>'
    tab = await browser.open("about:blank")
    for configuration, expected in CONFIGURATIONS:
        known = {request.id for request in reports}
        site.pages["/workbench.html"] = (
            f"<title>shop - Work - Antigravity IDE</title>{preload(f'return {json.dumps(configuration)}')}"
            f"{waiting(SIDE_PANEL)}{nested}"
        )
        await tab.goto(site.url("/workbench.html"))
        await until(lambda known=known: len({request.id for request in seen.requests} - known) == 2)
        assert {where(request) for request in reports if request.id not in known} == {expected}
        assert reports[-1].multi_root == ("configPath" in configuration.get("workspace", {}))


@pytest.mark.parametrize("body", ["for (;;);", "throw 1", "return new Promise(() => {})"])
async def test_a_configuration_that_misbehaves_leaves_the_title(open_panel, body):
    panel = await open_panel(preload(body) + waiting(SIDE_PANEL))
    request = await panel.seen.appears("ls")
    assert (where(request), request.doubt) == (("shop", "", ""), "")


async def test_no_rule_answers_while_the_window_cannot_name_its_workspace(
    browser, site, start_watching, monkeypatch
):
    monkeypatch.setattr(window, "PATIENCE", 0.3)
    site.pages["/workbench.html"] = "<title>shop - Antigravity</title><body>" + preload(
        f"debugger; return {json.dumps(folder('/srv/shop'))}"
    )
    tab = await browser.open(site.url("/workbench.html"))
    seen = await start_watching()
    await tab.call("Debugger.enable")
    site.pages["/c/one"] = waiting(APP)
    await tab.js(f"document.body.innerHTML = '<iframe src=http://localhost:{site.port}/c/one></iframe>'")
    assert (await seen.appears("ls")).doubt == window.UNKNOWN_WORKSPACE
    await tab.call("Debugger.disable")
    await until(lambda: [(each.window, each.doubt) for each in seen.requests] == [("shop", "")])


async def test_a_frame_that_is_announced_before_its_window_is_watched(open_panel, site, monkeypatch):
    call = Connection.call

    async def load_a_frame_first(connection, method, params=None, session=""):
        if method == "Page.getFrameTree":
            load = """new Promise((onload) => document.body?.append(
                Object.assign(document.createElement("iframe"), { src: "/cascade-panel.html", onload })))"""
            expression = f"location.pathname.endsWith('workbench.html') && {load}"
            await call(
                connection, "Runtime.evaluate", {"expression": expression, "awaitPromise": True}, session
            )
        return await call(connection, method, params, session)

    monkeypatch.setattr(Connection, "call", load_a_frame_first)
    site.pages["/cascade-panel.html"] = f'<div id="react-app"><div id="chat">{run_card("ls")}</div></div>'
    panel = await open_panel("<body>")
    assert await panel.seen.subjects() == ["ls"]


@pytest.mark.parametrize("method", ["Page.getFrameTree", "Runtime.addBinding"])
@pytest.mark.parametrize("error", [CdpError("refused"), RuntimeError("a bug")], ids=str)
async def test_a_window_is_watched_after_a_failure(failures, open_panel, browser, monkeypatch, method, error):
    call, failed = Connection.call, set()

    async def fail_once(connection, called, params=None, session=""):
        if called == method and session not in failed:
            failed.add(session)
            raise error
        return await call(connection, called, params, session)

    monkeypatch.setattr(Connection, "call", fail_once)
    panel = await open_panel(waiting(SIDE_PANEL))
    await panel.seen.appears("ls")
    assert set(failures) == (set() if isinstance(error, CdpError) else {error})


async def test_a_report_that_the_listener_fails_on_is_delivered_again(failures, open_panel):
    panel = await open_panel()
    errors, keep = [KeyError("first"), KeyError("second")], panel.seen.target_changed

    def fail_twice(target, requests):
        if errors:
            raise errors.pop(0)
        keep(target, requests)

    panel.seen.target_changed = fail_twice
    await panel.put(run_card("ls"))
    await panel.seen.appears("ls")
    assert [error.args for error in failures] == [("first",)]


async def test_a_sandboxed_frame_does_not_hinder_a_visit(replica, start_watching):
    await replica.call("addConversation", "b", "Second")
    sandboxed = '<iframe sandbox="allow-scripts" srcdoc="hi"></iframe>'
    await replica.js(f"document.body.insertAdjacentHTML('beforeend', '{sandboxed}')")
    seen = await start_watching()
    assert await seen.source.open_conversation(seen.targets[0].id, "b", 10)


async def test_a_window_that_stays_behind_is_not_called_raised(replica, seen, monkeypatch):
    async def ignore(*_):
        """As Electron does."""

    monkeypatch.setattr(raising, "_ask_to_rise", ignore)
    monkeypatch.setattr(raising, "TIME_TO_RISE", 0.3)
    await replica.tab.minimise()
    assert not await seen.source.raise_window(seen.targets[0].id)
