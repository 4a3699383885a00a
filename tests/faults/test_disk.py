import sys

import psutil
import pytest

from tests.faults.checks import answers_again, clicked_once_and_recorded, status
from tests.support.observing import listed, stored
from tests.support.waiting import until

DAMAGE = b"These were somebody's notes. " * 500


@pytest.mark.parametrize("when", ["at the start", "while running"])
async def test_a_damaged_history_stops_clicks_until_it_is_moved_away(replica, watch, paths, when):
    if when == "at the start":
        paths.history.write_bytes(DAMAGE)
    running = watch("--port", replica.port, "--auto")
    if when == "while running":
        await running.sees("panel")
        paths.history.write_bytes(DAMAGE)
    await replica.show("run", "ls")
    await running.sees("pending", "damaged", verdict="ask")
    await running.sees("alert", "damaged")
    assert str(paths.history) in (await status())["stopped"]
    assert await replica.answers() == []

    kept = paths.history.rename(paths.state / "kept")
    await running.sees("decision", subject="ls", outcome="confirmed")
    # While it is open, SQLite still has rows of its own to put into the file.
    assert kept.read_bytes() == DAMAGE if when == "at the start" else kept.stat().st_size


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the file size of another process")
async def test_a_full_disk_stops_clicks_until_there_is_room(replica, watch):
    running = watch("--port", replica.port, "--auto")
    await answers_again(replica, "echo before")
    process = psutil.Process(running.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    await replica.show("run", "ls")
    await running.sees("problem", "history file")
    assert "history file" in (await status())["stopped"]
    assert await clicked_once_and_recorded(replica) == ["echo before"]

    process.rlimit(psutil.RLIMIT_FSIZE, usual)
    await until(lambda: stored("subject", "outcome") == [("echo before", "confirmed"), ("ls", "confirmed")])


async def test_a_read_only_history_stops_clicks(replica, start_engine, paths, monkeypatch):
    paths.history.touch(mode=0o400)
    # Root may write to anything, so the system's answer is given as it would be to a user.
    monkeypatch.setattr("agaa_tui.store.history_file._is_writable", lambda path: path.stat().st_mode & 0o200)
    engine = await start_engine(ports=(replica.port,), mode="auto")
    await replica.show("run", "ls")
    assert "read-only" in (await listed(engine, "ls", verdict="ask")).verdict.reason
    assert await replica.answers() == []
    paths.history.chmod(0o600)
    await until(lambda: stored("outcome") == [("confirmed",)])


async def test_without_a_lock_no_rule_clicks(replica, watch, paths):
    paths.runtime.write_text("in the way")
    running = watch("--port", replica.port, "--auto")
    await replica.show("run", "ls")
    await running.sees("pending", "No lock", verdict="ask")
    assert await replica.answers() == []
    paths.runtime.unlink()
    await running.sees("decision", outcome="confirmed")
