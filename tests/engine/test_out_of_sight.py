"""Requests that wait where the page does not show them, and visits to their conversations."""

import asyncio

import pytest

from agaa_tui.api import AddRules, AnswerRequest, ForgetRequest, NoteKeyPress, OpenConversation, SetPaused
from agaa_tui.model import Answer, Conversation, Refused, Rule
from tests.support.memory import RUN
from tests.support.observing import stored

HELD = "rm -rf ~"


def places(scene):
    assert scene.status.waiting == len(scene.pending)
    return [(each.request.subject, each.place) for each in scene.pending]


async def test_a_request_that_the_user_leaves_is_counted_without_a_dot(play):
    scene = await play(mode="auto")
    scene.page.shows_dots = False
    await scene.show(HELD)
    before = scene.listed(HELD)
    scene.page.switch_to("c2")
    await scene.wait(60)
    assert places(scene) == [(HELD, "background")]
    assert (scene.status.held, scene.status.all_clear, stored()) == (1, False, [])
    scene.page.switch_to("c1")
    await scene.wait(60)
    after = scene.listed(HELD)
    assert (after.id, after.since, after.place) == (before.id, before.since, "in view")
    assert len(scene.told("alert")) == 1


async def test_one_that_is_gone_when_its_conversation_opens_again_is_dropped(play):
    scene = await play()
    scene.page.shows_dots = False
    request = await scene.show("make")
    scene.page.switch_to("c2")
    scene.page.withdraw(request)
    scene.page.switch_to("c1")
    await scene.wait(5)
    assert scene.status.all_clear


async def test_only_a_request_that_is_out_of_sight_can_be_forgotten(play):
    scene = await play()
    scene.page.shows_dots = False
    await scene.show("make")
    with pytest.raises(Refused, match="on the page"):
        await scene.do(ForgetRequest(scene.listed("make").id))
    scene.page.switch_to("c2")
    await scene.do(ForgetRequest(scene.listed("make").id))
    assert scene.status.all_clear


async def test_a_card_that_a_long_list_no_longer_draws_still_waits(play):
    scene = await play(mode="auto")
    scene.page.set_target(activity="waiting")
    scene.page.requests.remove(await scene.show(HELD))
    bare = await scene.show("Waiting for user input", "unknown", choices=())
    await scene.wait(30)
    assert (places(scene), scene.status.held, stored()) == ([(HELD, "out of view")], 1, [])
    with pytest.raises(Refused, match="Scroll to it"):
        await scene.press(HELD, confirmed=True)

    scene.page.requests.remove(bare)
    scene.page.set_target(activity="working")
    await scene.wait()
    assert scene.status.all_clear and stored("subject", "by") == [(HELD, "ide")]


async def test_a_dot_is_a_row_and_an_alert_and_a_key_opens_it(play):
    scene = await play(mode="auto")
    await scene.show("ls", conversation="api")
    await scene.wait(1)
    assert places(scene) == [("About api", "background")] and "About api" in scene.told("alert")[0]
    await scene.do(OpenConversation("shop", "api"))
    assert scene.page.pressed == [("ls", "Run")]


async def test_answering_a_request_in_the_background_opens_its_conversation(play):
    scene = await play(mode="auto", background=True)
    await scene.show(HELD, conversation="api")
    await scene.wait(10)
    assert scene.page.opened == ["api", "c1"] and places(scene) == [(HELD, "background")]
    with pytest.raises(Refused, match="confirmation"):
        await scene.press(HELD)
    assert len(scene.page.opened) == 2
    answering = asyncio.create_task(
        scene.engine.do(AnswerRequest(scene.listed(HELD).id, Answer((RUN,)), True))
    )
    await scene.wait(1)
    await answering
    assert stored("subject", "by", "outcome") == [(HELD, "user", "confirmed")]


async def test_no_switch_while_the_user_types_or_agaa_tui_is_paused(play):
    scene = await play(mode="auto", background=True)
    scene.page.idle = 1
    await scene.show("ls", conversation="api")
    await scene.wait(10)
    await scene.do(SetPaused(True))
    scene.page.idle = 100
    await scene.wait(10)
    assert scene.page.opened == []
    await scene.do(SetPaused(False))
    await scene.wait(10)
    assert scene.page.opened == ["api", "c1"] and scene.status.all_clear


async def test_no_switch_away_from_a_request_that_the_user_is_answering_here(play):
    scene = await play(mode="auto", background=True)
    await scene.show(HELD)
    await scene.do(NoteKeyPress())
    await scene.show("ls", conversation="api")
    await scene.wait(8)
    assert scene.page.opened == []
    await scene.press(HELD, "reject")
    await scene.wait(2)
    assert scene.page.pressed == [(HELD, "Reject"), ("ls", "Run")]


async def test_one_that_needs_a_person_is_visited_again_only_for_a_rule_that_covers_it(play):
    scene = await play(background=True)
    await scene.show("npm test", conversation="api")
    await scene.wait(10)
    await scene.do(AddRules((Rule("allow", command="ls"),), "session"))
    await scene.wait(30)
    assert scene.page.opened == ["api", "c1"]
    await scene.do(AddRules((Rule("allow", command="npm test"),), "session"))
    await scene.wait(10)
    assert scene.page.pressed == [("npm test", "Run")] and scene.status.all_clear


async def test_a_prompt_that_ignored_its_click_is_not_clicked_again_after_a_visit(play):
    scene = await play(mode="auto", background=True)
    scene.page.ignores_clicks = True
    await scene.show("ls")
    await scene.wait(4)
    scene.page.ignores_clicks = False
    await scene.show("pwd", conversation="api")
    await scene.wait(20)
    assert scene.page.pressed == [("ls", "Run"), ("pwd", "Run")]
    assert scene.listed("ls").state == "not responding"


async def test_a_dot_without_a_prompt_is_visited_once_and_left_to_a_person(play):
    scene = await play(mode="auto", background=True)
    scene.page.set_target(waiting=(Conversation("docs", "The docs"),))
    await scene.wait(60)
    assert scene.page.opened == ["docs", "c1"] and "no prompt" in scene.told("alert")[0]
    assert not scene.status.all_clear


async def test_one_that_is_answered_elsewhere_is_no_longer_listed(play):
    scene = await play(background=True)
    await scene.show("npm test", conversation="api")
    await scene.wait(10)
    scene.page.withdraw(scene.page.requests[0])
    await scene.wait(5)
    assert scene.status.all_clear


async def test_a_failed_visit_is_shown_and_not_repeated(play):
    scene = await play(mode="auto", background=True)

    async def fail(*_):
        scene.page.opened.append("tried")
        raise ZeroDivisionError

    scene.page.open_conversation = fail
    await scene.show("ls", conversation="api")
    await scene.wait(30)
    assert scene.page.opened == ["tried"] and "visiting" in scene.status.failures[0]
    assert any("About api" in alert for alert in scene.told("alert"))
