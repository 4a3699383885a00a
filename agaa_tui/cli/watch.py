"""agaa-tui watch"""

import sys
from typing import TYPE_CHECKING, Any

import click

from agaa_tui.cli.options import config_or_exit, json_option, options_from, run_options

if TYPE_CHECKING:
    from agaa_tui.api import Options
    from agaa_tui.config.schema import Config
    from agaa_tui.store.paths import Paths

EXAMPLES = """\b
Examples:
  agaa-tui watch --auto --background   walk away
  agaa-tui watch --auto --dry-run      see what that would click
  agaa-tui watch --json > events.jsonl
"""


@click.command(epilog=EXAMPLES)
@run_options
@json_option
def watch(as_json: bool, **flags: Any) -> None:
    """Run without the interface, and print a line for each event.

    Ends on Ctrl+C or SIGTERM. From any other terminal, `agaa-tui pending`, `approve`, `reject`, `mode`,
    `pause` and `resume` reach it.
    """
    import asyncio
    import contextlib

    from agaa_tui.store.log import start_logging
    from agaa_tui.store.paths import Paths

    paths, options = Paths.for_user(), options_from(flags)
    config = config_or_exit(paths)
    if sys.stdout is None:
        raise click.ClickException("standard output is closed, so no event could be printed.")
    start_logging(paths)
    with contextlib.suppress(KeyboardInterrupt):
        if failure := asyncio.run(_watch(paths, config, options, as_json)):
            raise click.ClickException(f"watch has ended, because it cannot print its events: {failure}.")


async def _watch(paths: "Paths", config: "Config", options: "Options", as_json: bool) -> str:
    """Returns why the output failed, if it did."""
    import asyncio
    import contextlib
    import json
    import signal
    import time

    from agaa_tui import tasks
    from agaa_tui.api import Event
    from agaa_tui.cli.assembly import assemble
    from agaa_tui.cli.printing import Printer
    from agaa_tui.summary.following import Following
    from agaa_tui.text import mask_secrets, visible
    from agaa_tui.wording import event_json

    loop, engine = asyncio.get_running_loop(), assemble(paths, config, options)
    running = tasks.start(engine.run(), "running the engine")

    def show(event: Event) -> None:
        if as_json:
            now = time.time()
            printer.print(lambda: json.dumps(event_json(event, now)) + "\n")
            return
        # Only an alert has several lines of ours; elsewhere a line break is page text.
        for message in event.message.split("\n") if event.name == "alert" else [event.message]:
            about = f" (id {event.pending[0].id})" if event.name == "pending" else ""
            printer.print(
                f"{time.strftime('%H:%M:%S')} {event.name:12} {visible(mask_secrets(message))}{about}\n"
            )
        if event.name == "alert" and engine.snapshot().config.notify.bell and sys.stdout.isatty():
            printer.print("\a")

    def end_soon(*_: object) -> None:
        loop.call_soon_threadsafe(lambda: running.cancelling() or running.cancel())

    # Without a reader, nobody would learn of a click.
    printer = Printer(on_failure=end_soon)
    engine.on_event(show)
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        # nohup has the process ignore SIGHUP, and that stays so.
        if (number := getattr(signal, name, None)) and (name != "SIGHUP" or not signal.getsignal(number)):
            signal.signal(number, end_soon)
    following = Following(engine, paths)
    with (
        contextlib.closing(printer),
        contextlib.closing(following),
        contextlib.suppress(asyncio.CancelledError),
    ):
        await running
    return printer.failure
