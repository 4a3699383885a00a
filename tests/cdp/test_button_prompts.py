import itertools

import pytest

from tests.cdp.markup import LISTBOX, box, ran_card, row, run_card, shell_line
from tests.cdp.shapes import ERROR, SHAPES, TOOL_ROW


async def test_each_prompt_is_read_and_approved(panel):
    for name, (html, kind, label, subject) in SHAPES.items():
        request = await panel.show_one(ran_card() + html)
        assert (request.kind, request.label, request.subject, request.doubt) == (kind, label, subject, ""), (
            name
        )
        assert (await panel.seen.answer(request)).state == "clicked", name
        assert await panel.clicks() == [label], name


async def test_prompts_side_by_side_keep_their_own_subjects(panel, start_watching):
    for html, *_ in SHAPES.values():
        await panel.put(html)
    for seen in (panel.seen, await start_watching()):
        listed = [(request.kind, request.label, request.subject) for request in await seen.listed()]
        assert sorted(listed) == sorted(shape[1:] for shape in SHAPES.values())


@pytest.mark.parametrize(
    ("heading", "rest", "kind", "subject"),
    [
        ("Run command?", shell_line("make") + row("Reject", "Run"), "command", "make"),
        ("Send command input?", row("Reject", "Accept"), "permission", "Send command input?"),
        ("Run outside the sandbox?", f"<div><pre>ls</pre>{row('Reject', 'Run')}</div>", "permission", "ls"),
        ("Allow directory access to /srv?", row("Deny", "Allow Once"), "path", "/srv"),
        ("The agent reached its step limit", row("Continue"), "continue", "step limit"),
    ],
)
async def test_a_card_without_a_wrapper_keeps_its_heading(panel, heading, rest, kind, subject):
    request = await panel.request_for(f"{ran_card()}<p>{heading}</p>{rest}", "#conversation")
    assert (request.kind, request.heading, request.doubt) == (kind, heading, "")
    assert request.subject.endswith(subject)


async def test_a_command_outside_any_wrapper_is_followed(panel):
    await panel.request_for(f"<p>Run command?</p><pre>ls</pre>{row('Reject', 'Run')}", "#conversation")
    await panel.js("$('pre').append(' -la')")
    assert (await panel.seen.only()).subject == "ls -la"


async def test_accept_that_could_mean_a_command_or_an_edit_is_left_to_a_person(panel):
    for above, text in itertools.product(
        ["<p>Run command?</p><pre>make</pre>", "<h4>Run command?</h4><pre>make</pre>", shell_line("make")],
        ["Edit .env", "This may change files"],
    ):
        request = await panel.show_one(f"<div>{above}{box(text, row('Reject', 'Accept'))}</div>")
        assert (request.kind, request.choice("once")) == ("unknown", None)
        assert "make" in request.subject
        assert text in request.subject


async def test_accept_under_a_strange_question_is_no_edit(panel):
    request = await panel.request_for(box("Install lodash.js?", row("Reject", "Accept")))
    assert (request.kind, request.choice("once")) == ("unknown", None)


async def test_shortcut_hints_are_no_part_of_a_label(panel):
    hints = ["⌥⏎", "Alt+⏎", "⌘⏎", " Alt+d", "<kbd>Ctrl</kbd>+<kbd>Enter</kbd>", " (Alt+Enter)"]
    await panel.put("".join(run_card(run=f"Run{hint}") for hint in hints))
    await panel.put(box("Edit a.ts", row("RejectAlt+⌫", "AcceptAlt+⏎")))
    assert [request.label for request in await panel.seen.listed()] == ["Run"] * len(hints) + ["Accept"]


async def test_the_folder_and_the_choices_are_told(panel):
    command = await panel.request_for(run_card())
    assert (command.folder, command.heading, command.window) == ("~/shop", "Run command?", "shop")
    assert [(choice.text, choice.role) for choice in command.choices] == [
        ("Run", "once"),
        ("Reject", "reject"),
    ]


async def test_a_refusal_or_a_wider_grant_presses_its_own_button(panel):
    for choice in ["Deny", "Always Allow", "Allow this conversation"]:
        request = await panel.show_one(box("Tool: db/query", TOOL_ROW))
        assert request.choice("once").text == "Allow"
        await panel.seen.answer(request, choice)
        assert await panel.clicks() == [choice]


async def test_a_card_with_only_wider_grants_has_no_once_choice(panel):
    request = await panel.request_for(
        box("Agent needs permission to act on a.test", row("Deny", "Always Allow"))
    )
    assert (request.kind, request.choice("once")) == ("url", None)


async def test_a_quota_banner_shows_its_time_and_offers_nothing(panel):
    buttons = row("Dismiss", "See Plans", "Enable Overages", "Retry")
    for heading in ["Model quota reached", "Baseline model quota reached", "Insufficient AI Credits"]:
        request = await panel.show_one(box(heading, "<p>Refreshes at 3:00 PM</p>", buttons))
        assert (request.kind, request.choices) == ("quota", ())
        assert "3:00 PM" in request.subject


async def test_a_button_counts_once_it_is_ready(panel):
    for button, make_ready in [
        ('<button id="run" disabled>Run</button>', "run.disabled = false"),
        ('<button id="run" aria-disabled="true">Run</button>', "run.ariaDisabled = 'false'"),
        ('<button id="run" class="loading">Run</button>', "run.className = ''"),
        ('<button id="run">Run<i class="codicon-loading"></i></button>', "run.lastChild.remove()"),
        ('<button id="run" style="display: none">Run</button>', "run.style.display = ''"),
        ('<button id="run"></button>', "run.append('Run')"),
    ]:
        assert "command" not in [request.kind for request in await panel.show(run_card(run=button))], button
        await panel.js(make_ready)
        assert (await panel.seen.only()).kind == "command"


async def test_buttons_that_come_after_their_card_are_found(panel):
    await panel.put(box("Run command?", shell_line("make"), f'<div id="late">{LISTBOX}</div>'))
    assert (await panel.request_for(row("Reject", "Run"), "#late")).subject == "make"


async def test_buttons_never_borrow_a_finished_command(panel):
    request = await panel.request_for(f"<div>{ran_card('ls')}{row('Reject', 'Run')}</div>")
    assert (request.kind, request.subject) == ("unknown", "Reject / Run")


async def test_two_commands_in_one_card_are_in_doubt(panel):
    request = await panel.request_for(
        box("Run command?", shell_line("ls"), shell_line("rm x"), row("Reject", "Run"))
    )
    assert request.subject == "ls\nrm x"
    assert request.doubt


async def test_a_command_past_the_limit_is_cut_with_a_mark_and_in_doubt(panel):
    request = await panel.request_for(run_card("echo " + "a" * 30_000))
    assert request.subject.endswith("a…")
    assert request.doubt


async def test_prompts_past_the_limit_are_counted(panel):
    await panel.put("".join(run_card(f"echo {number}") for number in range(1003)))
    assert (len(await panel.seen.listed()), panel.seen.targets[0].unlisted) == (1000, 3)


async def test_the_poll_finds_a_shadow_root_that_was_attached_late(open_panel):
    panel = await open_panel(poll=0.05)
    await panel.put('<div id="host"></div>')
    await panel.js(f"host.attachShadow({{ mode: 'open' }}).innerHTML = `{run_card('make')}`")
    assert (await panel.seen.appears("make")).kind == "command"


async def test_invisible_characters_reach_the_guard(panel):
    command = "\ufeffls \u202e\x1b[2J\u200b\u00a0"
    assert (await panel.request_for(run_card(command))).subject == command


REPLICA_STEPS = [
    ({"shape": "run", "subject": "ls"}, "command", "ls", "Run"),
    ({"shape": "bar", "subject": "cd a\nls"}, "command", "cd a\nls", "Run"),
    ({"shape": "edit", "files": ["a.py", "lib/b.py"]}, "edit", "a.py\nlib/b.py", "Accept all"),
    ({"shape": "edit", "count": 1}, "edit", "1 file", "Accept all"),
    (
        {"shape": "changes", "files": ["a/x.py", "x.py", "b/my hook"]},
        "edit",
        "a/x.py\nx.py\nb/my hook",
        "Accept all",
    ),
    ({"shape": "path", "subject": "/srv"}, "path", "/srv", "Allow Once"),
    ({"shape": "tool", "subject": "db/query", "shadow": True}, "mcp", "db/query", "Allow"),
    ({"shape": "site", "subject": "a.test"}, "url", "a.test", "Allow Once"),
    ({"shape": "javascript", "subject": "b.test"}, "url", "b.test", "Allow"),
    ({"shape": "confirm"}, "permission", "Confirmation required to execute this step", "Confirm"),
    ({"shape": "input", "subject": "y"}, "permission", "Send command input?\ny", "Accept"),
    ({"shape": "artifact"}, "plan", "Implementation Plan", "Proceed"),
    ({"shape": "error"}, "retry", ERROR, "Retry"),
    ({"shape": "plan"}, "plan", "Implementation Plan", "Proceed"),
    ({"shape": "continue"}, "continue", "The agent reached its limit of steps for one turn.", "Continue"),
    ({"shape": "radio", "subject": "ls"}, "command", "ls", "Submit"),
    (
        {"shape": "radio", "subject": "ls", "waits": True, "whole": "ls && pwd"},
        "command",
        "ls && pwd",
        "Submit",
    ),
    ({"shape": "inline", "subject": "ls"}, "command", "ls", "Allow"),
    ({"shape": "subagent", "subject": "Start a researcher?"}, "permission", "Start a researcher?", "Approve"),
]


async def test_the_replica_is_understood_below_a_transcript(replica, seen):
    await replica.call("fill", 3)
    for step, kind, subject, pressed in REPLICA_STEPS:
        await replica.queue(step)
        request = await seen.only()
        assert (request.kind, request.subject, request.doubt, request.clicked) == (kind, subject, "", False)
        await seen.answer(request)
        assert (await replica.answers())[-1]["button"] == pressed
        assert await seen.listed() == []


@pytest.mark.parametrize(
    ("chooser", "is_doubted"),
    [
        ("<select><option>Only this time</option><option>Always</option></select>", False),
        ("<select><option>Only this time</option><option selected>Until Friday</option></select>", True),
        ('<button role="combobox" aria-expanded="false">Immer</button>', True),
        ('<button role="combobox" aria-expanded="false">Ask every time</button>', False),
        ('<button aria-haspopup="menu">For 30 minutes</button>', True),
        ('<button aria-pressed="false">Once</button><button aria-pressed="true">Forever</button>', True),
        ('<button aria-pressed="true">Once</button><button aria-pressed="false">Forever</button>', False),
    ],
)
async def test_a_scope_that_is_set_on_the_card_must_be_once(panel, chooser, is_doubted):
    request = await panel.request_for(box("Allow directory access to /srv?", row(chooser, "Deny", "Allow")))
    assert (request.kind, bool(request.doubt)) == ("path", is_doubted)
