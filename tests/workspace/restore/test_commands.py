"""`changes` and `undo`, with no instance running."""

import json
import os
import shutil
import sys
from datetime import datetime

import pytest
from click.testing import CliRunner

from agaa_tui.cli.main import cli
from tests.support.product import run, write_config
from tests.workspace.restore.project import needs_posix


def agaa(*arguments, code=0, answer=None):
    result = CliRunner().invoke(cli, list(map(str, arguments)), input=answer, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


@pytest.fixture
def step(project, monkeypatch):
    """No point has closed it."""
    project.write("src/app.py", "mine\nkept\n")
    project.write("notes.md", "one\ntwo\n")
    step = project.take("python clean.py")
    project.write("src/app.py", "theirs\nkept\n")
    project.remove("notes.md")
    monkeypatch.chdir(project.folder)
    return step


def test_the_last_step_is_listed_as_json(project, step):
    (listed,) = map(json.loads, agaa("changes", "--json").stdout.splitlines())
    assert datetime.fromisoformat(listed.pop("time")).tzinfo
    assert listed == {
        "id": step,
        "workspace": project.root,
        "subject": "python clean.py",
        "files": [
            {"path": "notes.md", "change": "deleted", "lines_added": 0, "lines_removed": 2, "no_copy": ""},
            {"path": "src/app.py", "change": "changed", "lines_added": 1, "lines_removed": 1, "no_copy": ""},
        ],
    }


def test_the_list_and_the_diff(step):
    listed = agaa("changes", "--since", "1h")
    assert listed.stdout.splitlines()[1:] == ["  deleted  notes.md  -2", "  changed  src/app.py  +1 -1"]
    assert "To delete them" in listed.stderr
    shown = agaa("changes", step)
    assert "-mine\n+theirs\n kept" in shown.stdout
    assert shown.stderr == ""
    assert agaa("changes", "--since", "2999-01-01").stdout == ""


def test_undo_asks_and_can_be_taken_back(project, step):
    refused = agaa("undo", step, answer="n\n", code=1)
    assert "bring back  notes.md" in refused.stdout
    agaa("undo", step, code=1)
    assert not (project.folder / "notes.md").exists()
    done = agaa("undo", step, answer="y\n")
    assert (project.read("notes.md"), project.read("src/app.py")) == ("one\ntwo\n", "mine\nkept\n")
    assert "(undone)" in agaa("changes").stdout
    assert "nothing to undo" in agaa("undo", step).stdout
    agaa(*done.stdout.split("`")[1].split()[1:], "--yes")
    assert not (project.folder / "notes.md").exists()


def test_what_changes_after_the_list_is_left_alone_with_exit_1(project, step, monkeypatch):
    agaa("changes")
    project.write("src/app.py", "by hand\n")
    output = agaa("undo", step, "--yes", code=1).stdout
    assert "src/app.py: it has changed again" in output and "--file" in output
    assert project.read("src/app.py") == "by hand\n"
    monkeypatch.chdir("src")
    agaa("undo", step, "--file", "app.py", "--yes")
    assert project.read("src/app.py") == "mine\nkept\n"


def test_since_says_that_it_takes_the_users_edits_too(project, step):
    assert "your own edits" in agaa("undo", "--since", "1h", "--yes").stdout
    assert project.read("notes.md") == "one\ntwo\n"


def test_the_project_is_found_by_folder_name_or_step(project, step, make_project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "No changes are recorded" in agaa("changes").stderr
    assert not project.points.has_points(str(tmp_path))
    for arguments in (["--project", project.root], ["--project", "SHOP"], ["--project", "shop/src"], [step]):
        assert "notes.md" in agaa("changes", *arguments).stdout
    other = make_project("other")
    other.take()
    monkeypatch.chdir(other.folder)
    assert f"belongs to {project.root}" in agaa("undo", step, "--yes", code=1).stderr
    assert agaa("changes", "--project", "typo").stdout == ""


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["undo"], 2, "either the ID"),
        (["undo", 1, "--since", "1h"], 2, "either the ID"),
        (["undo", "--since", "lunch"], 2, "is not a time"),
        (["undo", 999], 1, "has no step 999"),
        (["changes", 999], 1, "has no step 999"),
        (["undo", 1, "--project", "typo"], 1, "has no restore points"),
        (["undo", 1, "--project", "x" * 300], 1, "has no restore points"),
        (["undo", "--since", "1h", "--project", ""], 2, "--project is empty"),
    ],
)
def test_bad_input(step, arguments, code, message):
    assert message in agaa(*arguments, code=code).stderr


def test_earlier_steps_can_be_undone_after_points_are_switched_off(project, step):
    project.take()
    write_config(restore={"enabled": False})
    assert "switched off" in agaa("changes").stderr
    agaa("undo", step, "--yes")
    assert project.read("notes.md") == "one\ntwo\n"


@pytest.mark.slow
def test_names_and_contents_stay_text_in_the_terminal(project):
    name = os.fsdecode(b"\x1b]0;x\x07\n\xff") if sys.platform == "linux" else "\u202egnp.exe"
    step = project.take("echo \x1b[2J \udc80")
    project.write(name, "\x1b]52;c;x\x07\rhidden\n")
    for arguments in (["changes"], ["changes", step], ["changes", "--json"], ["undo", step, "--yes"]):
        output = run(*arguments, cwd=project.folder).stdout
        assert output and output.replace("\n", "").isprintable()
    assert project.tree() == {}


@needs_posix
def test_undo_works_from_a_folder_that_was_deleted(project, step, monkeypatch):
    monkeypatch.setenv("PWD", project.root)
    shutil.rmtree(project.folder)
    agaa("undo", step, "--file", "notes.md", "--yes")
    assert project.read("notes.md") == "one\ntwo\n"
