"""Whatever the disk or another process does, a row is either stored or refused, and nothing is destroyed."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from agaa_tui.store.history import History, HistoryError
from tests.store.decisions import decision, stored_subjects

WRITER = """
import sys
from pathlib import Path
from agaa_tui.store.history import History
from tests.store.decisions import decision

print("ready", flush=True)
input()
history = History(Path(sys.argv[1]))
for number in range(int(sys.argv[2])):
    print(history.record(decision(str(number))).id, flush=True)
"""


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files, modes or limits")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "history.db"


@pytest.fixture
def start_writers(path, pytestconfig):
    started = []

    def start(count, rows):
        command = [sys.executable, "-c", WRITER, path, str(rows)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        started.extend(subprocess.Popen(command, cwd=pytestconfig.rootpath, **pipes) for _ in range(count))
        assert [writer.stdout.readline() for writer in started] == ["ready\n"] * count
        for writer in started:
            print(file=writer.stdin, flush=True)
        return started

    yield start
    for writer in started:
        writer.kill()
        writer.wait()


def fill(path, rows=1):
    with closing(History(path)) as history:
        for _ in range(rows):
            history.record(decision("old"))


def test_every_acknowledged_row_outlives_a_kill(path, start_writers):
    (writer,) = start_writers(1, 1_000_000)
    for _ in range(300):
        assert writer.stdout.readline()
    writer.kill()
    acknowledged = 300 + writer.stdout.read().count("\n")
    writer.wait()
    assert len(stored_subjects(path)) in (acknowledged, acknowledged + 1)
    fill(path)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_instances_that_start_at_once_share_the_file(path, start_writers):
    ids = [int(line) for writer in start_writers(3, 5) for line in writer.stdout]
    assert sorted(ids) == list(range(1, 16))


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: b"not a database\n" * 50, id="other content"),
        pytest.param(lambda data: b"short", id="a few bytes"),
        pytest.param(lambda data: data[: len(data) // 2], id="cut short"),
        pytest.param(lambda data: data[:100] + b"\xff" * (len(data) - 100), id="all but the header"),
        pytest.param(lambda data: data[:16384] + b"\xff" * 4096 + data[20480:], id="one page"),
    ],
)
def test_a_damaged_file_is_refused_and_left_alone(path, damage):
    fill(path, 500)
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    with pytest.raises(HistoryError, match=r"history\.db is damaged.*move it away"):
        History(path)
    with pytest.raises(HistoryError, match="damaged"):
        stored_subjects(path)
    assert path.read_bytes() == damaged


@pytest.mark.parametrize(
    ("change", "said"),
    [("PRAGMA user_version = 2", "format 2.*Upgrade"), ("PRAGMA application_id = 7", "another program")],
)
def test_a_file_that_is_not_of_our_format_is_left_alone(path, change, said):
    fill(path)
    with closing(sqlite3.connect(path)) as db:
        db.execute(change)
    before = path.read_bytes()
    with pytest.raises(HistoryError, match=said):
        History(path)
    assert path.read_bytes() == before


@posix_only
@pytest.mark.parametrize("content", [b"", b"overwritten" * 999], ids=["emptied", "overwritten"])
def test_damage_while_open_stops_writes_until_the_file_is_moved_away(path, content):
    with closing(History(path)) as history:
        history.record(decision("old"))
        path.write_bytes(content)
        for attempt in (lambda: history.record(decision()), history.check_writable):
            with pytest.raises(HistoryError, match="damaged"):
                attempt()
        assert path.read_bytes() == content
        path.rename(path.with_name("damaged.db"))
        history.record(decision("new"))
    assert stored_subjects(path) == ["new"]


@posix_only
def test_a_file_moved_while_open_takes_its_rows_along(path):
    with closing(History(path)) as history:
        history.record(decision("old"))
        moved = path.rename(path.with_name("kept.db"))
        history.record(decision("new"))
        assert stored_subjects(path) == ["new"]
    assert stored_subjects(moved) == ["old"]


@posix_only
def test_a_full_disk_refuses_rows_and_recovers(path, full_disk):
    with closing(History(path)) as history:
        history.record(decision("old"))
        with full_disk():
            for attempt in (lambda: history.record(decision("lost")), history.check_writable):
                with pytest.raises(HistoryError, match="disk is full"):
                    attempt()
        history.check_writable()
        history.record(decision("new"))
    assert stored_subjects(path) == ["old", "new"]


@posix_only
@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_read_only_history_can_be_read_and_recovers(ordinary_folder, locked):
    path = ordinary_folder / "history.db"
    fill(path)
    target = path if locked == "file" else ordinary_folder
    target.chmod(0o500)
    with pytest.raises(HistoryError, match="read-only"):
        History(path)
    assert stored_subjects(path) == ["old"]
    target.chmod(0o700)
    fill(path)
    assert stored_subjects(path) == ["old", "old"]


@posix_only
@pytest.mark.parametrize("earlier", [0, 2])
def test_a_drive_without_shared_memory_is_written_without_the_log(path, earlier):
    if earlier:
        fill(path, earlier)
    # SQLite fails on this as it does on a network drive: it cannot set up its shared memory.
    os.mkfifo(f"{path}-shm")
    with closing(History(path)) as one, closing(History(path)) as other:
        one.record(decision("one"))
        other.record(decision("other"))
        assert stored_subjects(path) == ["old"] * earlier + ["one", "other"]
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_a_home_that_cannot_be_created(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(HistoryError, match="cannot be used"):
        History(tmp_path / "file" / "history.db")


def test_another_program_holding_the_lock(path):
    with closing(History(path)) as history, closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(HistoryError, match="locked by another program"):
            history.record(decision("lost"))
        other.rollback()
        history.record(decision("new"))
    assert stored_subjects(path) == ["new"]
