"""agaa-tui demo"""

from typing import Any

import click

from agaa_tui.cli.options import config_or_exit, options_from, rule_options

EXAMPLES = """\b
Examples:
  agaa-tui demo                       answer each prompt yourself
  agaa-tui demo --auto --background   see what is left for a person
"""


@click.command(epilog=EXAMPLES)
@rule_options
@click.option("--dry-run", is_flag=True, help="Show what would be clicked, and click nothing.")
@click.option("--background", is_flag=True, help="Visit conversations that wait in the background.")
@click.option("--headless", is_flag=True, help="Show no browser window, even where there is a display.")
@click.option("--no-browser", is_flag=True, help="Play the story without a browser.")
@click.pass_context
def demo(ctx: click.Context, /, headless: bool, no_browser: bool, **flags: Any) -> None:
    """Try it on a replica of the agent panel, without Antigravity.

    Three agents play a coding task in a local Chrome, Chromium or Edge, or without one if there is none.
    No command is executed, and neither your files nor a real IDE are touched.
    """
    import signal
    import sys

    from agaa_tui.cli.interface import require_terminal, run_interface
    from agaa_tui.demo.stage import has_display, staged
    from agaa_tui.demo.story import load_story

    require_terminal()
    # The browser and the temporary home must go, even if the end comes before the interface is up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, lambda *_: sys.exit(0))

    def end() -> None:
        """Left running, the interface would offer to launch the real IDE."""
        ctx.call_on_close(lambda: click.echo("The demo has ended, since its browser was closed.", err=True))
        signal.raise_signal(signal.SIGTERM)

    click.echo("Starting the demo…", err=True)
    window = has_display() and not headless
    with staged(load_story(), window=window, browser=not no_browser, on_closed=end) as stage:
        options = options_from(flags | {"ports": stage.ports})
        sources = [stage.source] if stage.source else []
        run_interface(stage.paths, config_or_exit(stage.paths), options, sources, note=stage.note)
