import sys

import pytest

from agaa_tui.model import Request
from agaa_tui.workspace import git_diff
from agaa_tui.workspace.git_diff import diff_from_git
from tests.workspace.repositories import Repository, needs_git

CART = "--- a/src/cart.js\n+++ b/src/cart.js\n@@ -1,2 +1,2 @@\n one\n-two\n+设计\n"


class Shop(Repository):
    def diff(self, *names, below=""):
        return diff_of("\n".join(map(str, names)), self.folder / below)


def diff_of(subject, workspace, **fields):
    return diff_from_git(
        Request(kind="edit", label="Accept", subject=subject, workspace=str(workspace), **fields)
    )


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path / "my shop")
    for name in ("src/cart.js", "test/cart.js", "gone.md", "same.md"):
        shop.write(name, "one\ntwo\n")
    shop.write(".gitignore", ".env\n")
    shop.git("init", "--template=")
    shop.git("add", ".")
    shop.git("commit", "-m", "Start")
    shop.write("src/cart.js", "one\r\n设计\r\n")
    return shop


@needs_git
def test_a_file_is_found_however_the_card_names_it(shop):
    for name in ("src/cart.js", "cart.js", " ./src/cart.js\r", shop.folder / "src" / "cart.js"):
        assert shop.diff(name) == git_diff.GitDiff(CART)
    assert shop.diff("cart.js", below="src").text == CART.replace("src/", "")
    shop.write("test/cart.js", "")
    both = shop.diff("cart.js")
    assert both.text.startswith(CART + "--- a/test/cart.js")
    assert "2 changed files are called cart.js" in both.note


@needs_git
def test_new_and_deleted_files(shop):
    shop.write("-[é].md", "new\n")
    (shop.folder / "gone.md").unlink()
    assert shop.diff("-[é].md", "gone.md").text == (
        "--- /dev/null\n+++ b/-[é].md\n@@ -0,0 +1 @@\n+new\n"
        "--- a/gone.md\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-one\n-two\n"
    )
    shop.git("checkout", "--orphan", "no-commit-yet")
    assert shop.diff("same.md").text.startswith("--- /dev/null\n+++ b/same.md\n")


@needs_git
def test_each_file_without_a_diff_has_its_reason(shop):
    shop.write("../outside.md", "private\n")
    shop.write(".env", "private\n")
    shop.write("logo.png", "\0")
    shop.write("huge.txt", "x" * (git_diff.MAX_FILE_BYTES + 1))
    reasons = {
        "../outside.md": "outside the workspace",
        shop.folder.parent / "outside.md": "outside the workspace",
        ".env": "may be ignored",
        ".git/config": "does not list",
        "*.js": "does not list",
        "same.md": "as in the last commit",
        "logo.png": "binary",
        "huge.txt": "larger than",
    }
    for name, reason in reasons.items():
        diff = shop.diff(name)
        assert (diff.text, reason in diff.note) == ("", True), diff
    assert shop.diff(".env", "src/cart.js").text == CART


@needs_git
@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_link_out_of_the_workspace_is_not_followed(shop):
    shop.write("../outside.md", "private\n")
    (shop.folder / "link.md").symlink_to("../outside.md")
    assert shop.diff("link.md") == git_diff.GitDiff(
        note="link.md is reached through a link, so it is not read."
    )


@needs_git
def test_the_repository_cannot_make_git_run_a_program(shop, tmp_path):
    mark = tmp_path / "ran"
    leave_mark = f"touch '{mark.as_posix()}'; false"
    shop.write(".gitattributes", "* filter=f diff=d\n")
    for key in ("core.fsmonitor", "core.pager", "core.sshCommand", "diff.external", "diff.d.textconv"):
        shop.git("config", key, leave_mark)
    for key in ("diff.d.command", "filter.f.clean", "filter.f.smudge"):
        shop.git("config", key, leave_mark)
    index = (shop.folder / ".git" / "index").read_bytes()
    assert shop.diff("cart.js").text == CART
    assert not mark.exists()
    assert (shop.folder / ".git" / "index").read_bytes() == index
    shop.git("status")
    assert mark.exists()


@needs_git
def test_a_partial_clone_fetches_nothing(shop, tmp_path):
    mark = tmp_path / "ran"
    blob = shop.git("rev-parse", "HEAD:src/cart.js").decode().strip()
    stored = shop.folder / ".git" / "objects" / blob[:2] / blob[2:]
    stored.chmod(0o600)
    stored.unlink()
    shop.git("config", "remote.origin.url", str(tmp_path))
    shop.git("config", "remote.origin.promisor", "true")
    shop.git("config", "remote.origin.uploadpack", f"touch '{mark.as_posix()}'; false")
    assert shop.diff("src/cart.js").note.startswith(("git failed", "git has not fetched"))
    assert not mark.exists()


@needs_git
def test_limits(shop, monkeypatch):
    monkeypatch.setattr(git_diff, "MAX_DIFF", len(CART) - 1)
    monkeypatch.setattr(git_diff, "MAX_FILES", 1)
    diff = shop.diff("src/cart.js", "same.md")
    assert diff.text == CART.removesuffix("+设计\n")
    assert "Only the first 1" in diff.note
    assert "is cut" in diff.note
    monkeypatch.setattr(git_diff, "TIMEOUT", 0)
    assert "did not answer" in shop.diff("cart.js").note


@needs_git
def test_a_folder_that_is_no_repository(tmp_path):
    assert diff_of("a.md", tmp_path).note == "The folder is not in a git repository."


def test_git_is_asked_only_in_a_known_local_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "not known" in diff_of("a.md", "").note
    assert "remote (wsl)" in diff_of("a.md", tmp_path, remote="wsl").note
    assert "not a folder on this computer" in diff_of("a.md", tmp_path / "absent").note
    assert "git is not installed" in diff_of("a.md", tmp_path).note


@needs_git
def test_a_card_that_only_counts_its_files_gets_all_that_changed(shop):
    shop.write("new.md", "new\n")
    diff = shop.diff("1 file")
    assert diff.text == CART + "--- /dev/null\n+++ b/new.md\n@@ -0,0 +1 @@\n+new\n"
    assert diff.note == "The card names no file. 2 differ from the last commit."


@needs_git
@pytest.mark.parametrize("committed_as", ["utf-8", "utf-16"])
def test_utf_16_is_compared_as_text(shop, committed_as):
    (shop.folder / "words.txt").write_bytes("设计\r\n旧\r\n".encode(committed_as))
    shop.commit("words.txt")
    (shop.folder / "words.txt").write_bytes("设计\r\n新\r\n".encode("utf-16"))
    assert shop.diff("words.txt").text.endswith("@@\n 设计\n-旧\n+新\n")


@needs_git
def test_a_file_in_git_lfs_is_not_compared_with_its_pointer(shop):
    shop.write("rows.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 4\n")
    shop.commit("rows.csv")
    shop.write("rows.csv", "a,b\n")
    assert shop.diff("rows.csv") == git_diff.GitDiff(
        note="rows.csv is stored with Git LFS, so it is not compared."
    )


@needs_git
def test_a_thousand_names_that_git_does_not_list_are_summed_up(shop):
    assert shop.diff(*(f"{n}.md" for n in range(1000))).note.endswith("995 more files are not shown in full.")
