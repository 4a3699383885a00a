import pytest

from tests.cdp.markup import ALWAYS, ONCE, REFUSAL, marked, options, row, takeover

SHAPES = ["question", "inline-question"]
STORES = ["Redis", "Postgres", "Memory"]


async def given(replica):
    return [(answer["button"], answer["options"], answer["note"]) for answer in await replica.answers()]


async def test_a_card_without_a_permissions_parts_is_a_question_whatever_it_says(panel):
    request = await panel.request_for(takeover("Allow running this command?", options([ONCE, ALWAYS])))
    assert (request.kind, request.subject) == ("question", "Allow running this command?")
    assert [choice.role for choice in request.choices] == ["option", "option", "write_in", "reject"]


@pytest.mark.parametrize("shape", SHAPES)
async def test_a_question_gets_exactly_the_answer_given(replica, seen, shape):
    for number, (fields, wanted, note) in enumerate(
        [
            ({}, ["Postgres"], ""),
            ({"selected": 0}, ["Memory"], ""),
            ({"selected": 0}, ["Other"], "SQLite, <b>please</b>"),
            ({"multi": True, "selected": 1}, ["Redis", "Memory"], ""),
            ({"multi": True}, ["Redis", "Other"], "and files"),
        ]
    ):
        question = f"Which store for shop {number}?"
        await replica.show(shape, question, options=STORES, **fields)
        request = await seen.only()
        assert (request.kind, request.subject, request.multi_select) == (
            "question",
            question,
            "multi" in fields,
        )
        assert (await seen.answer(request, *wanted, note=note)).state == "clicked"
        assert (await given(replica))[number:] == [("Submit", wanted, note)]
        assert await seen.listed() == []


@pytest.mark.parametrize("shape", SHAPES)
async def test_a_question_can_be_skipped(replica, seen, shape):
    await replica.show(shape, "Which store?", options=STORES)
    await seen.answer(await seen.only(), "reject")
    assert await given(replica) == [("Skip", [], "")]


async def test_each_page_is_a_request(replica, seen):
    await replica.show("question", pages=[{"subject": "Which?", "options": STORES}] * 2)
    for page, store in (("1 of 2", "Redis"), ("2 of 2", "Memory")):
        request = await seen.only()
        assert (request.page, request.clicked) == (page, False)
        await seen.answer(request, store)
    assert await given(replica) == [("Continue", ["Redis"], ""), ("Submit", ["Memory"], "")]


async def test_options_that_are_digits_keep_their_text(panel):
    labels = "".join(f'<label><input type="radio" name="n"><span>{digit}</span></label>' for digit in "248")
    card = marked(
        "inline-card", f"<p>How many workers?</p>{labels}{marked('inline-card-submit', 'Submit', 'button')}"
    )
    assert [choice.text for choice in (await panel.request_for(card)).choices] == ["2", "4", "8"]


async def test_a_question_with_only_a_text_box(panel):
    submit = '<button data-testid="inline-card-submit" disabled>Submit</button>'
    box = "<textarea oninput=\"test('inline-card-submit').disabled = false\"></textarea>"
    request = await panel.request_for(marked("inline-card", f"<p>Name it?</p>{box}{row(submit)}"))
    await panel.seen.answer(request, "write_in", note="limiter")
    assert (await panel.js("$('textarea').value"), await panel.clicks()) == ("limiter", ["Submit"])


async def test_a_refusal_carries_its_note(replica, seen):
    await replica.show("radio", "npm i")
    request = await seen.only()
    assert request.choice("reject").takes_note
    await seen.answer(request, "reject", note="Use pnpm")
    assert await given(replica) == [("Submit", [REFUSAL], "Use pnpm")]


async def test_a_note_that_the_card_cannot_take_is_not_dropped_silently(replica, start_watching):
    await replica.show("radio", "npm i")
    await replica.js("document.querySelector('label textarea').remove()")
    seen = await start_watching(click_deadline=1.0)
    result = await seen.answer(await seen.only(), "reject", note="Use pnpm")
    assert (result.state, result.reason) == ("no_choice", "the card has no box for the note")
    assert (await replica.answers(), (await seen.only()).clicked) == ([], False)
