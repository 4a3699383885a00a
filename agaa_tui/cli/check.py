"""`check`: the verdict on a command, which is only read and never run."""

import json
import os.path
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, get_args

import click
import msgspec
from msgspec.structs import replace

from agaa_tui.cli.options import config_or_exit, json_option, rule_options, rules_from
from agaa_tui.model import Choice, Request, Rule, Shell, Verdict
from agaa_tui.text import shorten, visible

if TYPE_CHECKING:
    from agaa_tui.policy.context import Context

MAX_LINE_BYTES = 1_000_000


class Query(msgspec.Struct):
    command: str
    shell: Shell | None = None
    workspace: str | None = None


@click.command()
@click.argument("command", required=False)
@click.option(
    "--shell",
    type=click.Choice(get_args(Shell), case_sensitive=False),
    help="The shell that would run it. By default the config's, else the system's.",
)
@click.option(
    "--workspace", metavar="DIR", help="The workspace's folder. Without it, absolute paths are outside."
)
@click.option("--batch", is_flag=True, help="Read JSON Lines with command, shell and workspace from stdin.")
@rule_options
@json_option
def check(
    command: str | None, shell: Shell | None, workspace: str | None, batch: bool, as_json: bool, **flags: Any
) -> None:
    """Explain the verdict on a command, without running it.

    Put the command in quotes. Exits with 0 if it would run by itself, and with 1 if it would wait.
    """
    from agaa_tui.config.validate import policy_context
    from agaa_tui.policy.rules import AUTO_RULES
    from agaa_tui.store.paths import Paths

    if batch == (command is not None):
        raise click.UsageError("give one COMMAND in quotes, or --batch and JSON Lines on stdin")
    paths = Paths.for_user()
    config = config_or_exit(paths)
    context = policy_context(config, paths)
    context = replace(context, shell=shell or context.shell)
    rules = (*rules_from(flags), *config.rules, *(AUTO_RULES if flags["auto"] or config.auto else ()))
    if command is None:
        _answer_each(sys.stdin.buffer, workspace, rules, context)
        return
    verdict = _verdict(Query(command, None, workspace), rules, context)
    click.echo(_as_json(command, verdict) if as_json else _explained(command, verdict))
    raise SystemExit(0 if verdict.action == "auto" else 1)


def _verdict(query: Query, rules: Sequence[Rule], context: "Context") -> Verdict:
    from agaa_tui.policy.judge import judge
    from agaa_tui.policy.shells.folders import is_rooted

    workspace = query.workspace or ""
    if workspace and not is_rooted(workspace.replace("\\", "/")):
        workspace = os.path.abspath(workspace)
    request = Request(
        kind="command",
        label="Run",
        subject=query.command,
        workspace=workspace,
        choices=(Choice("Run", "once"),),
    )
    verdict = judge(request, rules, replace(context, shell=query.shell or context.shell))
    return replace(verdict, reason=f"harmless, but {verdict.reason}") if verdict.action == "ask" else verdict


def _answer_each(lines: BinaryIO, workspace: str | None, rules: Sequence[Rule], context: "Context") -> None:
    """One answer for each line, so that the caller can pair them up."""
    while line := lines.readline(MAX_LINE_BYTES):
        try:
            if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                while line and not line.endswith(b"\n"):
                    line = lines.readline(MAX_LINE_BYTES)
                raise ValueError(f"it is longer than {MAX_LINE_BYTES:,} bytes")
            if not line.strip():
                raise ValueError("it is empty")
            query = msgspec.json.decode(line.decode("utf-8-sig"), type=Query)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            click.echo(_as_json(None, Verdict("hold", f"this line cannot be read: {error}")))
        else:
            query.workspace = query.workspace or workspace
            click.echo(_as_json(query.command, _verdict(query, rules, context)))


def _as_json(command: str | None, verdict: Verdict) -> str:
    from agaa_tui.policy.rules import describe

    finding = verdict.finding
    return json.dumps(
        {
            "verdict": verdict.action,
            "reason": verdict.reason,
            "check": finding and finding.check,
            "span": finding and finding.span,
            "rules": [describe(rule) for rule in verdict.rules],
            "command": command,
        }
    )


def _explained(command: str, verdict: Verdict) -> str:
    lines = [f"{verdict.action}: {visible(verdict.reason)}"]
    if finding := verdict.finding:
        lines.append(f"  guard: {finding.check}")
        if finding.span:
            lines.append(f"  part:  {visible(shorten(command[slice(*finding.span)], 200))}")
    elif verdict.action != "ask":
        lines.append("  guard: no objection")
    return "\n".join(lines)
