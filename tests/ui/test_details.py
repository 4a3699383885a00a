"""The details have enough to decide on, and what is out of sight in the IDE is listed too."""

import threading

from agaa_tui.model import Conversation
from agaa_tui.ui.drawing import MOST_LINES
from agaa_tui.ui.panes.diff import diff_text
from agaa_tui.workspace import git_diff
from tests.support.waiting import until

DIFF = "--- a/cart.py\n+++ b/cart.py\n@@ -1,2 +1,2 @@\n total = 0\n-price = old\n+price = new\n"


async def test_a_tool_call_shows_what_the_agent_said_and_its_arguments(wide):
    await wide.show(
        "github/create_issue", kind="mcp", said="I will file it.", summary="File the bug",
        arguments='{"title":"Cart"}', folder="/home/me/shop/api",
    )  # fmt: skip
    [item] = wide.state().pending
    await wide.sees(
        "I will file it.", "File the bug", '"title": "Cart"', "in /home/me/shop/api", f"Id {item.id}"
    )


async def test_a_path_says_whether_it_reads_or_writes(ui):
    await ui.show("/srv/a.txt", kind="path", access="read")
    await ui.show("/srv/b.txt", kind="path", access="write")
    await ui.sees("/srv/a.txt only reads")
    await ui.press("j")
    await ui.sees("/srv/b.txt writes")


async def test_an_edit_shows_its_diff_in_colour_at_40_by_20(ui):
    await ui.show("cart.py", kind="edit", label="Accept", diff=DIFF, said="So. " * 100)
    await ui.sees("-price = old", "+price = new")
    removed, added = ui.colour_of("-price"), ui.colour_of("+price")
    assert removed.red > removed.green
    assert added.green > added.red
    assert "From git" not in ui.text()


async def test_without_a_diff_git_is_asked_in_a_thread_and_named(wide, monkeypatch):
    may_answer = threading.Event()
    monkeypatch.setattr(git_diff, "diff_from_git", lambda _: may_answer.wait(30) and git_diff.GitDiff(DIFF))
    await wide.show("cart.py", kind="edit", label="Accept")
    await wide.sees("Asking git")
    may_answer.set()
    await wide.sees(git_diff.LABEL, "+price = new")


async def test_a_diff_from_git_is_in_view_at_40_by_20(ui, monkeypatch):
    monkeypatch.setattr(git_diff, "diff_from_git", lambda _: git_diff.GitDiff(DIFF))
    await ui.show("make one")
    await ui.show("make two")
    await ui.show("cart.py", kind="edit", label="Accept", heading="1 File With Changes")
    await ui.press("G")
    await ui.sees("no rule covers it. cart.py From git, all since the last commit: @@", "+price = new")


async def test_a_command_outside_the_sandbox_comes_before_the_heading_of_its_card(wide):
    await wide.show("npm install", kind="permission", outside_sandbox=True, heading="Leave the sandbox?")
    await wide.sees("$ npm install", "Heading Leave the sandbox?")


async def test_a_held_request_names_both_keys_and_what_the_second_does(ui):
    await ui.show("git push --force")
    await ui.sees("a, then y: Run")
    await ui.press("a")
    await ui.sees("y approve once")


async def test_a_retry_is_not_called_an_approval(ui):
    await ui.show("Agent terminated", kind="retry", label="Retry")
    await ui.sees("t makes Retry and Continue automatic.")
    await ui.press("a")
    await ui.sees("Retried: Agent terminated")


def test_a_changed_line_that_looks_like_a_heading_is_still_shown():
    diff = "--- a/q.sql\n+++ b/q.sql\n@@ -1 +1,2 @@\n--- keep the table\n+++ x\n+index 1\n"
    assert diff_text(diff).plain.splitlines() == ["q.sql", *diff.splitlines()[2:]]


def test_a_diff_that_is_cut_says_so():
    assert "not shown" not in diff_text("+x\n" * MOST_LINES).plain
    assert diff_text("+x\n" * (MOST_LINES + 1)).plain.endswith("3 more characters are not shown.")


async def test_every_finding_is_named_and_marked(wide):
    command = "git reset --hard && ls && rm -rf ../old-api"
    await wide.show(command)
    findings = wide.state().pending[0].verdict.findings
    await wide.sees(*(finding.reason for finding in findings))
    assert len(findings) > 1
    x, y = await wide.place_of(f"$ {command}")
    marked = "".join(
        char for at, char in enumerate(command, x + 2) if wide.app.screen.get_style_at(at, y).underline
    )
    assert ("--hard" in marked, "old-api" in marked, "ls" in marked) == (True, True, False)


async def test_the_reason_and_the_keys_stay_in_view_under_a_long_command(ui):
    await ui.show("make " + "target " * 200 + "the-end")
    await ui.sees("no rule covers it", "a approve", "r reject")
    await ui.press(*"JJJJJJ")
    await ui.loses("$ make")
    await ui.sees("no rule covers it", "a approve", "r reject")


async def test_a_held_request_says_when_it_will_be_rejected(open_app):
    ui = await open_app(settings={"limits": {"reject_held_after_minutes": 30}})
    await ui.show("rm -rf ~")
    await ui.sees("It will be rejected at", "Held")


async def test_a_dot_is_a_row_and_enter_opens_it_without_answering(ui):
    await ui.show("make one")
    ui.source.add("make docs", conversation="c2")
    await ui.sees("2 waiting", "About c2")
    await ui.press("j", "r")
    await ui.sees("not known yet")
    await ui.press("enter")
    await ui.sees("$ make docs")
    assert (ui.source.opened, ui.source.answers) == (["c2"], [])


async def test_a_known_request_in_the_background_is_answered_directly(wide):
    await wide.show("make docs")
    wide.source.switch_to("c2")
    await wide.sees("[background] make docs", "your answer opens")
    await wide.settle()
    await wide.press("a")
    await wide.answered(("make docs", "Run"))


async def test_a_request_that_is_out_of_sight_can_be_forgotten(ui):
    ui.source.shows_dots = False
    await ui.show("rm -rf ~")
    ui.source.switch_to("c2")
    await ui.sees("1 waiting", "d forget")
    await ui.press("d")
    await ui.sees("All clear")
    assert not ui.source.answers


async def test_a_conversation_is_opened_from_its_target(ui):
    ui.source.set_target(waiting=(Conversation("c2", "Fix the login"),))
    await ui.sees("1 waiting")
    await ui.press("2", "j", "enter")
    await until(lambda: ui.source.opened == ["c2"])
