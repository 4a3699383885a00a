"""A key never answers something other than what the user was looking at, and page text stays text."""

import asyncio

import pytest

from agaa_tui.model import Choice, Conversation
from agaa_tui.ui import key_guard
from tests.support.memory import RADIO
from tests.support.waiting import until

HOSTILE = "ls [/tmp] [$HOME] [@click=app.quit]x[/] \x1b[2J\u202e\u200b"


async def test_the_selection_stays_when_rows_come_and_go(ui):
    first = await ui.show("echo one")
    await ui.show("echo two")
    await ui.show("echo three")
    await ui.press("j")
    ui.source.withdraw(first)
    await ui.show("echo four")
    await ui.press("a")
    await ui.answered(("echo two", "Run"))


async def test_a_request_that_just_took_the_selection_takes_no_key(ui, monkeypatch):
    first = await ui.show("echo one")
    await ui.show("echo two")
    monkeypatch.setattr(key_guard, "SETTLE", 60)
    ui.source.withdraw(first)
    await ui.sees("$ echo two")
    for key in "arAHmMRoiS":
        await ui.press("g")
        await ui.loses("just changed")
        await ui.press(key)
        await ui.sees("just changed")
    assert ui.state().mode.name == "manual"
    assert not ui.source.answers
    assert not ui.app.engine.snapshot().rules


async def test_a_key_just_ahead_of_the_repaint_answers_nothing_else(ui):
    first = await ui.show("echo one")
    ui.source.withdraw(first)
    ui.source.add("echo two")
    ui.type_at_once("a")
    await ui.sees("$ echo two")
    assert not ui.source.answers


@pytest.mark.slow
async def test_a_held_down_key_answers_one_request(ui, monkeypatch):
    monkeypatch.setattr(key_guard, "LONGEST_DELAY", 60)
    monkeypatch.setattr(key_guard, "LOOK_AHEAD", 0.5)
    for word in ("one", "two", "three"):
        await ui.show(f"echo {word}")
    await ui.press("a")
    await ui.sees("$ echo two")
    await asyncio.sleep(key_guard.REPEAT_GAP)  # The keyboard's delay before it repeats.
    await ui.settle()
    ui.type_at_once("aaaa")
    await ui.sees("repeated key")
    await until(lambda: not ui.app.actions._running)
    assert ui.source.pressed == [("echo one", "Run")]
    await ui.press("a")
    await ui.answered(("echo one", "Run"), ("echo two", "Run"))


async def test_neither_enter_nor_a_click_approves(ui):
    await ui.show("echo one")
    await ui.show("echo two")
    await ui.pilot.click(offset=await ui.place_of("echo two"), times=2)
    await ui.sees("$ echo two")
    await ui.press("enter", "enter")
    assert not ui.source.answers
    await ui.pilot.click(offset=await ui.place_of("a approve"))
    await ui.answered(("echo two", "Run"))


async def test_a_key_in_another_pane_first_shows_the_request(ui):
    await ui.show("ls")
    await ui.press("3", "a")
    await ui.sees("$ ls", "Read it, then press again")
    assert not ui.source.answers


async def test_a_note_typed_ahead_of_its_dialog_presses_no_key(ui):
    await ui.show("npm install", choices=RADIO)
    ui.type_at_once([*"Rparq", "enter"])
    await ui.answered(("npm install", RADIO[2].text))
    assert ui.source.answers[0][1].note == "parq"


@pytest.mark.parametrize(("subject", "opening", "closing"), [("rm -rf ~", "a", "y"), ("ls", "R", "a")])
async def test_a_dialog_never_answers_the_next_request(ui, subject, opening, closing):
    first = await ui.show(subject, choices=RADIO)
    await ui.show("rm -rf /")
    await ui.press(opening)
    ui.source.withdraw(first)
    await ui.sees("was answered or has changed")
    await ui.press(closing, "enter", "escape")
    await ui.sees("$ rm -rf /")
    assert not ui.source.answers


async def test_the_palette_answers_only_what_was_in_view_when_it_opened(ui):
    first = await ui.show("echo one")
    await ui.show("echo two")
    await ui.press("ctrl+p", *"approve once")
    ui.source.withdraw(first)
    await until(lambda: len(ui.app.main.pending.items) == 1)
    await ui.sees("Approve once")
    await ui.press("enter")
    await ui.sees("just changed")
    assert not ui.source.answers


async def test_page_text_is_neither_markup_nor_an_escape(wide):
    ui = wide

    async def shows_it_as_text():
        await ui.sees("ls [/tmp] [$HOME]")
        assert all(row.isprintable() for row in (line.replace("\xa0", " ") for line in ui.rows()))

    ui.source.set_target(window=HOSTILE, workspace=HOSTILE, waiting=(Conversation("c2", HOSTILE),))
    choices = (Choice(HOSTILE, "once"), Choice(HOSTILE + "!", "reject", takes_note=True))
    await ui.show(
        HOSTILE,
        label=HOSTILE,
        heading=HOSTILE + "?",
        detail=HOSTILE + ".",
        choices=choices,
        said=HOSTILE,
        summary=HOSTILE,
        arguments=HOSTILE,
        diff=f"+++ {HOSTILE}\n+{HOSTILE}",
        folder=HOSTILE,
    )
    await ui.sees(r"\x1b[2J\u202e\u200b")
    for keys in ("o", "R", "a", "2", "j", "1H", "M", "1r", "3", "s"):
        await ui.press(*keys)
        await shows_it_as_text()
        if ui.app.screen is not ui.app.main:
            await ui.press("escape")
        await ui.settle()
    assert ui.app.return_value is None


async def test_a_huge_subject_wraps_and_can_be_read_to_its_end(ui):
    await ui.show("echo " + "x" * 19_980 + " the-end")
    await ui.sees("…", "more lines (J)")
    await ui.press("J", "K", "enter", "G")
    await ui.sees("Since")
    await ui.loses("more line")
    await ui.press("K")
    await ui.sees("the-end")


async def test_500_requests_at_once(ui):
    ui.source.requests += [ui.source.request(f"echo {number}") for number in range(500)]
    ui.source.report()
    await ui.sees("500 waiting", "1 of 500")
    await ui.settle()
    await ui.press("G", "k", "pageup", "pagedown", "a")
    await ui.answered(("echo 498", "Run"))
    await ui.press("g")
    await ui.sees("1 of 499")


async def test_a_subject_of_too_many_lines_shows_its_start_and_its_end(wide):
    await wide.show("cat > a.txt <<'E'\n" + "a line\n" * 13_000 + "E\nmake the-end")
    await wide.sees("$ cat > a.txt")
    shown = wide.app.main.details._text.shown.plain
    assert shown.count("\n") < 2_200 and "characters are not shown" in shown and "make the-end" in shown


async def test_a_pane_that_grows_never_flashes_more_lines(open_app):
    ui = await open_app((50, 36))
    await ui.show("make")
    ui.app.main.say("A message")
    await ui.sees("A message")
    await ui.settle()
    details, marks = ui.app.main.query_one("#details"), []
    height = details.size.height
    ui.app.watch(details, "virtual_size", lambda: marks.append(details.border_subtitle), init=False)
    ui.app.main.say("")
    await until(lambda: marks and details.size.height > height)
    assert not any(marks)
