"""Opens the interface. Textual is imported only once the terminal and the config are known to be good."""

import contextlib
import gc
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from agaa_tui.cli.options import BadConfig, config_or_exit, options_from

if TYPE_CHECKING:
    from agaa_tui.api import Api, Options, Snapshot
    from agaa_tui.config.schema import Config
    from agaa_tui.engine.thread import EngineThread
    from agaa_tui.source import Source
    from agaa_tui.store.paths import Paths

USE_WATCH = "`agaa-tui watch` does the same work and prints plain lines."


class NoTerminal(click.ClickException):
    exit_code = 2


def require_terminal() -> None:
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        raise NoTerminal(f"the interface needs a terminal, not a script, a pipe or a service. {USE_WATCH}")
    if os.environ.get("TERM", "").lower() in ("dumb", "unknown"):
        raise NoTerminal(f"this terminal cannot draw the interface (TERM={os.environ['TERM']}). {USE_WATCH}")


def open_interface(flags: Mapping[str, Any]) -> None:
    from agaa_tui.store.paths import Paths

    paths, options = Paths.for_user(), options_from(flags)
    config = config_or_exit(paths)
    require_terminal()
    gc.disable()  # Until the first paint. Imports make little garbage, and collecting it delays the start.
    run_interface(paths, config, options)


def run_interface(
    paths: "Paths",
    config: "Config",
    options: "Options",
    sources: "Sequence[Source]" = (),
    *,
    note: str = "",
    guide: "Callable[[Snapshot], str] | None" = None,
    clean_up: Callable[[], None] = lambda: None,
) -> None:
    """Returns when the user quits. `clean_up` runs if a dead terminal leaves no way to return."""
    import asyncio

    from agaa_tui.cli.terminal import ending_with_the_terminal
    from agaa_tui.config.errors import ConfigError
    from agaa_tui.text import visible
    from agaa_tui.ui.app import AgaaApp
    from agaa_tui.ui.settings import check_interface_settings

    running: list[tuple[EngineThread, asyncio.AbstractEventLoop]] = []

    def start_engine() -> "Api":
        """The app calls this after its first paint, which therefore waits for none of these imports."""
        from agaa_tui.cli.assembly import assemble
        from agaa_tui.engine.thread import EngineThread
        from agaa_tui.store.log import start_logging

        gc.enable()
        start_logging(paths)
        engine = assemble(paths, config, options, sources, lambda new: check_interface_settings(new, paths))
        thread = EngineThread(engine, lambda: ask_to_quit(f"the engine has failed. The log is {paths.log}"))
        running.append((thread, asyncio.get_running_loop()))
        return thread

    def ask_to_quit(failure: str | None = None) -> None:
        for _, loop in running:
            with contextlib.suppress(RuntimeError):  # The app has ended already.
                loop.call_soon_threadsafe(app.exit, failure)

    def stop_engine() -> None:
        for thread, _ in running:
            thread.stop()

    try:
        app = AgaaApp(paths, config, start_engine, note, guide)
    except ConfigError as error:
        raise BadConfig(visible(str(error), keep_newlines=True)) from None
    with ending_with_the_terminal(ask_to_quit, stop_engine, clean_up):
        try:
            failure = app.run()
        finally:
            stop_engine()
    if failure:
        raise click.ClickException(visible(failure, keep_newlines=True))
    if app.return_code:
        raise click.exceptions.Exit(app.return_code)
