"""The `setup` command: shows what would make the debug port permanent, asks, and does it."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agaa_tui.cli.confirming import confirm, refusals_as_errors, show_change, yes_option
from agaa_tui.cli.launch import checked_program
from agaa_tui.cli.options import config_or_exit, port_option
from agaa_tui.model import Refused
from agaa_tui.text import visible

if TYPE_CHECKING:
    from agaa_tui.config.schema import Config
    from agaa_tui.ide.setup.changes import Change, Plan, Setup

EXAMPLES = """\b
Examples:
  agaa-tui setup                    show the change, and ask
  agaa-tui setup --port 9444 --yes  use this port, and do not ask
  agaa-tui setup --undo             put back what was there
"""
WARNING = (
    "While its debug port is open, any local program can control Antigravity, and so run commands as you.\n"
    "That includes the programs of other users of this machine."
)


@click.command(epilog=EXAMPLES)
@port_option
@click.option("--program", metavar="PATH", callback=checked_program, help="Where Antigravity is installed.")
@click.option("--undo", is_flag=True, help="Restore what was there before.")
@yes_option
def setup(ports: tuple[int, ...], program: Path | None, undo: bool, yes: bool) -> None:
    """Have Antigravity always start with its debug port.

    Adds the port to the IDE's argv.json. It also changes Antigravity's shortcuts on Windows and its desktop
    entry on Linux, and creates a launcher on macOS. While the port is open, any program on this machine can
    control Antigravity.
    """
    from agaa_tui.ide.setup.changes import Setup, system_for
    from agaa_tui.store.paths import Paths

    paths = Paths.for_user()
    with refusals_as_errors():
        changer = Setup(system_for(), paths.state / "setup.json")
        plan = _undo(changer, yes) if undo else _set_up(changer, config_or_exit(paths), ports, program, yes)
    if plan.problems:
        raise click.ClickException("\n".join(map(visible, plan.problems)))


def _undo(changer: "Setup", yes: bool) -> "Plan":
    plan = changer.plan_undo()
    if plan.changes:
        _show(plan.changes)
        _make(plan.changes, changer.undo, yes)
        click.echo("Restored. Restart Antigravity to close a port that is open now.")
    elif not plan.problems:
        click.echo("Nothing to undo.")
    return plan


def _set_up(
    changer: "Setup", config: "Config", ports: tuple[int, ...], program: Path | None, yes: bool
) -> "Plan":
    from agaa_tui.ide.launch.installs import installed
    from agaa_tui.ide.launch.launching import usable_ports
    from agaa_tui.ide.launch.products import IDE
    from agaa_tui.ide.launch.starting import launch_line, named_program
    from agaa_tui.ide.setup.argv_json import saved_port

    usual = usable_ports(config, ())
    plan = changer.plan([named_program(program)] if program else installed(), ports, usual)
    if not plan.ports:
        plan.problems = plan.problems or [
            "Found nothing that starts Antigravity. Say where it is with --program PATH (on Windows, make a "
            f"desktop shortcut to it), or start it by hand: {launch_line((*ports, *usual)[0])}"
        ]
        return plan
    where = " and ".join(f"{product.name} starts with port {port}" for product, port in plan.ports.items())
    if not plan.changes:
        click.echo(f"Already set up: {where}.\n{WARNING}")
        return plan
    _show(plan.changes)
    click.echo(WARNING)
    _make(plan.changes, changer.apply, yes)
    needs_launcher = sys.platform == "darwin" and not (list(plan.ports) == [IDE] and saved_port(IDE))
    how = "through its (agaa-tui) launcher in ~/Applications" if needs_launcher else "as you always do"
    click.echo(f"Done: {where}. Quit it, and start it {how}.\n`agaa-tui setup --undo` takes this back.")
    if not config.discover and not set(plan.ports.values()) <= set(config.ports):
        click.echo("`discover` is false, so add the port to `ports` in config.toml.")
    return plan


def _show(changes: list["Change"]) -> None:
    for change in changes:
        show_change(change)
        if os.path.islink(change.path):
            click.echo("  This link is replaced by a copy, and the file that it points to is not changed.")
        if change.is_argv and (change.before or "")[:1] == "\ufeff" != (change.after or "")[:1]:
            click.echo("  Its byte order mark is removed, since the IDE ignores a file that starts with one.")
    click.echo()


def _make(changes: list["Change"], make: Callable[["Change"], None], yes: bool) -> None:
    confirm(yes)
    failures = 0
    for change in changes:
        try:
            make(change)
        except (Refused, OSError) as error:
            failures += 1
            click.echo(visible(str(error)), err=True)
    if failures:
        raise click.ClickException(f"{len(changes) - failures} of {len(changes)} changes were made.")
