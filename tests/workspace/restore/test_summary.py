"""The summary's notes on files, from real restore points."""

import shlex
import sys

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
