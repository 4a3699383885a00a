"""The `hook` commands: install, uninstall and status."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from agaa_tui.cli.confirming import confirm, refusals_as_errors, show_change, yes_option
from agaa_tui.text import duration, visible

if TYPE_CHECKING:
    from agaa_tui.store.planned import PlannedChange

EXAMPLES = """\b
Examples:
  agaa-tui hook install             show the change, and ask
  agaa-tui hook install --required  also deny every call while agaa-tui is not running
  agaa-tui hook status              does it work, and when did a call last arrive?
  agaa-tui hook uninstall           put back what was there
"""


@click.group(epilog=EXAMPLES)
def hook() -> None:
    """Check each of the agent's tool calls before it runs.

    The hook is a small program that Antigravity starts before each command, edit or other tool call. It
    passes the call to agaa-tui, so dangerous calls wait for you even under the Turbo preset, which shows no
    prompts. It is for the app, the IDE and the CLI, and needs no debug port.
    """


@hook.command()
@click.option("--required", is_flag=True, help="Deny every tool call while agaa-tui is not running.")
@click.option("--optional", is_flag=True, help="Switch --required off. Installing again keeps it otherwise.")
@yes_option
def install(required: bool, optional: bool, yes: bool) -> None:
    """Add the hook to ~/.gemini/config/hooks.json or renew it, and try it."""
    from agaa_tui.hook import installing
    from agaa_tui.hook.hooks_file import read_hooks, shape_fault
    from agaa_tui.hook.installed import read_installed
    from agaa_tui.hook.status import while_alone
    from agaa_tui.store.paths import Paths

    if required and optional:
        raise click.UsageError("--required and --optional are opposites, so give only one.")
    paths = Paths.for_user()
    with refusals_as_errors():
        if not (required or optional):
            required = bool((installed := read_installed()) and installed.required)
        changes = installing.plan_install(paths, required=required)
        _show(changes)
        click.echo(while_alone(required=required))
        if changes:
            confirm(yes)
        replied = installing.install(paths, changes, required=required)
        if fault := shape_fault(read_hooks()):
            raise click.ClickException(visible(f"The hook is installed, but it cannot work yet. {fault}"))
    click.echo(
        f"The hook is {'installed' if changes else 'already installed'}, and it answered a trial call."
    )
    if changes:
        click.echo("Restart Antigravity so that it loads the hook. `agaa-tui hook uninstall` removes it.")
    if not replied:
        click.echo("Start `agaa-tui` to see and answer the calls.")


@hook.command()
@yes_option
def uninstall(yes: bool) -> None:
    """Remove the hook and its files."""
    from agaa_tui.hook import installing
    from agaa_tui.store.paths import Paths

    with refusals_as_errors():
        changes = installing.plan_uninstall(Paths.for_user())
        if not changes:
            click.echo("The hook is not installed.")
            return
        _show(changes)
        confirm(yes)
        installing.uninstall(changes)
    click.echo("The hook is removed. Restart Antigravity now, because its tool calls may fail until you do.")


@hook.command()
def status() -> None:
    """Say whether the hook works, and when a call last arrived.

    Exits with 1 if the hook is not installed, is switched off or does not work.
    """
    import time

    from agaa_tui.hook.hooks_file import hooks_path
    from agaa_tui.hook.status import hook_status
    from agaa_tui.store.paths import Paths

    found = hook_status(Paths.for_user())
    if not found.installed:
        click.echo(visible(found.problem) or "The hook is not installed. `agaa-tui hook install` adds it.")
        sys.exit(1)
    lines = [f"The hook is installed{' with --required' if found.required else ''} in {hooks_path()}."]
    if not found.enabled:
        lines.append('It is switched off there by "enabled": false.')
    elif found.problem:
        lines.append(found.problem)
    else:
        running = (
            "agaa-tui is running and replies"
            if found.instance_replies
            else "agaa-tui is not running or does not reply"
        )
        lines += [f"Its command works, and {running}.", found.while_alone]
    if found.last_call is None:
        lines.append("No call has arrived yet.")
    else:
        lines.append(f"The last call arrived {duration(time.time() - found.last_call)} ago.")
    click.echo("\n".join(map(visible, (*lines, *found.notes))))
    sys.exit(0 if found.enabled and not found.problem else 1)


def _show(changes: Sequence["PlannedChange"]) -> None:
    from agaa_tui.hook.hooks_file import hooks_path

    for change in changes:
        show_change(change, with_lines=change.path == str(hooks_path()))
