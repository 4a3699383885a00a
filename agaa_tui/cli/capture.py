"""The `capture` command."""

import time
from pathlib import Path

import click

from agaa_tui.cli.options import config_or_exit, port_option
from agaa_tui.text import visible

EXAMPLES = """\b
Examples:
  agaa-tui capture                 save to a new file in this folder
  agaa-tui capture panel.html      save under this name
  agaa-tui scan --file panel.html  see what is recognised in it
"""
_FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


@click.command(epilog=EXAMPLES)
@click.argument("file", required=False, type=_FILE)
@click.option("-o", "--output", metavar="FILE", type=_FILE, help="The same as FILE; - prints the capture.")
@click.option("--force", is_flag=True, help="Replace the file even if it is not an earlier capture.")
@port_option
def capture(file: Path | None, output: Path | None, force: bool, ports: tuple[int, ...]) -> None:
    """Save the panel's structure for a bug report.

    Chat text, commands, paths and tokens are left out. Run it while the prompt in question is showing.
    """
    import asyncio

    from agaa_tui.diagnose.capture import is_capture, take_capture
    from agaa_tui.model import Refused
    from agaa_tui.store.log import start_logging
    from agaa_tui.store.paths import Paths

    if file and output:
        raise click.UsageError("give FILE or --output, not both")
    file = file or output or Path(time.strftime("agaa-capture-%Y%m%d-%H%M%S.html"))
    name = visible(str(file))
    paths = Paths.for_user()
    config = config_or_exit(paths)
    start_logging(paths)
    try:
        if name != "-" and file.is_file() and not (force or is_capture(file)):
            raise click.UsageError(f"{name} exists and is not a capture. Name another file, or add --force")
        taken = asyncio.run(take_capture(ports, config))
        with click.open_file(file, "wb") as stream:
            stream.write(taken.html.encode(errors="replace"))
    except Refused as refusal:
        raise click.ClickException(str(refusal)) from None
    except OSError as error:
        raise click.UsageError(f"{name} cannot be written: {error.strerror}") from None
    if name != "-":
        what = ", ".join(surface or "a document without a known panel" for surface in taken.surfaces)
        click.echo(f"Saved {name} ({what}).")
        click.echo(
            "Your text is masked, but names of elements and classes stay: read it before you share it."
        )
