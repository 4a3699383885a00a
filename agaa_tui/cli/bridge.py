"""The `bridge` commands: install, remove, inspect and pack the companion extension."""

import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agaa_tui.cli.options import json_option
from agaa_tui.text import visible

if TYPE_CHECKING:
    from agaa_tui.bridge.addresses import Address

EXAMPLES = """\b
Examples:
  agaa-tui bridge install                  into every Antigravity IDE that is found
  agaa-tui bridge status                   is it running, and which commands does the IDE have?
  agaa-tui bridge pack agaa-bridge.vsix    to read it first, or to install it by hand
"""

program_option = click.option(
    "--program", metavar="PATH", help="The IDE or its command line, if it is not in a usual place."
)


@click.group(epilog=EXAMPLES)
def bridge() -> None:
    """Manage the bridge, an optional extension for Antigravity IDE.

    It shows agaa-tui in the status bar, and can run the IDE's own accept commands where no button is
    recognised. Everything else works without it.

    `agaa-tui --blind-commands` sends those commands over and over. They accept whatever is waiting, unseen,
    so neither the guard nor your rules apply.
    """


@contextlib.contextmanager
def _reporting_errors() -> Iterator[None]:
    from agaa_tui.bridge.installing import InstallError
    from agaa_tui.ide.launch.starting import LaunchError

    try:
        yield
    except LaunchError as error:
        raise click.BadParameter(visible(str(error)), param_hint="--program") from None
    except (InstallError, OSError) as error:
        raise click.ClickException(visible(str(error), keep_newlines=True)) from None


@bridge.command()
@program_option
def install(program: str | None) -> None:
    """Install or update the extension."""
    from agaa_tui.bridge import installing

    with _reporting_errors():
        for command_line in installing.command_lines(program):
            installing.install(command_line)
            print(visible(f"Installed the bridge with {command_line}."))
    print('If a window\'s status bar does not show "agaa", or this was an update, reload that window.')


@bridge.command()
@program_option
def uninstall(program: str | None) -> None:
    """Remove the extension."""
    from agaa_tui.bridge import installing

    with _reporting_errors():
        for command_line in installing.command_lines(program):
            if installing.uninstall(command_line):
                print(visible(f"Removed the bridge with {command_line}. It runs until its windows reload."))
            else:
                print(visible(f"{command_line}: the bridge is not installed."))


@bridge.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def pack(file: Path) -> None:
    """Write the extension to FILE, a .vsix, and install nothing."""
    from agaa_tui.bridge.package import packed

    try:
        # A slip of the hand must not cost a file of another kind.
        if file.suffix.lower() != ".vsix" and file.is_file() and file.stat().st_size:
            raise click.BadParameter(visible(f"{file} exists and is not a .vsix"), param_hint="FILE")
        file.write_bytes(packed())
    except OSError as error:
        raise click.BadParameter(
            visible(f"cannot write {file}: {error.strerror}"), param_hint="FILE"
        ) from None
    print(visible(f"Wrote {file}."))


@bridge.command()
@program_option
@json_option
def status(program: str | None, as_json: bool) -> None:
    """Show where it is installed and running.

    Exits with 1 if it is neither installed nor running.
    """
    with _reporting_errors():
        rows = [*_installations(program), *_windows()]
    for row in rows:
        print(json.dumps(row) if as_json else visible(_line(row)))
    if not as_json and all(row["type"] != "window" for row in rows):
        print("No window runs the bridge.")
    sys.exit(0 if any(row["version"] for row in rows) else 1)


def _installations(program: str | None) -> list[dict[str, Any]]:
    from agaa_tui.bridge.installing import InstallError, command_lines, installed_version

    def row(command_line: Path | None, version: str | None, problem: str = "") -> dict[str, Any]:
        name = str(command_line) if command_line else None
        return {"type": "installation", "program": name, "version": version, "problem": problem}

    try:
        return [row(each, installed_version(each)) for each in command_lines(program)]
    except InstallError as error:
        return [row(None, None, str(error))]


def _windows() -> list[dict[str, Any]]:
    import asyncio

    from agaa_tui.bridge.addresses import live_addresses
    from agaa_tui.store.paths import Paths

    async def ask_all() -> list[dict[str, Any] | None]:
        return await asyncio.gather(*map(_ask, live_addresses(Paths.for_user().runtime)))

    return [row for row in asyncio.run(ask_all()) if row]


async def _ask(address: "Address") -> dict[str, Any] | None:
    from agaa_tui.bridge.client import BridgeError, Gone, connect

    row = {"type": "window", "window": address.window, "folders": address.folders}
    try:
        async with connect(address) as client:
            return row | {"version": client.version, "commands": await client.commands(), "problem": ""}
    except Gone:
        return None
    except BridgeError as error:
        return row | {"version": None, "commands": (), "problem": str(error)}


def _line(row: dict[str, Any]) -> str:
    from agaa_tui.bridge.package import manifest

    if row["type"] == "window":
        commands = ", ".join(row["commands"]) or "none of the accept commands"
        return f"Window {row['window']}: " + (row["problem"] or f"running, with {commands}")
    if row["problem"]:
        return str(row["problem"])
    if row["version"] is None:
        return f"{row['program']}: not installed"
    ours = manifest().version
    update = f'; "agaa-tui bridge install" brings {ours}' * (row["version"] != ours)
    return f"{row['program']}: version {row['version']} is installed{update}"
