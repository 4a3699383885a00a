import pytest

from tests.cdp.markup import LISTBOX, box, ran_card, row, run_card, shell_line


def span(label):
    return f'<span class="px-2 cursor-pointer">{label}</span>'


def in_shadow(html):
    return f'<div><template shadowrootmode="open">{html}</template></div>'


TOOL_ROW = row("Always Allow", "Allow this conversation", "Allow", "Deny")
ERROR = "Agent terminated due to error"
SITE_ROW = row("Configure", "Deny", "Always Allow", "Allow Once")

# name: (markup, kind, label, subject). Approving must click the label's button and nothing else.
SHAPES = {
    "command": (run_card("ls -la"), "command", "Run", "ls -la"),
    "indented markup": (
        """<section>\n <header> Run command? </header>\n <pre><span>C:\\shop</span><span> $ </span>dir</pre>
        <footer>\n <button>\n Reject\n </button>\n <button>\n Run\n </button>\n </footer>\n</section>""",
        *("command", "Run", "dir"),
    ),
    "several lines": (run_card("cd a &&\n  echo '$ x' > b"), "command", "Run", "cd a &&\n  echo '$ x' > b"),
    "highlighted command": (
        box(
            "Run command?",
            "<pre><span>~</span><span> $ </span><b>echo</b> <span>$ </span><i>HOME</i></pre>",
            row("Reject", "Run"),
        ),
        *("command", "Run", "echo $ HOME"),
    ),
    "no folder": (box("Run command?", "<pre>make</pre>", row("Reject", "Run")), "command", "Run", "make"),
    "no heading": (f"<div>{shell_line('make')}{row('Reject', 'Run')}</div>", "command", "Run", "make"),
    "no refusal": (box("Run command?", shell_line("make"), row("Run")), "command", "Run", "make"),
    "heading in the button row": (
        f"<div>{shell_line('make')}<div><span>Run command?</span>{row('Reject', 'Accept')}</div></div>",
        *("command", "Accept", "make"),
    ),
    "a command that repeats labels": (run_card("echo Accept all"), "command", "Run", "echo Accept all"),
    "a listbox that asks": (
        run_card("make").replace("Always run", "Ask every time"),
        *("command", "Run", "make"),
    ),
    "a wrapper that repeats the text": (
        run_card("make", '<div class="cursor-pointer"><button>Run</button><button><svg/></button></div>'),
        *("command", "Run", "make"),
    ),
    "off screen": (f'<div style="margin-top: 9000px">{run_card("make")}</div>', "command", "Run", "make"),
    "command in a shadow root": (in_shadow(run_card("make")), "command", "Run", "make"),
    "edit bar": (
        box("3 Files With Changes", row(span("Reject all"), span("Accept all"))),
        *("edit", "Accept all", "3 files"),
    ),
    "edit bar with names": (
        box(
            "2 Files With Changes",
            "<ul><li>src/cart.ts <i>+3</i></li><li>README.md</li></ul>",
            row(span("Reject all"), span("Accept all")),
        ),
        *("edit", "Accept all", "src/cart.ts\nREADME.md"),
    ),
    "names above the edit bar": (
        "<div><div><div>cart.ts</div><div>.env</div></div>"
        f"{box('2 Files With Changes', row(span('Reject all'), span('Accept all')))}</div>",
        *("edit", "Accept all", "cart.ts\n.env"),
    ),
    "chat above the edit bar": (
        f"<div><div>Fix main.py</div>{box('1 File With Changes', row('Reject all', 'Accept all'))}</div>",
        *("edit", "Accept all", "1 file"),
    ),
    "names without a dot": (
        box(
            "2 Files With Changes",
            "<div><div>Makefile</div><div>cart.ts</div></div>",
            row(span("Reject all"), span("Accept all")),
        ),
        *("edit", "Accept all", "Makefile\ncart.ts"),
    ),
    "names that can be clicked": (
        box("1 File With Changes", span(".git/hooks/pre-push"), row(span("Reject all"), span("Accept all"))),
        *("edit", "Accept all", ".git/hooks/pre-push"),
    ),
    "a name with a space": (
        box("Edited", "<div>/etc/my app/site.conf</div>", row("Reject", "Accept")),
        *("edit", "Accept", "/etc/my app/site.conf"),
    ),
    "single edit": (box("Edit cart.ts", row("Reject", "Accept")), "edit", "Accept", "cart.ts"),
    "path": (
        box("Allow directory access to /srv/my data?", row("Deny", "Allow Once", "Allow This Conversation")),
        *("path", "Allow Once", "/srv/my data"),
    ),
    "path in its own element": (
        box("Allow directory access to <code>C:\\work</code>?", row("Deny", "Allow", "<button></button>")),
        *("path", "Allow", "C:\\work"),
    ),
    "path with hidden grants": (
        box(
            "Allow directory access to /srv?",
            row("Deny", "Allow", f"<div hidden>{row('Allow Workspace', 'Allow Global')}</div>"),
        ),
        *("path", "Allow", "/srv"),
    ),
    "tool": (box("MCP tool: github/list_issues", TOOL_ROW), "mcp", "Allow", "github/list_issues"),
    "tool by its buttons": (box("<code>db/query</code> wants to run", TOOL_ROW), "mcp", "Allow", "db/query"),
    "tool by attribute": (
        box("Use fs/read_file?", row('<button data-action="always-allow">Trust</button>', "Allow", "Deny")),
        *("mcp", "Allow", "fs/read_file"),
    ),
    "tool in nested shadow roots": (
        in_shadow(in_shadow(box("Tool: db/query", TOOL_ROW))),
        *("mcp", "Allow", "db/query"),
    ),
    "only the buttons in a shadow root": (
        box("Tool: db/query", in_shadow(TOOL_ROW)),
        *("mcp", "Allow", "db/query"),
    ),
    "site": (box("Agent needs permission to act on a.test", SITE_ROW), "url", "Allow Once", "a.test"),
    "site with grants": (
        box(
            "Agent needs permission to act on <b>a.test:8080</b>",
            row("Allow a.test", "Allow in Conversation", "Allow Once", "Deny"),
        ),
        *("url", "Allow Once", "a.test:8080"),
    ),
    "JavaScript, in a scroller": (
        '<div style="height: 9px; overflow: auto"><div style="height: 900px"></div>'
        f"{box('Agent needs permission to execute JavaScript on a.test', row('Deny', 'Allow'))}</div>",
        *("url", "Allow", "a.test"),
    ),
    "browser confirmation": (
        box(
            "Confirmation required to execute this step",
            row('<button aria-label="Confirm Browser Interaction"><svg/></button>'),
        ),
        *("permission", "Confirm Browser Interaction", "Confirmation required to execute this step"),
    ),
    "input": (
        box("Send command input?", "<pre>yes</pre>", row("Reject", "Accept")),
        *("permission", "Accept", "Send command input?\nyes"),
    ),
    "input that is not shown": (
        f"<div><div>Sending input to</div><div>{shell_line('psql')}{row('Reject', 'Accept')}</div></div>",
        *("permission", "Accept", "Sending input to\n~/shop $ psql"),
    ),
    "plan": (
        f'<div class="artifact-card"><h3>Implementation Plan</h3>{row("Open", "Proceed")}</div>',
        *("plan", "Proceed", "Implementation Plan"),
    ),
    "error": (
        box(ERROR, "<p>Try again.</p>", row("Dismiss", "Copy debug info", "Retry")),
        "retry",
        "Retry",
        ERROR,
    ),
    "error by class": (box(ERROR, row('<a class="retry-button">Again</a>')), "retry", "Again", ERROR),
    "error by aria-label": (box(ERROR, row('<button aria-label="Retry"></button>')), "retry", "Retry", ERROR),
    "step limit": (box("Step limit reached", row("Continue")), "continue", "Continue", "Step limit reached"),
    "collapsed": (box("2 Steps Require Input", row("Expand")), "expand", "Expand", "2 Steps Require Input"),
    "collapsed, in pieces": (
        "<div><span><b>1</b> Step Requires Input</span><span role='button'>Expand</span></div>",
        *("expand", "Expand", "1 Step Requires Input"),
    ),
}


@pytest.mark.parametrize(("html", "kind", "label", "subject"), SHAPES.values(), ids=SHAPES)
async def test_a_prompt_is_read_and_approved(panel, start_watching, html, kind, label, subject):
    await panel.put(ran_card())
    request = await panel.request_for(html)
    assert (request.kind, request.label, request.subject, request.doubt) == (kind, label, subject, "")
    already_there = await (await start_watching()).only()
    assert (already_there.subject, already_there.choices) == (subject, request.choices)
    assert (await panel.seen.answer(request)).state == "clicked"
    assert await panel.clicks() == [label]


async def test_prompts_side_by_side_keep_their_own_subjects(panel):
    for html, *_ in SHAPES.values():
        await panel.put(html)
    listed = [(request.kind, request.label, request.subject) for request in await panel.seen.listed()]
    assert sorted(listed) == sorted(shape[1:] for shape in SHAPES.values())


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


@pytest.mark.parametrize("choice", ["Deny", "Always Allow", "Allow this conversation"])
async def test_a_refusal_or_a_wider_grant_presses_its_own_button(panel, choice):
    request = await panel.request_for(box("Tool: db/query", TOOL_ROW))
    assert request.choice("once").text == "Allow"
    await panel.seen.answer(request, choice)
    assert await panel.clicks() == [choice]


async def test_a_card_with_only_wider_grants_has_no_once_choice(panel):
    request = await panel.request_for(
        box("Agent needs permission to act on a.test", row("Deny", "Always Allow"))
    )
    assert (request.kind, request.choice("once")) == ("url", None)


@pytest.mark.parametrize(
    "heading", ["Model quota reached", "Baseline model quota reached", "Insufficient AI Credits"]
)
async def test_a_quota_banner_shows_its_time_and_offers_nothing(panel, heading):
    banner = box(
        heading, "<p>Refreshes at 3:00 PM</p>", row("Dismiss", "See Plans", "Enable Overages", "Retry")
    )
    request = await panel.request_for(banner, "#below")
    assert (request.kind, request.choices) == ("quota", ())
    assert "3:00 PM" in request.subject


@pytest.mark.parametrize(
    ("button", "make_ready"),
    [
        ('<button id="run" disabled>Run</button>', "run.disabled = false"),
        ('<button id="run" aria-disabled="true">Run</button>', "run.ariaDisabled = 'false'"),
        ('<button id="run" class="loading">Run</button>', "run.className = ''"),
        ('<button id="run">Run<i class="codicon-loading"></i></button>', "run.lastChild.remove()"),
        ('<button id="run" style="display: none">Run</button>', "run.style.display = ''"),
        ('<button id="run"></button>', "run.append('Run')"),
    ],
)
async def test_a_button_counts_once_it_is_ready(panel, button, make_ready):
    await panel.put(run_card(run=button))
    assert [request for request in await panel.seen.listed() if request.kind == "command"] == []
    await panel.js(make_ready)
    assert (await panel.seen.only()).kind == "command"


async def test_buttons_that_come_after_their_card_are_found(panel):
    await panel.put(box("Run command?", shell_line("make"), f'<div id="late">{LISTBOX}</div>'))
    assert (await panel.request_for(row("Reject", "Run"), "#late")).subject == "make"


async def test_buttons_never_borrow_a_finished_command(panel):
    await panel.put(f"<div>{ran_card('ls')}{row('Reject', 'Run')}</div>")
    assert all(request.doubt or not request.subject for request in await panel.seen.listed())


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


async def test_a_command_that_the_card_cuts_short_is_in_doubt(panel):
    assert (await panel.request_for(run_card("npm test && r…"))).doubt


async def test_invisible_characters_reach_the_guard(panel):
    command = "\ufeffls \u202e\x1b[2J\u200b\u00a0"
    assert (await panel.request_for(run_card(command))).subject == command


@pytest.mark.parametrize(
    ("step", "kind", "subject", "pressed"),
    [
        ({"shape": "run", "subject": "ls"}, "command", "ls", "Run"),
        ({"shape": "edit", "files": ["a.py", "lib/b.py"]}, "edit", "a.py\nlib/b.py", "Accept all"),
        ({"shape": "edit", "count": 1}, "edit", "1 file", "Accept all"),
        ({"shape": "path", "subject": "/srv"}, "path", "/srv", "Allow Once"),
        ({"shape": "tool", "subject": "db/query", "shadow": True}, "mcp", "db/query", "Allow"),
        ({"shape": "site", "subject": "a.test"}, "url", "a.test", "Allow Once"),
        ({"shape": "javascript", "subject": "a.test"}, "url", "a.test", "Allow"),
        ({"shape": "confirm"}, "permission", "Confirmation required", "Confirm"),
        ({"shape": "input", "subject": "y"}, "permission", "Send command input?\ny", "Accept"),
        ({"shape": "plan"}, "plan", "Implementation Plan", "Proceed"),
        ({"shape": "error"}, "retry", ERROR, "Retry"),
        ({"shape": "continue"}, "continue", "The agent reached its limit", "Continue"),
        ({"shape": "radio", "subject": "ls"}, "command", "ls", "Submit"),
        ({"shape": "inline", "subject": "ls"}, "command", "ls", "Allow"),
        ({"shape": "subagent", "subject": "Start a researcher?"}, "permission", "Start a", "Approve"),
    ],
)
async def test_the_replica_is_understood_below_a_transcript(replica, seen, step, kind, subject, pressed):
    await replica.call("fill", 3)
    await replica.queue(step)
    request = await seen.only()
    assert (request.kind, request.subject[: len(subject)], request.doubt) == (kind, subject, "")
    await seen.answer(request)
    assert [answer["button"] for answer in await replica.answers()] == [pressed]
    assert await seen.listed() == []
