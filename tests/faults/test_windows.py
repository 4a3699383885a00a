import asyncio
import contextlib
import threading

import pytest

from agaa_tui.cdp.connection import CdpError
from tests.faults.checks import answers_again, clicked_once_and_recorded, status
from tests.support.browser import drive, free_port, start_browser
from tests.support.observing import stored
from tests.support.pages import Replica
from tests.support.product import run, write_config
from tests.support.waiting import until


@pytest.mark.browser
async def test_the_browser_is_killed_and_restarted(site, watch):
    port = free_port()
    running = watch("--port", port, "--auto")
    for life in (1, 2):
        with start_browser(port) as browser:
            async with drive(port) as driver:
                replica = Replica(await driver.open(site.url()))
                await answers_again(replica, f"echo {life}")
                await replica.show("run", "rm -rf /")
                await until(lambda life=life: len(running.find("pending", verdict="hold")) == life)
                browser.close()
        await until(lambda life=life: len(running.find("alert", "is lost")) == life)
        now = await status()
        assert (now["connection"], now["waiting"], now["all_clear"]) == ("disconnected", 0, False)
    assert stored("subject", "outcome") == [("echo 1", "confirmed"), ("echo 2", "confirmed")]


async def test_a_reload_answers_nothing_by_itself(replica, watch):
    running = watch("--port", replica.port, "--auto")
    await replica.show("run", "rm -rf /")
    await running.sees("pending", verdict="hold")
    await replica.tab.reload()
    await answers_again(replica)
    assert stored("subject") == [("echo recovered",)]
    assert (await status())["all_clear"]


async def test_a_window_that_closes_at_the_click_keeps_its_row(open_replica, watch):
    closing, other = await open_replica(), await open_replica("side panel")
    await closing.js("replica.onAnswer = () => window.close()")
    running = watch("--port", other.port, "--auto")
    await closing.show("run", "ls", ignore=True)
    await running.sees("decision", subject="ls", outcome="unconfirmed")
    await closing.tab.close()
    await answers_again(other)
    assert stored("subject", "outcome") == [("ls", "unconfirmed"), ("echo recovered", "confirmed")]
    assert (await status())["panels"] == 1


async def test_a_crashed_renderer_is_named_and_watched_again_after_a_reload(open_replica, watch):
    crashing, other = await open_replica(), await open_replica("side panel")
    running = watch("--port", other.port, "--auto")
    await answers_again(crashing, "echo before")
    crash = asyncio.create_task(crashing.tab.call("Page.crash"))
    await running.sees("alert", "has crashed")
    now = await status()
    assert not now["all_clear"] and "has crashed" in now["warnings"][0]
    await answers_again(other, "echo meanwhile")

    await crashing.tab.call("Page.reload")
    await until(lambda: len(running.find("panel", "watching")) == 3)
    await answers_again(crashing)
    assert (await status())["all_clear"]
    crash.cancel()
    await asyncio.gather(crash, return_exceptions=True)


@pytest.mark.parametrize("hang", ["request", "alert"])
async def test_a_hung_window_stops_no_other_and_its_late_click_does_not_land(open_replica, site, watch, hang):
    write_config(timings={"click_deadline": 0.5})
    hanging, other = await open_replica(), await open_replica("side panel")
    released = threading.Event()
    site.actions["/hang"] = lambda: released.wait(120)
    await hanging.tab.call("Page.enable")
    running = watch("--port", other.port, "--auto")
    await answers_again(hanging, "echo before")

    block = {
        "request": "r = new XMLHttpRequest(); r.open('POST', '/hang', false); r.send()",
        "alert": "alert()",
    }
    # The microtask runs after the watcher's, so the prompt is reported and the click finds the window hung.
    show = f"replica.show({{shape: 'run', subject: 'ls'}}); queueMicrotask(() => {{ {block[hang]} }})"
    await hanging.js(f"setTimeout(() => {{ {show} }})")
    try:
        await running.sees("alert", "not responding")
        assert ("ls", "unconfirmed") in stored("subject", "outcome")
        assert not (await status())["all_clear"]
        await answers_again(other, "echo meanwhile")
        await asyncio.to_thread(run, "pause")
    finally:
        released.set()
        with contextlib.suppress(CdpError):
            await hanging.tab.call("Page.handleJavaScriptDialog", accept=True)

    await running.sees("decision", subject="ls", outcome="stale")
    assert await clicked_once_and_recorded(hanging) == ["echo before"]
    await asyncio.to_thread(run, "resume")
    await running.sees("decision", subject="ls", outcome="confirmed")
    assert await clicked_once_and_recorded(hanging) == ["echo before", "ls"]
