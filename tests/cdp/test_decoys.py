from tests.cdp.markup import (
    APP,
    LISTBOX,
    box,
    marked,
    prose,
    radio_card,
    ran_card,
    row,
    run_card,
    shell_line,
    sidebar_row,
    user_says,
    waiting_step,
)

IN_THE_PANEL = {
    "finished card": ran_card(),
    "finished card with actions": box("Ran command", "<pre>$ ls</pre>", row(LISTBOX, "Relocate", "Cancel")),
    "open listbox": '<div role="listbox"><div class="cursor-pointer">Run</div><button>Reject</button></div>',
    "history toggle": '<button aria-expanded="false"><span>Run</span> <span>npm test</span>?</button>',
    "history toggle in pieces": '<button><span class="cursor-pointer">Run</span> command?</button>',
    "history toggle without a button": (
        '<div class="cursor-pointer"><span class="cursor-pointer">Run</span> <span>command?</span></div>'
    ),
    "history of an error": "<button><span>Error</span> Agent execution terminated due to error.</button>",
    "titles": row("Run the migration", "Accept cookies banner", "Allow guests", "Reject bad input"),
    "titles that are labels": sidebar_row("a", "<button>Run</button>")
    + sidebar_row("b", "<button>Reject</button>"),
    "expand all": box("Progress Updates", row("Expand all")),
    "expand all beside a waiting step": box("Steps", row("Expand all", "Collapse all")),
    "the browser sub-agent's expand": box("Browser sub-agent: opening the page", row("Expand")),
    "prose": '<div class="prose"><p>Run command?</p><pre>ls</pre><b>Run</b> or <b>Reject</b></div>',
    "prose with buttons": f'<div class="leading-relaxed select-text">{run_card()}</div>',
    "prose that says it waits": '<div class="prose"><p>Waiting for user input is what it shows.</p></div>',
    "a user's message that says it waits": (
        '<div class="bg-gray-500/15 select-text"><div>Waiting for approval from Sam, go on</div></div>'
    ),
    "output that says it waits": box("Ran command", "<pre>Waiting for user input</pre>"),
    "a code block's run button": box("bash", "<pre>rm -rf build</pre>", row("Copy", "Run")),
    "lone labels": "".join(
        box("Note", row(label)) for label in ("Run", "Accept", "Allow", "Retry", "Proceed")
    ),
    "continue without a limit": box("Welcome back", row("Continue")),
    "continue to sign in or to pay": box("Sign in to use the agent", row("Continue"))
    + box("Upgrade to raise your limit", row("Continue")),
    "continue below prose about the agent": (
        '<div><div class="prose"><p>The agent hit a limit.</p></div>' + row("Continue") + "</div>"
    ),
    "plug-in settings": box(
        "Auto Accept settings",
        '<label><input type="checkbox" checked> Run</label><label><input type="checkbox"> Accept</label>',
        '<button role="switch">Allow</button><button role="switch">Deny</button>',
        row("Retry", "Save"),
    ),
    "plug-in settings that list labels": box(
        "Buttons to press", row("Run", "Accept", "Accept all", "Allow", "Retry", "Continue")
    ),
    "feedback": prose("Done. Shall I go on?") + row("Good", "Bad"),
    "feedback that asks": box("Was this response helpful?", row("Yes", "No")),
    "feedback in icons": box(
        "7:52 PM", *(f'<div role="button" aria-label="{name}"><svg/></div>' for name in ("Gut", "Schlecht"))
    ),
    "suggestions after prose": f"<div>{prose('What next?')}{row('Add tests', 'Write docs')}</div>",
    "a running command": box("Running command", shell_line("npm start"), row(LISTBOX, "Relocate", "Cancel")),
    "a running command that keeps its question": waiting_step("make", row("Open terminal", "Cancel")),
    "a review bar": box(
        "1 File With Changes", '<div class="cursor-pointer"><button>Review Changes</button></div>'
    ),
    "a code block in the chat": prose("Run this command?</p><pre>ls</pre>" + row("Copy", "Run") + "<p>"),
    "a card that the user pasted": marked("user-message-content", run_card()),
    "a menu that only a style sheet closes": (
        f'<div class="opacity-0 pointer-events-none">{box("Which model?", row("Fast", "Thorough"))}</div>'
    ),
    "an old plan": box("Implementation Plan", row("<button disabled>Proceed</button>", "Open")),
    "a plan that the user talked past": (
        prose("A plan.") + box("Implementation Plan", row("Proceed", "Open")) + user_says("No")
    ),
    "a status of an earlier turn": "<div>Waiting for approval of the plan</div>"
    + user_says("Go")
    + prose("Done."),
    "past conversations": box("Recent", row("Fix the login<i>2h</i>", "Write docs<i>3d</i>")),
    "a task's files": box("Fixing the error", row("Task", "Walkthrough")),
    "the composer's mode": box("Plan", row("Gemini")),
    "waiting dots": "<div><span>Waiting..</span></div>",
    "review": box("2 Files With Changes", row("Review")),
    "hidden card": f'<div style="display: none">{run_card()}{radio_card()}</div>',
    "invisible card": f'<div style="visibility: hidden">{run_card()}</div>',
    "folded card": f"<details><summary>Earlier</summary>{run_card()}</details>",
    "closed questions": "".join(
        f'<div data-testid="inline-card" data-inline-card-state="{state}">Which one?'
        f'<label><input type="radio">A</label>{marked("inline-card-submit", "Submit", "button")}</div>'
        for state in ("answered", "superseded", "expired")
    ),
}

IN_THE_WORKBENCH = [
    '<div class="menubar"><div role="button">Run</div></div>' + row("Run Task..."),
    box("Merge conflict", row("Accept Incoming", "Accept", "Reject")),
    f'<div class="monaco-dialog-box">{box("Do you trust the authors?", row("Allow", "Deny"))}</div>',
    box("The extension wants to sign in", row("Allow", "Cancel", "Deny")),
    f'<div class="notifications-toasts">{box("Agent terminated due to error", row("Retry"))}</div>',
    f'<div class="debug-toolbar">{box("agent.py paused at a limit", row("Continue"))}</div>',
    f'<div class="chat-agent" data-vscode-context="{{}}">{run_card()}<p>Waiting for user input</p></div>',
]


async def test_a_decoy_is_no_request_and_hides_none(panel):
    for name, html in IN_THE_PANEL.items():
        assert [request.subject for request in await panel.show(html)] == [], name
        request = await panel.request_for(run_card("make", run="Run⌥⏎"))
        assert (request.subject, request.doubt) == ("make", ""), name
        await panel.seen.answer(request)
        assert await panel.clicks() == ["Run⌥⏎"], name


async def test_decoys_make_no_request_together(panel, start_watching):
    await panel.put("".join(IN_THE_PANEL.values()))
    assert await panel.seen.subjects() == []
    assert await (await start_watching()).listed() == []


async def test_nothing_outside_the_panel_is_a_request(panel, start_watching):
    await panel.put("".join(IN_THE_WORKBENCH), "#outside")
    assert await panel.seen.listed() == []
    assert await (await start_watching()).listed() == []
    assert (await panel.request_for(run_card("make"))).subject == "make"


async def test_a_draft_in_the_composer_is_no_request(panel):
    await panel.put(f"<p>Waiting for user input</p>{run_card()}", "[contenteditable]")
    assert await panel.seen.listed() == []


async def test_the_composers_submit_is_not_a_cards(open_panel):
    panel = await open_panel(APP, "/c/one")
    await panel.seen.answer(await panel.request_for(radio_card(), "#composer"))
    assert await panel.clicks() == ["Submit ↵"]


async def test_only_the_expand_beside_the_waiting_step_is_pressed(panel):
    await panel.put(box("Browser sub-agent", row("<button onclick='window.wrong = true'>Expand</button>")))
    request = await panel.request_for(box("1 Step Requires Input", row("Expand all", "Expand")))
    await panel.seen.answer(request)
    assert (await panel.clicks(), await panel.js("window.wrong")) == (["Expand"], None)
