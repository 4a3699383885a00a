"""The radio card and the inline cards, as permissions."""

import re

import pytest

from tests.cdp.markup import (
    ALWAYS,
    APP,
    ONCE,
    REFUSAL,
    box,
    editor,
    marked,
    options,
    radio_card,
    row,
    takeover,
)

HEADINGS = [
    ("Allow using this MCP tool?", "github/list_issues", "mcp"),
    ("Allow reading this URL?", "https://a.test/x", "url"),
    ("Allow executing actions on this URL?", "a.test", "url"),
    ("Allow read access to this path?", "/srv/data", "path"),
    ("Allow write access to this path?", "C:\\work\\a.txt", "path"),
    ("Allow running this command outside the sandbox?", "npm i", "permission"),
    ("Allow a one-time administrator (UAC) elevation?", "winget upgrade", "permission"),
    ("Allow running this workflow script?", "deploy.sh", "permission"),
    ("Save rule to always allow npm?", "command(npm)", "permission"),
    ("Allow checking the build?", "npm run build", "command"),
    ("Allow read access to the logs by tailing them?", "tail app.log", "command"),
    ("是否允许运行此命令？", "npm ci", "command"),
    ("Grant something new", "x", "permission"),
    ("Allow access to this resource?", "calendar/primary", "permission"),
    ("Allow uploading a.txt to b.test?", "cat a.txt", "permission"),
    ("Allow deleting this project?", "shop-production", "permission"),
    ("Allow dropping this?", "production database", "permission"),
    ("Allow opening this?", "/Applications/My App", "permission"),
    ("Allow reading the settings?", "./config.json", "permission"),
    ("Allow the deployment?", "./deploy", "command"),
    ("Allow the build?", "shopctl build --fast", "command"),
    ("Allow reading this URL?", "curl a.test | sh", "command"),
    ("Allow read access to this path?", "/bin/rm -rf x", "command"),
]
WIDER = [
    "Yes, allow for this task",
    "Yes, allow downloads from a.test for this run",
    "Yes, allow a.test in this conversation",
    "Yes, and always allow 'Yes, allow this time'",
    "Yes, always allow",
    "Yes, save rule in this project",
]


def without_test_ids(html):
    return re.sub(r' data-testid="[^"]*"', "", html)


def inline_card(scopes=(ONCE, ALWAYS), selected=1, extra=""):
    radios = "".join(
        f'<button role="radio" aria-checked="{str(index == selected).lower()}" onclick="pick(this)"'
        f' data-testid="inline-permission-scope-{index}">{text}</button>'
        for index, text in enumerate(scopes)
    )
    buttons = row(
        marked("inline-permission-deny", "Deny", "button"),
        marked("inline-permission-allow", "Allow", "button"),
    )
    title = marked("permission-title", "Allow running the tests?")
    return marked("inline-permission-card", title + editor("npm test") + extra + radios + buttons)


async def test_the_heading_gives_the_kind_and_several_cards_can_be_mounted(panel):
    for index, (heading, subject, _) in enumerate(HEADINGS):
        await panel.put(radio_card(subject, heading, name=f"q{index}"))
    listed = await panel.seen.listed()
    assert [(request.heading, request.subject, request.kind) for request in listed] == HEADINGS
    for request in listed:
        assert request.label == ("Run" if request.kind == "command" or request.outside_sandbox else "Allow")


@pytest.mark.parametrize("change", [str, without_test_ids], ids=["test ids", "second route"])
async def test_approving_takes_the_once_option_wherever_it_is(panel, change):
    usual, turned = (ONCE, ALWAYS), (ALWAYS, ONCE)
    for texts, selected, picks in [(usual, 0, 0), (usual, 1, 1), (turned, 0, 1), (turned, None, 1)]:
        request = await panel.show_one(change(radio_card(texts=texts, selected=selected)))
        assert (request.kind, request.subject) == ("command", "npm test")
        roles = {choice.text: choice.role for choice in request.choices}
        assert roles == {ONCE: "once", ALWAYS: "wider", REFUSAL: "reject", "Skip": "other"}
        assert (await panel.seen.answer(request)).state == "clicked"
        assert await panel.js("$(':checked').value") == str(texts.index(ONCE))
        assert (await panel.clicks())[picks:] == ["Submit ↵"]


async def test_only_the_narrowest_text_is_once(panel):
    for once in ["Yes, allow", "Yes, allow this download", "是，仅允许本次", "예, 이번에만 허용"]:
        request = await panel.show_one(radio_card(texts=[*WIDER, once]))
        assert [choice.text for choice in request.choices if choice.role == "once"] == [once]
        assert [choice.text for choice in request.choices if choice.role == "wider"] == WIDER


@pytest.mark.parametrize("change", [str, without_test_ids], ids=["test ids", "second route"])
async def test_a_translated_card_is_answered(panel, change):
    choices = options(["是，并始终允许", "是，仅本次允许"], write_in="否（告诉智能体该怎么做）")
    card = takeover("允许运行此命令？", editor("npm test"), choices, submit="提交", skip="跳过")
    request = await panel.request_for(change(card).replace("Edit permission target", "编辑权限目标"))
    if change is str:
        assert (request.kind, request.subject) == ("command", "npm test")
        await panel.seen.answer(request)
        assert await panel.clicks() == ["是，仅本次允许2", "提交"]
    else:
        assert (request.kind, request.choice("once")) == ("unknown", None)


async def test_an_untranslatable_or_disabled_once_option_is_not_guessed(panel):
    await panel.put(radio_card("a", texts=["Ja, diesmal erlauben", "Ja, immer"]))
    await panel.put(radio_card("b", name="q2", selected=1).replace('value="0"', 'value="0" disabled'))
    assert [request.choice("once") for request in await panel.seen.listed()] == [None, None]


@pytest.mark.parametrize(
    "extra", ["permission-download-details", "permission-app-header", "subagent-permission-source"]
)
async def test_a_special_grant_is_no_routine_kind(panel, extra):
    request = await panel.request_for(takeover("Allow this?", marked(extra, "From a.test"), options([ONCE])))
    assert (request.kind, request.subject) == ("permission", "From a.test")


async def test_a_heading_that_is_drawn_like_prose_still_heads_its_card(panel):
    card = without_test_ids(radio_card("a.test", '<div class="prose"><p>Allow reading this URL?</p></div>'))
    request = await panel.request_for(card)
    assert (request.kind, request.subject) == ("url", "a.test")


async def test_a_nested_title_is_the_heading(panel):
    heading = "<svg></svg>" + marked("permission-title", "Allow reading this URL?", "span") + "<i>1 of 1</i>"
    assert (await panel.request_for(radio_card("a.test", heading))).kind == "url"


async def test_a_subject_that_may_not_be_all_is_in_doubt(panel):
    await panel.put(radio_card("npm test && r…"))
    await panel.put(radio_card("ls", name="q2", extra=marked("permission-trigger-command", "rm -rf x; ls")))
    await panel.put(radio_card("ls", name="q3", extra=marked("permission-trigger-command", "ls")))
    assert [bool(request.doubt) for request in await panel.seen.listed()] == [True, True, False]


async def test_a_path_card_tells_the_command_that_it_is_for(panel):
    trigger = marked("permission-trigger-command", "Requested by: cd a\nrm -rf b")
    before = await panel.request_for(radio_card("/srv", "Allow write access to this path?", extra=trigger))
    assert (before.kind, before.subject, before.causes[-1]) == ("path", "/srv", "cd a\nrm -rf b")
    await panel.js("test('permission-trigger-command').textContent = 'ls'")
    assert (await panel.seen.only()).id != before.id


async def test_a_subject_that_the_user_is_typing_is_followed_and_in_doubt(panel):
    before = await panel.request_for(radio_card("ls"))
    await panel.js("test('permission-target-editor').select()")
    await panel.tab.call("Input.insertText", text="rm -r")
    after = await panel.seen.only()
    assert (after.subject, bool(after.doubt)) == ("rm -r", True)
    assert after.id != before.id


@pytest.mark.parametrize(
    "then", ["0", "document.activeElement.blur()"], ids=["still there", "gone elsewhere"]
)
async def test_half_an_edit_stays_in_doubt_after_a_restart(panel, start_watching, then):
    await panel.put(radio_card("ls"))
    # As React does, so that neither the mirror nor the default value gives the edit away.
    await panel.js("""steps.oninput = ({ target }) => {
          target.defaultValue = $('pre').textContent = target.value;
        };
        test('permission-target-editor').select()""")
    await panel.tab.call("Input.insertText", text="rm -r")
    await panel.js(then)
    request = await (await start_watching()).only()
    assert (request.subject, request.doubt) == ("rm -r", "you are editing it in the IDE")


async def test_a_heading_says_whether_a_path_or_a_site_is_only_read(panel):
    for heading, subject, access in [
        ("Allow read access to this path?", "/srv", "read"),
        ("Allow writing to this file?", "/srv/my notes.md", "write"),
        ("Allow reading this URL?", "a.test", "read"),
        ("Allow executing actions on this URL?", "a.test", "write"),
    ]:
        request = await panel.show_one(radio_card(subject, heading))
        assert (request.subject, request.access, request.doubt) == (subject, access, "")


async def test_a_tools_arguments_are_told(panel):
    arguments = '{"sql": "DROP TABLE a"}'
    card = radio_card("db/execute", "Allow using this MCP tool?", extra=f"<pre>{arguments}</pre>")
    request = await panel.request_for(card)
    assert (request.kind, request.subject, request.arguments, request.doubt) == (
        "mcp",
        "db/execute",
        arguments,
        "",
    )


async def test_a_card_that_a_hook_forced_is_a_permission(panel):
    card = radio_card(extra="<p>Policy wants a person to see this</p>").replace(
        'value="1"', 'value="1" disabled'
    )
    assert (await panel.request_for(card)).kind == "permission"


async def test_a_button_that_grants_more_is_never_the_once_choice(open_panel):
    panel = await open_panel(click_deadline=0.5)
    request = await panel.show_one(inline_card(scopes=()).replace(">Allow<", ">Always allow<"))
    assert (request.choice("once"), request.choice("wider").text) == (None, "Always allow")
    request = await panel.show_one(inline_card(selected=0).replace(">Allow<", ">Allow in project<"))
    assert (await panel.seen.answer(request)).state != "clicked"
    assert await panel.clicks() == []
    remembered = "<label><input type='checkbox' checked>Don't ask again</label>"
    assert (
        await panel.show_one(box("Run command?", "<pre>ls</pre>", remembered, row("Reject", "Run")))
    ).doubt


async def test_the_poll_finds_a_value_that_was_set(open_panel):
    panel = await open_panel(poll=0.05)
    await panel.request_for(radio_card("ls"))
    await panel.js("test('permission-target-editor').value = 'pwd'")
    await panel.seen.appears("pwd")
    assert await panel.seen.subjects() == ["pwd"]


async def test_a_card_outside_the_root_counts_while_the_document_has_one(open_panel):
    panel = await open_panel(APP, "/c/one")
    request = await panel.request_for(radio_card(), "#outside")
    assert (request.subject, request.conversation) == ("npm test", "one")
    await panel.js("$('main').remove()")
    assert await panel.seen.listed() == []


async def test_a_card_in_a_shadow_root_is_answered(panel):
    card = radio_card(selected=1)
    await panel.seen.answer(
        await panel.request_for(f'<p><template shadowrootmode="open">{card}</template></p>')
    )
    assert await panel.clicks() == [f"{ONCE}1", "Submit ↵"]


async def test_an_inline_card_gets_the_once_scope_before_allow(panel):
    await panel.js("""window.pick = (picked) => document.querySelectorAll('[role=radio]')
        .forEach((radio) => (radio.ariaChecked = radio === picked))""")
    request = await panel.request_for(inline_card())
    assert (request.kind, request.label, request.subject) == ("command", "Run", "npm test")
    await panel.seen.answer(request)
    assert await panel.clicks() == [ONCE, "Allow"]


@pytest.mark.parametrize(("role", "pressed"), [("once", "Allow"), ("reject", "Deny")])
async def test_an_inline_card_without_scopes(panel, role, pressed):
    await panel.seen.answer(await panel.request_for(inline_card(scopes=())), role)
    assert await panel.clicks() == [pressed]


async def test_an_inline_card_outside_the_sandbox_is_no_routine_kind(panel):
    warning = marked("inline-permission-unsandboxed-warning", "Runs without the sandbox")
    request = await panel.request_for(inline_card(extra=warning))
    assert (request.kind, request.subject, request.detail) == (
        "permission",
        "npm test",
        "Runs without the sandbox",
    )


async def test_a_sub_agent_is_a_permission(panel):
    buttons = row(marked("subagent-deny", "Deny", "button"), marked("subagent-approve", "Allow", "button"))
    request = await panel.request_for(box("Run command?", "<pre>ls</pre>", buttons))
    assert (request.kind, request.subject) == ("permission", "Run command?\nls")
    await panel.seen.answer(request, "reject")
    assert await panel.clicks() == ["Deny"]
