import pytest

from agaa_tui.engine.views import Refused
from agaa_tui.model import Answer, Choice, Rule
from tests.support.observing import listed, messages, press, pressed, stored
from tests.support.product import write_config
from tests.support.waiting import until


async def test_nothing_is_automatic_until_the_user_says_so(engine_on, replica):
    engine = await engine_on()
    assert engine.status().all_clear
    await replica.show("run", "npm test")
    pending = await listed(engine, "npm test", verdict="ask")
    assert (engine.status().mode, engine.status().waiting, engine.status().all_clear) == ("manual", 1, False)
    assert await replica.answers() == []

    assert (await press(engine, pending)).state == "clicked"
    await until(lambda: stored("subject", "by", "outcome") == [("npm test", "user", "confirmed")])
    assert pressed(await replica.answers()) == [("npm test", "Run")]


async def test_the_row_is_in_history_before_the_click(engine_on, replica):
    engine = await engine_on(auto=True)
    answer, seen = engine.source.answer, []

    async def spy(*arguments, **options):
        seen.extend(stored("subject", "outcome"))
        return await answer(*arguments, **options)

    engine.source.answer = spy
    await replica.show("run", "ls")
    await replica.answered()
    assert seen == [("ls", "unconfirmed")]


async def test_a_new_rule_answers_what_is_pending_and_counts_its_hits(engine_on, replica):
    engine = await engine_on()
    await replica.queue(*({"shape": "radio", "subject": f"npm test {n}", "reuse": n > 0} for n in range(3)))
    pending = await listed(engine, "npm test 0")
    (rule,) = engine.suggest_rules(pending.request)[0]
    engine.add_rule(rule, "session")
    await until(lambda: stored("by", "outcome") == [("rule", "confirmed")] * 3)
    assert [(each.rule.command, each.hits) for each in engine.rules()] == [("npm test", 3)]
    assert "npm test" in stored()[0].rule


async def test_a_held_command_needs_a_confirmation_but_not_to_be_rejected(engine_on, replica):
    engine = await engine_on(auto=True)
    await replica.queue({"shape": "run", "subject": "rm -rf ~"}, {"shape": "radio", "subject": "git push -f"})
    first = await listed(engine, "rm -rf ~", verdict="hold")
    with pytest.raises(Refused, match="confirmation"):
        await press(engine, first)
    assert await replica.answers() == []
    await press(engine, first, confirmed=True)
    await press(engine, await listed(engine, "git push -f"), "reject", note="Open a pull request")
    assert (await replica.answered(2))[1]["note"] == "Open a pull request"
    await until(lambda: stored("role", "outcome") == [("once", "confirmed"), ("reject", "confirmed")])


async def test_an_answer_is_only_for_the_request_that_was_seen(engine_on, replica):
    engine = await engine_on()
    await replica.show("run", "ls")
    seen = await listed(engine, "ls")
    with pytest.raises(Refused, match="does not offer"):
        await engine.answer(seen.request.id, Answer((Choice("Always run", "wider"),)))
    await replica.show("run", "pwd")
    await listed(engine, "pwd")
    with pytest.raises(Refused, match="changed or gone"):
        await press(engine, seen)
    assert await replica.answers() == []
    assert stored("subject", "by", "outcome") == [("ls", "ide", "external")]


async def test_a_prompt_that_ignores_its_click_is_left_to_a_person(engine_on, replica):
    write_config(timings={"confirm": 0.2})
    engine = await engine_on(auto=True)
    await replica.show("run", "ls", ignore=True)
    pending = await listed(engine, "ls", state="not responding", verdict="ask")
    engine.set_paused(True)
    engine.set_paused(False)
    await until(lambda: messages(engine, "alert"))
    assert len(await replica.answers()) == 1
    assert stored("outcome") == [("unconfirmed",)]
    await press(engine, pending)
    assert len(await replica.answers()) == 2


async def test_pause_stops_rules_and_resume_judges_what_waits(engine_on, replica):
    engine = await engine_on(auto=True)
    engine.set_paused(True)
    await replica.show("run", "ls")
    assert "Paused" in (await listed(engine, "ls", verdict="ask")).verdict.reason
    assert await replica.answers() == []
    engine.set_paused(False)
    assert pressed(await replica.answered()) == [("ls", "Run")]


async def test_pause_stops_the_clicks_that_wait_their_turn(engine_on, replica):
    engine = await engine_on(auto=True)
    answer = engine.source.answer

    async def pause_after_one(*arguments, **options):
        result = await answer(*arguments, **options)
        engine.set_paused(True)
        return result

    engine.source.answer = pause_after_one
    await replica.js("for (let n = 0; n < 5; n++) replica.add({shape: 'run', subject: `echo ${n}`})")
    await until(lambda: [each.verdict.action for each in engine.pending()] == ["ask"] * 4)
    assert len(await replica.answers()) == 1


async def test_a_muted_request_is_counted_and_neither_answered_nor_announced(engine_on, replica):
    engine = await engine_on(auto=True, rules=(Rule("mute", label="run"),))
    await replica.show("run", "ls")
    pending = await listed(engine, "ls", verdict="muted")
    assert (engine.status().waiting, engine.status().muted) == (1, 1)
    await replica.call("add", {"shape": "question", "subject": "Which?", "options": ["A", "B"]})
    (alert,) = await until(lambda: messages(engine, "alert"))
    assert "question" in alert and "more" not in alert
    assert engine.toggle_mute(pending.request) is False
    assert pressed(await replica.answered()) == [("ls", "Run")]


async def test_a_dry_run_shows_the_verdict_and_clicks_nothing(engine_on, replica):
    engine = await engine_on(auto=True, dry_run=True)
    await replica.show("run", "ls")
    pending = await listed(engine, "ls", verdict="auto")
    with pytest.raises(Refused, match="dry run"):
        await press(engine, pending)
    await until(lambda: any("would press Run" in line for line in messages(engine, "pending")))
    assert (await replica.clicks(), stored()) == ([], [])


async def test_an_unrecognised_card_is_never_all_clear_and_can_be_pressed_by_hand(engine_on, replica):
    engine = await engine_on(auto=True)
    await replica.show("waiting", "Grant the moon?", buttons=["Nope", "Sure"])
    pending = await listed(engine, kind="unknown")
    assert not engine.status().all_clear
    sure = next(choice for choice in pending.request.choices if choice.text == "Sure")
    await engine.answer(pending.request.id, Answer((sure,)), confirmed=True)
    assert [answer["button"] for answer in await replica.answered()] == ["Sure"]


async def test_a_fault_in_judging_holds_the_request(engine_on, replica, monkeypatch):
    engine = await engine_on(auto=True)
    monkeypatch.setattr("agaa_tui.engine.desk.judge", lambda *_: 1 / 0)
    await replica.show("run", "ls")
    await listed(engine, "ls", verdict="hold")
    assert await replica.answers() == []
