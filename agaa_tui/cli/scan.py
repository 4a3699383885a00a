"""agaa-tui scan"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agaa_tui.cli.options import (
    BadConfig,
    config_or_exit,
    json_option,
    options_from,
    port_option,
    rule_options,
)

if TYPE_CHECKING:
    from agaa_tui.engine.views import Pending
    from agaa_tui.model import Target

EXAMPLES = """\b
Examples:
  agaa-tui scan                    what waits now?
  agaa-tui scan --auto --json      and what would --auto make of it?
  agaa-tui scan --file panel.html  the same for a capture or a saved page
"""


@click.command(epilog=EXAMPLES)
@port_option
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read a capture or saved HTML in a local browser, with its scripts and network off.",
)
@rule_options
@json_option
def scan(file: Path | None, as_json: bool, **flags: Any) -> None:
    """List what is pending now, and exit. Never clicks.

    Exits with 1 if no IDE was found.
    """
    import asyncio
    import contextlib
    import json

    from agaa_tui.engine.core import Engine
    from agaa_tui.engine.wording import nothing_found, pending_json, pending_line
    from agaa_tui.model import Refused
    from agaa_tui.store.log import start_logging
    from agaa_tui.store.paths import Paths
    from agaa_tui.text import visible

    if file and flags["ports"]:
        raise click.UsageError("--file reads no port, so leave out --port")
    paths = Paths.for_user()
    config = config_or_exit(paths)
    start_logging(paths)
    with contextlib.ExitStack() as stack:
        if file:
            from agaa_tui.diagnose.replay import replay

            try:
                flags["ports"] = (stack.enter_context(replay(file)),)
            except Refused as refusal:
                raise click.ClickException(visible(str(refusal))) from None
        engine = Engine(paths, config, options_from(flags | {"dry_run": True}))
        pending, targets, endpoints = asyncio.run(engine.look_once())

    if not any(endpoint.state == "connected" for endpoint in endpoints):
        click.echo(visible(nothing_found(endpoints)), err=True)
        raise SystemExit(1)
    for each in pending:
        click.echo(json.dumps(pending_json(each)) if as_json else visible(pending_line(each)))
    for remark in _remarks(pending, targets):
        click.echo(visible(remark), err=as_json)
    if engine.listening.fault:
        raise BadConfig(visible(engine.listening.fault))


def _remarks(pending: list["Pending"], targets: list["Target"]) -> list[str]:
    """What the list alone would not tell."""
    from agaa_tui.engine.wording import blind_spot, waits_in_background

    remarks = [waits_in_background(target, each) for target in targets for each in target.waiting]
    remarks += filter(None, map(blind_spot, targets))
    remarks += (f"{target.window} shows no agent panel." for target in targets if target.state == "no panel")
    panels = sum(bool(target.surface) for target in targets)
    if not panels:
        return [*remarks, "No agent panel was found. Open one, or see `agaa-tui doctor`."]
    return remarks or ([] if pending else [f"Nothing is pending in {panels} panel{'s' * (panels > 1)}."])
