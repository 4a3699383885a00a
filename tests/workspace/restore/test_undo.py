import os
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from agaa_tui.model import Refused
from agaa_tui.model.restore import UndoFile
from tests.support.waiting import wait_until
from tests.workspace.restore.project import FOLDER, left_alone, needs_links, needs_posix, tree_of


@pytest.fixture
def step(project):
    """It changed one file, deleted one and added one."""
    project.write("changed", "old\n")
    project.write("docs/deleted", "mine\n")
    step = project.take("python tidy.py")
    project.write("changed", "new text\n")
    project.remove("docs")
    project.write("added", "new\n")
    project.take()
    return step


def test_the_plan_says_what_will_happen_and_does_nothing(project, step):
    tree = project.tree()
    assert project.plan(step).files == (
        UndoFile("added", "remove"),
        UndoFile("changed", "put back"),
        UndoFile("docs/deleted", "bring back"),
    )
    assert project.tree() == tree


def test_an_undo_is_a_step_and_a_second_one_finds_nothing_to_do(project, step):
    done = project.undo(step)
    undo, undone = project.steps()
    assert (undo.id, undo.subject, undo.is_undo) == (done.step, f"undo {step}", True)
    assert [file.is_back for file in undone.files] == [True] * 3
    assert project.undo(step).files == ()


@pytest.mark.parametrize("name", ["changed", "added", "docs/deleted"])
def test_a_file_that_changed_again_is_left_alone_until_it_is_named(project, step, name):
    project.write(name, "by hand\n")
    assert left_alone(project.undo(step)) == {name: "it has changed again since then"}
    assert project.read(name) == "by hand\n"
    done = project.undo(step, files=[name])
    assert project.tree() == {
        "changed": (b"old\n", False),
        "docs": FOLDER,
        "docs/deleted": (b"mine\n", False),
    }
    project.undo(done.step)
    assert project.read(name) == "by hand\n"


@pytest.mark.parametrize("name", ["changed", "added", "docs/deleted"])
def test_a_file_that_changes_after_the_preview_is_left_alone(project, step, name):
    plan = project.plan(step)
    project.write(name, "by hand\n")
    assert left_alone(project.points.undo(plan)) == {name: "it has changed since the preview"}
    assert project.read(name) == "by hand\n"


@pytest.mark.parametrize("name", ["docs/deleted", "./docs/deleted", "DOCS/Deleted", "docs", "docs/", None])
def test_a_named_file_is_the_only_one_touched(project, step, name):
    done = project.undo(step, files=[name or str(project.folder / "docs" / "deleted")])
    assert done.files == (UndoFile("docs/deleted", "bring back"),)
    assert project.read("changed") == "new text\n"


def test_a_name_that_is_not_in_the_step_stops_the_whole_undo(project, step):
    with pytest.raises(Refused, match="typo is not among"):
        project.undo(step, files=["changed", "typo"])


def test_since_takes_back_all_later_steps_and_the_users_edits(project, step):
    tree, since = project.tree(), time.time()
    project.take("edit", only=["changed"])
    project.write("changed", "by the agent\n")
    project.take()
    project.write("changed", "by hand\n")
    project.write("more", "by hand\n")
    plan = project.plan(since=since)
    assert "your own edits" in plan.note
    assert (project.points.undo(plan).left_alone, project.tree()) == ((), tree)


def test_a_folder_with_later_files_is_not_removed(project):
    project.write("thing", "a file\n")
    step = project.take("swap")
    project.remove("thing")
    project.write("thing/a", "a\n")
    project.write("new/a", "a\n")
    project.take()
    project.write("thing/later", "mine\n")
    project.write("new/later", "mine\n")
    assert left_alone(project.undo(step)) == {"thing": "a folder with other files is in its place"}
    assert sorted(project.tree()) == ["new", "new/later", "thing", "thing/later"]


@needs_links
@pytest.mark.parametrize("when", ["before the preview", "after the preview"])
def test_nothing_is_written_or_removed_through_a_link(project, tmp_path, when):
    project.write("src/changed", "old\n")
    project.write("src/deep/deleted", "old\n")
    step = project.take("sed")
    project.write("src/changed", "new text\n")
    project.write("src/added", "new\n")
    project.remove("src/deep")
    plan = project.plan(step)
    outside = (project.folder / "src").rename(tmp_path / "outside")
    (project.folder / "src").symlink_to(outside)
    untouched = tree_of(outside)
    if when == "before the preview":
        plan = project.plan(step, files=["src/changed", "src/deep/deleted"])
    assert {"src/changed", "src/deep/deleted"} <= left_alone(project.points.undo(plan)).keys()
    assert tree_of(outside) == untouched


def test_another_name_of_the_same_file_keeps_its_contents(project, step, tmp_path):
    os.link(project.folder / "changed", tmp_path / "twin")
    project.undo(step)
    assert (project.read("changed"), (tmp_path / "twin").read_bytes()) == ("old\n", b"new text\n")


@needs_posix
def test_private_files_and_folders_come_back_private(project):
    project.write("keys/.env", "KEY=1\n")
    project.take()
    (project.folder / "keys/.env").chmod(0o600)
    (project.folder / "keys").chmod(0o700)
    step = project.take("rm")
    project.remove("keys")
    project.undo(step)
    assert [(project.folder / name).stat().st_mode & 0o777 for name in ("keys", "keys/.env")] == [
        0o700,
        0o600,
    ]


def test_a_read_only_file_is_put_back(project):
    project.write("a", "old\n")
    step = project.take("generate")
    for name in "ab":
        project.write(name, "new text\n")
        (project.folder / name).chmod(0o444)
    assert (project.undo(step).left_alone, project.tree()) == ((), {"a": (b"old\n", False)})


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace an open file")
def test_an_open_file_is_named_and_a_second_undo_finishes(project, step):
    with (project.folder / "changed").open("rb"):
        assert list(left_alone(project.undo(step))) == ["changed"]
    assert project.undo(step).files == (UndoFile("changed", "put back"),)
    assert sorted(project.tree()) == ["changed", "docs", "docs/deleted"]


def test_a_damaged_copy_is_never_written_and_protects_its_file(project, step):
    tree = project.tree()
    with closing(sqlite3.connect(next(project.points.folder.glob("*.db")))) as db, db:
        db.execute("UPDATE copies SET packed = x'789c030000000001'")
    assert set(left_alone(project.undo(step)).values()) == {"its copy is damaged, or no longer kept"}
    assert project.tree() == tree | {"docs": FOLDER}


@pytest.mark.parametrize("is_deleted_first", [True, False])
def test_since_dates_a_delete_rightly_although_an_edit_touched_its_folder(project, is_deleted_first):
    def let_the_disks_clock_tick():
        later = time.time() + 0.1
        wait_until(lambda: time.time() > later)

    project.write("notes", "mine\n")
    let_the_disks_clock_tick()
    project.take("python clean.py")
    if is_deleted_first:
        project.remove("notes")
    let_the_disks_clock_tick()
    since = time.time()
    project.take("edit", only=["new"])
    let_the_disks_clock_tick()
    project.write("new", "x")
    if not is_deleted_first:
        project.remove("notes")
    project.undo(since=since)
    assert list(project.tree()) == ([] if is_deleted_first else ["notes"])
