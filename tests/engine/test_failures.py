"""A fault of our own code is shown, logged and announced, and hides no request."""

import contextvars
import shutil

import pytest

from agaa_tui.api import DismissFailures, Options, SetMode
from agaa_tui.config.schema import Config
from agaa_tui.engine.core import Engine
from agaa_tui.engine.queue import Queue
from agaa_tui.engine.thread import EngineThread
from agaa_tui.model import Refused
from agaa_tui.store.locks import Lock
from tests.support.memory import SHOP, MemorySource
from tests.support.observing import stored
from tests.support.waiting import until


def fail(*_, **__):
    raise ZeroDivisionError


def is_shown(scene, caplog, doing):
    (failure,) = scene.status.failures
    is_told = any(failure in alert for alert in scene.told("alert")) and failure in scene.status.warnings
    return doing in failure and is_told and "ZeroDivisionError" in caplog.text and not scene.status.all_clear


async def test_a_failure_in_judging_holds_the_request(play, monkeypatch, caplog):
    scene = await play(mode="auto")
    monkeypatch.setattr("agaa_tui.engine.judging.judge", fail)
    await scene.show("ls")
    await scene.wait(1)
    assert scene.listed("ls").verdict.action == "hold" and is_shown(scene, caplog, "judging")


async def test_a_report_that_fails_is_taken_again(play, monkeypatch, caplog):
    scene = await play()
    with monkeypatch.context() as patch:
        patch.setattr(Queue, "take_report", fail)
        await scene.show("ls")
        await scene.wait(2)
    assert is_shown(scene, caplog, "report")
    await scene.wait(1)
    await scene.press("ls")
    await scene.do(DismissFailures())
    assert scene.status.all_clear


@pytest.mark.parametrize("mode", ["manual", "auto"])
async def test_a_click_that_fails_is_left_to_a_person(play, caplog, mode):
    scene = await play(mode=mode)
    scene.page.answer = fail
    await scene.show("ls")
    if mode == "manual":
        with pytest.raises(Refused, match="failed"):
            await scene.press("ls")
    await scene.wait(20)
    assert scene.listed("ls").state == "not responding" and is_shown(scene, caplog, "answering")
    assert stored("outcome") == [("unconfirmed",)]


async def test_a_source_that_fails_is_started_again(play, caplog):
    page = MemorySource()
    runs = iter([fail, page.run])
    page.run = lambda listener: next(runs)(listener)
    scene = await play(page=page, mode="auto")
    await scene.wait(3)
    await scene.show("ls")
    assert page.pressed == [("ls", "Run")] and is_shown(scene, caplog, "watching")


async def test_a_subscriber_that_fails_stops_no_other(play, caplog):
    scene = await play(mode="auto")
    heard = []
    scene.engine.on_event(fail)
    scene.engine.on_event(heard.append)
    await scene.show("ls")
    await scene.wait(1)
    assert "decision" in [event.name for event in heard] and is_shown(scene, caplog, "telling")


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows cannot delete a lock file that is open")
async def test_after_the_lock_files_are_deleted_only_the_new_holder_answers(play, paths):
    scene = await play(mode="auto")
    shutil.rmtree(paths.runtime)
    paths.runtime.mkdir()
    other = Lock(paths.runtime / f"{SHOP.endpoint}.lock")
    assert other.hold()
    await scene.show("ls")
    assert scene.status.read_only and scene.page.pressed == []
    other.release()
    await scene.wait(2)
    assert scene.page.pressed == [("ls", "Run")]


async def test_an_event_that_cannot_be_worded_takes_no_other_with_it(play, monkeypatch, caplog):
    scene = await play(mode="auto")
    monkeypatch.setattr("agaa_tui.engine.planner.pending_line", fail)
    scene.page.add("rm -rf ~")
    scene.page.set_target(state="not responding")
    await scene.wait(1)
    assert "shop: not responding (side panel)" in scene.told("panel") and is_shown(scene, caplog, "telling")


async def test_a_front_end_whose_snapshot_fails_is_told_and_does_not_stay_all_clear(paths, monkeypatch):
    page, heard = MemorySource(), []
    thread = EngineThread(Engine(paths, Config(), Options(), [page]), on_crash=fail)
    thread.on_event(lambda event: heard.append(event.message))
    try:
        await until(lambda: thread.snapshot().status.all_clear)
        monkeypatch.setattr(Engine, "snapshot", fail)
        await thread.do(SetMode("safe"))
        await until(lambda: any("taking a snapshot" in message for message in heard))
        assert not thread.snapshot().status.all_clear
    finally:
        thread.stop()


async def test_a_front_end_hears_events_in_its_own_context(paths):
    """Textual finds its app in a context variable, and a timer that is set without it fails at exit."""
    app, heard = contextvars.ContextVar("app"), []
    app.set("the app")
    thread = EngineThread(Engine(paths, Config(), Options(), [MemorySource()]), on_crash=fail)
    thread.on_event(lambda event: heard.append(app.get(None)))
    try:
        assert set(await until(lambda: heard)) == {"the app"}
    finally:
        thread.stop()
