import json
import re
from pathlib import Path

import pytest

from agaa_tui.config.schema import Config
from agaa_tui.diagnose.replay import replay
from agaa_tui.diagnose.survey import surveying
from tests.support.browser import free_port
from tests.support.product import run, run_json

GUIDE = Path(__file__).parents[2] / "docs" / "troubleshooting.md"
STEPS = [
    {"shape": "run", "subject": "deploy --key zebra", "folder": "~/zebra"},
    {"shape": "edit", "files": ["zebra.py"]},
    {"shape": "path", "subject": "/home/zebra/notes"},
    {"shape": "tool", "subject": "zebra/query", "shadow": True},
    {"shape": "site", "subject": "zebra.test"},
    {"shape": "radio", "subject": "cat zebra", "heading": "Allow reading the zebra file?"},
    {"shape": "radio", "subject": "/srv/zebra", "heading": "Allow read access to this path?"},
    {"shape": "inline", "subject": "zebra/query", "heading": "Allow using this MCP tool?"},
    {"shape": "question", "subject": "Which zebra?", "options": ["Left zebra", "Right zebra"]},
    {"shape": "error", "detail": "zebra failed"},
    {"shape": "quota"},
]


async def prompts_on(port):
    async with surveying((port,), Config(ports=(), discover=False)) as survey:
        return sorted(
            (survey.targets[target].surface, each.kind, each.label, [choice.role for choice in each.choices])
            for target, requests in survey.requests.items()
            for each in requests
        )


async def test_a_capture_replays_the_same_prompts_without_their_text(open_replica, tmp_path):
    surfaces = ["app", "side panel", "cascade", "manager", "webview"]
    for number, step in enumerate(STEPS):
        replica = await open_replica(surfaces[number % len(surfaces)])
        await replica.call("addConversation", "zebra-id", "Zebra plans")
        await replica.queue(
            {"shape": "user", "subject": "my zebra"}, {"shape": "say", "subject": "A zebra."}, step
        )
    file = tmp_path / "panel.html"
    run("capture", file, "--port", replica.port)
    text = file.read_text(encoding="utf-8")
    assert "zebra" not in text.lower()
    assert max(map(len, text.splitlines())) <= 200
    live = await prompts_on(replica.port)
    assert len(live) == len(STEPS)
    with replay(file) as port:
        assert await prompts_on(port) == live


async def test_private_text_is_gone_wherever_a_page_keeps_it(browser, site):
    site.pages["/c/zebra"] = """<meta charset="utf-8"><title>zebra - Antigravity</title>
        <body data-workspace="/home/zebra"><!-- zebra --><script>const token = "zebra"</script>
        <style>.gone { display: none } /* zebra */</style>
        <div data-testid="conversation-view" data-cascade-id="zebra" style="background: url(zebra.png)">
          <a href="/zebra?token=zebra" title="zebra" aria-label="Open zebra">zebra</a>
          <img alt="zebra" src="zebra">
          <input value="zebra" placeholder="zebra"><textarea>zebra</textarea>
          <div contenteditable>zebra</div>
          <button onclick="zebra()">Run zebra?</button><button>zebra</button><button>Allow zebra.test</button>
          <span class="file-icon zebra.py-name-file-icon zebra-name-dir-icon"
            id="/src/zebra">斑马 4111 1111</span>
          <div data-testid="convo-pill-zebra" id="row-0badcafe-1234-4abc-8def-0123456789ab"></div>
          <div class="prose"><h2 id="zebra">Run the plan</h2></div><pre>open the file</pre>
          <svg><text>zebra</text></svg><iframe srcdoc="zebra"></iframe><select><option>zebra</select>
          <p class="gone">Password: zebra</p>
          <button data-testid="go-button">Execute<span>Alt+⏎</span></button>
        </div>"""
    site.pages["/shop"] = "<title>My shop</title><button class='of-a-dev-server'>Buy</button>"
    await browser.open(site.url("/c/zebra") + "#token=zebra")
    await browser.open(site.url("/shop"))
    html = run("capture", "-", "--port", browser.port).stdout
    for private in ("zebra", "斑马", "4111", "0badcafe", "the plan", "the file", "of-a-dev-server"):
        assert private not in html
    assert '<button data-testid="go-button">Execute<span>Alt+⏎</span></button>' in html
    assert '<p class="gone" style="display:none">' in html


async def test_only_an_earlier_capture_is_replaced_unasked(replica, tmp_path):
    file = tmp_path / "index.html"
    file.write_text("<p>my site")
    assert "--force" in run("capture", file, "--port", replica.port, code=2).stderr
    assert file.read_text() == "<p>my site"
    run("capture", "-o", file, "--force", "--port", replica.port)
    run("capture", file, "--port", replica.port)
    assert "cannot be written" in run("capture", file / "x", "--port", replica.port, code=2).stderr


@pytest.mark.parametrize("has_browser", [False, True])
def test_with_nothing_to_capture_no_file_is_made(tmp_path, chromium, has_browser):
    said = run(
        "capture", "--port", chromium.port if has_browser else free_port(), code=1, cwd=tmp_path
    ).stderr
    assert ("Open the agent panel" if has_browser else "doctor") in said
    assert list(tmp_path.iterdir()) == []


async def test_the_guide_mends_a_changed_selector(browser, site, paths, tmp_path):
    section = GUIDE.read_text(encoding="utf-8").split("## Mend a changed selector")[1].split("\n## ")[0]
    blocks = re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL)
    [markup] = [text for language, text in blocks if language == "html"]
    site.pages["/c/1"] = "<title>Chat - shop - Antigravity</title>" + markup.replace("xxx xxx", "npm test")
    await browser.open(site.url("/c/1"))

    seen = []
    for language, text in blocks:
        if language == "toml":
            paths.config.write_text(f"{paths.config.read_text()}\n{text}")
        elif language == "sh":
            _, *words = text.split()
            port = [] if "--file" in words else ["--port", browser.port]
            if words[0] == "scan":
                lines = run(*words, *port, "--json", code=None, cwd=tmp_path).stdout.splitlines()
                seen.append([(each["kind"], each["subject"]) for each in map(json.loads, lines)])
            else:
                run(*words, *port, cwd=tmp_path)
    assert seen == [[], [], [("command", "xxx xxx")], [("command", "npm test")]]
    assert 'data-testid="agent-thread"' in (tmp_path / "panel.html").read_text(encoding="utf-8")
    assert "custom" in [check["surface"] for check in run_json("doctor", "--port", browser.port)]
