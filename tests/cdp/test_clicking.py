"""A click lands only on what was judged, in time, and once."""

import asyncio
import itertools
import json
import threading

import pytest

from agaa_tui.config.profile import Labels, Profile
from agaa_tui.model import Answer, Choice
from tests.cdp.markup import ALWAYS, ONCE, radio_card, ran_card, run_card, waiting_step
from tests.cdp.watching import settings
from tests.support.waiting import until

SUBMIT = "test('interaction-continue-button')"


CHANGES = [
    (run_card("ls"), "$('pre').lastChild.data = 'rm -rf /'"),
    (run_card("ls"), "$('pre').firstChild.textContent = '/etc'"),
    (run_card("ls"), "steps.querySelector('span').textContent = 'Send command input?'"),
    (run_card("ls"), "steps.firstChild.replaceWith(steps.firstChild.cloneNode(true))"),
    (run_card("ls"), "steps.querySelector('button:last-child').disabled = true"),
    (run_card("ls"), "steps.firstChild.remove()"),
    (radio_card("ls"), "test('permission-target-editor').value = 'rm -rf /'"),
    (radio_card("ls"), "test('ask-question-header-text').textContent = 'Allow this outside the sandbox?'"),
    (waiting_step("ls -a") + radio_card("ls"), "$('pre').append(' && rm -rf /')"),
    (run_card("ls"), "document.styleSheets[0].insertRule('#steps button { display: none }')"),
]


async def test_a_prompt_that_changed_is_not_clicked(panel):
    await panel.put("<style></style>", "head")
    for html, change in CHANGES:
        request = await panel.show_one(html)
        await panel.js(change)
        assert (await panel.seen.answer(request)).state == "stale", change
        assert await panel.clicks() == []
        assert request.id not in [listed.id for listed in await panel.seen.listed()]


DOUBTS = [
    (run_card("ls").replace("</pre>", '</pre><input type="checkbox">'), "$('#steps input').checked = true"),
    (run_card("ls"), "$('pre').insertAdjacentHTML('afterend', '<button>Show 3 more lines</button>')"),
    (
        run_card("ls").replace("ls</pre>", "<b>ls</b> <i>-a</i></pre>"),
        "document.styleSheets[0].insertRule('#steps i { display: none }')",
    ),
]


@pytest.mark.parametrize(("html", "change"), DOUBTS)
async def test_a_doubt_that_arises_after_the_verdict_stops_the_click(panel, html, change):
    await panel.put("<style></style>", "head")
    request = await panel.show_one(html)
    assert not request.doubt
    await panel.js(change)
    assert (await panel.seen.answer(request)).state == "stale"
    assert await panel.clicks() == []
    doubted = await panel.seen.only()
    assert doubted.doubt
    assert (await panel.seen.answer(doubted)).state == "clicked"


async def test_a_doubt_that_arises_between_pick_and_submit_stops_the_submit(panel):
    request = await panel.request_for(radio_card("ls", selected=1))
    fold = "<button>Show 3 more lines</button>"
    await panel.js(f"steps.onchange = () => $('pre').parentNode.insertAdjacentHTML('afterend', '{fold}')")
    assert (await panel.seen.answer(request)).state == "stale"
    assert await panel.clicks() == [f"{ONCE}1"]
    still = await panel.seen.only()
    assert (bool(still.doubt), still.clicked) == (True, False)


async def test_a_click_that_waited_for_a_busy_window_is_dropped(open_panel, site):
    panel = await open_panel(click_deadline=0.05)
    request = await panel.request_for(run_card())
    blocked, released = threading.Event(), threading.Event()
    site.actions["/block"] = lambda: (blocked.set(), released.wait(30))
    busy = asyncio.create_task(
        panel.js("const x = new XMLHttpRequest(); x.open('POST', '/block', false); x.send()")
    )
    await until(blocked.is_set)
    asyncio.get_running_loop().call_later(0.3, released.set)
    assert (await panel.seen.answer(request)).state in ("late", "lost")
    await busy
    assert not (await panel.seen.only()).clicked
    assert await panel.clicks() == []


@pytest.mark.parametrize("shift", [-3_600_000, 3_600_000])
async def test_the_pages_own_scripts_cannot_move_the_deadline(panel, shift):
    await panel.js(
        f"const now = Date.now; Date.now = () => now() + {shift}; HTMLElement.prototype.click = null"
    )
    await panel.seen.answer(await panel.request_for(run_card()))
    assert await panel.clicks() == ["Run"]


@pytest.mark.parametrize("shape", ["run", "radio", "inline"])
async def test_a_prompt_that_ignores_its_click_takes_another_only_from_a_person(replica, seen, shape):
    await replica.show(shape, "ls", ignore=True)
    request = await seen.only()
    results = await asyncio.gather(seen.answer(request), seen.answer(request))
    assert sorted(result.state for result in results) == ["clicked", "stale"]
    still = await seen.only()
    assert (still.id, still.clicked) == (request.id, True)
    assert (await seen.answer(request)).state == "stale"
    assert len(await replica.answers()) == 1
    assert (await seen.answer(request, again=True)).state == "clicked"
    assert len(await replica.answers()) == 2


@pytest.mark.parametrize("shape", ["run", "radio", "inline"])
async def test_a_new_request_in_reused_nodes_is_new(replica, seen, shape):
    await replica.queue(*({"shape": shape, "subject": each, "reuse": each != "a"} for each in "aba"))
    for subject in "aba":
        request = await seen.only()
        assert (request.subject, request.clicked) == (subject, False)
        await seen.answer(request)
    assert [answer["subject"] for answer in await replica.answers()] == list("aba")


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("window.card = steps.firstChild; card.remove()", "steps.append(card)"),
        ("steps.hidden = true", "steps.hidden = false"),
        (
            "window.run = $('#steps button:last-child'); run.textContent = 'Sending'",
            "run.textContent = 'Run'",
        ),
        ("window.card = steps.firstChild; card.remove()", "steps.append(card.cloneNode(true))"),
    ],
)
async def test_a_card_that_is_back_at_once_is_the_same_request(panel, away, back):
    request = await panel.request_for(run_card())
    await panel.seen.answer(request)
    await panel.js(f"{away}; new Promise(requestAnimationFrame).then(() => {{ {back} }})")
    again = await panel.seen.only()
    assert (again.id, again.clicked) == (request.id, True)
    assert (await panel.seen.answer(again)).state == "stale"
    assert await panel.clicks() == ["Run"]


async def test_only_a_new_finished_step_makes_the_same_card_a_new_request(panel):
    for redraw, is_new in [
        (ran_card("npm test") + run_card(), False),
        (ran_card("npm test") + "<p>Could not send</p>" + run_card(), False),
        (ran_card("npm test") * 2 + run_card(), True),
    ]:
        request = await panel.show_one(ran_card("npm test") + run_card())
        await panel.js(f"steps.onclick = () => {{ steps.innerHTML = {json.dumps(redraw)} }}")
        await panel.seen.answer(request)
        back = await panel.seen.only()
        assert (back.id != request.id, back.clicked) == (is_new, not is_new), redraw


async def test_a_card_whose_step_goes_first_is_not_clicked_again(panel):
    request = await panel.request_for(waiting_step("ls && pwd") + radio_card("ls"))
    await panel.seen.answer(request)
    await panel.js("steps.firstChild.remove()")
    assert (await panel.seen.only()).clicked


async def test_the_same_error_again_is_a_new_failure(replica, seen):
    await replica.queue({"shape": "error"}, {"shape": "error"})
    await seen.answer(await seen.only())
    assert not (await seen.only()).clicked


async def test_a_subject_that_changes_between_pick_and_submit_is_stale(panel):
    request = await panel.request_for(radio_card("ls", selected=1))
    await panel.js("steps.onchange = () => { test('permission-target-editor').value = 'rm -rf /' }")
    assert (await panel.seen.answer(request)).state == "stale"
    assert await panel.clicks() == [f"{ONCE}1"]


@pytest.mark.parametrize(
    "redraw", ["reset()", "steps.replaceChildren(steps.firstChild.cloneNode(true)); reset()"]
)
async def test_a_subject_that_changes_and_resets_the_pick_is_stale(panel, redraw):
    await panel.js("window.reset = () => { $('#ask-opt-q1-1').checked = true }")

    async def outcome_if_it_becomes(subject):
        request = await panel.show_one(radio_card("ls", selected=1))
        change = f"$('textarea').textContent = $('pre').textContent = '{subject}'"
        await panel.js(f"steps.onchange = () => {{ {change}; {redraw} }}")
        state = (await panel.seen.answer(request)).state
        await panel.js("steps.onchange = null")
        assert await panel.clicks() == [f"{ONCE}1"]
        return state

    assert await outcome_if_it_becomes("ls; rm -rf /") == "stale"
    # Any other text could be the next request, until a card has shown that a pick submits nothing.
    await panel.seen.answer(await panel.show_one(radio_card("pwd", selected=1)))
    assert await outcome_if_it_becomes("rm -rf /") == "stale"


async def test_a_clicked_prompt_that_turns_busy_and_comes_back_is_the_same(panel):
    request = await panel.request_for(
        run_card(run='<button id="run" onclick="this.disabled = true">Run</button>')
    )
    await panel.seen.answer(request)
    assert await panel.seen.listed() == []
    await panel.js("run.disabled = false")
    back = await panel.seen.only()
    assert (back.id, back.clicked) == (request.id, True)


async def test_a_click_is_remembered_when_the_watcher_is_replaced(panel):
    request = await panel.request_for(run_card())
    await panel.seen.answer(request)
    await panel.put(run_card("pwd", run="Execute"))
    panel.seen.source.configure(settings(Profile(labels=Labels(run=("Execute",)))))
    await panel.seen.appears("pwd")
    assert (await panel.seen.answer(request)).reason == "it was already clicked"
    assert await panel.clicks() == ["Run"]


async def test_a_choice_that_is_not_offered_is_not_pressed(panel):
    request = await panel.request_for(radio_card())
    for choices in [(), (Choice(ALWAYS, "once"),), (Choice(ONCE, "once"), Choice(ALWAYS, "wider"))]:
        assert (await panel.seen.source.answer(request, Answer(choices), again=False)).state == "no_choice"
    assert await panel.clicks() == []


async def test_no_submit_follows_a_pick_that_the_card_acted_on(panel):
    for when, reaction in itertools.product(
        ["(then) => then()", "queueMicrotask", "setTimeout", "(then) => setTimeout(then, 25)"],
        [
            "test('interaction-takeover-card').remove()",
            "test('permission-target-editor').value = 'rm -rf /'",
            f"{SUBMIT}.disabled = true",
            f"{SUBMIT}.className = 'loading'",
        ],
    ):
        request = await panel.show_one(radio_card(selected=1))
        await panel.js(f"steps.onchange = () => ({when})(() => {{ {reaction} }})")
        await panel.seen.answer(request)
        assert await panel.clicks() == [f"{ONCE}1"], (when, reaction)


async def test_submit_waits_for_a_page_that_commits_a_moment_later(panel):
    request = await panel.request_for(radio_card(selected=1))
    await panel.js(f"""window.state = 'wider';
        steps.onchange = () => setTimeout(() => (state = 'once'), 25);
        {SUBMIT}.onclick = () => (window.sent = state)""")
    await panel.seen.answer(request)
    assert await panel.js("sent") == "once"


@pytest.mark.parametrize(
    "resist",
    [
        "steps.onclick = () => false",
        "steps.onchange = () => setTimeout(() => ($('[value=\"1\"]').checked = true))",
    ],
)
async def test_a_wider_grant_that_stays_selected_is_never_submitted(open_panel, resist):
    panel = await open_panel(click_deadline=0.6)
    request = await panel.request_for(radio_card(selected=1))
    await panel.js(resist)
    await panel.seen.answer(request)
    assert "Submit ↵" not in await panel.clicks()
    assert (await panel.seen.only()).id == request.id


async def test_submit_that_waits_for_a_choice_is_pressed_after_it(panel):
    await panel.put(radio_card(selected=None).replace(">Submit", " disabled>Submit"))
    await panel.js(f"steps.onchange = () => setTimeout(() => ({SUBMIT}.disabled = false), 100)")
    await panel.seen.answer(await panel.seen.only())
    assert await panel.clicks() == [f"{ONCE}1", "Submit ↵"]


async def test_a_halt_between_pick_and_submit_leaves_the_request_open(panel):
    request = await panel.request_for(radio_card(selected=1))
    await panel.js("steps.onclick = () => false")
    answering = asyncio.create_task(panel.seen.answer(request))
    await until(panel.clicks)
    panel.seen.source.halt()
    assert (await answering).state == "late"
    await panel.js("steps.onclick = null")
    assert (await panel.seen.answer(await panel.seen.only())).state == "clicked"
    assert (await panel.clicks()).count("Submit ↵") == 1


async def test_watching_and_answering_leave_no_trace(panel, start_watching):
    await panel.put(f'<div style="height: 5000px"></div>{run_card()}{radio_card("pwd", selected=1)}')
    await panel.js("""$('[contenteditable]').focus({ preventScroll: true });
        window.traces = [];
        new MutationObserver((records) => traces.push(...records.map((record) => record.type)))
          .observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
        for (const type of ['focus', 'blur', 'scroll']) addEventListener(type, () => traces.push(type), true);
        window.names = null; names = Object.getOwnPropertyNames(window)""")
    seen = await start_watching(poll=0.05)
    for request in await seen.listed():
        await seen.answer(request)
    assert sorted(await panel.clicks()) == ["Run", "Submit ↵", f"{ONCE}1"]
    await panel.js("new Promise(requestAnimationFrame)")
    new_names = "Object.getOwnPropertyNames(window).filter((name) => !names.includes(name))"
    assert await panel.js(f"[traces, scrollY, document.activeElement.role, {new_names}]") == [
        [],
        0,
        "textbox",
        [],
    ]
