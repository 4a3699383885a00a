import asyncio
import contextlib
import os
import signal
import sqlite3

import pytest
from msgspec.structs import replace

from agaa_tui.api import SetMode, SetPaused
from agaa_tui.control.instances import call, running_instances
from agaa_tui.control.messages import Call
from agaa_tui.model import HookState, Refused, Rule
from tests.faults.checks import answers_again, clicked_once_and_recorded, status
from tests.support.browser import free_port
from tests.support.memory import MemoryCalls, MemorySource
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

    async def neither_lists_any():
        return [row["waiting"] for row in await asyncio.to_thread(run_json, "status")] == [0, 0]

    await until(neither_lists_any)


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
    assert (await call(address, Call(do="pause"))).status.paused


@pytest.mark.slow
@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows has no signal that stops a process")
async def test_a_mode_that_a_stopped_instance_did_not_take_does_not_apply_later(watch, paths, monkeypatch):
    monkeypatch.setattr("agaa_tui.control.instances.COMMAND_PATIENCE", 1.2)
    first = watch()
    (address,) = await until(lambda: running_instances(paths.runtime))
    first.process.send_signal(signal.SIGSTOP)
    try:
        assert await call(address, Call(command=SetMode("auto"))) is None
    finally:
        first.process.send_signal(signal.SIGCONT)
    await until(lambda: call(address, Call()))
    assert (await status(first.process.pid))["mode"] == "manual"


async def test_a_second_instance_shows_the_first_ones_calls_and_mode_and_its_pause_reaches_the_hook(
    start_engine,
):
    calls, standing_by = MemoryCalls(), MemoryCalls(connected=False)
    standing_by.targets = {}
    first, second = await start_engine(calls, mode="auto"), await start_engine(standing_by)
    await until(lambda: calls.listener and standing_by.listener)
    calls.listener.hook_changed(HookState(installed=True, works=True, answered_here=True))
    standing_by.listener.hook_changed(HookState(installed=True, works=True))
    calls.add("git push --force")
    held, seen = await listed(second, verdict="hold"), second.snapshot()
    assert (held.id, held.read_only) == ((await listed(first)).id, True)
    assert (seen.mode.name, seen.status.mode, seen.status.held, seen.status.read_only) == (
        "auto",
        "auto",
        1,
        True,
    )
    assert seen.status.outlook == first.snapshot().status.outlook and seen.targets == first.snapshot().targets
    with pytest.raises(Refused, match="Read-only"):
        await press(second, held, confirmed=True)
    assert len(await asyncio.to_thread(run_json, "pending")) == 1

    await second.do(SetPaused(True))
    await until(lambda: first.snapshot().status.paused)
    calls.add("make")
    await listed(second, "make", verdict="ask")
    await first.do(SetPaused(False))
    await until(lambda: calls.pressed and not second.snapshot().status.paused)


async def test_a_second_instance_shows_the_verdict_of_the_first_and_not_its_own(start_engine):
    pages = MemorySource(), MemorySource()
    await start_engine(pages[0], rules=(Rule("hold", command="make"),))
    await until(lambda: pages[0].listener)
    second = await start_engine(pages[1], mode="auto")
    await until(lambda: pages[1].listener)
    for page in pages:
        page.add("make")
    await listed(second, "make", verdict="hold")
    assert (second.snapshot().status.mode, second.snapshot().status.waiting) == ("manual", 1)
