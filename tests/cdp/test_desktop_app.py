"""The desktop app: its sidebar, sub-agents, queued messages, split view and projects."""

import json
from pathlib import Path

import pytest

from agaa_tui.cdp.projects import folder_of_project
from agaa_tui.demo.server import replica_page
from agaa_tui.model import Conversation
from tests.cdp.markup import (
    APP,
    CHAT,
    marked,
    prose,
    radio_card,
    run_bar,
    run_question,
    shell_line,
    user_says,
)
from tests.support.pages import Replica
from tests.support.product import run_json

PING = '<i class="animate-unread-ping"></i>'
WAITS = f"<div><svg></svg><div>{PING}</div></div>"
SPLIT = "".join(
    f'<div id="{name}"><main data-testid="conversation-view" data-cascade-id="{name}">{CHAT}</main></div>'
    for name in ("one", "two")
)


@pytest.fixture
async def app(browser, site):
    """The replica as the app 2.0 to 2.2."""
    site.pages["/c/main"] = replica_page("Main - shop - Antigravity", "replica.mount({early: true})")
    return Replica(await browser.open(site.url("/c/main")))


async def targets_of(seen):
    await seen.listed()
    return seen.targets


def early_row(name, badge):
    title = marked(f"convo-pill-{name}", name, "span")
    on_hover = "<div><button><svg></svg></button></div>"
    return f'<div role="button"><div><div>{title}</div></div><div>{on_hover}{badge}</div></div>'


async def test_twenty_conversations_wait_and_the_finished_ones_stay_quiet(app, start_watching):
    seen = await start_watching()
    for number in range(30):
        await app.call("addConversation", f"c{number}", f"Run task {number}?")
        if number < 20:
            await app.show("radio", f"echo {number}", conversation=f"c{number}")
    [target] = await targets_of(seen)
    assert target.waiting == tuple(Conversation(f"c{n}", f"Run task {n}?") for n in range(20))
    assert (seen.requests, target.conversation, target.can_return) == ([], "main", True)

    assert await seen.source.open_conversation(target.id, "c7", 0)
    request = await seen.only()
    assert (request.subject, request.conversation, len(seen.targets[0].waiting)) == ("echo 7", "c7", 19)


async def test_only_a_ping_with_an_icon_of_its_own_waits(open_panel):
    panel = await open_panel(APP, "/c/one")
    waiting = {
        "uncle": WAITS,
        "sibling": f"<div>{PING}<svg></svg></div>",
        "wrapped": f"<div><span><svg></svg></span><div>{PING}</div></div>",
        "ligature": f'<div><span class="google-symbols">lock</span><div>{PING}</div></div>',
    }
    quiet = {"bare": PING, "dot": f"<div>{PING}<i></i></div>", "spins": '<svg class="animate-spin"></svg>'}
    await panel.put("".join(early_row(*each) for each in (waiting | quiet).items()), "#outside")
    [target] = await targets_of(panel.seen)
    assert [each.id for each in target.waiting] == list(waiting)


@pytest.mark.parametrize("connected_first", [True, False])
async def test_the_sidebar_is_read_with_no_conversation_open(app, start_watching, connected_first):
    seen = await start_watching() if connected_first else None
    await app.call("addConversation", "b", "Second")
    await app.call("close")
    seen = seen or await start_watching()
    [target] = await targets_of(seen)
    assert (target.state, target.conversation, target.waiting) == ("watching", "", ())
    await app.show("radio", "ls", conversation="b")
    [target] = await targets_of(seen)
    assert target.waiting == (Conversation("b", "Second"),)
    assert await seen.source.open_conversation(target.id, "b", 0)
    assert (await seen.only()).conversation == "b"


async def test_a_sidebar_beside_a_conversation_that_is_not_recognised_is_no_panel(open_panel):
    panel = await open_panel(f"<nav>{early_row('b', WAITS)}</nav><main>{user_says('Hello')}</main>", "/c/one")
    [target] = await targets_of(panel.seen)
    assert (target.state, target.waiting) == ("no panel", (Conversation("b", "b"),))


async def test_the_open_conversations_dot_says_that_it_waits(open_panel):
    panel = await open_panel(APP, "/c/one")
    await panel.put(early_row("one", WAITS), "#outside")
    [target] = await targets_of(panel.seen)
    assert (target.activity, target.waiting) == ("waiting", ())


async def test_a_sub_agent_that_waits_is_listed_and_can_be_opened(app, start_watching):
    seen = await start_watching()
    await app.show("attention", "Reviewer")
    await app.call("add", {"shape": "bar", "subject": "ls"})
    sub_agent, command = sorted(await seen.listed(), key=lambda request: request.subject)
    assert (sub_agent.kind, sub_agent.subject) == ("unknown", "A sub-agent needs attention: Reviewer")
    assert (sub_agent.choice("once"), command.doubt, command.may_grow) == (None, "", False)
    await seen.answer(sub_agent, "Open")
    assert await seen.subjects() == ["ls"]


async def test_a_sub_agent_is_known_by_its_badge_or_its_words_but_not_in_the_chat(panel):
    words = "<span>Needs Attention</span>"
    for marks in (WAITS, words, WAITS + words, f"<div>{WAITS}</div><div><div>{words}</div></div>"):
        request = await panel.show_one(f"<div><b>Tester</b>{marks}</div>")
        assert request.subject == "A sub-agent needs attention: Tester"
    two = "".join(f"<button>{WAITS}<b>{name}</b>{words}</button>" for name in "AB")
    assert [request.subject[-1] for request in await panel.show(f"<div>{two}</div>")] == ["A", "B"]
    for quiet in (prose(words), user_says(words), f"<div><b>Done</b><div>{PING}</div></div>"):
        assert await panel.show(quiet) == []


@pytest.mark.parametrize("message", ["Did you run the tests?", "Waiting for user input", "Needs Attention"])
async def test_a_queued_message_is_no_prompt_and_hides_none(app, start_watching, message):
    seen = await start_watching()
    await app.show("queued", message)
    assert (await seen.listed(), seen.targets[0].activity) == ([], "")
    await app.call("add", {"shape": "bar", "subject": "ls"})
    assert [choice.text for choice in (await seen.only()).choices] == ["Run", "Reject"]


async def test_each_pane_is_a_target_with_its_own_conversation(replica, seen):
    await replica.js("replica.working = true")
    await replica.call("split", "b", {"shape": "radio", "subject": "npm test"})
    request = await seen.only()
    first, second = seen.targets
    assert [(each.conversation, each.activity) for each in seen.targets] == [
        ("main", "working"),
        ("b", "waiting"),
    ]
    assert (request.conversation, request.target, second.window_id) == ("b", second.id, first.window_id)
    # The title names the first pane's project, so no rule for that project may answer here.
    assert (first.window, request.window) == ("project", "Antigravity")
    assert (await seen.answer(request)).state == "clicked"
    assert [answer["conversation"] for answer in await replica.answered()] == ["b"]


async def test_a_pane_that_names_no_conversation_does_not_get_the_first_ones(app, start_watching):
    await app.show("bar", "ls")
    await app.call("split", "b", {"shape": "bar", "subject": "pwd", "waits": True})
    listed = await (await start_watching()).listed()
    assert [(each.subject, each.conversation, each.doubt) for each in listed] == [
        ("ls", "main", ""),
        ("pwd", "", ""),
    ]
    assert listed[0].target != listed[1].target
    assert [row["conversation"] for row in run_json("scan", "--port", app.port)] == ["main", ""]


async def test_a_card_is_read_with_the_steps_and_words_of_its_own_pane(open_panel):
    panel = await open_panel(SPLIT, "/c/one")
    whole = "npm test && make"
    await panel.put(f"{prose('First.')}<div>{run_question(whole)}{shell_line(whole)}</div>", "#one #steps")
    await panel.put(run_question("ls") * 20 + prose("Second."), "#two #steps")
    await panel.put(radio_card("npm test"), "#one #below")
    await panel.put(radio_card("npm test", name="q2"), "#two")
    listed = [(each.conversation, each.subject, each.said) for each in await panel.seen.listed()]
    assert listed == [("one", whole, "First."), ("two", "npm test", "Second.")]


async def test_a_card_in_one_pane_does_not_explain_why_the_other_waits(open_panel):
    panel = await open_panel(SPLIT, "/c/one")
    await panel.put(run_bar("ls"), "#one #below")
    await panel.put("<div>Waiting for user input</div>", "#two #steps")
    listed = [(each.conversation, each.kind) for each in await panel.seen.listed()]
    assert listed == [("one", "command"), ("two", "unknown")]


async def test_a_card_between_two_panes_is_in_doubt(open_panel):
    panel = await open_panel(SPLIT, "/c/one")
    assert (await panel.request_for(radio_card(), "body")).doubt == "it is not clear which conversation asks"


async def test_a_panel_is_lively_once_it_changes_or_a_row_spins(open_panel):
    panel = await open_panel(APP, "/c/one")
    for change, is_lively in [
        ("0", False),
        (f"""put(`{early_row("b", '<svg class="animate-spin"></svg>')}`, '#outside')""", True),
        ("$('.animate-spin').remove()", False),
        ("put('<div><button>Edited a.py</button></div>', '#steps')", True),
    ]:
        await panel.js(change)
        assert [target.is_lively for target in await targets_of(panel.seen)] == [is_lively], change


async def test_the_red_square_says_that_the_agent_works(panel):
    square = '<button aria-label="Abbrechen"><div class="bg-red-500"></div></button>'
    await panel.put(f'<div id="antigravity.agentSidePanelInputBox">{square}</div>', "#below")
    assert [target.activity for target in await targets_of(panel.seen)] == ["working"]


def save_project(file, name, *resources, encoding="utf-8"):
    projects = Path.home() / ".gemini" / "config" / "projects"
    projects.mkdir(parents=True, exist_ok=True)
    project = {"id": file, "name": name, "projectResources": {"resources": resources}}
    (projects / f"{file}.json").write_text(json.dumps(project), encoding=encoding)
    return projects


async def test_the_projects_folder_is_passed_on_but_not_as_a_requests_workspace(app, start_watching):
    save_project("a", "shop", {"gitFolder": {"folderUri": "file:///home/me/shop"}})
    await app.show("bar", "ls")
    seen = await start_watching()
    request = await seen.only()
    assert (request.workspace, request.project_folder) == ("", "/home/me/shop")
    assert seen.targets[0].workspace == "/home/me/shop"


def test_a_project_has_a_folder_only_if_there_is_one_on_this_machine():
    save_project("a", "shop", {"folderUri": "file:///c%3A/My%20code/shop"}, encoding="utf-8-sig")
    save_project("b", "both", {"folderUri": "file:///a"}, {"folderUri": "file:///b"})
    save_project("c", "twin", {"folderUri": "file:///a"})
    save_project("d", "twin", {"folderUri": "file:///b"})
    projects = save_project("e", "far", {"folderUri": "vscode-remote://wsl+Ubuntu/home/me/far"})
    (projects / "broken.json").write_bytes(b'{"name": \xff')
    found = [folder_of_project(name) for name in ("shop", "both", "twin", "far", "missing")]
    assert found == ["c:\\My code\\shop", "", "", "", ""]
