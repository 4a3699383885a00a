import pytest

from agaa_tui.config.schema import Config
from agaa_tui.engine.pacing import Pacing
from agaa_tui.model import Request


def request(kind, conversation="one"):
    return Request(kind=kind, label="", subject="", target="panel", conversation=conversation)


def retry_at(pacing, now, conversation="one"):
    """The wait before the retry, or None if it is held."""
    error = request("retry", conversation)
    pacing.appeared(error, now)
    pace = pacing.pace(error, now, now)
    if pace.objection:
        return None
    pacing.pressed(error, now)
    pacing.left(error, now, answered=True)
    return pace.due - now


def test_retry_doubles_and_holds_after_five_in_one_conversation():
    pacing = Pacing(Config())
    assert [retry_at(pacing, now) for now in range(0, 600, 100)] == [2, 4, 8, 16, 32, None]
    assert retry_at(pacing, 600, "two") == 2


def test_the_count_resets_after_another_answer_there_or_five_quiet_minutes():
    pacing = Pacing(Config())
    assert [retry_at(pacing, 0), retry_at(pacing, 299), retry_at(pacing, 600)] == [2, 4, 2]
    pacing.left(request("command", "two"), 601, answered=True)
    pacing.left(request("command"), 601, answered=False)
    assert retry_at(pacing, 602) == 4
    pacing.left(request("command"), 603, answered=True)
    assert retry_at(pacing, 604) == 2


def test_continue_holds_after_twenty_in_an_hour():
    pacing, step = Pacing(Config()), request("continue")
    for now in range(20):
        assert not pacing.pace(step, now, now).objection
        pacing.pressed(step, now)
    assert "quota" in pacing.pace(request("continue", "two"), 3599, 3599).objection
    assert not pacing.pace(step, 3601, 3601).objection


def test_expand_waits_eight_seconds_and_gives_up_when_it_shows_nothing():
    pacing, expand = Pacing(Config()), request("expand")
    pacing.pressed(expand, 100)
    assert pacing.pace(expand, 101, 101).due == 108
    pacing.pressed(expand, 108)
    assert pacing.pace(expand, 200, 200).objection
    pacing.appeared(request("command"), 201)
    assert not pacing.pace(expand, 202, 202).objection


async def test_retry_counts_down_on_a_clock_that_cannot_step_back(play):
    scene = await play(mode="auto")
    await scene.show("An error", "retry", "Retry")
    pending = scene.listed("An error")
    assert (pending.state, pending.due) == ("countdown", pytest.approx(pending.since + 2, abs=0.01))
    scene.suspend(-3600)
    await scene.wait(1.9)
    assert scene.page.pressed == []
    await scene.wait(0.2)
    assert scene.page.pressed == [("An error", "Retry")]


async def test_an_error_that_keeps_coming_back_is_held_and_announced(play):
    scene = await play(mode="auto")
    for _ in range(6):
        await scene.show("An error", "retry", "Retry")
        await scene.wait(40)
    (alert,) = scene.told("alert")
    assert "5 retries" in alert and len(scene.page.pressed) == 5


async def test_expand_waits_for_the_other_prompts_of_its_panel(play):
    scene = await play(mode="auto")
    await scene.show("rm -rf /")
    await scene.show("1 step requires input", "expand", "Expand")
    assert scene.page.pressed == []
    await scene.press("rm -rf /", "reject")
    assert [choice for _, choice in scene.page.pressed] == ["Reject", "Expand"]
