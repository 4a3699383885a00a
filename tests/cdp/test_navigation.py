"""The clicks that may move the view: Expand, the menu and the sidebar."""

import pytest

from agaa_tui.model import Conversation
from tests.cdp.markup import APP, box, marked, row, run_card, sidebar_row

DOT = marked("attention-dot", tag="span")
MORE = '<button id="more" aria-label="More actions"><svg></svg></button>'
NARROW_SITE = box("Agent needs permission to act on a.test", row("Deny", "Always Allow", MORE))


def menu_of(*labels):
    items = "".join(f'<div role="menuitem">{label}</div>' for label in labels)
    return f'<div id="menu" role="menu">{items}</div>'


async def test_expand_brings_up_the_prompt(replica, seen):
    await replica.show("collapsed", step={"shape": "run", "subject": "ls"})
    await seen.answer(await seen.only())
    assert await seen.subjects() == ["ls"]


async def test_an_expand_that_stays_is_done_once_its_prompt_shows(panel):
    await panel.seen.answer(await panel.request_for(box("1 Step Requires Input", row("Expand"))))
    assert (await panel.request_for(run_card())).kind == "command"


async def test_allow_once_is_taken_from_the_menu(replica, seen):
    await replica.show("site", "a.test", narrow=True)
    request = await seen.only()
    assert (request.kind, request.label, await replica.clicks()) == ("url", "Allow Once", [])
    assert (await seen.answer(request)).state == "clicked"
    assert await replica.clicks() == ["More actions", "Allow Once"]


@pytest.mark.parametrize(
    ("menu", "into"),
    [
        (menu_of("Allow a.test", "Allow Once"), "body"),
        (row("Allow Once"), "body"),
        ('<div role="dialog"><div class="cursor-pointer"><span>Allow Once</span></div></div>', "body"),
        (row("Allow in Conversation", "Allow Once"), "div:has(> #more)"),
    ],
)
async def test_a_menu_may_be_anywhere_and_come_late(panel, menu, into):
    await panel.put(row("<button onclick='window.wrong = true'>Allow Once</button>"), "#outside")
    request = await panel.request_for(NARROW_SITE)
    await panel.js(f"more.onclick = () => setTimeout(put, 50, `{menu}`, '{into}')")
    assert (await panel.seen.answer(request)).state == "clicked"
    assert (await panel.clicks(), await panel.js("window.wrong")) == (["More actions", "Allow Once"], None)


@pytest.mark.parametrize("closes_on_click", [True, False])
async def test_a_menu_without_allow_once_is_closed_again(open_panel, closes_on_click):
    panel = await open_panel(click_deadline=1.0)
    request = await panel.request_for(NARROW_SITE)
    menu = menu_of("Allow", "Always Allow")
    await panel.js(f"""const close = () => {int(closes_on_click)} && $('#menu').remove();
        more.onclick = () => ($('#menu') ? close() : put('{menu}', 'body'));
        onkeydown = (event) => event.key === 'Escape' && $('#menu').remove()""")
    assert (await panel.seen.answer(request)).state == "no_choice"
    assert (set(await panel.clicks()), await panel.js("!!$('#menu')")) == ({"More actions"}, False)
    assert (await panel.seen.only()).id == request.id


@pytest.mark.parametrize(
    "reaction",
    [
        f"put(`{box('Allow directory access to /?', row('Deny', 'Allow Once'))}`, '#steps')",
        f"put(`{box('The extension wants to sign in', row('Cancel', 'Allow Once'))}`, '#outside')",
        f"steps.querySelector('span').append('.evil.test'); put(`{row('Allow Once')}`, 'body')",
    ],
    ids=["another prompt", "a dialog of the IDE", "another host"],
)
async def test_an_allow_once_for_something_else_is_not_pressed(open_panel, reaction):
    panel = await open_panel(click_deadline=0.6)
    request = await panel.request_for(NARROW_SITE)
    await panel.js(f"more.addEventListener('click', () => {{ {reaction} }}, {{ once: true }})")
    assert (await panel.seen.answer(request)).state != "clicked"
    assert "Allow Once" not in await panel.clicks()


async def test_a_site_prompt_whose_every_grant_is_in_the_menu(panel):
    request = await panel.request_for(box("Agent needs permission to act on a.test", row("Deny", MORE)))
    assert (request.kind, request.subject, request.choice("once").text) == ("url", "a.test", "Allow Once")


async def test_a_menu_that_is_already_open_is_used(replica, seen):
    await replica.show("site", "a.test", narrow=True)
    await replica.js("document.querySelector('[aria-haspopup=menu]').click()")
    await seen.answer(await seen.only())
    assert [answer["button"] for answer in await replica.answers()] == ["Allow Once"]


async def test_waiting_conversations_are_listed_by_title(open_panel):
    panel = await open_panel(APP, "/c/one")
    rows = [
        sidebar_row("one", "Open", DOT),
        sidebar_row("new", "<b>Fix login</b><i>2m</i>", DOT),
        sidebar_row("old", "Write docs", '<span><span class="animate-unread-ping"></span><svg></svg></span>'),
        sidebar_row("done", "<svg></svg>Finished", '<span><span class="animate-unread-ping"></span></span>'),
        sidebar_row("idle", "Run"),
    ]
    await panel.put("".join(rows), "#outside")
    assert await panel.seen.listed() == []
    [target] = panel.seen.targets
    assert (target.conversation, target.can_return) == ("one", True)
    assert target.waiting == (Conversation("new", "Fix login"), Conversation("old", "Write docs"))

    await panel.js("$('[data-cascade-id=new] > span').remove(); $('[data-cascade-id=old]').remove()")
    await panel.put(DOT, "[data-cascade-id=idle]")
    await panel.seen.listed()
    assert panel.seen.targets[0].waiting == (Conversation("idle", "Run"),)


async def test_a_visit_shows_the_other_conversations_request_and_makes_the_first_stale(replica, seen):
    await replica.call("addConversation", "b", "Second")
    await replica.show("radio", "ls")
    await replica.show("radio", "ls", conversation="b")
    first = await seen.only()
    assert not await seen.source.open_conversation(first.target, "missing", 0)
    assert await seen.source.open_conversation(first.target, "b", 10)
    assert (await seen.only()).conversation == "b"
    assert seen.targets[0].waiting == (Conversation("main", "Main"),)
    assert (await seen.answer(first)).state == "stale"


async def test_no_visit_follows_the_users_typing_but_our_own_clicks_do_not_count(replica, seen):
    await replica.call("addConversation", "b", "Second")
    await replica.show("radio", "ls")
    request = await seen.only()
    await seen.answer(request, "reject", note="no")
    assert await seen.source.open_conversation(request.target, "b", 600)
    await replica.tab.call("Input.dispatchKeyEvent", type="keyDown", key="x", text="x")
    assert not await seen.source.open_conversation(request.target, "main", 600)
    assert await replica.js("replica.visits") == ["b"]
    assert await seen.source.open_conversation(request.target, "main", 0)
