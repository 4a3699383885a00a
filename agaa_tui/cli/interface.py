"""Opens the interface. Textual is imported only once the terminal and the config are known to be good."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from agaa_tui.cli.options import BadConfig, config_or_exit, options_from

if TYPE_CHECKING:
    from agaa_tui.config.schema import Config
    from agaa_tui.engine.views import Options
    from agaa_tui.source import Source
    from agaa_tui.store.paths import Paths


class NoTerminal(click.ClickException):
    exit_code = 2


def require_terminal() -> None:
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        raise NoTerminal(
            "the interface needs a terminal. In a script, a pipe or a service, use `agaa-tui watch`."
        )


def open_interface(flags: Mapping[str, Any]) -> None:
    from agaa_tui.store.paths import Paths

    paths = Paths.for_user()
    config = config_or_exit(paths)
    require_terminal()
    run_interface(paths, config, options_from(flags))


def run_interface(
    paths: "Paths", config: "Config", options: "Options", source: "Source | None" = None, note: str = ""
) -> None:
    """Returns when the user quits. `note` is shown at the start."""
    from agaa_tui.config.load import ConfigError
    from agaa_tui.text import visible
    from agaa_tui.ui.app import AgaaApp

    try:
        app = AgaaApp(paths, config, options, source, note)
    except ConfigError as error:
        raise BadConfig(visible(str(error), keep_newlines=True)) from None
    if failure := app.run():
        raise click.ClickException(visible(failure, keep_newlines=True))
    if app.return_code:
        raise click.exceptions.Exit(app.return_code)
