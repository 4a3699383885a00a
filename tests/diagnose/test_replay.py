import pytest

from agaa_tui.config.schema import Config
from agaa_tui.diagnose import replay as replaying
from agaa_tui.diagnose.replay import replay
from agaa_tui.diagnose.survey import surveying
from agaa_tui.model import Refused
from tests.support.ports import http_reply

PROMPT = "<div><div>Run command?</div><pre>echo é</pre><button>Reject</button><button>Run</button></div>"


async def seen_in(file):
    with replay(file) as port:
        async with surveying((port,), Config(ports=(), discover=False)) as survey:
            return [
                (survey.targets[target].surface, request.subject)
                for target, requests in survey.requests.items()
                for request in requests
            ]


@pytest.mark.parametrize(
    ("root", "surface"),
    [
        ('class="antigravity-agent-side-panel"', "side panel"),
        ('id="react-app"', "cascade"),
        ('id="conversation"', "manager"),
        ('class="react-app-container"', "webview"),
    ],
)
@pytest.mark.browser
async def test_saved_html_of_each_surface_is_read(tmp_path, root, surface):
    file = tmp_path / "my page #1.txt"
    file.write_text(f"<div {root}>\r\n{PROMPT}</div>", encoding="utf-8-sig")
    assert await seen_in(file) == [(surface, "echo é")]


@pytest.mark.parametrize(("start", "listed"), [("", [("cascade", "echo é")]), ("<html><body>", [])])
@pytest.mark.browser
async def test_a_card_alone_is_read_but_a_whole_page_needs_a_panel(tmp_path, start, listed):
    file = tmp_path / "card.html"
    file.write_text(start + PROMPT, encoding="utf-8")
    assert await seen_in(file) == listed


@pytest.mark.browser
async def test_a_saved_page_names_its_workspace_even_in_utf_16(tmp_path):
    file = tmp_path / "saved.html"
    file.write_text(
        "<!-- saved from url=(0060)http://127.0.0.1:4100/c/1?workspaceUri=file:///srv/shop#token=1 -->"
        f'<title>shop [SSH: box] — cart.js</title><div class="antigravity-agent-side-panel">{PROMPT}</div>',
        encoding="utf-16",
    )
    with replay(file) as port:
        async with surveying((port,), Config(ports=(), discover=False)) as survey:
            [[request]] = survey.requests.values()
    assert (request.window, request.workspace, request.remote) == ("shop", "/srv/shop", "ssh-remote")


@pytest.mark.browser
async def test_a_capture_from_before_indentation_keeps_its_line_breaks(tmp_path):
    file = tmp_path / "old.html"
    body = PROMPT.replace("echo é", "xxx\n  xxx").replace("<pre>", "<pre\n>")
    file.write_text(f'<!-- agaa-tui document: cascade -->\n<div id="react-app"\n>{body}</div>', "utf-8")
    assert await seen_in(file) == [("cascade", "xxx\n  xxx")]


@pytest.mark.browser
async def test_no_script_runs_and_nothing_is_fetched(tmp_path, listen):
    server = listen(http_reply(b"hello"))
    url, rewrite = f"http://127.0.0.1:{server.port}/", "document.querySelector('pre').textContent='ran'"
    file = tmp_path / "saved.html"
    file.write_text(
        f"""<meta http-equiv="refresh" content="0;url={url}"><link rel="preconnect" href="{url}">
        <link rel="stylesheet" href="{url}"><style>@import "{url}";</style><script src="{url}"></script>
        <div data-testid="conversation-view">{PROMPT}</div><script>{rewrite}</script>
        <img src="{url}" onerror="{rewrite}"><iframe src="http://localhost:{server.port}/"></iframe>""",
        encoding="utf-8",
    )
    assert await seen_in(file) == [("app", "echo é")]
    assert server.requests == []


async def test_what_cannot_be_replayed_is_refused_with_its_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(replaying, "LARGEST_FILE", 1000)
    monkeypatch.setenv("AGAA_BROWSER", str(tmp_path / "no-browser"))
    for name, text in {"empty": "", "large": "<p>" * 1000, "fine": "<p>"}.items():
        (tmp_path / name).write_text(text)
    causes = {
        "missing": "not exist",
        "": "not a file",
        "empty": "no HTML",
        "large": "limit",
        "fine": "Chrome",
    }
    for name, cause in causes.items():
        with pytest.raises(Refused, match=cause):
            await seen_in(tmp_path / name)
