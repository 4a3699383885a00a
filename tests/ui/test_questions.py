from agaa_tui.model import Choice

OPTIONS = (
    *(Choice(text, "option") for text in ("Postgres", "SQLite", "Redis")),
    Choice("Other", "write_in", takes_note=True),
    Choice("Skip", "reject"),
)


def ask(ui, subject="Which store?", **fields):
    return ui.show(subject, kind="question", label="Submit", choices=OPTIONS, **fields)


async def test_single_choice(ui):
    await ask(ui)
    await ui.press("a", "j", "enter")
    await ui.answered(("Which store?", "SQLite"))


async def test_several_choices_with_words_of_ones_own(ui):
    await ask(ui, multi_select=True)
    await ui.press("a", "space", "2", "3", "2")
    await ui.sees("[x] Postgres", "[ ] SQLite", "[x] Redis")
    await ui.press("4", *"a jq file", "enter")
    await ui.answered(("Which store?", "Postgres", "Redis", "Other"))
    assert ui.source.answers[0][1].note == "a jq file"


async def test_a_write_in_is_never_sent_empty(ui):
    await ask(ui)
    await ui.press("a", "j", "j", "j", "enter", "enter")
    assert not ui.source.answers
    await ui.press(*"DuckDB", "enter")
    await ui.answered(("Which store?", "Other"))
    assert ui.source.answers[0][1].note == "DuckDB"


async def test_the_selection_follows_a_paged_question(ui):
    first = await ask(ui, page="1 of 2")
    await ui.show("ls")
    ui.source.withdraw(first)
    await ask(ui, "And for the cache?", page="2 of 2")
    await ui.sees("Question 2 of 2")
    await ui.press("a", "3", "enter")
    await ui.answered(("And for the cache?", "Redis"))


async def test_the_mouse_picks_and_sends(ui):
    await ask(ui)
    await ui.press("a")
    await ui.sees("3 Redis")
    await ui.pilot.click(offset=await ui.place_of("3 Redis"))
    assert not ui.source.answers
    await ui.pilot.click(offset=await ui.place_of("enter"))
    await ui.answered(("Which store?", "Redis"))
