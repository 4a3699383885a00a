"""Where panels are found, and where no script runs at all."""

import json

import pytest

from agaa_tui.demo.server import SURFACE_PATHS, replica_page
from tests.cdp.markup import APP, CHAT, PAGE, SIDE_PANEL, radio_card, run_card
from tests.support.waiting import until

ORDINARY_ROOTS = "".join(
    f"<div {name}>{run_card()}{radio_card()}<p>Waiting for user input</p></div>"
    for name in ('id="react-app"', 'id="conversation"', 'class="react-app-container"', 'id="chat"')
)
WAITING_APP = APP.replace('<div id="below">', f'<div id="below">{radio_card("ls")}')


def frame(url):
    return f'<iframe src="{url}"></iframe>'


@pytest.mark.parametrize("surface", SURFACE_PATHS)
@pytest.mark.parametrize("connected_first", [True, False])
async def test_each_surface_is_watched_and_answered(open_replica, start_watching, surface, connected_first):
    seen = await start_watching() if connected_first else None
    replica = await open_replica(surface)
    seen = seen or await start_watching()
    await replica.queue({"shape": "run", "subject": "ls"}, {"shape": "radio", "subject": "pwd"})
    for subject in ("ls", "pwd"):
        await seen.answer(await seen.appears(subject))
    assert [answer["button"] for answer in await replica.answers()] == ["Run", "Submit"]
    assert [(target.surface, target.state) for target in seen.targets] == [(surface, "watching")]


async def test_the_cascade_frame_takes_its_name_from_the_workbench(open_panel, site):
    site.pages["/cascade-panel.html"] = f'<div id="react-app"><div id="chat">{run_card()}</div></div>'
    panel = await open_panel(frame("/cascade-panel.html"))
    assert (await panel.seen.only()).window == "shop"
    assert [target.surface for target in panel.seen.targets] == ["cascade"]


async def test_the_nested_frame_is_its_own_target_and_keeps_its_token(open_panel, site):
    query = "?extensionView=true&workspaceUri=file%3A%2F%2F%2Fhome%2Fme%2Fshop&remoteKind=wsl#token=s3cret"
    for path in ("/c/one", "/c/one/artifact", "/settings"):
        site.pages[path] = WAITING_APP
    site.pages["/webview/fake.html"] = "".join(
        frame(site.url(path)) for path in (f"/c/one{query}", "/c/one/artifact", "/settings")
    )
    panel = await open_panel("")
    await panel.put(frame(f"http://view.localhost:{site.port}/webview/fake.html"), "body")
    request = await panel.seen.appears("ls")
    assert (request.window, request.workspace, request.remote) == ("shop", "/home/me/shop", "wsl")
    assert await panel.seen.listed() == [request]
    assert [(target.surface, target.remote) for target in panel.seen.targets] == [("nested", "wsl")]
    assert "s3cret" not in repr(panel.seen.shown)
    assert (await panel.seen.answer(request)).state == "clicked"

    await panel.js("$('iframe').remove()")
    await until(lambda: [target.state for target in panel.seen.targets] == ["no panel"])
    assert request.target in panel.seen.gone


@pytest.mark.parametrize("source", ["about:blank", "/webview/fake.html"])
async def test_a_frame_that_is_written_again_and_again_is_followed(open_panel, site, source):
    site.pages["/webview/fake.html"] = "<!doctype html>"
    panel = await open_panel(frame(source), "/webview/index.html")
    for command in ("one", "two", "three"):
        html = json.dumps(f'<div class="react-app-container">{run_card(command)}</div>')
        await panel.js(
            f"{{ const page = frames[0].document; page.open(); page.write({html}); page.close() }}"
        )
        assert (await panel.seen.answer(await panel.seen.appears(command))).state == "clicked"
        assert await panel.seen.subjects() == [command]


async def test_a_strict_content_policy_is_no_hindrance(open_panel, site):
    policy = "script-src 'self'; require-trusted-types-for 'script'"
    site.pages["/mount.js"] = "replica.mount(); replica.show({ shape: 'radio', subject: 'ls', selected: 1 })"
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    panel = await open_panel(f'{head}{replica_page("App", "")}<script src="/mount.js"></script>', "/c/one")
    await panel.seen.answer(await panel.seen.only())
    assert await panel.js("replica.answers.map((answer) => answer.options)") == [["Yes, allow this time"]]


async def test_windows_that_share_a_url_are_kept_apart(open_replica, start_watching):
    first, second = await open_replica(), await open_replica()
    seen = await start_watching()
    await first.show("run", "ls")
    await second.show("run", "pwd")
    await seen.answer(await seen.appears("pwd"))
    assert (len(await first.answers()), len(await second.answers())) == (0, 1)
    await first.tab.close()
    await until(lambda: len(seen.targets) == 1)
    assert seen.requests == []


async def test_a_reloaded_window_is_watched_again_and_old_requests_are_stale(replica, seen):
    await replica.show("run", "ls")
    old = await seen.only()
    await replica.tab.reload()
    await replica.show("run", "ls")
    await until(lambda: seen.requests and seen.requests[0].id != old.id)
    assert (await seen.answer(old)).state == "stale"
    assert await replica.answers() == []


async def test_a_panel_that_opens_and_closes_is_told_from_an_idle_one(open_panel):
    panel = await open_panel("<body>")
    assert [(target.window, target.state) for target in panel.seen.targets] == [("shop", "no panel")]
    await panel.put(SIDE_PANEL, "body")
    request = await panel.request_for(run_card())
    await panel.js("$('.antigravity-agent-side-panel').remove()")
    assert await panel.seen.listed() == []
    assert ([target.state for target in panel.seen.targets], panel.seen.gone) == (
        ["no panel"],
        [request.target],
    )


async def test_a_hidden_panel_still_waits(panel):
    await panel.js("$('.antigravity-agent-side-panel').style.display = 'none'")
    await panel.seen.answer(await panel.request_for(run_card()))
    assert await panel.clicks() == ["Run"]


@pytest.mark.parametrize(
    "step", [{"shape": "run"}, {"shape": "radio", "selected": 1}, {"shape": "site", "narrow": True}]
)
async def test_a_minimised_window_is_answered_and_can_be_raised(replica, seen, step):
    await replica.tab.minimise()
    await replica.queue({**step, "subject": "a.test"})
    request = await seen.only()
    await seen.answer(request)
    assert (len(await replica.answers()), await replica.js("document.hidden")) == (1, True)
    assert await seen.source.raise_window(request.target)
    await until(lambda: replica.js("!document.hidden"))


async def test_the_managers_settings_window_is_no_panel(open_panel):
    body = f'<script>document.title = "Settings"</script><div id="conversation">{CHAT}{run_card()}</div>'
    panel = await open_panel(body, "/workbench-jetski-agent.html")
    assert (await panel.seen.listed(), panel.seen.targets) == ([], [])


@pytest.mark.parametrize(
    "path", ["/", "/c/one", "/index.html?file=cascade-panel.html", "/my-cascade-panel.html"]
)
async def test_the_agents_dev_server_is_no_panel(browser, site, start_watching, path):
    site.pages[path.partition("?")[0]] = f"<title>My chat app</title>{ORDINARY_ROOTS}"
    await browser.open(site.url(path))
    seen = await start_watching()
    assert (await seen.listed(), seen.targets) == ([], [])


async def test_a_dev_server_previewed_in_a_webview_is_no_panel(open_panel, site):
    site.pages["/"] = ORDINARY_ROOTS
    panel = await open_panel(frame(f"http://localhost:{site.port}/"), "/webview/index.html")
    assert await panel.seen.listed() == []


async def worlds_of(tab):
    """The names of the isolated worlds in a tab, by origin."""
    tab.driver.events.clear()
    await tab.call("Runtime.enable")
    await tab.call("Runtime.disable")
    created = [
        params["context"] for method, params, _ in tab.driver.events if method.endswith("ContextCreated")
    ]
    assert created
    return [context["name"] for context in created if context["name"]]


@pytest.mark.parametrize("host", ["web.test", "localhost.web.test", "127.0.0.1.web.test"])
async def test_no_script_runs_in_a_page_on_the_web(panel, browser, site, host):
    site.pages["/c/one"] = PAGE + WAITING_APP + '<iframe srcdoc="<p>"></iframe>' + frame(site.url("/inner"))
    site.pages["/inner"] = WAITING_APP
    url = f"http://{host}:{site.port}/c/one"
    web = await browser.open(url)
    assert await web.js("!!test('interaction-takeover-card')")
    assert await worlds_of(panel.tab) != []
    await panel.tab.goto(url)
    assert (await panel.seen.listed(), panel.seen.targets, panel.seen.ever) == ([], [], {})
    assert await worlds_of(web) == await worlds_of(panel.tab) == []


async def test_a_web_frame_inside_the_ide_is_left_alone(open_panel, site):
    site.pages["/c/one"] = WAITING_APP
    panel = await open_panel(SIDE_PANEL + frame(f"http://web.test:{site.port}/c/one"))
    assert await panel.seen.listed() == []
    assert len(await panel.seen.source.evaluate_in_documents("() => 0")) == 1


async def test_a_window_with_an_open_dialog_does_not_hold_up_another(open_replica, start_watching):
    stuck, lively = await open_replica(), await open_replica()
    seen = await start_watching(poll=0.1)
    await stuck.show("run", "ls")
    await seen.appears("ls")
    await stuck.tab.call("Page.enable")
    await stuck.js("setTimeout(alert)")
    await until(lambda: [target for target in seen.targets if target.state == "not responding"])
    await lively.show("run", "pwd")
    assert (await seen.answer(await seen.appears("pwd"))).state == "clicked"
    await seen.appears("ls")
    await stuck.tab.call("Page.handleJavaScriptDialog", accept=True)
    await until(lambda: all(target.state == "watching" for target in seen.targets))
