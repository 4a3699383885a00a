"""What a request would lose, and what could be undone, from a real project to the screen."""

import json

import pytest
from msgspec.structs import replace

from agaa_tui.model.restore import Cover
from agaa_tui.workspace import facts
from tests.support.waiting import until
from tests.workspace.conftest import Project

SCRIPT = "echo step\n" * 40 + "git push --force\necho done\n"


@pytest.fixture
async def shop(open_app, tmp_path, monkeypatch):
    monkeypatch.setattr(facts, "TIME_LIMIT", 60)
    ui = await open_app((80, 24))
    ui.folder = Project(tmp_path / "ann").folder
    ui.source.set_target(workspace=str(ui.folder))
    return ui


async def test_a_held_delete_names_its_files_in_the_details_and_the_confirmation(shop):
    (shop.folder / "notes").mkdir()
    (shop.folder / "notes" / "[b]plan.md").touch()
    await shop.show("rm -rf notes")
    await shop.sees("Held", "Deletes 1 file", "Files that it deletes ▲ notes/[b]plan.md")
    await shop.press("a")
    await shop.sees("Approve this held request?", "Deletes 1 file", "notes/[b]plan.md")


async def test_a_finding_far_down_a_script_is_in_view_and_marked_in_its_text(shop):
    (shop.folder / "tidy.sh").write_text(SCRIPT, "utf-8")
    await shop.show("sh tidy.sh")
    await shop.sees("tidy.sh:41 git push --force")
    await shop.press("enter", "G")
    await shop.sees("40 echo step ▲ 41 git push --force 42 echo done")


async def test_a_confirmation_is_void_once_its_script_is_judged_otherwise(shop):
    (shop.folder / "tidy.sh").write_text(SCRIPT, "utf-8")
    await shop.show("sh tidy.sh")
    await shop.sees("tidy.sh:41")
    await shop.settle()
    await shop.press("a")
    await shop.sees("Approve this held request?")
    state = shop.state()
    changed = replace(state.pending[0], verdict=replace(state.pending[0].verdict, scripts_read="other"))
    shop.app.engine.snapshot = lambda: replace(state, pending=(changed,))
    shop.app.draw_soon()
    await shop.sees("was answered or has changed")
    await shop.press("y", "escape")
    await until(lambda: not shop.app.actions._running)
    assert not shop.source.answers


async def test_a_remote_workspace_says_that_we_could_not_look(shop):
    await shop.show("rm -rf notes", remote="ssh-remote")
    await shop.sees("could not look")


async def test_a_secret_file_shows_its_names_and_no_value(wide):
    diff = "--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-REGION=oldvalue\n+REGION=newvalue\n"
    await wide.show(".env", kind="edit", diff=diff)
    await wide.sees("-REGION=*** +REGION=***")
    await wide.show("files/write", kind="mcp", arguments=json.dumps({"path": ".env", "text": "A=newvalue"}))
    await wide.press("j")
    await wide.sees('"path": ".env"', "***")
    assert "newvalue" not in wide.text()


async def test_a_target_with_a_real_folder_has_undo(shop):
    await shop.press("2")
    await shop.sees("Changes to its files can be undone.")


async def test_a_target_says_why_it_has_less(wide):
    state = wide.state()
    await wide.press("2")
    for cover, texts in (
        (Cover("partly", "Two are large."), ("some undo", "in part.", "Two are")),
        (Cover("none", "It is remote."), ("no undo", "cannot be undone.", "It is remote.")),
        (Cover("copying", "It is new.", 500, 2000), ("copying 25%", "500/2,000 files")),
        (Cover("failed", "The disk is full."), ("undo failed", "The disk is full.")),
    ):
        wide.app.engine.snapshot = lambda cover=cover: replace(state, covers={"shop": cover})
        wide.app.draw_soon()
        await wide.sees(*texts)


@pytest.mark.parametrize("size", [(40, 20), (50, 45), (160, 45)])
async def test_the_sentence_of_what_will_happen_is_whole_at_every_size(open_app, size):
    ui = await open_app(size, mode="auto")
    await ui.show("rm -rf ~")
    await ui.sees("waits here", ui.state().status.outlook)


async def test_in_a_narrow_terminal_a_waiting_request_gets_the_room(open_app):
    ui = await open_app((50, 45))
    await ui.sees("No answers yet")
    await ui.show("echo " + "word " * 200 + "the-end")
    await ui.sees("the-end")
    assert "No answers yet" not in ui.text()


async def test_auto_mode_says_why_it_asks_and_one_rule_allows_it_here(open_app):
    ui = await open_app((80, 24), mode="auto")
    await ui.show("mail/send_email", kind="mcp")
    await ui.sees("Auto mode asks before what cannot be undone", "A allows it for this project.")
    await ui.press("A", "enter")
    await ui.answered(("mail/send_email", "Run"))
    assert [rule.workspace for rule in ui.rules()] == ["/home/me/shop"]


async def test_auto_mode_is_recommended_to_a_new_user(wide):
    await wide.sees("c 3 for auto mode (recommended)")
    await wide.show("make")
    await wide.sees("$ make", "c 3 for auto mode (recommended)")
    await wide.press("c", "3")
    await wide.answered(("make", "Run"))
    await wide.loses("recommended")
    await wide.press("?")
    await wide.sees("Approve once")
    assert "c 3 for auto mode" not in wide.text()
