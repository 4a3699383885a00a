"""What needs the disk or is large is judged aside, and nothing is answered on a verdict that is not final."""

import threading

import pytest
from msgspec.structs import replace

from agaa_tui.api import AnswerRequest, SetMode, SetPaused
from agaa_tui.model import Answer, Refused, Request
from agaa_tui.policy import Context, judge
from agaa_tui.policy.shells.bash_tree import parser
from tests.engine.disk import SCRIPT
from tests.support.memory import MemoryCalls
from tests.support.observing import listed, stored
from tests.support.waiting import until


@pytest.mark.parametrize("mode", ["manual", "auto"])
async def test_nothing_is_answered_or_handed_back_before_the_disk_has_answered(play, disk, mode):
    scene = await play(mode=mode)
    scene.threads.hold()
    await scene.show(SCRIPT, source=scene.hook)
    assert (scene.pending, scene.status.all_clear) == ((), False)
    await scene.show("ls", source=scene.hook)
    await scene.wait(2)
    assert scene.hook.handed_back + [each[0] for each in scene.hook.pressed] == ["ls"]
    assert scene.listed(SCRIPT).busy == "judging it" and not scene.told("alert")
    disk.script = "dangerous"
    scene.threads.release()
    await scene.wait(1)
    assert (scene.listed(SCRIPT).verdict.action, scene.listed(SCRIPT).busy) == ("hold", "")
    (alert,) = scene.told("alert")
    assert "It runs build.sh." in alert and "first line" not in alert


@pytest.mark.parametrize("mode", ["manual", "auto"])
async def test_a_script_that_changes_between_the_verdict_and_the_answer_is_judged_again(play, disk, mode):
    scene = await play(mode=mode)
    await scene.do(SetPaused(True))
    await scene.show(SCRIPT, source=scene.hook)
    await scene.wait(0.1)
    disk.script = "dangerous"
    await scene.do(SetPaused(False))
    assert scene.listed(SCRIPT).verdict.action == "hold"
    assert (scene.hook.pressed, scene.hook.handed_back, stored()) == ([], [], [])


async def test_a_key_does_not_approve_a_script_that_has_changed_since_it_was_shown(play, disk):
    scene = await play()
    await scene.show(SCRIPT)
    disk.script = "edited"
    with pytest.raises(Refused, match="changed"):
        await scene.press(SCRIPT, confirmed=True)
    await scene.press(SCRIPT)
    assert scene.page.pressed == [(SCRIPT, "Run")]


async def test_a_rejection_waits_for_no_disk(play, disk):
    scene = await play()
    scene.threads.hold()
    await scene.show(SCRIPT)
    await scene.wait(2)
    await scene.press(SCRIPT, "reject")
    assert scene.page.pressed == [(SCRIPT, "Reject")]


@pytest.mark.parametrize("command", [SetPaused(True), SetMode("manual")])
@pytest.mark.parametrize("look", [1, 2])
async def test_a_change_of_mind_during_either_look_stops_the_answer(play, disk, command, look):
    scene = await play(mode="auto")
    if look == 2:
        await scene.do(SetPaused(True))
        await scene.show(SCRIPT)
        await scene.wait(0.1)
    scene.threads.hold()
    await (scene.show(SCRIPT) if look == 1 else scene.do(SetPaused(False)))
    await scene.do(command)
    scene.threads.release()
    await scene.wait(2)
    assert scene.page.pressed == [] and scene.listed(SCRIPT).verdict.action == "ask"


async def test_a_look_that_never_ends_holds_the_request(play, disk):
    scene = await play(mode="auto")
    scene.threads.hold()
    await scene.show(SCRIPT)
    await scene.wait(31)
    assert scene.listed(SCRIPT).verdict.action == "hold" and scene.told("alert")


async def test_a_look_that_fails_holds_the_request(play, disk):
    scene = await play(mode="auto")
    disk.after_looking = lambda: 1 / 0
    await scene.show(SCRIPT, source=scene.hook)
    assert scene.listed(SCRIPT).verdict.action == "hold" and scene.status.failures


@pytest.mark.parametrize("field", ["subject", "arguments"])
async def test_a_large_request_is_judged_in_a_thread_while_others_are_answered(
    start_engine, monkeypatch, field
):
    may_go_on, hook = threading.Event(), MemoryCalls()

    def slow_on_large(request, *rest):
        if request.kind == "mcp":
            assert may_go_on.wait(30)
        return judge(replace(request, subject=request.subject[:20]), *rest)

    monkeypatch.setattr("agaa_tui.engine.judging.judge", slow_on_large)
    engine = await start_engine(hook, mode="auto")
    await until(lambda: hook.listener)
    hook.add(**{"subject": "db/list", field: "x" * 50_000}, kind="mcp")
    hook.add("ls")
    hook.add("rm -rf ~")
    held = await listed(engine, "rm -rf ~", verdict="hold")
    await engine.do(AnswerRequest(held.id, Answer((held.request.choice("reject"),))))
    await until(lambda: len(hook.pressed) == 2)
    assert {each[0] for each in hook.pressed} == {"ls", "rm -rf ~"}
    may_go_on.set()
    await until(lambda: len(hook.pressed) == 3)


def test_a_request_is_judged_while_another_is_being_parsed():
    """A parser lets go of the interpreter while it works, so threads must not share one."""
    request, verdicts = Request(kind="command", label="Run", subject="rm -rf ~"), []

    def judge_meanwhile(offset, point):
        verdicts.append(judge(request, (), Context(shell="bash")).action)
        return b""

    parser().parse(judge_meanwhile)
    assert set(verdicts) == {"hold"}
