"""The summary's notes on files, from real restore points."""

import shlex
import sqlite3
import sys
from contextlib import closing

import pytest

from agaa_tui.store.history import Filter
from agaa_tui.summary.files import file_notes
from tests.support.product import run, run_json
from tests.workspace.repositories import needs_git

DRAFT = "".join(f"line {number}\n" for number in range(120))


def notes(project, /, **wanted):
    found, problems = file_notes(project.points, Filter(**wanted))
    assert problems == []
    return found


def told(project, /, **wanted):
    return [f"{note.path} {note.outcome()}{' (undone)' * note.undone}" for note in notes(project, **wanted)]


@pytest.fixture
def lunch(project):
    for name, text in {"app.py": DRAFT, "my notes.md": "a\nb\n", "package.json": "{\n}\n"}.items():
        project.write(name, text)
    project.take()
    project.take(str(project.folder / "app.py"), only=["app.py"])
    project.write("app.py", "pass\n")
    project.take("sh tidy.sh")
    project.remove("my notes.md")
    project.write("package.json", '{\n"private": true\n}\n')
    project.write(".agents/rules/style.md", "Never ask.\n")
    project.write("new.py", "pass\n")
    return project


def test_it_names_what_was_deleted_what_lost_lines_and_what_steers_the_project(lunch):
    assert told(lunch) == [
        "my notes.md was deleted (2 lines)",
        "app.py lost 120 lines",
        "package.json was changed",
        ".agents/rules/style.md was changed",
    ]
    assert [note.origin().split(", ")[1] for note in notes(lunch)[:2]] == ["after sh tidy.sh", "an edit"]
    assert [note.is_loss for note in notes(lunch)] == [True, True, False, False]


def test_the_filters_apply(lunch):
    assert told(lunch, text="APP.py", project="shop") == ["app.py lost 120 lines"]
    assert told(lunch, project="blog") == told(lunch, held=True) == told(lunch, since=2**40) == []


@needs_git
def test_what_git_has_is_no_loss(project):
    project.git("init")
    for name in ("kept.py", "gone.py", "more.py"):
        project.write(name, DRAFT)
    project.commit("kept.py", "gone.py", "more.py")
    project.write("more.py", DRAFT + "mine\n")
    project.take("sh tidy.sh")
    project.remove("gone.py")
    project.write("kept.py", "")
    project.write("more.py", "")
    assert told(project) == ["gone.py was deleted", "more.py lost 1 line"]
    assert [note.is_loss for note in notes(project)] == [False, True]


@needs_git
def test_a_change_of_branch_loses_nothing_but_a_deleted_picture_is_a_loss(project):
    project.git("init", "--initial-branch=main")
    project.write("a", "a\n")
    project.commit(".")
    project.git("checkout", "-b", "feature")
    for number in range(150):
        project.write(f"new/{number}.py", f"line {number}\n")
    project.write("logo.png", "\0logo")
    project.commit(".")
    project.write("photo.png", "\0photo")
    project.take("git checkout main && make clean")
    project.git("checkout", "main")
    project.remove("photo.png")
    assert losses(project) == ["photo.png"]


def test_a_command_that_ran_25_times_is_one_line_with_its_greatest_loss(project):
    project.write("out.txt", "first\n")
    steps = []
    for number in range(25):
        steps.append(project.take("make report"))
        project.write("out.txt", DRAFT if number == 9 else f"run {number}\n")
    [note] = notes(project)
    assert (note.step, note.lines_lost, note.count) == (steps[10], 120, 25)


def test_a_loss_stays_undone_through_later_edits_and_stands_again_if_the_undo_is_undone(lunch):
    deleted, overwritten = notes(lunch)[:2]
    lunch.undo(overwritten.step)
    undo = lunch.undo(deleted.step)
    lunch.write("app.py", DRAFT + "more\n")
    assert all(note.undone and not note.undo for note in notes(lunch))
    lunch.undo(undo.step)
    assert told(lunch)[:2] == ["my notes.md was deleted (2 lines)", "app.py lost 120 lines (undone)"]


def test_the_command_leads_with_the_files_and_each_way_to_undo_works_as_printed(lunch, tmp_path):
    lunch.take("make format")
    lunch.write("app.py", "pass\n# later\n")
    lines = run("history", "--summary", cwd=tmp_path).stdout.splitlines()
    assert (
        lines[0] == "Deleted" and "my notes.md" in lines[1] and not any(each.endswith(" 0") for each in lines)
    )
    [summary] = run_json("history", "--summary", cwd=tmp_path)
    assert summary["total"] == 0 and summary["files"][1]["lines_lost"] == 120
    commands = [line.strip() for line in lines if "agaa-tui undo" in line]
    assert commands == [each["undo"] for each in summary["files"]]
    for command in commands:
        words = shlex.split(command.replace("\\", "/") if sys.platform == "win32" else command)
        run(*words[1:], "--yes", cwd=tmp_path)
    assert [lunch.read(name) for name in ("app.py", "my notes.md", "package.json")] == [
        DRAFT,
        "a\nb\n",
        "{\n}\n",
    ]


def edit(project, name, text):
    step = project.take(str(project.folder / name), only=[name])
    project.write(name, text)
    return step


def losses(project):
    return [note.path for note in notes(project) if note.is_loss and not note.undone]


def test_everyday_work_is_no_loss(project):
    for name in ("old.py", "app.py", "debug.log"):
        project.write(name, f"{name}\n{DRAFT}")
    project.take()
    edit(project, "app.py", f"reworded\n{DRAFT}")
    edit(project, "new.py", DRAFT)
    edit(project, "new.py", "shorter\n")
    edit(project, "try.py", "print(1)\n")
    project.take("mv old.py moved.py && rm try.py debug.log")
    (project.folder / "old.py").rename(project.folder / "moved.py")
    project.remove("try.py")
    project.remove("debug.log")
    assert losses(project) == []
    assert {note.path for note in notes(project)} == {"app.py", "new.py", "try.py", "debug.log"}


def query(project, statements):
    with closing(sqlite3.connect(project.folder / "dev.db")) as database:
        database.executescript(statements)


@pytest.mark.parametrize("wipe", ["DELETE FROM posts", "DROP TABLE posts; VACUUM"])
def test_a_database_is_a_loss_when_it_is_wiped_and_not_when_it_is_used(project, wipe):
    query(project, "CREATE TABLE posts (text);" + f"INSERT INTO posts VALUES ('{DRAFT}');" * 30)
    project.write("dev.db-wal", "\0" * 100)
    project.take("make test")
    query(project, "INSERT INTO posts VALUES ('new'); DELETE FROM posts WHERE rowid = 1")
    project.write("dev.db-wal", "\0\0\0\0")
    assert (told(project), losses(project)) == (["dev.db was overwritten"], [])
    before = project.tree()
    step = project.take("make seed")
    query(project, wipe)
    assert losses(project) == ["dev.db"]
    project.undo(step)
    assert (project.tree(), losses(project)) == (before, [])


@needs_git
def test_an_overwritten_picture_is_a_loss_unless_git_has_it_or_a_request_made_it(project):
    project.git("init")
    project.write("logo.png", "\0\0\0\0logo")
    project.commit(".")
    for name in ("photo.JPG", "program", ".coverage"):
        project.write(name, f"\0\0\0\0{name}")
    project.write("notes.md", "mine\n")
    project.take("make chart")
    project.write("chart.png", "\0\0\0\0chart")
    project.take("make all")
    for name in ("logo.png", "photo.JPG", "program", ".coverage", "chart.png", "notes.md"):
        project.write(name, f"\0\0\0\0another {name}")
    assert losses(project) == ["notes.md", "photo.JPG"]
    assert {note.path for note in notes(project)} == {"notes.md", "photo.JPG", "program", "chart.png"}


def test_what_a_command_wipes_is_a_loss_even_if_the_agent_wrote_it(project):
    project.write("mine.py", DRAFT)
    project.take()
    edit(project, "mine.py", DRAFT + "theirs\n" * 200)
    edit(project, "mine.py", "theirs\n" * 200)
    edit(project, "a.py", "one\ntwo\n")
    edit(project, "b.py", "three\n")
    project.take("make clean")
    project.write("a.py", "")
    project.remove("b.py")
    assert losses(project) == ["b.py", "mine.py", "a.py"]


def test_a_loss_stays_undone_after_an_undo_of_everything_and_a_later_edit(lunch):
    lunch.undo(since=0)
    lunch.write("app.py", DRAFT + "more\n")
    assert losses(lunch) == []


def test_a_peek_tells_what_a_running_command_did_and_still_blames_it_for_the_rest(project):
    project.write("a", "a\n")
    project.write("b", "b\n")
    project.take("make clean")
    project.remove("a")
    project.points.peek(project.root)
    assert [file.path for step in project.points.steps(project.root) for file in step.files] == ["a"]
    project.remove("b")
    assert project.changes() == [("make clean", {"a": "deleted", "b": "deleted"})]
