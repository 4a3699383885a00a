import os
import socket
import sys
import time
from pathlib import Path

import pytest

from agaa_tui.model import Refused
from agaa_tui.model.restore import Cover
from agaa_tui.store.paths import Paths
from agaa_tui.workspace.restore import entries, survey, taking
from tests.support.waiting import wait_until
from tests.workspace.repositories import needs_git
from tests.workspace.restore.project import Project, left_alone, needs_links, needs_posix

KILOBYTE = 1 / 1024
LARGE = "x" * 2000


def test_the_first_point_reports_nothing_as_added(project):
    project.write("src/a.py", "a\n")
    project.take()
    assert project.changes() == []
    assert project.cover() == Cover("full")


def test_unchanged_and_equal_files_take_no_more_room(project):
    content = os.urandom(100_000).hex()
    project.write("a", content)
    project.take()
    room = project.room()
    for number in range(20):
        project.write(f"copy{number}", content)
        project.take("cp")
    assert project.room() < room + 20_000


def test_an_edit_gets_its_file_and_the_command_before_it_keeps_the_rest(project):
    project.write("notes.md", "mine\n")
    project.write("a.py", "old\n")
    command = project.take("python clean.py")
    project.remove("notes.md")
    edit = project.take("edit", only=["a.py", "new/deep/b.py"])
    project.write("a.py", "new\n")
    project.write("new/deep/b.py", "b\n")
    assert project.changes() == [
        ("edit", {"a.py": "changed", "new/deep/b.py": "added"}),
        ("python clean.py", {"notes.md": "deleted"}),
    ]
    project.undo(edit)
    assert project.tree() == {"a.py": (b"old\n", False)}
    project.undo(command)
    assert project.read("notes.md") == "mine\n"


def test_an_edit_before_any_whole_point_makes_no_other_file_look_new(project):
    for name in ("src/a.py", "src/b.py", "c.py"):
        project.write(name, "old\n")
    edit = project.take("edit", only=["src/a.py", "src/new.py"])
    project.write("src/a.py", "new\n")
    project.write("src/new.py", "new\n")
    assert project.changes() == [("edit", {"src/a.py": "changed", "src/new.py": "added"})]
    project.undo(edit)
    assert sorted(project.tree()) == ["c.py", "src", "src/a.py", "src/b.py"]


def test_what_the_user_wrote_just_before_an_edit_is_what_comes_back(project):
    project.write("a.py", "first\n")
    project.take()
    project.write("a.py", "by hand\n")
    edit = project.take("edit", only=["a.py"])
    project.write("a.py", "by the agent\n")
    project.undo(edit)
    assert project.read("a.py") == "by hand\n"


def test_an_edit_that_spells_the_name_in_another_case_is_covered(project):
    project.write("Docs/Readme.md", "old\n")
    if not (project.folder / "docs/README.MD").exists():
        pytest.skip("this disk tells upper from lower case")
    project.take()
    edit = project.take("edit", only=["docs/README.MD"])
    project.write("docs/README.MD", "new\n")
    assert project.changes() == [("edit", {"Docs/Readme.md": "changed"})]
    project.undo(edit)
    assert project.read("Docs/Readme.md") == "old\n"


@pytest.mark.parametrize(("old", "new"), [("notes.md", "Notes.md"), ("caf\u00e9", "cafe\u0301")])
def test_a_rename_that_changes_only_case_or_accents_is_undone(project, old, new):
    project.write(old, "mine\n")
    before, step = project.tree(), project.take("mv")
    (project.folder / old).rename(project.folder / "between")
    (project.folder / "between").rename(project.folder / new)
    assert project.changes() == [("mv", {old: "deleted", new: "added"})]
    project.undo(step)
    assert project.tree() == before


@needs_links
def test_an_edit_through_a_link_covers_the_file_that_it_leads_to(project):
    project.write("real/a.py", "old\n")
    (project.folder / "alias").symlink_to("real")
    project.take()
    project.take("edit", only=["alias/a.py"])
    project.write("alias/a.py", "new\n")
    assert project.changes() == [("edit", {"real/a.py": "changed"})]


def test_a_point_for_a_folder_covers_what_is_in_it(project):
    project.write("docs/a.md", "first\n")
    project.take()
    project.write("docs/a.md", "by hand\n")
    step = project.take("rm", only=["docs"])
    project.remove("docs")
    project.undo(step)
    assert project.read("docs/a.md") == "by hand\n"


def test_folders_that_can_be_rebuilt_are_not_copied(project):
    project.write("node_modules/x/index.js", "x")
    project.take("build")
    for name in ("dist/app.js", "src/__pycache__/a.pyc", "src/build/rules.py", "debug.log", "yarn.lock"):
        project.write(name, "x")
    project.remove("node_modules")
    project.take("edit", only=["dist/app.js"])
    project.write("dist/app.js", "y")
    assert project.changes() == [
        ("build", dict.fromkeys(["src/build/rules.py", "debug.log", "yarn.lock"], "added"))
    ]
    assert project.cover() == Cover("full", "Never copied, so without undo: dist, __pycache__.")


@needs_git
@pytest.mark.parametrize("below", ["", "nested/"])
def test_a_folder_that_git_tracks_is_copied_whatever_its_name(project, make_project, below):
    repository = make_project(f"shop/{below}")
    repository.git("init")
    names = ["build/make.sh", "build/new/untracked.sh", "build/node_modules/x.js", "dist/app.js"]
    for name in names:
        repository.write(name, "old\n")
    project.take()
    repository.commit("build/make.sh")
    project.take("sed")
    for name in names:
        repository.write(name, "new text\n")
    assert project.changes() == [("sed", {below + name: "changed" for name in names[:2]})]


@needs_git
def test_a_workspace_inside_a_repository_knows_what_that_tracks(project, make_project):
    project.git("init")
    project.write("web/dist/app.js", "old\n")
    project.commit("web")
    web = make_project("shop/web")
    web.take("rm")
    web.remove("dist")
    assert web.changes() == [("rm", {"dist/app.js": "deleted"})]


def test_a_file_that_grows_too_large_is_neither_deleted_nor_replaced(project):
    project.configure(file_megabytes=KILOBYTE)
    project.write("data", "small")
    step = project.take("grow")
    project.write("data", LARGE)
    assert project.changes() == [("grow", {"data": "changed"})]
    assert "larger than" in project.steps()[0].files[0].no_copy
    assert "larger than" in left_alone(project.undo(step, files=["data"]))["data"]
    assert project.read("data") == LARGE
    assert project.cover().state == "partly"
    assert "data, as it is larger than" in project.cover().why


def test_a_large_file_that_shrinks_is_not_taken_for_a_new_one(project):
    project.configure(file_megabytes=KILOBYTE)
    project.write("data", LARGE)
    step = project.take("shrink")
    project.write("data", "small")
    assert project.changes() == [("shrink", {"data": "changed"})]
    assert list(left_alone(project.undo(step))) == ["data"]
    assert project.read("data") == "small"


def test_a_large_file_that_goes_is_told_of_although_it_cannot_come_back(project):
    project.configure(file_megabytes=KILOBYTE)
    project.write("data", LARGE)
    step = project.take("rm")
    project.remove("data")
    assert project.changes() == [("rm", {"data": "deleted"})]
    assert "no copy" in left_alone(project.undo(step))["data"]


@pytest.mark.parametrize(
    "limit", [{"file_megabytes": KILOBYTE}, {"workspace_files": 2}, {"workspace_megabytes": 3 * KILOBYTE}]
)
def test_a_limit_that_comes_or_goes_changes_no_file(project, limit):
    for name in ("a", "b", "c/d", "c/e/f", "c/e/g/h"):
        project.write(name, LARGE + name)
    for settings, state in ((limit, "partly"), ({}, "full"), (limit, None), ({}, "full")):
        project.configure(**settings)
        project.take("nothing")
        assert state in (None, project.cover().state)
    assert project.changes() == []


@needs_git
@pytest.mark.parametrize("limit", [{"workspace_files": 5}, {"workspace_megabytes": 9 * KILOBYTE}])
def test_past_the_limit_ignored_files_are_left_out_first(project, limit):
    project.git("init")
    project.write(".gitignore", "*.csv\nassets/\n")
    own = ["z.py", "src/deep/er/a.py", "src/deep/er/b.py", "src/deep/er/c.py"]
    for name in (*own, "a.csv", "b.csv", *(f"assets/{number}/x" for number in range(9))):
        project.write(name, LARGE + name)
    project.configure(**limit)
    step = project.take("rm")
    assert "past its limit" in project.cover().why
    for name in own:
        project.remove(name)
    assert project.undo(step).left_alone == ()
    assert [project.read(name) for name in own] == [LARGE + name for name in own]


def test_a_flood_of_new_files_does_not_push_out_those_with_a_copy(project):
    project.configure(workspace_files=5)
    project.write("src/deep/a.py", "old\n")
    step = project.take("generate")
    for number in range(20):
        project.write(f"{number}.txt", "x")
    project.write("src/deep/a.py", "new text\n")
    done = project.undo(step)
    assert project.read("src/deep/a.py") == "old\n"
    assert len(done.left_alone) == 16
    assert all((project.folder / file.path).exists() for file in done.left_alone)


def test_a_folder_with_too_many_names_is_left_out_whole(project, monkeypatch):
    monkeypatch.setattr(survey, "MOST_NAMES", 3)
    project.configure(workspace_files=3)
    for number in range(5):
        project.write(f"flood/{number}", "x")
    project.take()
    assert "flood, as it cannot be read (it has more than 3 files)" in project.cover().why


def test_what_cannot_be_read_is_neither_deleted_nor_added(ordinary_folder):
    project = Project(ordinary_folder / "shop", Paths.under(ordinary_folder / "agaa"))
    with project.points:
        project.write("locked", "x")
        project.write("closed/deep/a", "x")
        for mode, state in ((0o700, "full"), (0, "partly"), (0o700, "full")):
            (project.folder / "locked").chmod(mode)
            (project.folder / "closed").chmod(mode)
            project.take("chmod")
            assert project.points.cover(project.root).state == state
        assert list(project.points.steps(project.root)) == []


def test_what_is_deleted_after_a_point_could_not_read_it_comes_back(project, monkeypatch):
    """Windows denies access to what is about to be deleted."""

    def denied(real):
        def call(path, *arguments):
            if os.path.basename(path) in ("folder", "file"):
                raise PermissionError(13, "Access is denied")
            return real(path, *arguments)

        return call

    project.write("folder/deep/a", "mine")
    project.write("file", "mine")
    before, step = project.tree(), project.take("rm")
    with monkeypatch.context() as patch:
        patch.setattr(survey, "read_folder", denied(survey.read_folder))
        patch.setattr(entries, "read_bytes", denied(entries.read_bytes))
        (project.folder / "file").chmod((project.folder / "file").stat().st_mode)
        project.take()
    assert project.cover().state == "partly"
    project.remove("folder")
    project.remove("file")
    assert (project.undo(step).left_alone, project.tree()) == ((), before)


@needs_posix
def test_pipes_and_sockets_are_not_opened_or_replaced(project, monkeypatch):
    project.write("pipe", "was a file\n")
    step = project.take("mkfifo")
    project.remove("pipe")
    os.mkfifo(project.folder / "pipe")
    monkeypatch.chdir(project.folder)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")
    assert project.changes() == [("mkfifo", {"pipe": "deleted"})]
    assert list(left_alone(project.undo(step, files=["pipe"]))) == ["pipe"]
    assert (project.folder / "pipe").is_fifo()


def test_a_cloud_placeholder_is_not_opened(project, monkeypatch):
    class Placeholder:
        st_file_attributes = 0x400000

        def __init__(self, status):
            self.st_mode, self.st_size = status.st_mode, status.st_size

    project.write("cloud.docx", "far away")
    real = os.stat
    monkeypatch.setattr(
        os, "stat", lambda path, **how: Placeholder(real(path)) if "docx" in str(path) else real(path, **how)
    )
    project.take()
    assert "in the cloud" in project.cover().why


@pytest.mark.parametrize(("writes", "copied"), [(1, True), (99, False)])
def test_a_file_that_changes_while_it_is_read_gets_no_torn_copy(project, monkeypatch, writes, copied):
    def read_during_a_write(file, limit):
        nonlocal writes
        content, writes = real(file, limit), writes - 1
        if writes >= 0:
            Path(file).write_bytes(content + b" and more")
        return content

    project.write("log", "start")
    real = entries.read_bytes
    with monkeypatch.context() as patch:
        patch.setattr(entries, "read_bytes", read_during_a_write)
        step = project.take("rm")
    whole = project.read("log")
    project.remove("log")
    project.undo(step)
    assert project.tree() == ({"log": (whole.encode(), False)} if copied else {})


def test_a_store_inside_the_workspace_is_not_copied(tmp_path):
    project = Project(tmp_path / "shop", Paths.under(tmp_path / "shop" / "state"))
    with project.points:
        project.take("touch")
        project.write("a", "x")
        project.write("state/history.db", "x")
        assert project.changes() == [("touch", {"a": "added"})]


def test_nested_workspaces_each_have_their_own_steps(project, make_project):
    inner = make_project("shop/web")
    inner.write("a", "old")
    outer_step, inner_step = project.take("outer"), inner.take("inner")
    inner.write("a", "newer")
    assert outer_step != inner_step
    assert project.changes() == [("outer", {"web/a": "changed"})]
    inner.undo(inner_step)
    assert project.undo(outer_step).files == ()
    assert inner.read("a") == "old"


def test_a_deleted_workspace_comes_back_but_one_out_of_reach_is_a_fault(make_project, tmp_path):
    project = make_project("drive/shop")
    project.write("src/a.py", "a\n")
    step = project.take("rm")
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    with pytest.raises(Refused, match="out of reach"):
        project.take()
    (tmp_path / "drive").mkdir()
    project.undo(step)
    assert project.read("src/a.py") == "a\n"


def test_system_folders_have_no_points_but_projects_in_a_home_do(project, scratch_home):
    system = os.environ["SYSTEMROOT"] if sys.platform == "win32" else "/usr/lib"
    assert "system folder" in project.points.why_no_points(system)
    for name in ("code/shop", ".config/nvim", "code/shop/.git"):
        (scratch_home / name).mkdir(parents=True)
    assert project.points.why_no_points(str(scratch_home / "code/shop")) == ""
    assert project.points.why_no_points(str(scratch_home / ".config/nvim")) == ""
    assert "never" in project.points.why_no_points(str(scratch_home / "code/shop/.git"))
    for unknown in ("", "shop", str(scratch_home / "missing"), str(scratch_home / "a\0b")):
        assert "not a known folder" in project.points.why_no_points(unknown)


def test_a_change_long_after_a_request_is_not_put_down_to_it(project, monkeypatch):
    earlier = time.time() - 7200
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: earlier)
        project.take("npm test")
    project.write("a", "by hand")
    assert [step.subject for step in project.steps(since=time.time() - 60)] == [""]


def test_a_write_that_keeps_the_size_and_an_old_time_stamp_is_found(project, monkeypatch):
    """As when an archive is unpacked whose files all have one date."""

    def unpack(text):
        project.write("a", text)
        os.utime(project.folder / "a", (499162500, 499162500))

    unpack("1.0")
    later = time.time() + 0.1
    wait_until(lambda: time.time() > later)
    monkeypatch.setattr(entries, "_has_settled", lambda *_: True)
    project.take("tar")
    unpack("1.1")
    assert project.changes() == [("tar", {"a": "changed"})]


def test_a_point_reads_no_file_that_has_not_changed(project, monkeypatch):
    for name in ("a", "run.exe", "src/data.db"):
        project.write(name, "x")
    monkeypatch.setattr(entries, "_has_settled", lambda *_: True)
    project.take()
    monkeypatch.delattr(taking, "read_entry")
    assert project.take("make")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no path of this length")
def test_folders_nested_without_end_do_not_stop_the_points(project):
    nest = [project.folder / ("d/" * depth) for depth in range(1, 1100)]
    for folder in nest:
        folder.mkdir()
    project.write("d/a", "old")
    step = project.take("clean up")
    assert project.cover().state == "partly"
    project.remove("d/a")
    for folder in reversed(nest):
        folder.rmdir()
    project.undo(step)
    assert project.read("d/a") == "old"
