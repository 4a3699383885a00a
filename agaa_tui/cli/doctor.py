"""The `doctor` command."""

import sys

import click

from agaa_tui.cli.options import json_option, port_option
from agaa_tui.text import visible

EXAMPLES = """\b
Examples:
  agaa-tui doctor               check everything
  agaa-tui doctor --port 9444   check this port only
  agaa-tui doctor --test-alert  also check that alerts reach you
  agaa-tui doctor --json        print the results for a script or a bug report
"""
_COLOURS = {"ok": "green", "note": "yellow", "fail": "red"}
_INDENT = "\n" + " " * 17


@click.command(epilog=EXAMPLES)
@port_option
@click.option(
    "--test-alert",
    is_flag=True,
    help="Send a test alert to the desktop, and to your phone or program if set up.",
)
@json_option
def doctor(ports: tuple[int, ...], test_alert: bool, as_json: bool) -> None:
    """Find out why a prompt is not seen, and how to fix that.

    Checks the config, the hook, Antigravity, its debug port, its panels and each waiting prompt. It clicks
    nothing, and exits with 1 if it finds a problem.
    """
    import asyncio
    import json

    import msgspec

    from agaa_tui.diagnose.doctor import diagnose
    from agaa_tui.store.log import start_logging
    from agaa_tui.store.paths import Paths
    from agaa_tui.ui.settings import check_interface_settings

    paths = Paths.for_user()
    start_logging(paths)
    checks = asyncio.run(diagnose(paths, ports, check_interface_settings, test_alert=test_alert))
    for check in checks:
        if as_json:
            print(json.dumps(msgspec.to_builtins(check)))
            continue
        text = visible(check.detail + (check.fix and f"\nFix: {check.fix}"), keep_newlines=True)
        status = click.style(f"{check.status:<6}", fg=_COLOURS[check.status])
        click.echo(f"{status}{check.check:<11}" + text.replace("\n", _INDENT))
    sys.exit(1 if any(check.status == "fail" for check in checks) else 0)
