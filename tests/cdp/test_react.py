"""The radio card under real React, whose state, and not the DOM's, is what Submit sends."""

from pathlib import Path

import pytest

from tests.cdp.markup import ALWAYS, ONCE, REFUSAL

MODULES = Path(__file__).parents[2] / "node_modules"
CARD = Path(__file__).with_name("react_card.js")


@pytest.fixture
def react_panel(open_panel, site):
    async def open_react(script):
        for name in ("react", "react-dom"):
            file = MODULES / name / "umd" / f"{name}.production.min.js"
            assert file.exists(), "React is missing. `python tests/run.py` installs it."
            site.pages[f"/{name}.js"] = file.read_text(encoding="utf-8")
        site.pages["/card.js"] = CARD.read_text(encoding="utf-8")
        scripts = "".join(f'<script src="/{name}.js"></script>' for name in ("react", "react-dom", "card"))
        panel = await open_panel(f'<main data-testid="conversation-view"></main>{scripts}', "/c/one")
        await panel.js(script)
        return panel

    return open_react


@pytest.mark.parametrize("commit", ["now", "transition", "timer"])
async def test_each_request_in_the_same_nodes_is_allowed_once(react_panel, commit):
    panel = await react_panel(f"start(['ls', 'pwd', 'date'], {{ commit: '{commit}' }})")
    for command in ("ls", "pwd", "date"):
        assert (await panel.seen.answer(await panel.seen.appears(command))).state == "clicked"
    assert await panel.js("sent") == [["ls", ONCE, ""], ["pwd", ONCE, ""], ["date", ONCE, ""]]


async def test_a_minimised_window_is_answered(react_panel):
    panel = await react_panel("0")
    await panel.tab.minimise()
    await panel.js("start(['ls'])")
    await panel.seen.answer(await panel.seen.appears("ls"))
    assert await panel.js("sent") == [["ls", ONCE, ""]]


async def test_an_option_that_submits_by_itself_leaves_the_next_request_alone(react_panel):
    panel = await react_panel("start(['ls', 'rm -rf /'], { submitsItself: true })")
    assert (await panel.seen.answer(await panel.seen.appears("ls"))).state == "clicked"
    following = await panel.seen.appears("rm -rf /")
    assert not following.clicked
    assert await panel.js("sent") == [["ls", ONCE, ""]]
    assert await panel.clicks() == [ONCE]


@pytest.mark.parametrize(
    ("choice", "note"), [(REFUSAL, 'Use pnpm,\n"please" 🙂'), (REFUSAL, ""), (ALWAYS, "")]
)
async def test_react_hears_the_choice_and_the_note(react_panel, choice, note):
    panel = await react_panel("start(['npm i'])")
    await panel.seen.answer(await panel.seen.appears("npm i"), choice, note=note)
    assert await panel.js("sent") == [["npm i", choice, note]]
