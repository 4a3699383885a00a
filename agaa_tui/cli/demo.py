"""agaa-tui demo"""

from typing import Any

import click

from agaa_tui.cli.options import config_or_exit, options_from, rule_options

EXAMPLES = """\b
Examples:
  agaa-tui demo                       answer each prompt yourself
  agaa-tui demo --auto --background   see what auto mode leaves for you
"""


@click.command(epilog=EXAMPLES)
@rule_options
@click.option("--dry-run", is_flag=True, help="Show what would be approved, and answer nothing.")
@click.option("--background", is_flag=True, help="Open each conversation that waits in the background.")
@click.option("--headless", is_flag=True, help="Show no browser window, even where there is a display.")
@click.option("--no-browser", is_flag=True, help="Start no browser at all.")
@click.pass_context
def demo(ctx: click.Context, /, headless: bool, no_browser: bool, **flags: Any) -> None:
    """Try it with pretend agents, without Antigravity.

    Three pretend agents work on three projects. If you have Chrome, Chromium or Edge, it shows an imitation
    of Antigravity's panel for the first agent. No command is executed, and only scratch files change.
    """
    import contextlib
    import signal
    import sys

    from agaa_tui.cli.interface import require_terminal, run_interface
    from agaa_tui.demo.guide import NEXT_STEP, guide
    from agaa_tui.demo.stage import has_display, staged
    from agaa_tui.demo.story import load_story

    options = options_from(flags | {"ask_all": True})  # No Antigravity stands behind the story's calls.
    require_terminal()
    # The browser and the temporary home must go, even if the end comes before the interface is up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, lambda *_: sys.exit(0))

    def end() -> None:
        """The story cannot go on without its page."""
        ctx.call_on_close(lambda: click.echo("The demo has ended, since its browser was closed.", err=True))
        signal.raise_signal(signal.SIGTERM)

    click.echo("Starting the demo…", err=True)
    window = has_display() and not headless
    with contextlib.ExitStack() as stack:
        stage = stack.enter_context(
            staged(load_story(), window=window, browser=not no_browser, on_closed=end)
        )
        config = config_or_exit(stage.paths)
        run_interface(
            stage.paths, config, options, stage.sources, note=stage.note, guide=guide, clean_up=stack.close
        )
    with contextlib.suppress(OSError):  # The terminal may have closed.
        click.echo(NEXT_STEP)
