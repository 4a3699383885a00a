from agaa_tui.model import Rule
from tests.support.waiting import until

OUTSIDE = {"kind": "permission", "outside_sandbox": True}


async def test_the_mode_is_switched_for_a_time_and_is_one_row(ui):
    await ui.show("npm test")
    await ui.press("c", "l", "3")
    await ui.answered(("npm test", "Run"))
    await ui.press("4")
    await ui.sees("auto 60m", "auto mode", "1× 60m left", "then manual")
    assert len(ui.app.main.rules.items) == 1
    await ui.press("c", "enter")
    await until(lambda: ui.state().mode.name == "manual")
    await ui.press("c", "2")
    await until(lambda: (ui.state().mode.name, ui.state().mode.ends) == ("safe", None))


async def test_the_first_read_offers_safe_mode_and_one_key_takes_it(ui):
    await ui.show("npm install")
    await ui.sees("$ npm install")
    assert "safe" not in ui.text()
    await ui.show("git status")
    await ui.show("ls")
    await ui.press("j")
    await ui.sees("S turns on safe mode", "only reads")
    await ui.press("j")
    await ui.sees("$ ls", "S safe")
    assert "turns on" not in ui.text()
    await ui.press("S")
    await ui.answered(("git status", "Run"), ("ls", "Run"))
    assert not ui.state().context.reads_outside_sandbox


async def test_outside_the_sandbox_the_offer_includes_such_reads_and_no_more(ui):
    await ui.show("git status", **OUTSIDE)
    await ui.show("npm install", **OUTSIDE)
    await ui.sees("outside git status", "OUTSIDE THE SANDBOX", "also outside the sandbox")
    await ui.press("S")
    await ui.sees("Only reads run there by themselves. O changes that.")
    assert ui.source.pressed == [("git status", "Run")]


async def test_auto_mode_says_why_it_stops_at_the_sandbox_and_a_key_changes_that(open_app):
    ui = await open_app(mode="auto")
    await ui.show("npm install", **OUTSIDE)
    await ui.sees("Auto mode stops at the sandbox. O changes that.")
    await ui.press("O", "enter")
    await ui.sees("Answer outside the sandbox?", "--outside-sandbox")
    assert not ui.source.answers
    await ui.press("y")
    await ui.answered(("npm install", "Run"))
    await ui.press("O")
    await until(lambda: not ui.state().status.outside_sandbox)


async def test_the_mode_dialog_sets_how_far_the_mode_reaches(ui):
    def reach():
        return ui.state().context.reads_outside_sandbox, ui.state().context.outside_sandbox

    for expected in ((True, False), (False, True), (False, False)):
        await ui.press("c", "o", "2")
        await until(lambda expected=expected: reach() == expected)


async def test_safe_mode_says_briefly_why_it_asks_unless_a_rule_has_more_to_say(open_app):
    ui = await open_app(mode="safe", rules=(Rule("allow", command="make"),))
    await ui.show("npm test")
    await ui.sees("Safe mode asks: npm test is not known to only read.")
    await ui.show("docs.stripe.com", kind="url")
    await ui.press("G")
    await ui.sees("Safe mode asks: it reaches a site.")
    await ui.show("make && cargo build")
    await ui.press("G")
    await ui.sees(f"Waits for you: {ui.state().pending[-1].verdict.reason}")


async def test_outside_the_sandbox_a_pause_is_not_blamed_on_the_sandbox(open_app):
    ui = await open_app(mode="auto", rules=(Rule("allow", command="make", outside_sandbox=True),))
    await ui.press("p")
    await ui.sees("PAUSED")
    await ui.show("make", **OUTSIDE)
    await ui.sees("$ make", "agaa-tui is paused")
    assert "stops at the sandbox" not in ui.text()
