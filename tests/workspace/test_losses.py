"""What a delete or a discard would take. A discard is then carried out, to see that it took just that."""

import os
import time
from pathlib import Path

import pytest

from agaa_tui.model.facts import Discarded, FilesIn
from agaa_tui.workspace import disk, losses
from tests.workspace.repositories import needs_git, new_repository

pytestmark = needs_git
COMMITTED = ("src/kept.py", "src/changed.py", "src/staged.py", "src/touched.py", "docs/设计.md", "gone.md")


@pytest.fixture
def shop(tmp_path):
    files = dict.fromkeys(COMMITTED, "one\ntwo\n") | {".gitignore": "*.db\n"}
    shop = new_repository(tmp_path / "my shop", files)
    for name in ("src/staged.py", "src/added.py"):
        shop.write(name, "one\ntwo\nthree\n")
        shop.git("add", name)
    for name in (
        "src/changed.py",
        "docs/设计.md",
        "src/new.py",
        "src/local.db",
        "drafts/idea.md",
        "notes.md",
    ):
        shop.write(name, "one\nnew\nnewer\n")
    os.utime(shop.folder / "src/touched.py", (1, 1))
    (shop.folder / "gone.md").unlink()
    return shop


def soon():
    return time.monotonic() + 60


def by_name(shop, found):
    return {Path(file.path).relative_to(shop.folder).as_posix(): file for file in found.files}


def deleting(shop, *names):
    paths = tuple(str(shop.folder / name) for name in names)
    found = losses.with_git(disk.files_in(FilesIn(paths), soon()), paths, soon())
    return {name: file.in_git for name, file in by_name(shop, found).items()}


def contents(shop):
    files = (path for path in shop.folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(shop.folder).as_posix(): path.read_bytes() for path in files}


def test_a_delete_says_of_each_file_whether_git_keeps_it(shop):
    shop.write("src/kept.py", "one\r\ntwo\r\n")
    assert deleting(shop, "src", "docs/设计.md", "absent") == {
        **dict.fromkeys(["src/kept.py", "src/touched.py", "src/staged.py", "src/added.py"], "kept"),
        **dict.fromkeys(["src/changed.py", "docs/设计.md"], "changed"),
        **dict.fromkeys(["src/new.py", "src/local.db"], "untracked"),
    }


def test_a_repository_that_is_deleted_with_its_files_keeps_none_of_them(shop):
    new_repository(shop.folder / "tool", {"lib/a.py": "a\n"})
    assert deleting(shop, "tool/lib") == {"tool/lib/a.py": "kept"}
    assert set(deleting(shop, "tool").values()) == {"untracked"}


@pytest.mark.parametrize(
    ("below", "command", "question", "names"),
    [
        ("", "clean -f", {"what": "untracked", "folders": False}, "notes.md src/new.py"),
        ("", "clean -fd", {"what": "untracked"}, "drafts/idea.md notes.md src/new.py"),
        ("src", "clean -fd", {"what": "untracked"}, "src/new.py"),
        ("", "clean -fdX", {"what": "ignored"}, "src/local.db"),
        (
            "",
            "clean -fdx -e *.md",
            {"what": "untracked and ignored", "excluded": ("*.md",)},
            "src/local.db src/new.py",
        ),
        (
            "",
            "clean -f drafts",
            {"what": "untracked", "folders": False, "pathspecs": ("drafts",)},
            "drafts/idea.md",
        ),
        ("", "restore .", {"what": "changes", "pathspecs": (".",)}, "docs/设计.md src/changed.py"),
        ("src", "checkout -- *.py", {"what": "changes", "pathspecs": ("*.py",)}, "src/changed.py"),
        (
            "src",
            "reset --hard",
            {"what": "changes", "source": "HEAD"},
            "docs/设计.md src/added.py src/changed.py src/staged.py",
        ),
    ],
)
def test_a_discard_lists_the_files_that_git_then_takes(shop, below, command, question, names):
    found = losses.discarded(Discarded(str(shop.folder / below), **question), soon())
    before = contents(shop)
    shop.git("-C", below or ".", *command.split())
    after = contents(shop)
    taken = [name for name in before if after.get(name) != before[name]]
    assert sorted(by_name(shop, found)) == names.split() == sorted(taken)


def test_a_reset_counts_lines_and_the_commits_that_it_leaves_behind(shop):
    shop.git("commit", "--allow-empty", "--only", "-m", "Second")
    found = losses.discarded(
        Discarded(str(shop.folder), "changes", ("src",), "HEAD~1", moves_branch=True), soon()
    )
    lines = {name: file.lines for name, file in by_name(shop, found).items()}
    assert lines == {"src/changed.py": (2, 1), "src/staged.py": (1, 0), "src/added.py": (3, 0)}
    assert [commit.partition(" ")[2] for commit in found.commits] == ["Second"]


def test_a_stash_lists_its_changed_and_its_untracked_files(shop):
    def stashed(which):
        found = losses.discarded(Discarded(str(shop.folder / "src"), "stash", source=which), soon())
        return {name: file.lines for name, file in by_name(shop, found).items()}

    assert stashed("") == {}
    shop.git("reset")
    shop.git("stash", "push", "src/changed.py")
    shop.git("stash", "push", "--include-untracked", "notes.md")
    assert stashed("stash@{1}") == {"src/changed.py": (2, 1)}
    assert stashed("stash@{0}") == {"notes.md": (3, 0)}
    assert sorted(stashed("")) == ["notes.md", "src/changed.py"]
