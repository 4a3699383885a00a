"""From the screen alone: learn what was lost, and get it back. The files and restore points are real."""

import asyncio
import threading
from types import SimpleNamespace

import pytest
from textual import message

from agaa_tui.summary import Follower, following
from agaa_tui.ui import typing_guard
from tests.support.memory import MemorySource
from tests.support.waiting import until
from tests.ui.test_stray_typing import PACES, REAL, Typist
from tests.workspace.repositories import needs_git
from tests.workspace.restore.project import Project

DRAFT = "".join(f"line {number}\n" for number in range(120))
LOSSES = "app.py lost 120 lines, notes.md was deleted (1 line)"


@pytest.fixture
def shop(tmp_path, paths, monkeypatch):
    monkeypatch.setattr(following, "POLL", 0.05)
    project = Project(tmp_path / "shop", paths)
    project.write("app.py", DRAFT)
    project.write("notes.md", "mine\n")
    project.take()
    project.before = project.tree()
    yield project
    project.points.close()


@pytest.fixture
def lunch(shop):
    """As the hook leaves it without an instance: no point has followed the last command."""
    shop.take(str(shop.folder / "app.py"), only=["app.py"])
    shop.write("app.py", "pass\n")
    shop.take("sh tidy.sh")
    shop.remove("notes.md")
    return shop


@pytest.fixture
def watching(open_app, shop):
    async def start(size=(80, 24), **options):
        source = MemorySource()
        ui = await open_app(size, source=source, **options)
        await until(lambda: source.listener)
        source.set_target(workspace=shop.root)
        return ui

    return start


async def confirm(ui, hint):
    await ui.sees(hint)
    await ui.press("y")


@pytest.mark.parametrize("size", [(50, 24), (80, 24), (160, 45)])
async def test_a_loss_is_told_and_one_key_puts_it_back(lunch, watching, size):
    ui = await watching(size)
    await ui.sees("lost work", LOSSES, "z puts them back")
    assert "all clear" not in ui.text().lower()
    await ui.press("z")
    await ui.sees("put back app.py", "bring back notes.md", "+line 0")
    assert lunch.read("app.py") == "pass\n"
    await confirm(ui, "y undo 2 files")
    await ui.sees("app.py and notes.md are as they were", "all clear")
    assert lunch.tree() == lunch.before


async def test_nothing_is_all_clear_before_the_files_have_been_read(shop, watching, monkeypatch):
    may_read, look = threading.Event(), Follower.look
    monkeypatch.setattr(Follower, "look", lambda *args, **how: may_read.wait(30) and look(*args, **how))
    ui = await watching()
    await ui.sees("checking files", "Nothing waits")
    assert "all clear" not in ui.text().lower()
    may_read.set()
    await ui.sees("all clear", "✓ All clear")


async def test_an_unticked_file_stays_and_a_dismissal_outlasts_the_run(lunch, watching):
    ui = await watching()
    await ui.sees(LOSSES)
    await ui.press("z")
    await ui.sees("y undo 2 files")
    await ui.press("space")
    await confirm(ui, "y undo 1 file")
    await ui.sees("z puts it back")
    assert (lunch.read("app.py"), lunch.read("notes.md")) == ("pass\n", "mine\n")
    await ui.press("x")
    await ui.sees("all clear")
    lunch.take("sh tidy.sh")
    lunch.remove("notes.md")
    lunch.take()
    second = await watching()
    await second.sees("shop: notes.md was deleted (1 line). z puts it back")


async def test_the_summary_leads_with_the_files_and_puts_them_back(lunch, watching):
    ui = await watching()
    await ui.sees(LOSSES)
    await ui.press("s")
    await ui.sees("The last 24 hours Deleted", "after sh tidy.sh", "z put files back")
    await ui.press("z")
    await confirm(ui, "y undo 2 files")
    await ui.sees("are as they were")
    assert lunch.tree() == lunch.before


async def test_a_second_instance_undoes_too_and_the_first_learns_of_it(lunch, watching):
    first = await watching()
    await until(lambda: first.state().covers)
    second = await watching()
    await second.sees("READ-ONLY", LOSSES)
    await second.press("z")
    await confirm(second, "y undo 2 files")
    await second.sees("are as they were")
    assert lunch.tree() == lunch.before
    await until(lambda: not first.app.main.view.losses)


async def run(ui, subject, effect):
    count = len(ui.source.answers)
    ui.source.add(subject)
    await until(lambda: len(ui.source.answers) > count)
    effect()


async def test_a_history_row_shows_its_diff_and_undoes_its_step_or_everything_since(shop, watching):
    ui = await watching((160, 45), mode="auto")
    await run(ui, "make tidy", lambda: (shop.remove("notes.md"), shop.write("app.py", "tidy\n")))
    await run(ui, "make more", lambda: shop.write("app.py", "more\n"))
    await ui.press("3")
    await ui.sees("+more", "lost work rule", "Z undo")
    await ui.press("j")
    await ui.sees("deleted notes.md -1", "changed app.py +1 -120", "-line 0")
    await ui.press("Z")
    await ui.sees("[ ] leave app.py · it has changed again", "space include")
    await confirm(ui, "y undo 1 file")
    await ui.sees("notes.md is as it was")
    assert (shop.read("app.py"), shop.read("notes.md")) == ("more\n", "mine\n")
    await ui.press("Z")
    await ui.sees("tab everything since")
    await ui.press("tab")
    await ui.sees("your own edits too")
    await confirm(ui, "y undo 1 file")
    await ui.sees("app.py is as it was")
    assert shop.tree() == shop.before


async def test_an_edit_that_was_written_before_its_prompt_is_found_by_its_file(shop, watching):
    ui = await watching((160, 45), mode="auto")
    shop.write("app.py", "theirs\n")
    shop.write("notes.md", "mine, and more\n")
    ui.source.add("app.py", kind="edit", label="Accept all")
    await ui.answered(("app.py", "Accept all"))
    await ui.press("3")
    await ui.sees("changed app.py +1 -120")
    await ui.press("Z")
    await confirm(ui, "y undo 1 file")
    await ui.sees("app.py is as it was")
    assert (shop.read("app.py"), shop.read("notes.md")) == (DRAFT, "mine, and more\n")


async def test_an_undo_is_listed_among_the_steps_and_can_be_undone(lunch, watching):
    after = lunch.tree()
    lunch.undo(since=0)
    ui = await watching()
    await until(lambda: ui.app.actions.files.recent.steps)
    await ui.press("Z")
    await ui.sees("Undo which step?", "undo since")
    await ui.press("enter")
    await confirm(ui, "y undo 2 files")
    await ui.sees(LOSSES)
    assert lunch.tree() == after


async def test_a_row_that_changed_nothing_offers_the_steps(lunch, watching):
    ui = await watching(mode="auto")
    await run(ui, "ls", lambda: None)
    await ui.sees(LOSSES)
    await ui.press("3")
    await ui.sees("✓ run ls")
    await ui.press("Z")
    await ui.sees("This row changed no file. Undo which step?", "sh tidy.sh")


async def test_a_file_that_changes_during_the_preview_is_left_alone(lunch, watching):
    ui = await watching()
    await ui.sees(LOSSES)
    await ui.press("z")
    await ui.sees("y undo 2 files")
    lunch.write("app.py", "just typed\n")
    await ui.press("y")
    await ui.sees("notes.md is as it was. app.py was left alone: it has changed since the preview.")
    assert lunch.read("app.py") == "just typed\n"


async def test_a_dry_run_undoes_nothing(lunch, watching):
    lunch.take()
    ui = await watching(dry_run=True)
    await ui.sees(LOSSES)
    await ui.press("z")
    await ui.sees("A dry run changes no file.")


@pytest.mark.slow
@pytest.mark.parametrize("pace", PACES)
async def test_typing_for_another_window_undoes_nothing(lunch, watching, monkeypatch, pace):
    ui = await watching()
    await ui.sees(LOSSES)
    after = lunch.tree()
    for name, seconds in REAL.items():
        monkeypatch.setattr(typing_guard, name, seconds)
    typist = Typist(ui)
    monkeypatch.setattr(message, "_time", SimpleNamespace(get_time=lambda: typist.time))
    for text in ("zy", "lazy", "cozy day", "Z\ny", "z y", "zzy\n", "xz -y", "example"):
        for key in text:
            await typist.type(key, PACES[pace])
            await asyncio.sleep(0.05)  # The preview is there in time.
        await typist.rest()
    for text in ("yes", "you\n"):  # Into a preview that was left open.
        await typist.type("z")
        await ui.sees("y undo 2 files")
        await typist.wait(3)
        await typist.type(text, PACES[pace])
        await typist.rest()
    assert lunch.tree() == after and len(ui.app.main.view.losses) == 2
    await typist.type("z")
    await ui.sees("y undo 2 files")
    await typist.type("y", (1, 1))
    await typist.wait(1)
    await ui.sees("are as they were")
    assert lunch.tree() == lunch.before


@needs_git
async def test_a_target_says_what_has_no_undo(shop, watching):
    shop.write("tmp/draft.md", "mine\n")
    shop.git("init")
    shop.commit("app.py")
    shop.git("worktree", "add", "../other")
    ui = await watching((90, 45))
    ui.source.set_target(surface="side panel")
    await ui.press("2")
    await ui.sees("can be undone. Never copied, so without undo: tmp.")
    ui.source.set_target(surface="app")
    await ui.sees("some undo", "git worktree of its own")
