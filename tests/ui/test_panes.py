import time

import pytest
from textual import events

from agaa_tui.api import SendBridgeCommands
from agaa_tui.ide.launch import launching
from agaa_tui.model import Decision, Endpoint, Rule
from agaa_tui.store.history import History
from agaa_tui.store.kept_rules import KeptRules
from agaa_tui.ui.keys import ACTIONS
from agaa_tui.ui.panes.history import PAGE
from tests.support.memory import PORT, MemoryCalls, MemorySource
from tests.support.waiting import until


@pytest.fixture
def brain(scratch_home):
    folder = scratch_home / ".gemini" / "antigravity" / "brain" / "c1"
    folder.mkdir(parents=True)
    return folder


def record(paths, subjects, by="user", **fields):
    history = History(paths.history)
    for subject in subjects:
        row = {"kind": "command", "label": "Run", "choice": "Run", "role": "once", "outcome": "confirmed"}
        history.record(
            Decision(time=time.time(), subject=subject, by=by, **{"window": "shop"} | row | fields)
        )
    history.close()


async def test_side_by_side_from_100_columns(open_app):
    ui = await open_app((99, 20))
    await ui.show("ls")
    assert (await ui.place_of("$ ls"))[0] < 10
    await ui.pilot.resize_terminal(100, 20)
    await until(lambda: ui.find("$ ls")[0] > 50)
    await ui.sees("1 Pending", "2 Targets", "3 History", "4 Rules", "side panel")


async def test_the_history_is_up_to_date_when_a_wider_terminal_shows_it(open_app, monkeypatch):
    ui = await open_app((80, 20))
    await ui.show("make docs")
    await ui.press("a")
    await ui.sees("All clear")
    await ui.settle()
    monkeypatch.setattr(ui.app.main, "show", lambda view: None)  # As when the engine has no more news.
    await ui.pilot.resize_terminal(120, 30)
    await ui.sees("3 History", "✓ run make docs")


async def test_every_pane_names_a_next_step_and_is_reached_by_key_and_mouse(ui):
    await ui.sees("All clear", "will appear here", "? help")
    for key, text in (("l", "Surface"), ("tab", "Answer a prompt"), ("right", "manual mode")):
        await ui.press(key)
        await ui.sees(text)
    await ui.press("h")
    await ui.sees("No answers yet")
    await ui.pilot.click(offset=await ui.place_of("Targets"))
    await ui.sees("watching")
    await ui.press("escape")
    await ui.sees("All clear")


@pytest.mark.parametrize("state", ["no panel", "not responding", "crashed"])
async def test_never_all_clear_when_we_cannot_see(ui, state):
    await ui.sees("All clear")
    ui.source.set_target(state=state, surface="" if state == "no panel" else "side panel")
    await ui.loses("All clear")
    assert "all clear" not in ui.text()
    await ui.press("2")
    await ui.sees(state)


async def test_disconnected_names_each_port_and_offers_to_launch(open_app, monkeypatch):
    launched = []
    report = launching.LaunchReport(False, "Antigravity is not installed.", PORT)
    monkeypatch.setattr(launching, "launch_ide", lambda config, ports: launched.append(ports) or report)
    ui = await open_app((80, 24), source=MemorySource(connected=False))
    ui.source.endpoints += (Endpoint("other", "foreign", detail="Chrome", port=PORT + 1),)
    ui.source.report()
    await ui.sees("disconnected", f"{PORT} closed", "is another program's: Chrome", f"debugging-port={PORT}")
    await ui.press("L")
    await ui.sees("Antigravity is not installed.")
    assert launched == [(PORT,)]


async def test_raise_window(ui):
    ui.source.set_target(id="blog", window="blog")
    await ui.show("ls", target="blog")
    await ui.press("w", "2", "w")
    await until(lambda: ui.source.raised == ["blog", "shop"])


async def test_plan_and_progress(brain, open_app):
    (brain / "task.md").write_text("- [x] Read\n- [/] Write the cart\n- [ ] Test\n")
    plan = "# Cart\n\nRound **once** &#x202e; \x1b[31m\n\n<div>in html</div>\n"
    (brain / "implementation_plan.md").write_text(plan)
    ui = await open_app((120, 35))
    await ui.show("Implementation plan", kind="plan", label="Proceed")
    await ui.sees(r"Round once \u202e \x1b[31m", "in html", "1/3")
    await ui.press("2")
    await ui.sees("1/3 tasks", "Write the cart")
    await ui.loses("Round once")


async def test_the_title_counts_and_the_bell_rings(ui, monkeypatch):
    rung = []
    monkeypatch.setattr(ui.app, "bell", lambda: rung.append(True))
    await ui.show("ls")
    await until(lambda: rung)
    assert ui.app.terminal_title == "(1) agaa-tui"


async def test_history_is_read_a_page_at_a_time(paths, open_app):
    record(paths, (f"echo {number}" for number in range(250)))
    ui = await open_app()
    await ui.press("3")
    await ui.sees("echo 249", f"1 of {PAGE}+")
    await ui.press("G", "G", "G", "G")
    await ui.sees("echo 0 ", "250 of 250")
    await ui.press("1")
    await ui.show("ls -la")
    await ui.press("a", "3")
    await ui.sees("251 of 251")
    await ui.press("g")
    await ui.sees("ls -la", "By you")


async def test_history_search_and_filter(paths, open_app):
    record(paths, ["npm test", "git status"])
    record(paths, ["npm run lint"], by="rule")
    ui = await open_app()
    await ui.press("/", *"NPM", "enter")
    await ui.sees("npm test", "npm run lint", "1 of 2")
    await ui.press("f", "5")
    await ui.sees("npm test", "answered by you", "1 of 1")
    await ui.press("escape")
    await ui.sees("git status", "1 of 3")


async def test_history_filters_by_project_held_and_rejected(paths, open_app):
    record(paths, ["npm test", "npm start"])
    record(paths, ["rm -rf ~"], verdict="hold")
    record(paths, ["make blog"], window="blog")
    record(paths, ["make deploy"], window="blog", role="reject", choice="Reject")
    ui = await open_app()
    await ui.press("f", "3")
    await ui.sees("rm -rf ~", "held · 1 of 1")
    await ui.press("f", "1", "f", "2")
    await ui.sees("2 blog")
    await ui.press("2")
    await ui.sees("make blog", "blog · 1 of 2")
    await ui.press("f", "4")
    await ui.sees("make deploy", "blog · rejected · 1 of 1")


async def test_the_summary_is_by_project_and_counts_what_still_waits(paths, open_app):
    ui = await open_app((120, 45))
    record(paths, ["git push origin main"], by="rule", window="blog", verdict="auto")
    await ui.show("rm -rf ~")
    await ui.press("s")
    await ui.sees("shop Still waiting", "blog · 1 request Worth a look", "Held for a person 1")
    await ui.sees("git push origin main (push)", "rm -rf ~ (held: ")


async def test_the_summary_suggests_a_rule(paths, open_app):
    record(paths, ["npm test"] * 3)
    ui = await open_app()
    await ui.press("s")
    await ui.sees("No request and no loss of files is on record")
    await ui.press("tab")
    await ui.sees("Approved by hand 3", "npm test", "3× by hand")
    await ui.press("enter")
    await ui.sees("Make a rule")
    await ui.press("enter")
    await until(lambda: [active.rule.command for active in ui.app.engine.snapshot().rules] == ["npm test"])


async def test_the_bridge_is_used_only_after_its_warning(ui):
    sent = []

    async def send(command):
        sent.extend([] if command.only_check else [command.target])
        return "Sent once."

    ui.app.engine.handle(SendBridgeCommands, send)
    await ui.press("2", "b", "enter", "b")
    await ui.sees("guard cannot see")
    await ui.press("n")
    assert not sent
    await ui.press("b", "y")
    await ui.sees("Sent once.")
    assert sent == ["shop"]


async def test_standing_warnings_and_the_note(open_app, paths):
    paths.pause_marker.touch()
    ui = await open_app(blind_commands=True, note="No browser was found.")
    await ui.sees("PAUSED. p resumes", "No browser was found.")
    await ui.sees(*(" ".join(warning.split()) for warning in ui.app.engine.snapshot().status.warnings))
    assert "guard" in ui.text()


async def test_a_second_instance_says_that_it_is_read_only(ui, open_app):
    second = await open_app()
    await ui.show("ls")
    await ui.press("c", "2")
    await ui.show("make")
    await second.sees("run make", "safe", "Reads run")
    await second.settle()
    await second.press("a")
    await second.sees("READ-ONLY", "Nothing was answered", "agaa-tui pending, approve, reject")
    assert second.text().count("Read-only:") == 1
    assert "a approve" not in second.text()
    assert not second.source.answers


async def test_a_second_instance_neither_offers_nor_forgets_the_rules_of_the_first(ui, open_app, paths):
    KeptRules(paths).change((Rule("allow", command="make"),))
    second = await open_app()
    await second.sees("READ-ONLY")
    await second.press("x")
    await second.sees("nothing to dismiss")
    assert second.state().kept_rules
    assert "last time" not in second.text()


async def test_on_a_small_screen_a_standing_warning_leaves_the_request_room(ui):
    ui.source.listener.warning("Something stands all day. " * 5 + "The end.")
    await ui.sees("The end.")
    await ui.show("make docs")
    await ui.loses("The end.")
    assert sum("stands all day" in row for row in ui.rows()) == 1
    await ui.press("2")
    await ui.sees("The end.")


async def test_targets_are_in_the_order_of_their_names(wide):
    wide.source.set_target(id="zz", window="api")
    await wide.sees("api ·")
    assert wide.find("api ·")[1] < wide.find("shop ·")[1]


async def test_help_lists_every_action(open_app):
    ui = await open_app((100, 110))
    await ui.press("?")
    await ui.sees(*(action.description for action in ACTIONS.values()))
    await ui.press("?")
    await ui.loses("Marks")


@pytest.mark.parametrize("opening", [":", "ctrl+p"])
async def test_the_palette_runs_an_action(ui, opening):
    await ui.show("ls")
    await ui.press(opening, *"approve once")
    await ui.sees("Approve once")
    await ui.press("enter")
    await ui.answered(("ls", "Run"))


@pytest.mark.parametrize("keys", [["q"], ["ctrl+c"], ["?", "ctrl+c"], ["/", "ctrl+c"]])
async def test_quit(ui, keys):
    await ui.press(*keys)
    await until(lambda: ui.app.return_code == 0)


async def test_a_failure_stands_once_until_it_is_dismissed(wide):
    async def fail(request, answer, *, again):
        raise RuntimeError("the source broke")

    wide.source.answer = fail
    request = await wide.show("ls")
    await wide.press("a")
    await wide.sees("(RuntimeError)", "x dismisses")
    wide.source.withdraw(request)
    await wide.press("g")
    await wide.sees("Cannot tell if anything waits")
    assert wide.text().count("(RuntimeError)") == 1
    await wide.press("x")
    await wide.sees("All clear")
    assert "RuntimeError" not in wide.text()


async def test_targets_say_what_their_agent_does(ui):
    await ui.show("make")
    await ui.press("2")
    await ui.sees("no undo · waiting")
    for activity in ("working", "waiting", "done"):
        ui.source.set_target(activity=activity)
        await ui.sees(f"no undo · {activity}")
    ui.source.set_target(activity="failed", activity_note="The model is overloaded")
    await ui.sees("failed", "The model is overloaded")


async def test_the_focused_pane_gets_the_room(paths, open_app):
    record(paths, (f"echo {number}" for number in range(60)))
    ui = await open_app((160, 45), rules=tuple(Rule("allow", command=f"job{n}x") for n in range(25)))
    await ui.sees("job1x")
    assert "job24x" not in ui.text()
    await ui.press("4")
    await ui.sees("job24x")
    await ui.press("3")
    await ui.sees("echo 35")


async def test_with_only_the_hook_it_says_what_it_sees_and_does_not_nag(open_app):
    ui = await open_app((120, 35), source=MemoryCalls())
    await ui.sees("hook only", "cannot see Retry, plans, quota", "No tool call waits here")
    assert not any(words in ui.text().lower() for words in ("all clear", "launch", "disconnected", "doctor"))


async def test_the_demo_is_labelled_guides_and_never_launches(open_app):
    def guide(snapshot):
        return f"About {snapshot.pending[0].request.subject}." if snapshot.pending else "Wait."

    ui = await open_app(source=MemorySource(connected=False), guide=guide)
    await ui.sees("demo", "Wait.")
    assert "launch" not in ui.text().lower()
    await ui.press("L")
    await ui.sees("does not start Antigravity")
    ui.source.set_target()
    await ui.show("make one")
    await ui.show("make two")
    await ui.press("j")
    await ui.sees("About make two.")


async def test_the_wheel_moves_through_a_list(ui):
    await ui.show("echo one")
    await ui.show("echo two")
    x, y = await ui.place_of("echo one")
    ui.app.post_message(events.MouseScrollDown(None, x, y, 0, 0, 0, False, False, False))
    await ui.sees("$ echo two")


async def test_a_terminal_that_is_too_small_recovers(ui):
    await ui.show("rm -rf ~")
    for size in ((20, 8), (4, 3), (1, 1)):
        await ui.pilot.resize_terminal(*size)
        await ui.press("2", "3", "4", "1", "?", "escape", "a", "escape")
    await ui.pilot.resize_terminal(40, 20)
    await ui.sees("$ rm -rf ~", "1 waiting")
