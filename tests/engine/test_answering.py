import asyncio

import pytest
from msgspec.structs import replace

from agaa_tui.api import AddRules, AnswerRequest, RemoveRules, SetPaused
from agaa_tui.model import Answer, Choice, ClickResult, Refused, Rule
from tests.support.memory import RADIO, MemorySource
from tests.support.observing import listed, press, stored
from tests.support.product import running_engine, write_config


async def test_nothing_is_automatic_until_the_user_says_so(play):
    scene = await play()
    assert scene.status.all_clear
    await scene.show("npm test")
    assert scene.listed("npm test").verdict.action == "ask"
    assert (scene.status.mode, scene.status.waiting, scene.status.all_clear) == ("manual", 1, False)
    assert scene.page.pressed == []

    await scene.press("npm test")
    assert stored("subject", "by", "via", "outcome") == [("npm test", "user", "key", "confirmed")]
    assert scene.page.pressed == [("npm test", "Run")] and scene.status.all_clear


async def test_a_new_rule_answers_what_is_pending_and_counts_its_hits(play):
    scene = await play()
    for number in range(3):
        await scene.show(f"npm test {number}")
    await scene.do(AddRules((Rule("allow", command="npm test"),), "session"))
    assert stored("by", "outcome") == [("rule", "confirmed")] * 3
    assert [each.hits for each in scene.engine.snapshot().rules] == [3]
    assert "npm test" in stored()[0].rule


async def test_a_held_command_needs_a_confirmation_but_not_to_be_rejected(play):
    scene = await play(mode="auto")
    await scene.show("rm -rf ~")
    await scene.show("git push -f", choices=RADIO)
    with pytest.raises(Refused, match="confirmation"):
        await scene.press("rm -rf ~")
    assert scene.page.pressed == []
    await scene.press("rm -rf ~", confirmed=True)
    await scene.press("git push -f", "reject", note="Open a pull request")
    assert scene.page.answers[1][1].note == "Open a pull request"
    assert stored("role", "outcome") == [("once", "confirmed"), ("reject", "confirmed")]


async def test_an_answer_is_only_for_the_request_that_was_seen(play):
    scene = await play()
    request = await scene.show("ls")
    seen = scene.listed("ls")
    with pytest.raises(Refused, match="does not offer"):
        await scene.do(AnswerRequest(seen.id, Answer((Choice("Always run", "wider"),))))
    scene.page.withdraw(request)
    await scene.show("ls")
    with pytest.raises(Refused, match="changed or gone"):
        await press(scene.engine, seen)
    assert scene.page.pressed == []
    assert stored("subject", "by", "outcome") == [("ls", "ide", "external")]


@pytest.mark.parametrize("change", [{"arguments": "{}"}, {"folder": "/etc"}, {"outside_sandbox": True}])
async def test_an_id_ends_when_more_is_asked_under_it(play, change):
    scene = await play()
    request = await scene.show("ls")
    seen = scene.listed("ls")
    scene.page.requests = [replace(request, **change)]
    scene.page.report()
    with pytest.raises(Refused, match="changed or gone"):
        await press(scene.engine, seen)


async def test_a_prompt_that_ignores_its_click_is_left_to_a_person(play):
    scene = await play(mode="auto")
    scene.page.ignores_clicks = True
    await scene.show("ls")
    assert scene.listed("ls").state == "clicking"
    await scene.wait(4)
    await scene.do(SetPaused(True))
    await scene.do(SetPaused(False))
    assert (scene.listed("ls").state, scene.listed("ls").verdict.action) == ("not responding", "ask")
    assert len(scene.page.pressed) == 1 and stored("outcome") == [("unconfirmed",)]
    assert "still there" in scene.told("alert")[0]
    await scene.press("ls")
    assert len(scene.page.pressed) == 2


async def test_a_prompt_that_comes_back_is_not_clicked_again_and_its_row_is_corrected(play):
    scene = await play(mode="auto")
    await scene.show("make")
    assert stored("outcome") == [("confirmed",)]
    await scene.show("make", clicked=True)
    await scene.wait(1)
    assert len(scene.page.pressed) == 1 and stored("outcome") == [("unconfirmed",)]
    assert "came back" in scene.told("alert")[0]


async def test_a_subject_that_may_grow_must_stand_still(play):
    scene = await play(mode="auto")
    short = await scene.show("git", may_grow=True)
    await scene.wait(0.2)
    scene.page.requests.remove(short)
    await scene.show("git push --force", may_grow=True)
    await scene.show("git status", may_grow=True)
    await scene.wait(0.2)
    assert scene.page.pressed == [] and scene.listed("git status").state == "waiting"
    await scene.wait(0.1)
    assert stored("subject", "by") == [("git status", "rule")]


async def test_pause_stops_the_answers_that_wait_their_turn_and_resume_judges_them(play):
    scene = await play(mode="auto")
    answer = scene.page.answer

    async def pause_after_one(*arguments, **options):
        scene.page.answer = answer
        await scene.engine.do(SetPaused(True))
        return await answer(*arguments, **options)

    scene.page.answer = pause_after_one
    scene.page.requests = [scene.page.request(f"echo {number}") for number in range(4)]
    await scene.show("echo 4")
    assert len(scene.page.pressed) == 1
    assert ["paused" in each.verdict.reason for each in scene.pending] == [True] * 4
    await scene.do(SetPaused(False))
    assert len(scene.page.pressed) == 5


async def test_a_muted_request_is_counted_and_neither_answered_nor_announced(play):
    mute = Rule("mute", label="run")
    scene = await play(mode="auto", rules=(mute,))
    await scene.show("ls")
    await scene.wait(20)
    assert (scene.status.waiting, scene.status.muted, scene.told("alert")) == (1, 1, [])
    await scene.do(RemoveRules((mute,)))
    assert scene.page.pressed == [("ls", "Run")]


async def test_a_dry_run_shows_the_verdict_and_answers_nothing(play):
    scene = await play(mode="auto", dry_run=True)
    await scene.show("ls")
    with pytest.raises(Refused, match="dry run"):
        await scene.press("ls")
    assert "would press Run" in scene.told("pending")[0]
    assert (scene.page.pressed, stored()) == ([], [])


async def test_an_unknown_request_is_listed_after_a_moment_and_is_never_all_clear(play):
    scene = await play(mode="auto")
    await scene.show("Grant the moon?", "unknown", choices=(Choice("Sure", "other"),))
    assert (scene.pending, scene.status.all_clear) == ((), False)
    await scene.wait(1)
    await scene.press("Grant the moon?", "other")
    assert scene.page.pressed == [("Grant the moon?", "Sure")]


async def test_a_held_request_that_turns_unrecognisable_stays_held(play):
    scene = await play(mode="auto")
    scene.page.requests.remove(await scene.show("rm -rf ~"))
    await scene.show("Go on?", "unknown", choices=(Choice("Sure", "other"),))
    await scene.wait(1)
    assert scene.listed("Go on?").verdict.action == "hold" and stored() == []


async def test_a_click_that_keeps_coming_too_late_is_tried_three_times(play):
    scene = await play(mode="auto")
    scene.page.result = ClickResult("late", "it came too late")
    await scene.show("ls")
    assert stored("outcome") == [("stale",)] * 3
    assert "too late" in scene.listed("ls").verdict.reason


async def test_a_held_request_can_be_rejected_for_want_of_an_answer(play):
    write_config(limits={"reject_held_after_minutes": 1})
    scene = await play(mode="auto")
    await scene.show("git push --force", choices=RADIO)
    await scene.show("Which?", "question", choices=RADIO)
    held = scene.listed("git push --force")
    assert held.rejects_at == pytest.approx(held.since + 60)
    await scene.do(SetPaused(True))
    await scene.wait(61)
    assert scene.page.pressed == []
    await scene.do(SetPaused(False))
    ((_, answer),) = scene.page.answers
    assert answer.choices[0].role == "reject" and "has not answered" in answer.note
    assert stored("by", "role", "verdict") == [("rule", "reject", "hold")]


async def test_quitting_just_after_a_key_waits_for_the_click_and_its_outcome():
    page = MemorySource()
    answer = page.answer

    async def slowly(*arguments, **options):
        await asyncio.sleep(0.05)
        return await answer(*arguments, **options)

    page.answer = slowly
    async with running_engine(page) as engine:
        await asyncio.sleep(0)
        page.add("ls")
        key = asyncio.create_task(press(engine, await listed(engine, "ls")))
        await asyncio.sleep(0)
        key.cancel()
    assert stored("by", "outcome") == [("user", "confirmed")]


async def test_edits_that_are_made_already_are_not_undone_for_want_of_an_answer(play):
    write_config(limits={"reject_held_after_minutes": 1})
    scene = await play(rules=(Rule("hold", kind="edit"),))
    await scene.show("a.py", "edit", "Accept all")
    await scene.show("b.py", "edit", "Accept", source=scene.hook)
    await scene.wait(61)
    assert (scene.page.pressed, scene.hook.pressed) == ([], [("b.py", "Reject")])


async def test_a_request_that_a_late_transcript_completes_was_not_answered_in_the_ide(play):
    scene = await play()
    card = await scene.show("make")
    for revision, subject in enumerate(("make && make test", "make && make test && make install"), 1):
        scene.page.requests = [replace(card, id=f"{card.id}+{revision}", subject=subject)]
        scene.page.report()
        await scene.wait(1)
        assert [each.request.subject for each in scene.pending] == [subject] and stored() == []
