"""The config extends the profile, by hand or from what the user says about a card."""

import tomllib

import msgspec
import pytest

from agaa_tui.cdp.profile import HERE
from agaa_tui.cdp.teaching import as_table, can_teach, possible_subjects, preview, teach
from agaa_tui.config.profile import Card, Heading, Labels, Patterns, Profile, Selectors, check_profile
from agaa_tui.model import Choice, Refused, Request
from agaa_tui.model.request import CardText
from tests.cdp.markup import box, radio_card, row, shell_line, waiting_step
from tests.cdp.watching import settings
from tests.support.waiting import until

RUSSIAN = "Разрешить запуск этой команды?"
RADIOS = "".join(f'<label><input type="radio" name="r">{text}</label>' for text in ("Immer", "Einmal", "Nie"))


def german(command, heading="Befehl ausführen?", extra=""):
    return box(heading, shell_line(command), extra, row("Nein", "Los"))


def fetch(host):
    return box(f"Fetch {host} now?", "<p>Step 3 of 7</p>", row("Never mind", "Fetch"))


def with_options(command):
    return box("Erlauben?", f"<textarea>{command}</textarea>", RADIOS, row("Senden"))


def translated(command):
    return radio_card(command, RUSSIAN, texts=("Да, всегда", "Да, один раз"))


def tool(name):
    return box(
        "Werkzeug nutzen?", f"<p>Name: <b>{name}</b></p><pre>{{{name!r}: 1}}</pre>", row("Nein", "Los")
    )


async def learn(panel, **sections):
    """Returns once the page has this profile. A selector that is not valid makes the page say so."""
    panel.lessons = getattr(panel, "lessons", 0) + 1
    mark = f"[lesson{panel.lessons}"
    panel.seen.source.configure(settings(Profile(selectors=Selectors(root=(mark,)), **sections)))
    await until(lambda: mark in panel.seen.fault)


def choice(request, text):
    return next((each for each in request.choices if each.text == text), None)


async def test_a_taught_card_is_an_ordinary_request_as_previewed(panel):
    for card, kind, subject, other, once, reject, clicks in [
        (german, "command", "make", "cd a &&\n  rm -rf b", "Los", "Nein", ["Los"]),
        (fetch, "url", "a.test", "b.test:8080/x", "Fetch", "Never mind", ["Fetch"]),
        (with_options, "command", "make", "ls -la", "Einmal", "Nie", ["Einmal", "Senden"]),
        (translated, "command", "make", "ls -la", "Да, один раз", "", ["Да, один раз2", "Submit ↵"]),
        (tool, "mcp", "db/query", "fs/read", "Los", "Nein", ["Los"]),
    ]:
        unknown = await panel.show_one(card(subject))
        assert can_teach(unknown)
        assert subject in possible_subjects(unknown)
        entry = teach(unknown, kind, subject, choice(unknown, once), choice(unknown, reject))
        await learn(panel, cards=(msgspec.convert(as_table(entry), Card),))
        taught, previewed = await panel.seen.only(), preview(unknown, entry)
        for field in ("kind", "label", "subject", "choices", "doubt", "unrecognised"):
            assert getattr(taught, field) == getattr(previewed, field), (card, field)
        request = await panel.show_one(card(other))
        assert (request.kind, request.subject, request.doubt) == (kind, other, "")
        await panel.seen.answer(request)
        assert await panel.clicks() == clicks


async def test_teaching_covers_no_other_card_and_keeps_every_doubt(panel):
    unknown = await panel.show_one(german("make"))
    await learn(
        panel, cards=(teach(unknown, "command", "make", choice(unknown, "Los"), choice(unknown, "Nein")),)
    )
    for html in [
        german("make", heading="Projekt löschen?"),
        german("make", extra="<p>Ohne Schutz</p>"),
        german("make", extra="<pre>rm x</pre>"),
        german("make").replace("Nein", "Später"),
    ]:
        assert (await panel.show_one(html)).kind == "unknown", html
    for html in [
        german("make …"),
        german("make", extra=row("Noch 3 Zeilen")),
        waiting_step("rm x") + german("make"),
    ]:
        request = await panel.show_one(html)
        assert (request.kind, bool(request.doubt)) == ("command", True), html
    assert (await panel.show_one(waiting_step("make; rm x") + german("make"))).subject == "make; rm x"


async def test_headings_and_patterns_of_the_config_give_kinds_but_hide_no_grant(panel):
    headings = (Heading("^Разрешить запуск", "command"), Heading(r"^Lesen: (.+)\?$", "path", "read"))
    await learn(panel, headings=headings, patterns=Patterns(sandbox=("ohne Schutz",)))
    assert (await panel.show_one(radio_card("shopctl", RUSSIAN))).kind == "command"
    path = await panel.show_one(box("Lesen: /srv?", row("Deny", "Allow")))
    assert (path.kind, path.subject, path.access) == ("path", "/srv", "read")
    assert (await panel.show_one(radio_card("make", RUSSIAN, extra="<p>Ohne Schutz</p>"))).outside_sandbox
    assert (await panel.show_one(radio_card("make", "Разрешить запуск (UAC)?"))).kind == "permission"


def test_the_config_has_a_key_for_everything_in_the_profile():
    built_in = tomllib.loads((HERE / "profile.toml").read_text(encoding="utf-8"))
    for name, section in {"labels": Labels, "selectors": Selectors, "patterns": Patterns}.items():
        assert set(section.__struct_encode_fields__) == set(built_in[name])
    patterns = Patterns(**{name: (pattern,) for name, pattern in built_in["patterns"].items()})
    assert check_profile(Profile(patterns=patterns)) is None


@pytest.mark.parametrize(
    ("profile", "key", "cause"),
    [
        (Profile(patterns=Patterns(fold=("ok", "(open"))), "patterns.fold[2]", "not a valid"),
        (Profile(headings=(Heading("(?i)run", "command"),)), "headings[1].pattern", "JavaScript"),
        (Profile(headings=(Heading("run|", "command"),)), "headings[1].pattern", "too wide"),
        (Profile(cards=(Card("command", ("Run?",), "Go"),)), "cards[1].texts", "{subject}"),
        (Profile(cards=(Card("retry", ("Oops",), "Go", "Go"),)), "cards[1].once", "differ"),
    ],
)
def test_a_profile_that_cannot_work_is_refused_by_its_key(profile, key, cause):
    found, problem = check_profile(profile)
    assert found == f"profile.{key}"
    assert cause in problem


@pytest.mark.parametrize(
    ("subject", "once", "cause"),
    [("make", 0, "more than this one"), ("make", 1, "refuses"), ("other", 2, "subject"), ("", 2, "subject")],
)
def test_a_lesson_that_would_be_unsafe_is_refused(subject, once, cause):
    choices = (Choice("Always Allow", "other"), Choice("Deny", "reject"), Choice("Go", "other"))
    request = Request(kind="unknown", label="", subject="", texts=(CardText("make", True),), choices=choices)
    with pytest.raises(Refused, match=cause):
        teach(request, "command", subject, choices[once])
