from pathlib import Path

import pytest
from textual.color import Color

from agaa_tui.config.load import ConfigError
from agaa_tui.ui.keys import ACTIONS, Keymap
from agaa_tui.ui.themes import load_theme
from tests.support.product import write_config
from tests.support.waiting import until


def write_theme(paths, text):
    paths.themes.mkdir(exist_ok=True)
    (paths.themes / "mine.toml").write_bytes(text.encode())


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"aprove": "x"}, 'Did you mean "approve"'),
        ({"approve": "r"}, 'keys.approve: "r" is already the key of reject'),
        ({"mute": "shift+a"}, "already the key of auto_approve"),
        ({"mute": "x", "pause": "x"}, "already the key of mute"),
        ({"mute": "ctrl+c"}, "already the key of quit"),
        ({"mute": "ctrl+i"}, "already the key of next_pane"),
        ({"confirm": "a"}, "already the key of approve"),
        ({"approve": "banana"}, '"banana" is not a key'),
        ({"approve": ""}, "is not a key"),
    ],
)
def test_a_bad_keymap_is_refused(keys, complaint):
    with pytest.raises(ConfigError, match=f"config.toml.*{complaint}"):
        Keymap(keys, Path("config.toml"))


async def test_keys_can_be_swapped_and_follow_a_reload(open_app):
    ui = await open_app(settings={"keys": {"approve": "r", "reject": "a"}})
    await ui.show("ls")
    await ui.sees("r approve", "a reject")
    write_config(keys={"approve": "F2, space"}, theme="light")
    await ui.sees("f2 approve")
    assert not ui.app.current_theme.dark
    await ui.press("a", "space")
    await ui.answered(("ls", "Run"))


@pytest.mark.parametrize("mistake", [{"keys": {"approve": "r"}}, {"theme": "drak"}])
async def test_a_bad_reload_stops_automatic_clicks_and_keeps_the_old_keys(open_app, mistake):
    ui = await open_app((120, 35), mode="auto")
    write_config(**mistake)
    await ui.sees("STOPPED", "config.toml")
    await ui.show("ls")
    await ui.press("r")
    await ui.answered(("ls", "Reject"))


def test_the_docs_list_every_action_with_its_keys():
    docs = (Path(__file__).parents[2] / "docs" / "keys.md").read_text("utf-8")
    for action in ACTIONS.values():
        keys = " ".join(f"`{key}`" for key in action.keys.split(","))
        assert f"| {keys} | {action.description} | `{action.id}` |" in docs


def luminance(colour):
    channels = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in Color.parse(colour).normalized
    ]
    return sum(weight * channel for weight, channel in zip((0.2126, 0.7152, 0.0722), channels, strict=True))


@pytest.mark.parametrize(("name", "least"), [("dark", 4.5), ("light", 4.5), ("high-contrast", 7)])
def test_built_in_themes_are_legible(paths, name, least):
    theme = load_theme(name, paths)
    inks = [theme.foreground, theme.primary, theme.accent, theme.success, theme.warning, theme.error]
    for ink in (*inks, theme.variables["muted"]):
        for paper in (theme.background, theme.variables["selection"]):
            darker, lighter = sorted((luminance(ink), luminance(paper)))
            assert (lighter + 0.05) / (darker + 0.05) >= least, (ink, paper)


def test_a_user_theme_needs_only_the_colours_that_differ(paths):
    write_theme(paths, '\ufeffdark = false\r\nPrimary = "Teal"\r\n')
    theme = load_theme("Mine", paths)
    assert (theme.primary, theme.background) == ("#008080", load_theme("light", paths).background)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('primary = "#12"', 'primary: "#12" is not a colour'),
        ("error = 7", 'error: "7" is not a colour'),
        ('muted = "transparent"', "see-through"),
        ('primry = "red"', 'Did you mean "primary"'),
        ('dark = "yes"', "true or false"),
        ("primary = red", "line 1"),
    ],
)
def test_a_bad_theme_is_refused(paths, text, complaint):
    write_theme(paths, text)
    with pytest.raises(ConfigError, match=f"mine.toml.*{complaint}"):
        load_theme("mine", paths)


async def test_the_theme_key_saves_a_good_theme_and_refuses_a_bad_one(wide, paths):
    write_theme(paths, 'primary = "blurple"')
    await wide.press("T", "4")
    await wide.sees("is not a colour")
    await wide.press("T", "j", "enter")
    await until(lambda: wide.app.engine.snapshot().config.theme == "high-contrast")
    await until(lambda: wide.app.screen.styles.background == Color(0, 0, 0))
