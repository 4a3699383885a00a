import asyncio
import time

import pytest

from agaa_tui.model import Rule
from tests.support.observing import listed, messages, press, pressed, stored
from tests.support.product import run_json, running_engine, write_config
from tests.support.waiting import until


@pytest.fixture(autouse=True)
async def conversations(replica):
    await replica.call("addConversation", "api", "Run the API tests")
    await replica.call("addConversation", "docs", "Accept the new docs")


def waiting(engine):
    return {each.id: each.note for target in engine.targets() for each in target.waiting}


async def is_on(replica, conversation):
    return await replica.js("replica.current") == conversation


def command(subject, **fields):
    return {"shape": "radio", "subject": subject, **fields}


async def test_three_agents_over_lunch(replica, watch):
    write_config(timings={"retry_delay": 0.02, "background_idle": 0.3, "alert_burst": 0})
    await replica.js("document.querySelector('[role=textbox]').focus()")
    await replica.tab.call("Input.insertText", text="half a thought")
    await replica.queue(
        command("npm test"), {"shape": "collapsed", "step": {"shape": "run", "subject": "git status"}},
        {"shape": "quota"},
    )  # fmt: skip
    await replica.queue(command("pytest -q"), *[{"shape": "error"}] * 7, conversation="api")
    await replica.queue(command("make docs"), command("rm -rf ~"), command("ls"), conversation="docs")

    running = watch("--port", replica.port, "--auto", "--background")
    await until(lambda: replica.js("replica.visits.length >= 4"), timeout=60)
    await until(lambda: len(running.find("alert")) >= 3)
    (status,) = await asyncio.to_thread(run_json, "status")
    assert running.stop() == 0

    answers = await replica.answers()
    assert [(each["conversation"], each["subject"] or each["button"]) for each in answers] == [
        ("main", "npm test"),
        ("main", "Expand"),
        ("main", "git status"),
        ("api", "pytest -q"),
        *[("api", "Retry")] * 5,
        ("docs", "make docs"),
    ]
    kinds = ["command", "expand", "command", "command", *["retry"] * 5, "command"]
    assert stored("kind", "by", "outcome") == [(kind, "rule", "confirmed") for kind in kinds]
    assert [alert["kind"] for alert in running.find("alert")] == ["quota", "retry", "command"]
    assert await replica.js("replica.visits") == ["api", "main", "docs", "main"]
    assert await replica.js("replica.composer") == "half a thought"
    assert (status["waiting"], status["all_clear"]) == (3, False)


async def test_without_the_flag_they_are_listed_and_announced_and_a_key_opens_one(engine_on, replica):
    engine = await engine_on(auto=True)
    await replica.queue(command("ls"), conversation="api")
    (alert,) = await until(lambda: messages(engine, "alert"))
    assert "Run the API tests" in alert
    assert (waiting(engine), engine.status().waiting, await replica.clicks()) == ({"api": ""}, 1, [])
    assert await engine.open_conversation(engine.targets()[0].id, "api")
    assert [answer["subject"] for answer in await replica.answered()] == ["ls"]


async def test_no_switch_while_the_user_is_typing(engine_on, replica):
    write_config(timings={"background_idle": 600})
    engine = await engine_on(auto=True, background=True)
    await replica.tab.call("Input.dispatchKeyEvent", type="keyDown", key="x", text="x")
    idle_seconds, checks = engine.source.idle_seconds, []

    async def spy(target_id):
        checks.append(await idle_seconds(target_id))
        return checks[-1]

    engine.source.idle_seconds = spy
    await replica.queue(command("ls"), conversation="api")
    await until(lambda: len(checks) >= 2)
    assert await replica.js("replica.visits") == []
    write_config(timings={"background_idle": 0})
    await until(lambda: replica.js("replica.visits.join() === 'api,main'"))


async def test_no_switch_away_from_a_request_that_the_user_is_answering_here(engine_on, replica):
    engine = await engine_on(auto=True, background=True)
    await replica.show("run", "rm -rf /")
    held = await listed(engine, verdict="hold")
    engine.last_key = time.time() + 600
    await replica.queue(command("ls"), conversation="api")
    await until(lambda: waiting(engine) and messages(engine, "alert"))
    await press(engine, held, "reject")
    assert pressed(await replica.answered(2)) == [("rm -rf /", "Reject"), ("ls", "Submit")]


async def test_one_that_needs_a_person_is_visited_again_only_for_a_rule_that_covers_it(engine_on, replica):
    engine = await engine_on(background=True)
    await replica.queue(command("npm test"), conversation="api")
    await until(lambda: "npm test" in waiting(engine).get("api", ""))
    engine.add_rule(Rule("allow", command="ls"), "session")
    await replica.queue(command("ls"), conversation="docs")
    await until(lambda: replica.js("replica.visits.length >= 4"))
    assert await replica.js("replica.visits") == ["api", "main", "docs", "main"]
    engine.add_rule(Rule("allow", command="npm test"), "session")
    await until(lambda: engine.status().all_clear)
    assert [answer["subject"] for answer in await replica.answers()] == ["ls", "npm test"]


async def test_a_prompt_that_ignored_its_click_is_not_clicked_again_after_a_visit(engine_on, replica):
    write_config(timings={"confirm": 0.2})
    engine = await engine_on(auto=True, background=True)
    await replica.show("run", "ls", ignore=True)
    await listed(engine, "ls", state="not responding")
    await replica.queue({"shape": "run", "subject": "pwd"}, conversation="api")
    await until(lambda: replica.js("replica.visits.length >= 2"))
    await listed(engine, "ls", state="not responding")
    assert pressed(await replica.answers()) == [("ls", "Run"), ("pwd", "Run")]


async def test_a_dot_without_a_prompt_is_a_matter_for_a_person(engine_on, replica):
    engine = await engine_on(auto=True, background=True)
    await replica.js(
        "document.querySelector('.row[data-cascade-id=docs]')"
        ".insertAdjacentHTML('beforeend', '<span data-testid=attention-dot></span>')"
    )
    await until(lambda: any("no prompt" in alert for alert in messages(engine, "alert")))
    assert await is_on(replica, "main")
    assert not engine.status().all_clear


SLOW_SWITCHES = {
    "the prompts go first": """
        const cards = document.querySelectorAll(".card");
        for (const card of cards) card.remove();
        setTimeout(() => open(id), 100);""",
    "the whole view is rebuilt": """
        const view = document.querySelector("main"), parent = view.parentElement;
        view.remove();
        setTimeout(() => (parent.append(view), open(id)), 200);""",
}


@pytest.mark.parametrize("switch", SLOW_SWITCHES)
async def test_a_switch_that_takes_a_moment_answers_nothing_and_still_comes_back(engine_on, replica, switch):
    await replica.js(f"{{ const open = replica.open; replica.open = (id) => {{ {SLOW_SWITCHES[switch]} }} }}")
    engine = await engine_on(auto=True, background=True)
    await replica.queue(command("rm -rf /"))
    since = (await listed(engine, "rm -rf /")).since
    await replica.queue(command("pwd"), command("rm -rf ~"), conversation="api")
    await until(lambda: "rm -rf ~" in waiting(engine).get("api", ""))
    await replica.queue(command("ls"), conversation="docs")
    await until(lambda: replica.js("replica.visits.length >= 4"))
    assert (await listed(engine, "rm -rf /")).since == since
    assert await replica.js("replica.visits") == ["api", "main", "docs", "main"]
    assert stored("subject", "by") == [("pwd", "rule"), ("ls", "rule")]


async def test_one_that_is_answered_elsewhere_is_no_longer_listed(engine_on, replica):
    engine = await engine_on(background=True)
    await replica.queue(command("npm test"), conversation="api")
    await until(lambda: waiting(engine).get("api") and "api" in next(iter(engine.desk.panels.values())).dots)
    await replica.call("clear", "api")
    await until(lambda: engine.status().all_clear)


async def test_quitting_in_a_visit_goes_back_first(replica):
    write_config(timings={"retry_delay": 4})
    await replica.queue({"shape": "error"}, conversation="api")
    async with running_engine(ports=(replica.port,), auto=True, background=True) as engine:
        await listed(engine, kind="retry")
    assert await is_on(replica, "main")
