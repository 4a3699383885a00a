from agaa_tui.config.schema import Config
from agaa_tui.engine.pacing import Pacing
from agaa_tui.model import Request
from tests.support.observing import listed, messages, press
from tests.support.product import write_config
from tests.support.waiting import until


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


async def test_retry_shows_a_countdown_that_a_key_can_cut_short(engine_on, replica):
    write_config(timings={"retry_delay": 600})
    engine = await engine_on(auto=True)
    await replica.show("error")
    pending = await listed(engine, kind="retry", state="countdown")
    assert pending.due == pending.since + 600
    assert await replica.answers() == []
    await press(engine, pending)
    assert [answer["button"] for answer in await replica.answered()] == ["Retry"]


async def test_an_error_that_keeps_coming_back_is_held_and_announced(engine_on, replica):
    write_config(timings={"retry_delay": 0.01})
    engine = await engine_on(auto=True)
    await replica.queue(*[{"shape": "error"}] * 8)
    await listed(engine, kind="retry", verdict="hold")
    (alert,) = await until(lambda: messages(engine, "alert"))
    assert "5 retries" in alert
    assert len(await replica.answers()) == 5


async def test_expand_waits_for_the_other_prompts_of_its_panel(engine_on, replica):
    engine = await engine_on(auto=True)
    await replica.show("run", "rm -rf /")
    held = await listed(engine, verdict="hold")
    await replica.call("add", {"shape": "collapsed", "step": {"shape": "run", "subject": "ls"}})
    await listed(engine, kind="expand", verdict="ask")
    await press(engine, held, "reject")
    assert [answer["button"] for answer in await replica.answered(3)] == ["Reject", "Expand", "Run"]


async def test_an_expand_that_only_toggles_is_pressed_once(engine_on, replica):
    write_config(timings={"expand_interval": 0})
    engine = await engine_on(auto=True)
    await replica.queue(*[{"shape": "collapsed"}] * 5)
    await listed(engine, kind="expand", verdict="hold")
    assert len(await replica.answers()) == 1


async def test_a_site_prompt_whose_menu_lacks_allow_once_is_tried_once(engine_on, replica):
    write_config(timings={"click_deadline": 0.5})
    engine = await engine_on(auto=True)
    await replica.show("site", "example.com", narrow=True, menu=["Always Allow"])
    assert "Allow Once" in (await listed(engine, kind="url", verdict="ask")).verdict.reason
    assert await replica.answers() == []
