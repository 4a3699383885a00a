"""Kills, a full disk, a damaged store, and several processes at once."""

import itertools
import multiprocessing
import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from agaa_tui.model import Refused
from agaa_tui.store.paths import Paths
from agaa_tui.workspace.restore import store
from tests.workspace.restore import workers
from tests.workspace.restore.project import CAN_LINK, Project, left_alone, needs_posix

IS_WINDOWS = sys.platform == "win32"
PROCESSES = multiprocessing.get_context("spawn" if IS_WINDOWS else "forkserver")
if not IS_WINDOWS:
    PROCESSES.set_forkserver_preload([workers.__name__])


def started(work, *arguments):
    process = PROCESSES.Process(target=work, args=arguments)
    process.start()
    return process


def exit_code(process):
    process.join(120)
    return process.exitcode


def fill(project):
    for name in ("changed", "deleted/a", "to_folder", "to_file/a"):
        project.write(name, f"old {name}\n")
    return project.tree()


def spoil(project):
    for name in ("deleted", "to_folder", "to_file"):
        project.remove(name)
    for name in ("changed", "added/a", "to_folder/a", "to_file"):
        project.write(name, f"newer {name}\n")
    if CAN_LINK:
        (project.folder / "link").symlink_to("changed")
    return project.tree()


def killed_at_each_stage(tmp_path, prepare, call):
    """A project for each stage at which `call` was killed. Windows starts processes too slowly for all."""
    for stage in itertools.count(1):
        if IS_WINDOWS and stage % 4 != 2:
            continue
        project = Project(tmp_path / f"{stage}/shop", Paths.under(tmp_path / f"{stage}/agaa"))
        with project.points:
            known = prepare(project)
            project.points.close()
            settings = project.points.settings
            code = exit_code(started(workers.die_at, stage, project.paths, settings, project.root, call))
            assert code in (0, workers.KILLED)
            yield project, known
        if code == 0:
            assert stage > 2
            return


@pytest.mark.slow
def test_a_kill_during_the_first_point(tmp_path):
    for project, before in killed_at_each_stage(tmp_path, fill, "point"):
        step = project.take("spoil")
        assert project.changes() == []
        spoil(project)
        assert (project.undo(step).left_alone, project.tree()) == ((), before)


def spoiled(project):
    before, step = fill(project), project.take("spoil")
    return step, before, spoil(project)


@pytest.mark.slow
def test_a_kill_during_a_later_point(tmp_path):
    for project, (step, before, after) in killed_at_each_stage(tmp_path, spoiled, "point"):
        done = project.undo(step)
        assert (done.left_alone, project.tree()) == ((), before)
        assert (project.undo(done.step).left_alone, project.tree()) == ((), after)


@pytest.mark.slow
def test_a_kill_during_an_undo_leaves_each_file_old_or_new(tmp_path):
    def prepare(project):
        known = spoiled(project)
        project.take()
        return known

    for project, (step, before, after) in killed_at_each_stage(tmp_path, prepare, "undo"):
        tree = project.tree()
        assert tree["changed"] in (before["changed"], after["changed"])
        for name, what in tree.items():
            assert what in (before.get(name), after.get(name)) or ".agaa-draft-" in name
        assert (project.undo(step).left_alone, project.tree()) == ((), before)


@pytest.mark.slow
def test_a_kill_during_a_prune(tmp_path):
    def prepare(project):
        for _ in range(3):
            project.write("large", os.urandom(20_000).hex())
            project.take("generate")
        known = spoiled(project)
        project.take()
        project.configure(keep_megabytes=0.001)
        return known

    for project, (step, before, _) in killed_at_each_stage(tmp_path, prepare, "prune"):
        project.configure()
        assert all("Binary" not in project.points.diff(project.root, each.id) for each in project.steps())
        assert (project.undo(step).left_alone, project.tree()) == ((), before)


@pytest.mark.slow
def test_processes_that_edit_take_points_and_undo_at_once(project):
    start = PROCESSES.Barrier(2)
    for name in "ab":
        project.write(name, "start")
    processes = [started(workers.edit_and_undo, start, project.paths, project.root, name) for name in "ab"]
    assert [exit_code(process) for process in processes] == [0, 0]
    assert (project.read("a"), project.read("b")) == ("last a", "last b")
    project.undo(since=0)
    assert project.tree() == {"a": (b"start", False), "b": (b"start", False)}


def test_an_edit_in_the_middle_of_a_long_point_keeps_its_step(project, monkeypatch):
    def edit_meanwhile(self):
        if not edits:
            self.run("COMMIT")
            edits.append(project.take("edit", only=["z"]))
            self.run("BEGIN IMMEDIATE")

    edits = []
    for name in "az":
        project.write(name, "old")
    monkeypatch.setattr(store.Store, "give_way", edit_meanwhile)
    project.take("make")
    project.write("z", "newer")
    assert project.changes() == [("edit", {"z": "changed"})]


@pytest.fixture
def no_room_in_store(project, monkeypatch):
    """SQLite's own limit, which also works on Windows."""

    def connect(*arguments, **options):
        db = real(*arguments, **options)
        db.execute("PRAGMA max_page_count = 1")
        return db

    def fill_up():
        project.points.close()
        monkeypatch.setattr(sqlite3, "connect", connect)

    real = sqlite3.connect
    return fill_up


def test_without_room_for_a_copy_there_is_no_point_and_no_undo(project, no_room_in_store):
    project.write("a", "old")
    step = project.take("generate")
    project.write("a", content := os.urandom(100_000).hex())
    no_room_in_store()
    for attempt in (
        lambda: project.take("next"),
        lambda: project.take("edit", ["a"]),
        lambda: project.undo(step),
    ):
        with pytest.raises(Refused, match="the disk is full"):
            attempt()
    assert project.read("a") == content


def test_a_point_fails_on_a_full_disk_and_the_next_one_misses_nothing(project, full_disk):
    project.write("a", "old")
    step = project.take("generate")
    project.write("a", os.urandom(300_000).hex())
    with full_disk(200_000), pytest.raises(Refused, match="the disk is full"):
        project.take("next")
    assert project.changes() == [("generate", {"a": "changed"})]
    project.undo(step)
    assert project.read("a") == "old"


def test_an_undo_that_fills_the_disk_leaves_the_file_whole(project, full_disk):
    project.write("a", "x" * 3_000_000)
    step = project.take("truncate")
    project.write("a", "short")
    plan = project.plan(step)
    with full_disk(2_000_000):
        assert list(left_alone(project.points.undo(plan))) == ["a"]
    assert project.tree() == {"a": (b"short", False)}
    assert project.undo(step).left_alone == ()


@pytest.mark.parametrize(("fault", "message"), [("garbage", "damaged"), ("newer", "has format 2")])
def test_a_store_that_cannot_be_read_is_named_and_left_as_it_is(project, fault, message):
    project.take()
    project.points.close()
    file = next(project.points.folder.glob("*.db"))
    if fault == "garbage":
        file.write_bytes(b"not a database" * 100)
    else:
        with closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA user_version = 2")
    content = file.read_bytes()
    with pytest.raises(Refused, match=message) as refusal:
        project.take()
    project.points.prune()
    assert str(file) in str(refusal.value)
    assert file.read_bytes() == content


def test_a_lock_that_never_ends_is_a_fault(project, monkeypatch):
    project.take()
    monkeypatch.setattr(store, "LOCK_WAIT", 0.05)
    with closing(sqlite3.connect(next(project.points.folder.glob("*.db")))) as db:
        db.execute("BEGIN IMMEDIATE")
        with pytest.raises(Refused, match="locked"):
            project.take()


@needs_posix
def test_copies_that_the_user_deletes_are_made_anew_and_privately(project):
    project.write("a", "old")
    project.take()
    shutil.rmtree(project.points.folder)
    step = project.take("rm")
    assert {
        path.stat().st_mode & 0o077 for path in (project.points.folder, *project.points.folder.iterdir())
    } == {0}
    project.remove("a")
    project.undo(step)
    assert project.read("a") == "old"


def test_steps_and_whole_workspaces_go_after_their_days(project, make_project, monkeypatch):
    def rewrite(project):
        project.take("generate")
        project.write("a", os.urandom(100_000).hex())
        project.take()

    abandoned, long_ago = make_project("abandoned"), time.time() - 8 * 86_400
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: long_ago)
        for each in (project, project, project, abandoned):
            rewrite(each)
    kept = project.read("a")
    rewrite(project)
    project.points.prune()
    abandoned.points.close()
    assert project.room() < 400_000
    assert abandoned.changes() == []
    (step,) = project.steps()
    project.undo(step.id)
    assert project.read("a") == kept


def test_past_the_room_for_all_workspaces_the_oldest_steps_go_first(project, make_project):
    other, steps = make_project("other"), []
    for each in (project, other) * 5:
        steps.append(each.take("generate"))
        each.write("a", os.urandom(100_000).hex())
        each.take()
    project.configure(keep_megabytes=0.9)
    project.points.prune()
    kept = sorted(step.id for each in (project, other) for step in each.points.steps(each.root))
    assert 2 <= len(kept) < 8
    assert kept == steps[-len(kept) :]
    other.points.close()
    assert project.room() <= 0.9 * 2**20


def test_a_point_that_is_pruned_away_while_it_is_taken_does_not_pass_for_one(project):
    project.write("a", "old")
    project.configure(keep_megabytes=0.001)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Refused, match="make room"):
        patch.setattr(store.Store, "give_way", lambda self: (self.run("COMMIT"), project.points.prune()))
        project.take("rm")
