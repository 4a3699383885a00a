"""Which point a request gets: none, one of its own files, or one of the whole workspace."""

import pytest

from agaa_tui.model import Request
from agaa_tui.policy import Context, judge

SCRATCH = "~/.gemini/antigravity/scratch"
NONE, WHOLE = (False, ()), (True, ())


def judged(kind, subject, workspace="/home/dev/shop"):
    request = Request(kind=kind, label="Run", subject=subject, workspace=workspace)
    return judge(request, (), Context(shell="bash", home="/home/dev"))


def point_of(verdict):
    return verdict.may_change_files, verdict.changes_only


@pytest.mark.parametrize(
    "line",
    [
        "echo x > a",
        "cd missing; echo x > a",
        "test -d missing && cd src; echo x > a",
        f"cd {SCRATCH}/missing; rm a",
        f"cd {SCRATCH}/missing || echo x > a",
        f"cd {SCRATCH}/missing\necho x > a",
        f"false && cd {SCRATCH}; echo x > a",
        f"! cd {SCRATCH}/missing && rm a",
        f"sh -c 'cd {SCRATCH}/missing; rm a'",
    ],
)
def test_a_command_that_may_write_in_the_workspace_asks_and_has_all_of_it_copied(line):
    verdict = judged("command", line)
    assert (verdict.is_safe, point_of(verdict)) == (False, WHOLE)


@pytest.mark.parametrize(
    "line", ["ls 2> /dev/null", f"cd {SCRATCH} && echo x > a 2>&1", f"ls; echo x > {SCRATCH}/a"]
)
def test_a_command_that_cannot_write_there_runs_without_a_point(line):
    verdict = judged("command", line)
    assert (verdict.is_safe, point_of(verdict)) == (True, NONE)


def test_a_read_outside_the_workspace_needs_no_point():
    assert point_of(judged("command", "cat /srv/notes.txt")) == NONE


@pytest.mark.parametrize("name", ["a ", "a\\b", "link/../a", "…/a"])
def test_an_edit_whose_path_may_mean_another_file_has_all_copied(name):
    assert point_of(judged("edit", f"/home/dev/shop/{name}")) == WHOLE


@pytest.mark.parametrize(
    ("workspace", "written", "path"),
    [
        ("/home/dev/shop", "/home/dev/shop/a b", "/home/dev/shop/a b"),
        ("/home/dev/shop", "file:///home/dev/shop/a%20b", "/home/dev/shop/a b"),
        ("c:\\shop", "c:\\shop\\Src\\a.py", "C:/shop/Src/a.py"),
        ("c:\\shop", "file:///c%3A/shop/a.py", "C:/shop/a.py"),
    ],
)
def test_an_edit_with_a_plain_path_needs_only_that_file(workspace, written, path):
    assert point_of(judged("edit", written, workspace)) == (True, (path,))
