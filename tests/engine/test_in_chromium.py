"""The engine with the real page script, for what a source in memory cannot show."""

import asyncio

import pytest

from agaa_tui.api import OpenConversation
from tests.support.observing import listed, messages, press, stored
from tests.support.product import run_json, running_engine, write_config
from tests.support.waiting import until


@pytest.fixture(autouse=True)
async def conversations(replica):
    await replica.call("addConversation", "api", "Run the API tests")
    await replica.call("addConversation", "docs", "Accept the new docs")


@pytest.fixture
def engine_on(start_engine, replica):
    async def start(**options):
        engine = await start_engine(ports=(replica.port,), **options)
        await until(lambda: engine.snapshot().status.panels)
        return engine

    return start


def waiting(engine):
    return {each.id: each.note for target in engine.snapshot().targets for each in target.waiting}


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
    await until(lambda: len(running.find("alert", "Its id")) >= 3)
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
    assert [alert["kind"] for alert in running.find("alert", "Its id")] == ["quota", "retry", "command"]
    assert await replica.js("replica.visits") == ["api", "main", "docs", "main"]
    assert await replica.js("replica.composer") == "half a thought"
    assert (status["waiting"], status["all_clear"]) == (3, False)


async def test_without_the_flag_they_are_listed_and_announced_and_a_key_opens_one(engine_on, replica):
    engine = await engine_on(mode="auto")
    await replica.queue(command("ls"), conversation="api")
    (alert,) = await until(lambda: messages(engine, "alert"))
    assert "Run the API tests" in alert
    assert (waiting(engine), engine.snapshot().status.waiting, await replica.clicks()) == ({"api": ""}, 1, [])
    await engine.do(OpenConversation(engine.snapshot().targets[0].id, "api"))
    assert [answer["subject"] for answer in await replica.answered()] == ["ls"]


async def test_no_switch_while_the_user_is_typing(engine_on, replica):
    write_config(timings={"background_idle": 600})
    engine = await engine_on(mode="auto", background=True)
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
    engine = await engine_on(mode="auto", background=True)
    await replica.queue(command("rm -rf /"))
    since = (await listed(engine, "rm -rf /")).since
    await replica.queue(command("pwd"), command("rm -rf ~"), conversation="api")
    await until(lambda: "rm -rf ~" in waiting(engine).get("api", ""))
    await replica.queue(command("ls"), conversation="docs")
    await until(lambda: replica.js("replica.visits.length >= 4"))
    assert (await listed(engine, "rm -rf /")).since == since
    assert await replica.js("replica.visits") == ["api", "main", "docs", "main"]
    assert stored("subject", "by") == [("pwd", "rule"), ("ls", "rule")]


async def test_quitting_in_a_visit_goes_back_first(replica):
    write_config(timings={"retry_delay": 4})
    await replica.queue({"shape": "error"}, conversation="api")
    async with running_engine(ports=(replica.port,), mode="auto", background=True) as engine:
        await listed(engine, kind="retry")
    assert await is_on(replica, "main")


async def test_a_key_rejects_with_a_note_and_a_rule_answers_a_card_that_is_reused(engine_on, replica):
    engine = await engine_on(mode="auto")
    await replica.queue(command("git push -f"), *(command(f"npm test {n}", reuse=n > 0) for n in range(3)))
    await press(engine, await listed(engine, verdict="hold"), "reject", note="Open a pull request")
    await until(lambda: stored("by", "outcome") == [("user", "confirmed"), *[("rule", "confirmed")] * 3])
    assert (await replica.answers())[0]["note"] == "Open a pull request"


async def test_a_bad_selector_is_a_fault_of_the_config(engine_on, replica):
    write_config(profile={"selectors": {"root": ["div[["]}})
    engine = await engine_on(mode="auto")
    await replica.show("run", "ls")
    assert "div[[" in (await listed(engine, "ls", verdict="ask")).verdict.reason


async def test_an_expand_that_only_toggles_is_pressed_once(engine_on, replica):
    write_config(timings={"expand_interval": 0})
    engine = await engine_on(mode="auto")
    await replica.queue(*[{"shape": "collapsed"}] * 5)
    await until(lambda: messages(engine, "alert"))
    assert len(await replica.answers()) == 1


async def test_a_site_prompt_whose_menu_lacks_allow_once_is_tried_once(engine_on, replica):
    write_config(timings={"click_deadline": 0.5})
    engine = await engine_on(mode="auto")
    await replica.show("site", "example.com", narrow=True, menu=["Always Allow"])
    assert "Allow Once" in (await listed(engine, kind="url", verdict="ask")).verdict.reason
    assert await replica.answers() == []
