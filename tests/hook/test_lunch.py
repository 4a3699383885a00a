"""A lunch under Google's real harness: real overwrites, a real script, and then the way back."""

import shlex

import pytest

from tests.hook.antigravity import install
from tests.support.harness import shell, write
from tests.support.product import run, run_json
from tests.support.waiting import wait_until
from tests.workspace.repositories import new_repository
from tests.workspace.restore.project import tree_of

pytestmark = pytest.mark.harness

COMMITTED = "def checkout():\n    pass\n"
UNCOMMITTED = "".join(f"RATE_{number} = {number}\n" for number in range(120))


@pytest.mark.parametrize("flags", [("--auto",), (), None], ids=["auto", "manual", "no instance"])
def test_what_was_lost_over_lunch_is_told_and_put_back(harness, watch, scratch_home, flags):
    shop = scratch_home / "shop"
    repository = new_repository(shop, {"app.py": COMMITTED, "package.json": "{}\n"})
    repository.write("app.py", COMMITTED + UNCOMMITTED)
    repository.write("notes.md", "Call the bank.\nAsk about refunds.\n")
    before, in_git = tree_of(shop), repository.git("rev-parse", "HEAD") + repository.git("ls-files", "-s")
    install()
    if flags is not None:
        watch(*flags)
        wait_until(lambda: "is running and replies" in run("hook", "status").stdout, timeout=90)

    calls = [
        write(shop / "app.py", COMMITTED),
        *[shell("python3 -c 'print(1)'", shop)] * 25,
        write(shop / "package.json", '{"private": true}'),
        write(shop / "tidy.py", "import os\nos.remove('notes.md')\n"),
        shell("python3 tidy.py", shop),
    ]
    harness.start(shop, calls).finish()
    assert not (shop / "notes.md").exists() and "RATE" not in (shop / "app.py").read_text()

    if flags is not None:
        wait_until(lambda: "lost work. shop: app.py lost 120 lines, notes.md" in run("pending").stdout)
        assert "LOST WORK" in run("status", "--short").stdout

    lines = run("history", "--summary", "--since", "2h", cwd=shop).stdout.splitlines()
    assert lines[0] == "Deleted" and "notes.md was deleted (2 lines)" in lines[1]
    assert "after python3 tidy.py" in lines[1] + lines[2]
    for told in ("app.py lost 120 lines", "package.json was changed", "print(1)"):
        assert sum(told in line for line in lines) == 1, lines
    assert any("25 times" in line for line in lines) and not any(line.endswith(" 0") for line in lines)

    steps = run_json("changes", cwd=shop)
    assert [[(file["path"], file["change"]) for file in step["files"]] for step in steps] == [
        [("notes.md", "deleted")],
        [("tidy.py", "added")],
        [("package.json", "changed")],
        [("app.py", "changed")],
    ]
    assert "-RATE_119 = 119" in run("changes", steps[-1]["id"], cwd=shop).stdout

    for command in (line for line in lines if "agaa-tui undo" in line):
        run(*shlex.split(command)[1:], "--yes", cwd=shop)
    assert tree_of(shop) == before | {"tidy.py": tree_of(shop)["tidy.py"]}
    run("undo", "--since", "2h", "--yes", cwd=shop)
    assert tree_of(shop) == before
    if flags is not None:
        wait_until(lambda: run_json("status")[0]["lost_work"] == "")
    assert repository.git("rev-parse", "HEAD") + repository.git("ls-files", "-s") == in_git
