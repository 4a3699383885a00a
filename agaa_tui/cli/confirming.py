"""The one way in which a command shows what it will do to files, and asks."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from agaa_tui.model import Refused
from agaa_tui.text import visible

if TYPE_CHECKING:
    from agaa_tui.store.planned import PlannedChange

yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")


def show_change(change: "PlannedChange", *, with_lines: bool = True) -> None:
    import difflib

    verb = "Remove" if change.after is None else "Create" if change.before is None else "Change"
    click.secho(f"{verb} {visible(change.path)}", bold=True)
    if with_lines and change.after is not None:
        old = change.copy_of if change.before is None else change.before
        for line in list(difflib.unified_diff(old.splitlines(), change.after.splitlines(), n=0))[2:]:
            if line[0] in "+-":
                shown = visible(line[1:].expandtabs(4))
                click.secho(f"  {line[0]} {shown}", fg="green" if line[0] == "+" else "red")


def confirm(yes: bool) -> None:
    """Exits with 1 unless the user agrees."""
    with contextlib.suppress(click.Abort):
        if yes or click.confirm("Go ahead?"):
            return
    click.echo("\nNothing was changed. To go ahead without being asked, add --yes.", err=True)
    sys.exit(1)


@contextlib.contextmanager
def refusals_as_errors() -> Iterator[None]:
    try:
        yield
    except Refused as error:
        raise click.ClickException(visible(str(error))) from None
