"""agaa-tui watch"""

from typing import TYPE_CHECKING, Any

import click

from agaa_tui.cli.options import config_or_exit, json_option, options_from, run_options

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine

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

    Ends on Ctrl+C or SIGTERM. `agaa-tui pause` and `agaa-tui resume` reach it from any terminal.
    """
    import asyncio
    import contextlib

    from agaa_tui.engine.core import Engine
    from agaa_tui.store.log import start_logging
    from agaa_tui.store.paths import Paths

    paths = Paths.for_user()
    engine = Engine(paths, config_or_exit(paths), options_from(flags))
    start_logging(paths)
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_watch(engine, as_json))


async def _watch(engine: "Engine", as_json: bool) -> None:
    import asyncio
    import contextlib
    import json
    import signal
    import sys
    import time

    from agaa_tui.cli.printing import Printer
    from agaa_tui.engine.views import Event
    from agaa_tui.engine.wording import event_json
    from agaa_tui.text import mask_secrets, visible

    loop, running = asyncio.get_running_loop(), asyncio.create_task(engine.run())

    def end() -> None:
        if not running.cancelling():
            running.cancel()

    def show(event: Event) -> None:
        if as_json:
            line = json.dumps(event_json(event, time.time()))
        else:
            line = f"{time.strftime('%H:%M:%S')} {event.name:12} {visible(mask_secrets(event.message))}"
        rings = event.name == "alert" and engine.config.notify.bell and not as_json and sys.stdout.isatty()
        printer.print(f"{line}\a" if rings else line)

    warned: set[str] = set()

    def show_new_warnings() -> None:
        standing = engine.bridge.warnings()
        for warning in standing:
            if warning not in warned:
                show(Event("problem", warning))
        warned.clear()
        warned.update(standing)

    def end_soon(*_: object) -> None:
        loop.call_soon_threadsafe(end)

    # Without a reader, nobody would learn of a click.
    printer = Printer(on_reader_gone=end_soon)
    engine.subscribe(show)
    engine.on_change(show_new_warnings)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, end_soon)
    with contextlib.closing(printer), contextlib.suppress(asyncio.CancelledError):
        await running
