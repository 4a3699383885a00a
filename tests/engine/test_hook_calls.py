"""What the engine does with a source whose requests can be handed back to Antigravity."""

import pytest
from msgspec.structs import replace

from agaa_tui.api import SetPaused
from agaa_tui.model import Rule
from tests.support.memory import MemorySource
from tests.support.observing import stored

HELD = "git push --force"


@pytest.mark.parametrize(
    ("subject", "paused", "may_hand_back", "ending"),
    [
        (HELD, False, True, "waits"),
        (HELD, True, True, "waits"),
        ("ls", False, True, "answered"),
        ("ls", True, True, "handed back"),
        ("ls", True, False, "waits"),
        ("make", False, True, "handed back"),
        ("make", False, False, "waits"),
        ("date", False, True, "handed back"),
        ("date", False, False, "waits"),
    ],
)
async def test_a_call_waits_is_answered_or_is_handed_back(play, subject, paused, may_hand_back, ending):
    scene = await play(rules=(Rule("allow", command="ls"), Rule("mute", command="date")))
    await scene.do(SetPaused(paused))
    await scene.show(subject, source=scene.hook, may_hand_back=may_hand_back)
    endings = {"waits": scene.pending, "answered": scene.hook.pressed, "handed back": scene.hook.handed_back}
    assert [name for name, found in endings.items() if found] == [ending]
    assert stored("source", "by") == [("hook", "rule")] * (ending == "answered")
    assert bool(scene.told("pending")) == (ending != "handed back")


async def test_a_caller_that_hangs_up_has_answered_nothing(play):
    scene = await play()
    scene.hook.withdraw(await scene.show(HELD, source=scene.hook))
    await scene.wait(1)
    assert (scene.pending, stored()) == ((), [])


async def test_the_card_of_a_call_that_the_user_has_just_approved_is_not_asked_about_again(play):
    scene = await play()
    await scene.show(HELD, source=scene.hook)
    await scene.press(HELD, confirmed=True)
    await scene.show(HELD)
    assert stored("source", "by", "via") == [("hook", "user", "key"), ("page", "user", "hook")]
    await scene.show(HELD)
    assert scene.listed(HELD).verdict.action == "hold"


@pytest.mark.parametrize(
    ("subject", "fields", "later"),
    [
        ("make deploy", {}, 0),
        ("make", {"kind": "permission", "outside_sandbox": True}, 0),
        ("make", {"doubt": "a part is folded"}, 0),
        ("make", {"kind": "mcp"}, 0),
        ("make", {}, 60),
    ],
)
async def test_a_card_that_asks_for_more_or_comes_late_is_asked_about(play, subject, fields, later):
    scene = await play()
    await scene.show("make", source=scene.hook)
    await scene.press("make")
    await scene.wait(later)
    await scene.show(subject, **fields)
    await scene.wait(1)
    assert scene.page.pressed == [] and scene.listed(subject)


async def test_approving_a_read_does_not_approve_the_write(play):
    scene = await play()
    await scene.show("/home/me/shop/a.py", "path", "Allow", source=scene.hook, access="read")
    await scene.press("/home/me/shop/a.py")
    await scene.show("a.py", "path", "Allow", access="write")
    assert scene.page.pressed == []
    await scene.show("a.py", "path", "Allow", access="read")
    assert [request.access for request, _ in scene.page.answers] == ["read"]


async def test_with_the_hook_alone_nothing_nags_and_nothing_is_all_clear(play):
    page = MemorySource(connected=False)
    scene = await play(page=page)
    await scene.wait(60)
    assert (scene.status.connection, scene.status.hook, scene.status.all_clear) == ("connected", True, False)
    assert scene.told("disconnected") == scene.told("alert") == []


@pytest.mark.parametrize(
    ("folder", "passes"),
    [("", True), ("/home/me/shop/web/", True), ("…\\shop\\web", True), ("~/shop/web", True), ("/srv", False)],
)
async def test_an_approval_holds_only_in_the_folder_of_the_call(play, folder, passes):
    scene = await play()
    await scene.show("make clean", source=scene.hook, folder="/home/me/shop/web")
    await scene.press("make clean")
    await scene.show("make clean", folder=folder)
    assert bool(scene.page.pressed) == passes


async def test_an_approval_does_not_serve_the_card_of_the_next_such_call(play):
    scene = await play()
    await scene.show("make", source=scene.hook)
    await scene.press("make")
    await scene.show("make", source=scene.hook, may_hand_back=True)
    await scene.show("make")
    assert scene.page.pressed == []


async def test_an_approval_ends_when_its_card_comes_to_ask_for_something_else(play):
    scene = await play()
    await scene.show("db/query", "mcp", "Allow", source=scene.hook)
    await scene.press("db/query")
    await scene.do(SetPaused(True))
    card = await scene.show("db/query", "mcp", "Allow", arguments="select 1")
    scene.page.switch_to("c2")
    scene.page.requests = [replace(card, arguments="select 2")]
    scene.page.switch_to("c1")
    await scene.do(SetPaused(False))
    assert scene.page.pressed == []


async def test_calls_that_are_handed_back_do_not_let_retries_go_on_for_ever(play):
    scene = await play(mode="auto", rules=(Rule("mute", command="date"),))
    for _ in range(6):
        await scene.show("date", source=scene.hook, may_hand_back=True)
        await scene.show("Agent terminated", "retry", "Retry")
        await scene.wait(40)
    await scene.wait(60)
    assert len(scene.page.pressed) == 5 and scene.listed("Agent terminated").verdict.action == "hold"
