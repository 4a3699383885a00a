"""The ways in which other tools' checkpoints have lost work."""

import os
from pathlib import Path

import pytest

from agaa_tui.model import Request, Verdict
from agaa_tui.workspace.restore import entries, listing, survey, taking
from tests.workspace.repositories import needs_git
from tests.workspace.restore.project import left_alone, tree_of


def lose_and_undo(project):
    """Work done after the first point is overwritten, and must come back."""
    project.write("work.py", "two weeks ago\n")
    project.take()
    project.write("work.py", "today\n")
    step = project.take("overwrite")
    project.write("work.py", "lost\n")
    project.undo(step)
    assert project.read("work.py") == "today\n"


@pytest.mark.parametrize("name", ["nul", "con.txt", "dot.", "/".join(["long" * 20] * 4)])
def test_a_file_with_a_name_that_windows_dislikes(project, name):
    """anomalyco/opencode 10589"""
    file = Path(entries.place(project.root, name))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"odd")
    lose_and_undo(project)
    step = project.take("rm")
    file.unlink()
    project.undo(step)
    assert file.read_bytes() == b"odd"


@needs_git
def test_an_empty_nested_repository(project):
    """anomalyco/opencode 26893"""
    project.git("init")
    project.git("init", "nested")
    lose_and_undo(project)
    project.write("nested/a.py", "a\n")
    step = project.take("rm")
    project.remove("nested/a.py")
    project.undo(step)
    assert project.read("nested/a.py") == "a\n"


@needs_git
def test_a_stale_lock_of_git(project):
    """anomalyco/opencode 22275"""
    project.git("init")
    project.write("dist/app.js", "old\n")
    project.commit("dist")
    project.write(".git/index.lock", "")
    lose_and_undo(project)
    step = project.take("rm")
    project.remove("dist")
    project.undo(step)
    assert project.read("dist/app.js") == "old\n"


def test_no_file_without_a_copy_is_deleted(project):
    """github/copilot-cli 1675, google-gemini/gemini-cli 13331"""
    project.configure(file_megabytes=0.001)
    project.write(".gitignore", ".env\n")
    project.write(".env", "KEY=1\n")
    project.take("download")
    project.write("data/large.bin", "x" * 5000)
    project.write("data/node_modules/x.js", "x")
    tree = project.tree()
    assert list(left_alone(project.undo(since=0))) == ["data/large.bin"]
    assert project.tree() == tree


@needs_git
def test_the_state_of_git_is_never_touched(project):
    """cline/cline 9317"""
    project.git("init")
    project.git("init", "nested")
    project.write("dist/app.js", "old\n")
    project.commit("dist")
    step = project.take("commit")
    project.write("dist/app.js", "new text\n")
    project.commit("dist")
    folders = [project.folder / ".git", project.folder / "nested/.git"]
    before = [(tree_of(folder), folder.stat().st_ctime_ns) for folder in folders]
    project.take("edit", only=[".git/config"])
    assert [file.path for file in project.undo(step).files] == ["dist/app.js"]
    assert [(tree_of(folder), folder.stat().st_ctime_ns) for folder in folders] == before


def test_a_home_folder_or_a_drive_is_never_copied(project, scratch_home):
    """ilovepixelart/pi-code 252, anomalyco/opencode 3176"""
    for folder in (scratch_home, scratch_home / "agaa" / "..", scratch_home.anchor):
        assert project.points.why_no_points(str(folder)) == "A home folder or a whole drive is never copied."
    request = Request(kind="command", label="Run", subject="make", workspace=str(scratch_home))
    project.points.before(request, Verdict("auto", ""))
    assert not project.points.folder.exists()


def test_a_flood_of_files_shows_progress_and_is_not_walked_to_its_end(project, monkeypatch):
    """zed-industries/zed 62564"""
    for number in range(40):
        project.write(f"{number}/file", "x")
    project.configure(workspace_files=10)
    listed, progress, read_folder = set(), [], survey.read_folder
    monkeypatch.setattr(
        survey, "read_folder", lambda folder, most: listed.add(folder) or read_folder(folder, most)
    )
    project.points.take(project.root, on_progress=lambda done, total: progress.append(done / total))
    assert len(listed) == 12
    assert progress == sorted(progress) and progress[-1] > 0.9
    assert "past its limit" in project.cover().why


@needs_git
def test_line_ends_are_kept_whatever_git_would_do(project):
    project.git("init")
    project.git("config", "core.autocrlf", "true")
    project.write(".gitattributes", "* text eol=lf\n")
    project.write("a.txt", "one\r\ntwo\nthree\r")
    step = project.take("dos2unix")
    project.write("a.txt", "one\ntwo\nthree\r")
    project.take()
    assert "Only the line ends" in project.points.diff(project.root, step)
    project.undo(step)
    assert project.read("a.txt") == "one\r\ntwo\nthree\r"


def test_a_change_within_the_tick_of_the_last_point(project, monkeypatch):
    project.write("a", "old")
    status = (project.folder / "a").stat()
    # A disk whose clock stands still, so that nothing but the contents tells the two versions apart.
    for module in (entries, listing):
        monkeypatch.setattr(module, "marks_of", lambda each: (each.st_size, 0, 0, each.st_mode))
    monkeypatch.setattr(taking.time, "time_ns", lambda: status.st_mtime_ns)
    project.take("sed")
    project.write("a", "new")
    os.utime(project.folder / "a", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert project.changes() == [("sed", {"a": "changed"})]
