import os

import pytest

from agaa_tui.model.restore import FileChange
from tests.workspace.repositories import needs_git
from tests.workspace.restore.project import needs_links, needs_posix, without_digests


def diff_after(project, name, old, new):
    (project.folder / name).write_bytes(old)
    step = project.take("edit")
    (project.folder / name).write_bytes(new)
    project.take()
    return project.points.diff(project.root, step).split("\n")


def test_lines_are_counted(project):
    project.write("changed", "a\nb\nc\n")
    project.write("deleted", "a\nb")
    project.take("edit")
    project.write("changed", "a\n-- x\n++ y\nc\n")
    project.remove("deleted")
    project.write("added", "a\n")
    (project.folder / "picture").write_bytes(b"\x89PNG\0\n\n")
    assert without_digests(project.steps()[0]) == (
        FileChange("added", "added", 1, 0),
        FileChange("changed", "changed", 2, 1),
        FileChange("deleted", "deleted", 0, 2),
        FileChange("picture", "added"),
    )


def test_a_step_is_found_by_its_history_row(project):
    for row in (7, 8):
        project.points.take(project.root, f"touch {row}", row=row)
        project.write(str(row), "")
    assert [(step.row, step.subject) for step in project.steps(row=7)] == [(7, "touch 7")]


def test_a_request_that_changed_nothing_is_no_step(project):
    project.write("a", "same")
    project.take("touch")
    project.write("a", "same")
    project.take("mkdir")
    (project.folder / "empty").mkdir()
    assert project.changes() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_diff_of_a_text_as_editors_save_it(project, encoding):
    diff = diff_after(project, "a.txt", "é\r\nb\r\n".encode(encoding), "é\r\nc\r\n".encode(encoding))
    assert diff == ["--- a/a.txt", "+++ b/a.txt", "@@ -1,2 +1,2 @@", " é", "-b", "+c"]


def test_a_binary_file_has_sizes_for_a_diff(project):
    assert diff_after(project, "a.db", b"SQLite\0", b"SQLite\0\0")[2:] == ["\\ Binary file: 7 → 8 bytes."]


@pytest.mark.parametrize("name", [".env", "app.py"])
def test_a_diff_shows_no_secret(project, name):
    key = "COLOUR" if name == ".env" else "API_TOKEN"
    diff = diff_after(project, name, f'{key}="hunter2old"\n'.encode(), f'{key}="hunter2new"\n'.encode())
    assert key in diff[-1]
    assert "hunter2" not in "".join(diff)


@needs_posix
@needs_links
def test_the_diff_tells_of_links_and_run_bits(project):
    project.write("run", "x\n")
    (project.folder / "run").chmod(0o644)
    step = project.take("chmod")
    (project.folder / "run").chmod(0o755)
    os.symlink("run", project.folder / "link")
    project.take()
    assert {"+a link to run", "\\ Permissions: 644 → 755."} <= set(
        project.points.diff(project.root, step).split("\n")
    )


def lost_lines(project):
    return {file.path: file.lines_lost for file in project.steps(count_lost=True)[0].files}


def test_without_git_every_removed_line_is_lost_but_not_one_that_moved(project):
    project.write("a", "one\ntwo\n\nthree\n")
    project.take("edit")
    project.write("a", "three\none\n")
    assert lost_lines(project) == {"a": 1}


@needs_git
@pytest.mark.parametrize("then_commits", [False, True])
def test_lines_that_git_has_are_not_lost(project, then_commits):
    project.git("init")
    for name in ("clean", "edited"):
        project.write(name, f"{name}\ncommitted\n")
    project.commit(".")
    project.write("clean", "clean\r\ncommitted\r\n")
    project.write("edited", "edited\ncommitted\nmy work\n")
    project.write("notes", "mine\nalso mine\n")
    project.take("overwrite")
    project.write("clean", "gone\n")
    project.write("edited", "gone\n")
    project.remove("notes")
    if then_commits:
        project.commit("clean")
    assert lost_lines(project) == {"clean": 0, "edited": 1, "notes": 2}
