"""A panel that waits is never shown as all clear."""

import pytest

from agaa_tui.config.profile import Labels, Profile, Selectors
from tests.cdp.markup import box, marked, radio_card, ran_card, row, run_card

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


async def test_a_new_label_beside_a_refusal_is_unknown(panel):
    request = await panel.request_for(run_card(run="Execute"))
    assert (request.kind, request.choice("once")) == ("unknown", None)
    assert "npm test" in request.subject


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
