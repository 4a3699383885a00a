"""Reads the built-in themes and the user's own: TOML files of colours."""

import tomllib
from pathlib import Path
from typing import Any

from textual.app import App
from textual.color import Color, ColorParseError
from textual.theme import Theme

from agaa_tui.config.errors import config_error, quoted, syntax_error
from agaa_tui.config.load import read_source
from agaa_tui.store.paths import Paths

# The variables of ours, which styles name beside those that Textual derives.
_OWN_VARIABLES = {"muted": "muted", "border": "frame", "selection": "selection"}
_PALETTE = ("background", "foreground", "primary", "accent", "success", "warning", "error")
_KEYS = ("dark", *_PALETTE, *_OWN_VARIABLES)

_PACKAGE = Path(__file__).parent.parent
# A wheel has the folder inside the package, and a checkout beside it.
BUILT_IN = _PACKAGE / "themes" if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent / "themes"


def theme_files(paths: Paths) -> dict[str, Path]:
    """By name. A user's file replaces the built-in one of its name."""
    folders = (BUILT_IN, paths.themes)
    return {file.stem.lower(): file for folder in folders for file in sorted(folder.glob("*.toml"))}


def load_theme(name: str, paths: Paths) -> Theme:
    """A colour that the file leaves out comes from the dark or the light theme. Raises ConfigError."""
    files = theme_files(paths)
    if name.lower() not in files:
        problem = f"there is no theme {quoted(name)} built in or in {paths.themes}"
        raise config_error(paths.config, "theme", problem, given=name, known=files)
    given = _read(files[name.lower()])
    values = _read(BUILT_IN / ("dark.toml" if given.get("dark", True) else "light.toml")) | given
    return Theme(
        name=name.lower(),
        dark=values["dark"],
        surface=values["background"],
        panel=values["selection"],
        text_alpha=1,
        variables={variable: values[key] for key, variable in _OWN_VARIABLES.items()}
        | {
            "block-cursor-background": values["selection"],
            "block-cursor-foreground": values["foreground"],
            "scrollbar": values["border"],
            "scrollbar-background": values["background"],
        },
        **{key: values[key] for key in _PALETTE},
    )


def use_theme(app: App[Any], theme: Theme) -> None:
    edited = theme.name == app.theme and theme != app.current_theme
    app.register_theme(theme)
    app.theme = theme.name
    if edited:
        app.mutate_reactive(App.theme)


def _read(file: Path) -> dict[str, Any]:
    source = read_source(file)
    try:
        values = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        raise syntax_error(file, source, str(error)) from None
    return {key.lower(): _checked(file, key.lower(), value) for key, value in values.items()}


def _checked(file: Path, key: str, value: object) -> object:
    if key not in _KEYS:
        raise config_error(file, quoted(key), "a theme has no such key", given=key, known=_KEYS)
    if key == "dark":
        if not isinstance(value, bool):
            raise config_error(file, key, "write true or false")
        return value
    try:
        colour = Color.parse(str(value).strip().lower())
    except (ColorParseError, ValueError):
        problem = f'{quoted(str(value))} is not a colour. Write one like "#7fb0ff" or "teal"'
        raise config_error(file, key, problem) from None
    if colour.a < 1:
        raise config_error(file, key, f"{quoted(str(value))} is see-through. Write a solid colour")
    return colour.clamped.hex6
