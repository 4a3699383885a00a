"""What the commands that act through a running agaa-tui share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from agaa_tui.control.instances import Address
    from agaa_tui.control.messages import Call, Reply

NOT_RUNNING = "agaa-tui is not running."


def ask_instances(message: "Call") -> tuple[list[tuple["Address", "Reply"]], list[str]]:
    """The replies, and a sentence for each instance that gave none that can be used."""
    from agaa_tui.control.instances import call_all
    from agaa_tui.store.paths import Paths
    from agaa_tui.text import visible

    try:
        results = call_all(Paths.for_user().runtime, message)
    except OSError as error:
        raise click.ClickException(visible(f"Running instances cannot be looked up: {error}")) from None
    replies, problems = [], []
    for address, reply in results:
        if reply is None:
            problems.append(f"Process {address.pid} did not reply.")
        elif reply.refusal:
            problems.append(f"Process {address.pid}: {reply.refusal}")
        else:
            replies.append((address, reply))
    return replies, problems


def exit_on(problems: Iterable[str]) -> None:
    """Prints those that are not empty, and then exits with 1."""
    from agaa_tui.text import visible

    if shown := list(filter(None, problems)):
        click.echo("\n".join(map(visible, shown)), err=True)
        raise SystemExit(1)
