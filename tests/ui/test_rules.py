from agaa_tui.config.validate import read_config
from agaa_tui.model import Choice, Rule
from agaa_tui.model.request import CardText
from agaa_tui.store.kept_rules import KeptRules
from tests.support.waiting import until

SHOP = "/home/me/shop"
TEST, MAKE = Rule("allow", command="npm test"), Rule("allow", command="make")


async def test_two_keys_make_the_default_rule_for_the_session(ui):
    await ui.show("npm test")
    await ui.press("A", "enter")
    await ui.answered(("npm test", "Run"))
    [active] = ui.state().rules
    assert (active.rule.command, active.rule.workspace, active.lasts) == ("npm test", SHOP, "session")
    await ui.press("4", "d")
    await ui.sees("This row is the mode", "1× session")
    await ui.press("j", "d")
    await ui.sees("Removed: allow npm test")
    assert not ui.rules()


async def test_enter_alone_never_allows_every_command(ui):
    script = "python - <<EOF\nprint(1)\nEOF"
    await ui.show(script)
    await ui.press("A", "enter")
    await ui.answered((script, "Run"))
    assert ui.rules() == [Rule("allow", exact=script, workspace=SHOP)]


async def test_the_widest_rule_for_one_workspace_and_15_minutes(ui):
    await ui.show("npm test")
    await ui.press("A", "G", "w", "l", "enter", "4")
    await ui.sees("15m left")
    assert ui.rules() == [Rule("allow", label="Run", kind="command", workspace="/home/me/shop")]


async def test_a_typed_prefix_must_cover_the_request(ui, paths):
    await ui.show("make test-all")
    await ui.press("A", "l", "l", "t", *"mako", "enter")
    await ui.sees("does not match")
    await ui.press("backspace", "e", "enter")
    await ui.answered(("make test-all", "Run"))
    assert [(rule.command, rule.workspace) for rule in read_config(paths).rules] == [("make", SHOP)]


async def test_a_rule_for_this_project_can_be_widened_to_all(wide):
    await wide.show("npm test")
    await wide.press("A")
    await wide.sees("[in shop]")
    await wide.press("w", "enter")
    await until(wide.rules)
    assert [(rule.command, rule.workspace) for rule in wide.rules()] == [("npm test", None)]


async def test_a_rule_covers_a_command_outside_the_sandbox(ui):
    await ui.show("npm test", kind="permission", outside_sandbox=True)
    await ui.press("A")
    await ui.sees("OUTSIDE THE SANDBOX", "even outside")
    await ui.press("enter")
    await ui.answered(("npm test", "Run"))


async def test_a_hold_rule_from_either_key(open_app):
    ui = await open_app()
    for command, keys in (("make deploy", "Ah"), ("npm start", "H")):
        await ui.show(command)
        await ui.press("G", *keys, "enter")
        await ui.sees(f"Held: your rule holds it (hold {command}")
        await ui.settle()
    assert not ui.source.answers


async def test_m_mutes_its_like_and_gives_way_and_capital_m_offers_more(ui):
    await ui.show("make docs")
    await ui.press("m")
    await ui.sees("1 waiting", "muted", "m unmute")
    await ui.show("npm start")
    await ui.sees("2 waiting", "$ npm start")
    assert ui.state().status.muted == 1
    await ui.press("j", "m")
    await until(lambda: not ui.rules())
    await ui.sees("m mute")
    await ui.settle()
    await ui.press("M", "enter")
    await until(lambda: ui.state().status.muted == 2)


async def test_a_rule_is_edited_and_a_mistake_is_explained(open_app, paths):
    ui = await open_app(settings={"rules": [{"action": "allow", "command": "make"}]})
    await ui.press("4", "j", "e", "home", "x", "enter")
    await ui.sees("Start with allow, hold or mute")
    await ui.press("backspace", "end", *" docs", "enter")
    await ui.sees("Changed to: allow make docs")
    assert read_config(paths).rules == (Rule("allow", command="make docs"),)


async def test_one_rule_is_saved_and_then_all(open_app, paths):
    hold = Rule("hold", command="make deploy")
    ui = await open_app(rules=(TEST, MAKE, hold))
    await ui.press("4", "j", "v")
    await ui.sees("Saved: allow npm test")
    assert read_config(paths).rules == (TEST,)
    await ui.press("1", "V")
    await ui.sees("Press again")
    await ui.press("g", "V")
    await ui.sees("Saved 2 rules")
    assert read_config(paths).rules == (Rule("allow", command=("npm test", "make")), hold)


async def test_the_rules_of_last_time_are_shown_and_come_back_with_one_key(open_app, paths):
    KeptRules(paths).change((TEST, MAKE))
    ui = await open_app()
    await ui.show("npm test")
    await ui.press("4")
    await ui.sees("You made 2 rules last time. u brings them back", "allow make … last time")
    assert not ui.source.answers
    await ui.press("u")
    await ui.answered(("npm test", "Run"))
    await ui.loses("last time")


async def test_the_rules_of_last_time_can_be_forgotten(open_app, paths):
    KeptRules(paths).change((TEST,))
    ui = await open_app()
    await ui.press("x")
    await ui.loses("You made")
    assert not (ui.state().kept_rules or ui.rules())


async def test_a_prompt_is_taught_with_a_preview_of_its_verdict(ui, paths):
    await ui.show(
        "Befehl starten?\nrm -rf ~", kind="unknown", label="", unrecognised="no button is known",
        texts=(CardText("Befehl starten?"), CardText("rm -rf ~", is_block=True)),
        choices=(Choice("Always allow", "other"), Choice("Los", "other"), Choice("Halt", "other")),
    )  # fmt: skip
    await ui.sees("Not recognised: no button is known", "i to teach")
    await ui.press("i", "1", "1", "1", "1")
    await ui.sees("What is this?", "approves more than this one request")
    await ui.press("1", "1", "2", "2")
    await ui.sees("Held", "$ rm -rf ~", "Approves Los", "Rejects Halt")
    assert not read_config(paths).profile.cards
    await ui.press("y")
    await ui.sees("Saved in config.toml")
    [card] = read_config(paths).profile.cards
    assert (card.kind, card.once, card.reject) == ("command", "Los", "Halt")
    assert not ui.source.answers


async def test_teaching_skips_a_question_that_has_one_answer(ui):
    await ui.show(
        "make docs", kind="unknown", label="", unrecognised="no button is known",
        texts=(CardText("make docs", is_block=True),),
        choices=(Choice("Go ahead", "other"), Choice("Not now", "reject")),
    )  # fmt: skip
    await ui.press("i", "1")
    await ui.sees("Which choice rejects?")
    await ui.press("1")
    await ui.sees("$ make docs", "Approves Go ahead")


async def test_a_rule_that_is_cut_in_the_ladder_has_one_mark(ui):
    await ui.show("npm test")
    await ui.press("A")
    await ui.sees("Make a rule", "npm run test")
    assert "……" not in ui.text()


async def test_beside_a_request_the_offer_of_old_rules_takes_one_row(open_app, paths):
    KeptRules(paths).change((TEST, MAKE))
    ui = await open_app()
    await ui.show("ls")
    await ui.place_of("u brings back 2 rules from last time")
