"""A prompt is read together with what belongs to it, and without the steps that only stand beside it."""

import random

from tests.cdp.markup import (
    ONCE,
    box,
    prose,
    radio_card,
    row,
    run_bar,
    run_card,
    run_question,
    shell_line,
    waiting_step,
)

WARNING = "<div>This command runs outside the sandbox.</div>"
WAITING = "<div>Waiting for user input</div>"
WORKING = '<div data-tooltip-id="input-send-button-cancel-tooltip"></div>'
SITE = box("Agent needs permission to act on a.test", row("Deny", "Allow Once"))


def step(*parts):
    return f'<div class="flex flex-row"><div class="min-w-0 grow">{"".join(parts)}</div></div>'


def folder_of(heading, *steps):
    return f'<div><button class="w-full text-left tabular-nums">{heading}</button>{"".join(steps)}</div>'


PAST = [
    step("<div>Analyzed permission.js</div>"),
    step("<div>Searched outside the sandbox</div>"),
    step("<div>Error while editing a.js</div>"),
    step("<div>MCP Tool: a / b</div><pre>{}</pre>"),
    step(box("Canceled", shell_line("git push"))),
    step("<button><span>Error</span><span>Agent execution terminated due to error.</span></button>"),
    step(prose("Shall I?")),
    folder_of("Inspected the project", step("<div>Searched is it paused?</div>")),
    "<div><button><span>Edited</span><span>1 file</span></button></div>",
]


async def test_past_steps_are_quiet_and_lend_a_prompt_nothing(panel):
    chance = random.Random(0)
    endings = [
        ("", []),
        (step(SITE), [("url", "a.test", "")]),
        (step(run_question("make"), WAITING), [("command", "make", "")]),
    ]
    for _ in range(12):
        past = "".join(chance.sample(PAST, 3))
        for ending, expected in endings:
            await panel.show(f"<div>{past}{ending}</div>")
            if WAITING in ending:
                await panel.put(run_bar("make"), "#below")
            listed = await panel.seen.listed()
            assert [(each.kind, each.subject, each.doubt) for each in listed] == expected, past


async def test_a_waiting_text_in_a_step_of_its_own_is_about_the_step_before(panel):
    await panel.show(step(shell_line("make && git push")) + step(WAITING))
    assert (await panel.request_for(run_bar("make"), "#below")).subject == "make && git push"


async def test_the_run_bar_is_not_judged_by_another_waiting_command_that_starts_alike(panel):
    await panel.show(waiting_step("git clean -fd") + waiting_step("git clean -fd -n"))
    request = await panel.request_for(run_bar("git clean -fd"), "#below")
    assert (request.subject, request.doubt) == ("git clean -fd", "")


async def test_a_card_that_fits_two_waiting_commands_is_in_doubt(panel):
    await panel.show(waiting_step("git clean -fd") + waiting_step("git clean -fd -n"))
    assert "several" in (await panel.request_for(radio_card("git clean -fd"), "#below")).doubt


async def test_a_warning_about_the_sandbox_counts_wherever_it_stands(panel):
    for steps, below in [
        (step(waiting_step()) + WARNING, run_bar()),
        (waiting_step(), f"<div><div>{run_bar()}</div>{WARNING}</div>"),
        ("", WARNING + radio_card()),
        ("", box("Run command?", shell_line("ls"), '<i title="Unsandboxed"></i>', row("Reject", "Run"))),
        ("", run_card().replace("Always run", "Run outside sandbox")),
    ]:
        await panel.show(steps)
        request = await panel.request_for(below, "#below")
        assert (request.kind, request.outside_sandbox) == ("permission", True), below


async def test_a_tooltip_that_repeats_the_command_is_no_warning(panel):
    card = run_card("echo no sandbox").replace("<pre>", '<pre title="echo no sandbox">')
    assert (await panel.show_one(card)).kind == "command"


async def test_more_of_the_command_in_plain_text_puts_it_in_doubt(panel):
    for more in ("&amp;&amp; ./deploy", "git push --force", "+2"):
        card = box("Run command?", shell_line("ls"), f"<div>{more}</div>", row("Reject", "Run"))
        assert (await panel.show_one(card)).doubt, more


async def test_a_marked_folder_may_have_any_name_and_an_unmarked_one_may_not(panel):
    for folder, sign in [("shop", "&gt;"), ("my shop", "$"), ("~/…/R&amp;D - Copy", "$")]:
        line = f'<pre><span data-tooltip-id="1">{folder}</span><span> {sign} </span>dir</pre>'
        card = box("Run command?", line, row("Reject", "Run"))
        request = await panel.show_one(card)
        assert (request.subject, request.doubt) == ("dir", ""), folder
        assert (await panel.show_one(card.replace("data-tooltip-id", "id"))).doubt, folder


async def test_a_subject_is_what_it_looks_like_whatever_the_heading_claims(panel):
    for before, heading, subject, kind in [
        ("", "Allow reading this URL?", "./wipe.sh", "command"),
        (waiting_step("/bin/rm build"), "Allow read access to this path?", "/bin/rm build", "command"),
        ("", "Allow using this MCP tool?", "Figma Dev Mode/get_code", "mcp"),
        ("", "Allow using this MCP tool?", "rm build/app", "command"),
    ]:
        request = await panel.show_one(before + radio_card(subject, heading))
        assert (request.kind, request.subject, request.choice("once").text) == (kind, subject, ONCE)


async def test_buttons_laid_out_for_two_widths_are_one_prompt(panel):
    rows = row("Deny", "Allow Once", "Always Allow") + row("Deny", "Always Allow")
    request = await panel.show_one(box("Agent needs permission to act on a.test", f"<div>{rows}</div>"))
    assert (request.kind, request.subject, request.choice("once").text) == ("url", "a.test", "Allow Once")


async def test_buttons_under_prose_are_listed_if_one_declines_or_the_agent_has_not_finished(panel):
    for sign, labels, is_listed in [
        ("", ["Ship it", "Not yet"], True),
        ("", ["Los", "Abbrechen"], True),
        ("", ["Go", "Skip"], True),
        (WORKING, ["Alpha", "Beta"], True),
        (WORKING, ["Approve"], True),
        ("", ["Alpha", "Beta"], False),
        (WORKING, ["Alpha"], False),
    ]:
        listed = await panel.show(f"{sign}<div>{prose('I will deploy now.')}{row(*labels)}</div>")
        assert [[choice.text for choice in each.choices] for each in listed] == [labels] * is_listed


async def test_a_lone_button_is_listed_where_the_user_cannot_type(open_panel):
    for change in ("composer.remove()", "composer.firstChild.contentEditable = false"):
        panel = await open_panel()
        await panel.js(change)
        request = await panel.request_for(row("Weiter"), "#below")
        assert (request.kind, [choice.text for choice in request.choices]) == ("unknown", ["Weiter"])
        assert (await panel.request_for(run_card())).kind == "command"
        await panel.tab.close()
