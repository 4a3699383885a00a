"""The one check of the config's keys and theme, for the start, each reload and `doctor`."""

from typing import NamedTuple

from textual.theme import Theme

from agaa_tui.config.schema import Config
from agaa_tui.store.paths import Paths
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.themes import load_theme


class InterfaceSettings(NamedTuple):
    keymap: Keymap
    theme: Theme


def read_interface_settings(config: Config, paths: Paths) -> InterfaceSettings:
    """Raises ConfigError."""
    return InterfaceSettings(Keymap(config.keys, paths.config), load_theme(config.theme, paths))


def check_interface_settings(config: Config, paths: Paths) -> list[str]:
    """Returns the warnings, as whole sentences. Raises ConfigError for a mistake."""
    return read_interface_settings(config, paths).keymap.warnings
