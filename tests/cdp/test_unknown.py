"""A panel that waits is never shown as all clear."""

import pytest

from agaa_tui.config.profile import Labels, Profile, Selectors
from tests.cdp.markup import APP, box, marked, prose, radio_card, ran_card, row, run_card, shell_line

WAITING = "<div id='waiting'>Waiting for user input</div>"
NEW_CARD = box("Deploy to staging?", row("Not now", "Ship it"))
EDIT_BAR = box("2 Files With Changes", row("Reject all", "Accept all"))
PERSON_ONLY = [
    "declared-permissions-modal",
    "computer-permissions-card",
    "new-sidecar-oauth-consent-prompt",
    "terminal-password-prompt-blocked",
    "webview-prompt-card",
    "external-link-confirm-modal",
]


@pytest.mark.parametrize(
    "html",
    [
        NEW_CARD + WAITING,
        ran_card() + WAITING + NEW_CARD,
        box("Needs your approval", "<p>Deploy to staging?</p>", row("Not now", "Ship it")),
        f"<div>{ran_card()}{NEW_CARD}</div><div><span>Waiting for approval from you…</span></div>",
        marked("interaction-takeover-card", NEW_CARD),
    ],
)
async def test_an_unrecognised_card_is_listed_and_can_be_pressed(panel, html):
    request = await panel.request_for(html)
    assert (request.kind, request.choice("once")) == ("unknown", None)
    assert "Deploy to staging?" in request.subject
    assert [choice.text for choice in request.choices] == ["Not now", "Ship it"]
    await panel.seen.answer(request, "Ship it")
    assert await panel.clicks() == ["Ship it"]


RADIOS = "".join(
    f'<label><input type="radio" name="r">{text}</label>' for text in ("Ja, einmal", "Ja, immer")
)
# name: (markup, a part of the subject, the choice to press)
UNFAMILIAR = {
    "a new yes": (box("Run command?", "<pre>make</pre>", row("Reject", "Execute")), "make", "Execute"),
    "a new pair": (box("Run command?", "<pre>make</pre>", row("Decline", "Approve")), "make", "Approve"),
    "another language": (box("Выполнить?", "<pre>make</pre>", row("Отмена", "Пуск")), "make", "Пуск"),
    "no question": (box("Befehl ausführen", "<pre>make</pre>", row("Nein", "Los")), "make", "Los"),
    "an error": (box("Something went wrong", row("Try again")), "went wrong", "Try again"),
    "an alert": (f'<div role="alert">{box("Agent abgebrochen", row("Nochmal"))}</div>', "Agent", "Nochmal"),
    "a renamed plan": (box("Implementation Plan", row("Start building", "Open")), "Plan", "Start building"),
    "a plan by another name": (box("Next steps", row("Proceed", "Open")), "Next steps", "Proceed"),
    "a yes that is usually idle": (box("Visit a.test?", row("Cancel", "Open")), "a.test", "Open"),
    "links": (box("Push to main?", '<div><a href="#">Hold on</a><a href="#">Go</a></div>'), "Push", "Go"),
    "plain elements": (box("Run command?", "<pre>ls</pre><div><i>Reject</i><i>Run</i></div>"), "ls", "Run"),
    "icons": (
        box("Run it?", row(*(f'<button aria-label="{name}"><svg/></button>' for name in ("Nope", "Sure")))),
        *("Run it?", "Sure"),
    ),
    "a block with a Run and no refusal": (
        box("Run this command?", "<pre>make</pre>", row("Copy", "Run")),
        *("make", "Run"),
    ),
    "Accept under strange words": (
        box("Type into psql", shell_line("psql"), row("Reject", "Accept")),
        "psql",
        "Accept",
    ),
    "Accept with no sign of a file": (box("New terms of use", row("Reject", "Accept")), "terms", "Accept"),
    "a scope in a menu": (
        box("Allow it?", "<select><option>Yes</option><option>No</option></select>", row("Skip", "Submit")),
        *("Allow it?", "Submit"),
    ),
    "a yes that warns": (run_card("make", run="Run outside sandbox"), "make", "Run outside sandbox"),
    "Continue for another reason": (
        box("The agent wants to wipe the disk", row("Continue")),
        "wipe",
        "Continue",
    ),
}


async def test_whatever_looks_like_a_prompt_is_listed_with_a_reason_and_can_be_pressed(panel):
    for name, (html, shown, choice) in UNFAMILIAR.items():
        listed = await panel.show(prose("One moment.") + ran_card() + html)
        assert [(request.kind, request.choice("once")) for request in listed] == [("unknown", None)], name
        assert shown in listed[0].subject, name
        assert listed[0].unrecognised.endswith("."), name
        await panel.seen.answer(listed[0], choice)
        assert await panel.clicks() == [choice], name


async def test_options_without_a_known_submit_say_which_button_follows(panel):
    request = await panel.request_for(
        box("Erlauben?", "<textarea>make</textarea>", RADIOS, row("Weiter", "Senden"))
    )
    assert (request.kind, request.subject) == ("unknown", "Erlauben?\nmake")
    await panel.seen.answer(request, "Ja, einmal → Senden")
    assert await panel.clicks() == ["Ja, einmal", "Senden"]


async def test_a_radio_card_with_every_id_renamed_is_listed_also_beside_the_root(open_panel):
    panel = await open_panel(APP, "/c/one")
    card = radio_card("make").replace('id="', 'id="x').replace("Edit permission", "The")
    for into in ("#steps", "#outside"):
        request = await panel.request_for(card, into)
        assert (request.kind, request.choice("once"), request.causes) == ("unknown", None, ("make",))
        await panel.js(f"$('{into}').replaceChildren()")


@pytest.mark.slow
async def test_a_card_whose_yes_stays_disabled_is_listed_in_the_end(panel):
    await panel.put(run_card(run='<button id="run" disabled>Run</button>'))
    assert (await panel.seen.listed(), panel.seen.targets[0].activity) == ([], "waiting")
    stalled = await panel.seen.appears("npm test")
    assert ([choice.text for choice in stalled.choices], "disabled" in stalled.doubt) == (["Reject"], True)
    await panel.js("run.disabled = false")
    ready = await panel.seen.only()
    assert (ready.doubt, ready.choice("once").text) == ("", "Run")


async def test_a_card_that_is_unmounted_while_the_panel_waits_leaves_a_request(panel):
    await panel.put(WAITING + run_card("git push --force"))
    held = await panel.seen.only()
    await panel.js("steps.lastChild.remove()")
    left = await panel.seen.only()
    assert (held.kind, left.kind, panel.seen.targets[0].activity) == ("command", "unknown", "waiting")
    assert panel.seen.reports[-2:] == [[held.id], [left.id]]


async def test_the_replicas_unrecognised_card(replica, seen):
    await replica.call("fill", 3)
    await replica.show("waiting", "Deploy?", buttons=["No", "Go"])
    await seen.answer(await seen.only(), "Go")
    assert [answer["button"] for answer in await replica.answers()] == ["Go"]
    assert await seen.listed() == []


@pytest.mark.parametrize(
    "html",
    [WAITING, "<p><span>Waiting for</span> <span>user input</span></p>", "<p>1 Step Requires Input</p>"],
)
async def test_a_waiting_text_alone_is_listed_until_it_goes(panel, html):
    request = await panel.request_for(html)
    assert (request.kind, request.choices) == ("unknown", ())
    await panel.js("steps.firstChild.textContent = 'Generating'")
    assert await panel.seen.listed() == []


async def test_the_buttons_of_a_finished_step_are_not_offered(panel):
    history = (
        box("Ran command", "<pre>$ ls</pre>", row("Relocate"))
        + '<button aria-expanded="false">Thought</button>'
    )
    assert (await panel.request_for(history + WAITING)).choices == ()


@pytest.mark.parametrize("html", [run_card(), radio_card(), box("Edit a.ts", row("Reject", "Accept"))])
async def test_a_recognised_prompt_explains_the_waiting(panel, html):
    assert (await panel.request_for(html + WAITING)).kind != "unknown"
    assert len(panel.seen.ever) == 1


async def test_an_edit_bar_does_not_hide_an_unrecognised_card(panel):
    await panel.put(EDIT_BAR, "#below")
    await panel.put(NEW_CARD + WAITING)
    assert sorted(request.kind for request in await panel.seen.listed()) == ["edit", "unknown"]


async def test_an_edit_bar_alone_explains_the_waiting(panel):
    assert (await panel.request_for(EDIT_BAR + WAITING)).kind == "edit"


async def test_a_prompt_does_not_hide_an_unreadable_card_beside_it(panel):
    await panel.put(run_card() + marked("interaction-takeover-card", NEW_CARD))
    assert sorted(request.kind for request in await panel.seen.listed()) == ["command", "unknown"]


async def test_an_error_card_in_another_language_is_unknown(panel):
    card = box("Agent abgebrochen", row("Schließen", marked("retry-button", "Wiederholen", "button")))
    request = await panel.request_for(card)
    assert (request.kind, [choice.text for choice in request.choices]) == (
        "unknown",
        ["Schließen", "Wiederholen"],
    )


async def test_cards_for_a_person_are_unknown_whatever_they_hold(panel):
    await panel.put("".join(marked(name, run_card(name)) for name in PERSON_ONLY))
    await panel.put(
        box("Bad certificate", marked("browser-cert-proceed-button", "Proceed", "button")), "#outside"
    )
    listed = await panel.seen.listed()
    assert [(request.kind, request.choice("once")) for request in listed] == [("unknown", None)] * 7
    assert not any(request.unrecognised or request.texts for request in listed)
    assert all(name in request.subject for name, request in zip([*PERSON_ONLY, "Bad"], listed, strict=True))


async def test_a_button_that_spends_money_is_never_offered(panel):
    await panel.put(box("Out of tokens", row("Later", "Enable Overages")) + WAITING)
    assert "Enable Overages" not in [choice.text for choice in (await panel.seen.only()).choices]


async def test_the_users_profile_teaches_new_roots_and_labels_and_names_a_bad_selector(open_panel):
    profile = Profile(Labels(run=("Ausführen",)), Selectors(root=("#new", "[broken")))
    panel = await open_panel(f'<div id="new">{run_card(run="Ausführen")}</div>', profile=profile)
    request = await panel.seen.only()
    assert (request.kind, request.label) == ("command", "Ausführen")
    assert "'[broken'" in panel.seen.fault


def listbox(*labels):
    items = "".join(f'<li role="option">{label}<kbd>1</kbd></li>' for label in labels)
    return f'<ul role="listbox">{items}</ul>'


async def test_answers_in_a_list_are_listed_and_can_be_pressed(panel):
    request = await panel.show_one(
        box("Run <code>make</code>", listbox("Allow once", "Always Allow", "Deny"))
    )
    assert (request.kind, request.choice("once")) == ("unknown", None)
    await panel.seen.answer(request, "reject")
    assert await panel.clicks() == ["Deny1"]


async def test_a_list_of_settings_or_of_files_is_no_prompt(panel):
    assert await panel.show(box("Ran command", shell_line("ls"), listbox("Allow", "Deny"))) == []
    assert await panel.show(box("Which model?", listbox("Fast", "Thorough"))) == []


async def test_icons_whose_spoken_names_say_yes_and_no_are_listed(panel):
    icons = (f'<button aria-label="{name}"><svg/></button>' for name in ("Decline step", "Approve step"))
    request = await panel.show_one(f"<div><code>make</code>{row(*icons)}</div>")
    assert [choice.text for choice in request.choices] == ["Decline step", "Approve step"]


async def test_a_count_of_folded_prompts_is_listed(panel):
    for text in ("1 approval needed", "3 actions need your attention", "2 pending approvals"):
        assert len(await panel.show(f'<button aria-expanded="false">{text}</button>')) == 1, text
    assert await panel.show('<button aria-expanded="false">3 steps pending</button>') == []
