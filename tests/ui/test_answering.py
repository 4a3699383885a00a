import pytest

from agaa_tui.api import SetPaused
from agaa_tui.model import Choice, ClickResult, Rule
from agaa_tui.ui import screen
from tests.support.memory import RADIO
from tests.support.waiting import until

WIPE = "npm test && rm -rf ~"


@pytest.mark.parametrize(("key", "choice"), [("a", RADIO[0]), ("r", RADIO[2])])
async def test_one_key_takes_the_narrowest_answer(open_app, key, choice):
    ui = await open_app((80, 24))
    await ui.show("npm test", choices=RADIO)
    await ui.sees("1 waiting", "$ npm test", "Yes, and always allow (also next time)")
    await ui.press(key)
    await ui.answered(("npm test", choice.text))
    await ui.sees("All clear")


async def test_a_held_request_takes_a_then_y(ui):
    await ui.show(WIPE)
    await ui.sees("Held")
    await ui.press("y")
    await ui.sees("nothing to confirm")
    await ui.press("a", "a", "enter")
    await ui.sees("Approve this held request?", "rm -rf ~")
    await ui.press("escape", "y")
    await ui.sees("nothing to confirm")
    assert not ui.source.answers
    await ui.press("a", "y")
    await ui.answered((WIPE, "Run"))


async def test_a_held_request_is_rejected_at_once(ui):
    await ui.show(WIPE)
    await ui.press("r")
    await ui.answered((WIPE, "Reject"))


async def test_the_offending_part_is_marked(ui):
    await ui.show(WIPE)
    x, y = await ui.place_of(f"$ {WIPE}")
    marked = "".join(
        char for at, char in enumerate(WIPE, x + 2) if ui.app.screen.get_style_at(at, y).underline
    )
    assert "~" in marked
    assert "npm" not in marked


async def test_a_wider_choice_is_picked_on_purpose(ui):
    await ui.show("npm test", choices=RADIO)
    await ui.press("o", "enter", "2")
    await ui.sees("Choices")
    assert not ui.source.answers
    await ui.press("enter")
    await ui.answered(("npm test", "Yes, and always allow"))


async def test_a_wider_choice_of_a_held_request_is_confirmed_too(ui):
    await ui.show(WIPE, choices=RADIO)
    await ui.press("o", "2", "enter")
    await ui.sees("Approve this held request?", "choose “Yes, and always allow”")
    await ui.press("y")
    await ui.answered((WIPE, "Yes, and always allow"))


async def test_reject_with_a_note(ui):
    await ui.show("npm install", choices=RADIO)
    await ui.press("R", *"quit, use pnpm", "enter")
    await ui.answered(("npm install", RADIO[2].text))
    assert ui.source.answers[0][1].note == "quit, use pnpm"


async def test_a_key_that_cannot_act_says_why(ui):
    await ui.press("a")
    await ui.sees("No request is waiting")
    await ui.show("Quota reached", kind="quota", label="", choices=(), detail="Refreshes at 18:30")
    await ui.sees("Refreshes at 18:30")
    reasons = {
        "a": "only be answered in the IDE",
        "r": "no button to reject",
        "R": "no button to reject",
        "A": "No rule can",
    }
    for key, reason in (reasons | {"d": "Select a rule first", "L": "connected already"}).items():
        await ui.press("j", key)
        await ui.sees(reason)
    assert not ui.source.answers


async def test_an_unknown_prompt_is_pressed_by_hand(ui):
    buttons = (Choice("Make it so", "other"), Choice("Belay", "other"))
    await ui.show(
        "Engage the warp drive?", kind="unknown", label="", choices=buttons, unrecognised="no button is known"
    )
    await ui.sees("Not recognised: no button is known. Press o to pick a choice.", "Engage the warp drive?")
    await ui.press("a", "j", "j", "enter")
    await ui.answered(("Engage the warp drive?", "Belay"))


async def test_a_click_that_did_not_happen_is_reported(ui):
    ui.source.result = ClickResult("stale", "the prompt changed first")
    await ui.show("ls")
    await ui.press("a")
    await ui.sees("the prompt changed first")


async def test_a_prompt_that_ignores_its_click_says_so(open_app):
    ui = await open_app(settings={"timings": {"confirm": 0.05}})
    ui.source.ignores_clicks = True
    await ui.show("ls")
    await ui.press("a")
    await ui.sees("did not react", "1 waiting")


async def test_pause_stops_the_rules_and_resume_judges_what_waits(open_app):
    ui = await open_app(mode="auto")
    await ui.press("p")
    await ui.show("ls")
    await ui.sees("While paused")
    assert not ui.source.answers
    await ui.press("j", "p")
    await ui.answered(("ls", "Run"))


async def test_pause_works_inside_a_dialog(ui):
    await ui.press("?", "p")
    await until(lambda: ui.app.engine.snapshot().status.paused)


async def test_the_retry_key_starts_a_countdown(open_app):
    ui = await open_app(settings={"timings": {"retry_delay": 50}})
    await ui.show("Agent terminated due to error", kind="retry", label="Retry")
    await ui.press("t")
    await ui.sees("Retry in 4")
    await ui.press("t")
    await ui.loses("Retry in")
    assert not ui.app.engine.snapshot().rules


async def test_a_dry_run_shows_what_it_would_press(open_app):
    ui = await open_app(dry_run=True, rules=(Rule("allow", label="Run"),))
    await ui.show("ls")
    await ui.sees("DRY RUN", "would press Run")
    await ui.press("a")
    await ui.sees("answers nothing")
    assert not ui.source.answers


async def test_an_edit_of_two_files_is_named_on_one_line(ui):
    await ui.show("a.py\nb.py", kind="edit", label="Accept all")
    await ui.press("a")
    await ui.sees("Approved: a.py, b.py")


async def test_a_plan_gets_the_same_advice_from_both_reject_keys(ui):
    await ui.show("Implementation plan", kind="plan", label="Proceed", choices=(Choice("Proceed", "once"),))
    for key in "Rr":
        await ui.press("g", key)
        await ui.sees("has no button to reject it")


async def test_a_message_goes_with_its_cause(ui, monkeypatch):
    monkeypatch.setattr(screen, "reading_time", lambda message: 600)
    await ui.press("a")
    await ui.sees("No request is waiting")
    await ui.show("ls")
    await ui.loses("No request is waiting")
    await ui.press("p", "g", "p")
    await ui.sees("Resumed")
    await ui.app.engine.do(SetPaused(True))
    await ui.loses("Resumed")


async def test_the_message_that_an_agent_has_finished_clears_by_itself(ui, monkeypatch):
    monkeypatch.setattr(screen, "reading_time", lambda message: 1)
    ui.source.set_target(activity="working")
    ui.source.set_target(activity="done")
    await ui.sees("finished")
    await ui.loses("finished")
    await ui.press("q")
    await until(lambda: ui.app.return_code == 0)
