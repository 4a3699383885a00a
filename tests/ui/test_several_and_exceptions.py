"""Marked requests, the exception for a held one, and rules from the history."""

from agaa_tui.model import Choice, Rule
from tests.support.waiting import until

HELD = "git push --force"


async def test_one_key_answers_the_marked_requests_and_no_other(ui):
    for word in ("one", "two", "three", "four"):
        await ui.show(f"echo {word}")
    await ui.press("space", "j", "space")
    await ui.sees("2 marked", "a approve 2", "Not marked")
    await ui.press("a")
    await ui.answered(("echo one", "Run"), ("echo three", "Run"))
    await ui.sees("Approved 2 requests", "2 waiting")
    await ui.settle()
    await ui.press("g", "space", "space", "r")
    await ui.sees("Rejected 2 requests")
    assert ui.source.pressed[2:] == [("echo two", "Reject"), ("echo four", "Reject")]


async def test_each_held_request_among_the_marked_needs_its_own_confirmation(ui):
    await ui.show(HELD)
    await ui.show("rm -rf ~")
    await ui.show("ls")
    await ui.show("Which?", kind="question", choices=(Choice("This", "option"),))
    await ui.press(*["space"] * 4, "a")
    await ui.answered(("ls", "Run"))
    await ui.sees("Approve this held request?", f"$ {HELD}")
    await ui.press("y", "y")
    await ui.sees("2 marked")
    assert ui.source.pressed == [("ls", "Run"), (HELD, "Run")]


async def test_escape_clears_the_marks_and_a_changed_request_loses_its_mark(ui):
    first = await ui.show("echo one")
    await ui.show("echo two")
    await ui.press("space", "space")
    ui.source.withdraw(first)
    await ui.show("echo one more")
    await ui.sees("1 marked")
    await ui.press("escape")
    await ui.loses("marked")


async def test_an_exception_takes_three_keys_is_listed_and_can_be_ended(open_app):
    ui = await open_app((80, 24))
    await ui.show(HELD)
    await ui.sees("A exception")
    await ui.press("A", "enter", "enter")
    await ui.sees("Let this run unasked until you quit?")
    assert not ui.source.answers
    await ui.press("y")
    await ui.answered((HELD, "Run"))
    await ui.sees("All clear")
    ui.source.add(HELD)
    await ui.answered((HELD, "Run"), (HELD, "Run"))
    await ui.sees("All clear")
    await ui.press("3")
    await ui.sees("exception")
    await ui.press("4", "j", "v")
    await ui.sees(f"exception {HELD}", "never changed or saved")
    await ui.settle()
    await ui.press("d")
    await until(lambda: not ui.state().exceptions)
    assert not ui.rules()


async def test_no_exception_is_offered_for_a_hold_rule_or_our_own_settings(open_app):
    ui = await open_app((80, 24), rules=(Rule("hold", command="make"),))
    for subject, refusal in (("make", "Your rule"), ("agaa-tui mode auto", "No rule or exception")):
        await ui.show(subject)
        await ui.press("G")
        await ui.sees(f"$ {subject}")
        assert "A exception" not in ui.text()
        await ui.press("A")
        await ui.sees(refusal)
        assert ui.app.screen is ui.app.main


async def test_a_history_row_makes_a_rule_for_always_or_never_again(open_app):
    ui = await open_app((80, 24))
    for command, key, action in (("npm test", "A", "allow"), ("make docs", "H", "hold")):
        await ui.press("1")
        await ui.show(command)
        await ui.press("a")
        await ui.sees("All clear")
        await ui.press("3", "g")
        await ui.sees(command, "A always", "H never")
        await ui.settle()
        await ui.press(key, "enter")
        await ui.sees(f"Added until you quit: {action} {command}")
    assert [rule.action for rule in ui.rules()] == ["allow", "hold"]
