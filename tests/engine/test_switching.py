"""What a switch of conversation must neither lose nor leave behind."""

import asyncio

import pytest
from msgspec.structs import replace

from agaa_tui.api import AddRules, SetMode
from agaa_tui.model import ClickResult, Rule
from tests.support.observing import stored

HELD = "rm -rf ~"
BARE_WAIT = {"subject": "Waiting for user input", "kind": "unknown", "choices": ()}


def places(scene):
    return [(each.request.subject, each.place) for each in scene.pending]


async def test_a_wait_without_a_card_is_still_counted_when_the_user_leaves_it(play):
    scene = await play()
    scene.page.shows_dots = False
    await scene.show(**BARE_WAIT)
    for conversation, place in (("c2", "background"), ("c1", "in view")):
        await scene.wait(5)
        scene.page.switch_to(conversation)
        assert places(scene) == [(BARE_WAIT["subject"], place)]


async def test_a_wait_without_a_card_is_visited_and_announced_once(play):
    scene = await play(mode="auto", background=True)
    await scene.show(**BARE_WAIT, conversation="api")
    await scene.wait(60)
    assert scene.page.opened == ["api", "c1"] and len(scene.told("alert")) == 1


async def test_a_card_that_a_visit_does_not_bring_into_view_is_left_to_a_person(play):
    scene = await play(background=True)
    await scene.show("make", conversation="api")
    await scene.wait(20)
    scene.page.requests.clear()
    await scene.show(**BARE_WAIT, conversation="api")
    await scene.do(SetMode("auto"))
    await scene.wait(60)
    assert scene.page.opened == ["api", "c1"] * 2 and places(scene) == [("make", "background")]
    assert len(scene.told("alert")) == 2


@pytest.mark.parametrize("reply", ["stale", "lost"])
async def test_a_request_that_the_user_leaves_during_our_click_is_still_counted(play, reply):
    scene = await play(mode="auto")
    scene.page.shows_dots = False

    async def too_late(*_, **__):
        scene.page.switch_to("c2")
        return ClickResult(reply, "it has gone")

    scene.page.answer = too_late
    await scene.show("make")
    await scene.wait(20)
    assert places(scene) == [("make", "background")] and len(scene.told("alert")) == 1
    assert stored("outcome") == [("stale" if reply == "stale" else "unconfirmed",)]


async def test_a_request_that_our_click_reached_does_not_stay_listed_when_the_user_leaves(play):
    scene = await play(mode="auto")

    async def just_in_time(*_, **__):
        scene.page.requests.clear()
        scene.page.switch_to("c2")
        return ClickResult("clicked")

    scene.page.answer = just_in_time
    await scene.show("make")
    await scene.wait(20)
    assert scene.status.all_clear and stored("outcome") == [("unconfirmed",)]


async def test_edits_that_wait_for_review_do_not_hide_what_the_agent_asks_next(play):
    scene = await play(background=True, rules=(Rule("mute", kind="edit"), Rule("allow", command="make")))
    scene.page.shows_dots = False
    await scene.show("a.py", "edit", "Accept all")
    scene.page.switch_to("c2")
    await scene.wait(10)
    scene.page.shows_dots = True
    await scene.show("make", conversation="c1")
    await scene.wait(60)
    assert scene.page.pressed == [("make", "Run")]
    # Here the edits keep the dot on, and one more visit shows that they are all that waits.
    assert scene.page.opened == ["c1", "c2"] * 2 and places(scene) == [("a.py", "background")]


async def test_closing_the_sidebar_answers_nothing(play):
    scene = await play(mode="auto")
    await scene.show(HELD)
    scene.page.switch_to("c2")
    await scene.wait(5)
    scene.page.shows_dots = False
    scene.page.set_target(can_return=False)
    await scene.wait(60)
    assert places(scene) == [(HELD, "background")]


@pytest.mark.parametrize("asks_next", [True, False])
async def test_a_visit_clears_away_a_request_that_was_answered_elsewhere(play, asks_next):
    scene = await play(background=True)
    scene.page.shows_dots = False
    answered = await scene.show("make")
    scene.page.switch_to("c2")
    await scene.wait(5)
    scene.page.withdraw(answered)
    if asks_next:
        await scene.show("make test", conversation="c1")
    await scene.do(AddRules((Rule("allow", command="make"),), "session"))
    await scene.wait(60)
    assert scene.page.opened == ["c1", "c2"] and scene.status.all_clear


async def test_a_card_that_outstays_its_conversation_for_a_moment_is_listed_once(play):
    scene = await play(background=True, rules=(Rule("allow", command="ls"),))
    card, open_conversation = await scene.show("make"), scene.page.open_conversation

    async def redraw_slowly(target, conversation, idle):
        if conversation == "api":
            scene.page.requests.append(leftover := replace(card, id="old", conversation="api"))
            scene.page.set_target(conversation="api")
            asyncio.get_running_loop().call_later(0.1, scene.page.withdraw, leftover)
            return True
        return await open_conversation(target, conversation, idle)

    scene.page.open_conversation = redraw_slowly
    await scene.show("ls", conversation="api")
    await scene.wait(60)
    assert places(scene) == [("make", "in view")] and stored("subject") == [("ls",)]


async def test_a_card_that_is_drawn_before_its_conversation_has_an_id_is_listed_once(play):
    scene = await play()
    scene.page.switch_to("")
    card = await scene.show("make")
    scene.page.requests = [replace(card, conversation="c1")]
    scene.page.switch_to("c1")
    await scene.wait(60)
    assert places(scene) == [("make", "in view")] and stored() == []


async def test_an_expand_in_the_background_does_not_wait_for_another_conversation(play):
    scene = await play(background=True)
    await scene.show("Step", "expand", "Expand")
    scene.page.switch_to("c2")
    await scene.show(HELD)
    await scene.do(SetMode("auto"))
    await scene.wait(20)
    assert scene.page.pressed == [("Step", "Expand")]


async def test_a_held_card_that_scrolls_back_unrecognisable_stays_held(play):
    scene = await play(mode="auto")
    scene.page.requests.remove(await scene.show(HELD))
    bare = await scene.show(**BARE_WAIT)
    await scene.wait(10)
    scene.page.requests.remove(bare)
    await scene.show("Go on?", "unknown")
    await scene.wait(1)
    assert scene.listed("Go on?").verdict.action == "hold" and stored() == []
