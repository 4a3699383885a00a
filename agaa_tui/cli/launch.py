"""The `launch` command."""

import sys
from pathlib import Path

import click

from agaa_tui.cli.options import config_or_exit, port_option
from agaa_tui.text import visible

EXAMPLES = """\b
Examples:
  agaa-tui launch .                          open this folder
  agaa-tui launch --port 9444                on another port
  agaa-tui launch --program antigravity-ide  start the IDE and not the desktop app
"""


def checked_program(ctx: click.Context, param: click.Parameter, name: str | None) -> Path | None:
    if name is None:
        return None
    from agaa_tui.ide.launch.starting import LaunchError, named_program

    try:
        return named_program(name).program
    except LaunchError as error:
        raise click.BadParameter(visible(str(error))) from None


@click.command(epilog=EXAMPLES)
@click.argument("folder", required=False, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--program",
    metavar="PATH",
    callback=checked_program,
    help="Where Antigravity is installed, if it is not found.",
)
@port_option
@click.option(
    "--wait",
    metavar="SECONDS",
    type=click.IntRange(1, 600),
    default=30,
    show_default=True,
    help="How long to wait for the port.",
)
def launch(folder: Path | None, program: Path | None, ports: tuple[int, ...], wait: int) -> None:
    """Start Antigravity with its debug port.

    agaa-tui reads and answers prompts through that port. If Antigravity is already running, quit it first,
    because this command never stops it. Antigravity keeps running after you close this terminal.
    """
    from agaa_tui.ide.launch.launching import launch_ide
    from agaa_tui.store.paths import Paths

    config = config_or_exit(Paths.for_user())
    if sys.stderr.isatty():
        click.echo("Looking for Antigravity and waiting for its port…", err=True)
    report = launch_ide(config, ports, folder, program, wait)
    click.echo(visible(report.message, keep_newlines=True), err=not report.ok)
    if not report.ok:
        sys.exit(1)
    found_unaided = report.port in config.ports or not ports
    click.echo("Next: agaa-tui" + ("" if found_unaided else f" --port {report.port}"))
