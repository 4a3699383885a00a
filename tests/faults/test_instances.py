import asyncio
import contextlib
import os
import sqlite3

import pytest
from msgspec.structs import replace

from agaa_tui.api import SetPaused
from agaa_tui.control.instances import call, running_instances
from agaa_tui.control.messages import Call
from agaa_tui.model import Refused
from tests.faults.checks import answers_again, clicked_once_and_recorded, status
from tests.support.browser import free_port
from tests.support.observing import listed, messages, press, stored
from tests.support.product import run, run_json, write_config
from tests.support.waiting import until


def other_home(folder, **settings):
    write_config(folder / "config.toml", **settings)
    return os.environ | {"AGAA_HOME": str(folder)}


async def test_kill_in_a_burst_leaves_a_whole_history_and_no_watcher(replica, watch, paths):
    running = watch("--port", replica.port, "--auto")
    await replica.queue(*({"shape": "run", "subject": f"echo {n}", "waits": True} for n in range(3000)))
    await replica.answered(20)
    running.process.kill()
    running.process.wait()

    await replica.tab.call("Runtime.enable")
    contexts = [params["context"] for _, params, _ in replica.tab.driver.events if "context" in params]
    (world,) = (context["id"] for context in contexts if context["name"].startswith("agaa-tui"))

    async def is_watching():
        reply = await replica.tab.call("Runtime.evaluate", expression="'stop' in agaaMemory", contextId=world)
        return reply["result"]["value"]

    async def has_left():
        return not await is_watching()

    assert await is_watching()
    await until(has_left, timeout=90)
    assert 20 <= len(await clicked_once_and_recorded(replica)) < 3000
    with contextlib.closing(sqlite3.connect(paths.history)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert "not running" in run("status", code=1).stdout


@pytest.mark.parametrize("ending", ["terminate", "kill"])
async def test_a_second_instance_is_read_only_until_the_first_ends(
    replica, watch, start_engine, tmp_path, ending
):
    first = watch("--port", replica.port, "--auto", env=other_home(tmp_path, timings={"confirm": 0.2}))
    await replica.show("run", "ls", ignore=True)
    await first.sees("decision", outcome="unconfirmed")

    second = await start_engine(ports=(replica.port,), mode="auto")
    stuck = await listed(second, "ls", state="not responding")
    assert second.snapshot().status.read_only and await until(
        lambda: str(first.process.pid) in "".join(second.snapshot().status.warnings)
    )
    with pytest.raises(Refused, match="Read-only"):
        await press(second, stuck)
    await replica.call("add", {"shape": "run", "subject": "pwd"})
    await first.sees("decision", subject="pwd", outcome="confirmed")
    assert stored() == []

    getattr(first.process, ending)()
    await until(lambda: any("taken over" in line for line in messages(second, "notice")))
    await replica.call("add", {"shape": "run", "subject": "date"})
    await until(lambda: stored("subject", "outcome") == [("date", "confirmed")])
    assert [answer["subject"] for answer in await replica.answers()] == ["ls", "pwd", "date"]


async def test_two_instances_never_hear_each_others_watcher(browser, open_replica, watch):
    first = watch("--port", browser.port, "--auto")
    await first.sees("connected")
    second = watch("--port", browser.port)
    await second.sees("notice", "Read-only")
    for number in range(4):
        replica = await open_replica()
        await until(lambda n=number: min(len(each.find("panel", "watching")) for each in (first, second)) > n)
        await answers_again(replica, f"echo {number}")
    assert stored("outcome") == [("confirmed",)] * 4
    assert [row["waiting"] for row in await asyncio.to_thread(run_json, "status")] == [0, 0]


async def test_the_pause_key_reaches_the_other_before_the_ide_is_there(watch, start_engine, paths, tmp_path):
    port = free_port()
    first = watch("--port", port, "--auto", env=other_home(tmp_path))
    await first.sees("disconnected")
    second = await start_engine(ports=(port,))
    await until(lambda: second.snapshot().endpoints and len(running_instances(paths.runtime)) == 2)
    await second.do(SetPaused(True))
    await first.sees("paused")


async def test_a_forwarded_port_is_the_same_endpoint(replica, relay, watch):
    await watch("--port", replica.port, "--auto").sees("connected")
    await watch("--port", relay.port, "--auto").sees("notice", "Read-only")
    await answers_again(replica)
    assert len(stored()) == 1


async def test_pause_reaches_the_one_that_clicks_from_a_key_and_from_any_home(
    replica, watch, start_engine, tmp_path
):
    first = watch("--port", replica.port, "--auto", env=other_home(tmp_path))
    await first.sees("connected")
    second = await start_engine(ports=(replica.port,))
    await until(lambda: second.snapshot().status.read_only and second.snapshot().status.panels)

    await second.do(SetPaused(True))
    await first.sees("paused")
    await replica.show("run", "ls")
    await first.sees("pending", verdict="ask")
    assert (await status(first.process.pid))["paused"] and await replica.answers() == []

    await asyncio.to_thread(run, "resume")
    await first.sees("decision", outcome="confirmed")
    assert not second.snapshot().status.paused


async def test_a_call_without_the_token_changes_nothing(start_engine, paths):
    engine = await start_engine()
    (address,) = await until(lambda: running_instances(paths.runtime))
    assert await call(replace(address, token="guess"), Call(do="pause")) is None
    assert not engine.snapshot().status.paused
    assert (await call(address, Call(do="pause"))).paused
