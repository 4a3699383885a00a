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
    from agaa_tui.api import Pending, Snapshot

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
    help="Read a file from `agaa-tui capture`, or a saved page, instead. Its scripts do not run.",
)
@rule_options
@json_option
def scan(file: Path | None, as_json: bool, **flags: Any) -> None:
    """List the prompts that Antigravity shows now, and exit.

    It answers nothing, and needs no running agaa-tui. Exits with 1 if Antigravity was not found.
    """
    import asyncio
    import contextlib
    import json

    from agaa_tui.engine.core import Engine
    from agaa_tui.ide.cdp_source import CdpSource
    from agaa_tui.model import Refused
    from agaa_tui.store.log import start_logging
    from agaa_tui.store.paths import Paths
    from agaa_tui.text import visible
    from agaa_tui.wording import nothing_found, pending_json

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
        options = options_from(flags | {"dry_run": True})
        engine = Engine(paths, config, options, [CdpSource(options.ports, config)])
        snapshot = asyncio.run(engine.look_once())

    if snapshot.status.connection != "connected":
        click.echo(visible(nothing_found(snapshot.endpoints)), err=True)
        raise SystemExit(1)
    for each in snapshot.pending:
        if each.place == "in view":
            click.echo(json.dumps(pending_json(each)) if as_json else "\n".join(map(visible, _lines(each))))
    for remark in _remarks(snapshot):
        click.echo(visible(remark), err=as_json)
    if snapshot.status.stopped:
        raise BadConfig(visible(snapshot.status.stopped))


def _lines(pending: "Pending") -> list[str]:
    from agaa_tui.text import mask_secrets
    from agaa_tui.wording import pending_line

    request = pending.request
    if not request.unrecognised:
        return [pending_line(pending)]
    choices = ", ".join(f"“{choice.text}”" for choice in request.choices) or "none"
    about = [f"Not recognised: {request.unrecognised}", f"Its choices: {choices}"]
    return [pending_line(pending), *(f"  {mask_secrets(line)}" for line in about)]


def _remarks(snapshot: "Snapshot") -> list[str]:
    """What the list alone would not tell."""
    from agaa_tui.wording import waits_in_background

    targets, panels = snapshot.targets, snapshot.status.panels
    remarks = [waits_in_background(target, each) for target in targets for each in target.waiting]
    listed = {each.request.target for each in snapshot.pending}
    remarks += (
        f"The agent in {target.window} is waiting, but its prompt cannot be answered yet."
        for target in targets
        if target.activity == "waiting" and target.id not in listed
    )
    remarks += snapshot.status.warnings
    remarks += (f"{target.window} shows no agent panel." for target in targets if target.state == "no panel")
    if not panels:
        return [*remarks, "No agent panel was found. Open one, or see `agaa-tui doctor`."]
    return remarks or (
        [] if snapshot.pending else [f"Nothing is pending in {panels} panel{'s' * (panels > 1)}."]
    )
