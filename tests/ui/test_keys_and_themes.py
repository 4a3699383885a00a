from pathlib import Path

import pytest
from textual.color import Color

from agaa_tui.config.errors import ConfigError
from agaa_tui.config.schema import Config
from agaa_tui.ui.keys import ACTIONS
from agaa_tui.ui.settings import check_interface_settings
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
        ({"approve": "A", "mute": "shift+a"}, 'keys.mute: "A" is already the key of approve'),
        ({"mute": "x", "pause": "x"}, "already the key of mute"),
        ({"mute": "ctrl+c"}, "already the key of quit"),
        ({"pause": "tab", "mute": "ctrl+i"}, "already the key of pause"),
        ({"approve": "banana"}, '"banana" is not a key'),
        ({"approve": ""}, "is not a key"),
    ],
)
def test_a_bad_keymap_is_refused(paths, keys, complaint):
    with pytest.raises(ConfigError, match=f"config.toml.*{complaint}"):
        check_interface_settings(Config(keys=keys), paths)


async def test_keys_can_be_swapped_and_follow_a_reload(open_app):
    ui = await open_app(settings={"keys": {"approve": "r", "reject": "a"}})
    await ui.show("ls")
    await ui.sees("r approve", "a reject")
    write_config(keys={"approve": "F2, space"}, theme="light")
    await ui.sees("f2 approve")
    assert not ui.app.current_theme.dark
    await ui.press("a", "space")
    await ui.answered(("ls", "Run"))


def test_the_default_keys_displace_nothing_and_a_bad_theme_is_a_mistake(paths):
    assert check_interface_settings(Config(), paths) == []
    with pytest.raises(ConfigError, match='Did you mean "dark"'):
        check_interface_settings(Config(theme="drak"), paths)


async def test_the_users_key_wins_and_the_displaced_action_has_no_hint(open_app):
    ui = await open_app((120, 35), {"keys": {"approve": "y", "pause": "m"}})
    await ui.show("npm test")
    await ui.sees("confirm now has only ctrl+y", "mute now has no key", "y approve", "m pause")
    assert "mute" not in ui.rows()[-1]
    await ui.press("x")
    await ui.loses("has no key")
    await ui.press("y")
    await ui.answered(("npm test", "Run"))
    await ui.show("rm -rf ~")
    await ui.press("g", "y", "y")
    await ui.sees("ctrl+y approve once")
    assert len(ui.source.answers) == 1
    await ui.press("ctrl+y")
    await ui.answered(("npm test", "Run"), ("rm -rf ~", "Run"))


async def test_a_bad_reload_stops_automatic_answers_and_keeps_the_old_keys(open_app):
    ui = await open_app((120, 35), mode="auto")
    write_config(keys={"approve": "r", "reject": "r"})
    await ui.show("ls")
    await ui.sees("STOPPED", "config.toml")
    assert "have stopped" not in " ".join(ui.rows()[-4:])
    await ui.settle()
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
