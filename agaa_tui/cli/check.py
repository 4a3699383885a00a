"""`check`: the verdict on a command, which is only read and never run."""

import errno
import io
import json
import os.path
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

import click
import msgspec
from msgspec.structs import replace

from agaa_tui.cli.options import config_or_exit, json_option, mode_from, rule_options, rules_from
from agaa_tui.files import encoding_of
from agaa_tui.model import Choice, Excerpt, Request, Rule, Shell, Verdict
from agaa_tui.text import mask_secrets, shorten, visible

if TYPE_CHECKING:
    from agaa_tui.policy import Context

MAX_LINE = 1_000_000  # Characters.
_SHOWN_LINES = 10  # Of each list of files or commits.


class Query(msgspec.Struct):
    command: str
    shell: str | None = None
    workspace: str | None = None


@click.command()
@click.argument("command", required=False)
@click.option(
    "--shell",
    type=click.Choice(get_args(Shell), case_sensitive=False),
    help="The shell that would run it. The default is `shell` in the config, or this system's usual shell.",
)
@click.option(
    "--workspace",
    metavar="DIR",
    help="The project's folder, whose files are looked at if it exists. Without it, every absolute path"
    " counts as outside the project.",
)
@click.option(
    "--batch",
    is_flag=True,
    help="Check many commands: read JSON objects with command, shell and workspace from stdin.",
)
@rule_options
@json_option
def check(
    command: str | None, shell: Shell | None, workspace: str | None, batch: bool, as_json: bool, **flags: Any
) -> None:
    """Say what would happen to a command, without running it.

    Put the command in quotes. Exits with 0 if it would run by itself, and with 1 if it would wait.
    """
    from agaa_tui.config.validate import policy_context
    from agaa_tui.policy import rule_warnings
    from agaa_tui.store.paths import Paths

    if batch == (command is not None):
        raise click.UsageError("give one COMMAND in quotes, or --batch and JSON Lines on stdin")
    paths = Paths.for_user()
    config = config_or_exit(paths)
    context = policy_context(config, paths)
    context = replace(
        context,
        shell=shell or context.shell,
        mode=mode_from(flags) or context.mode,
        outside_sandbox=flags["outside_sandbox"] or context.outside_sandbox,
    )
    rules = (*rules_from(flags), *config.rules)
    for warning in rule_warnings(rules):
        click.echo(f"Warning: {warning}", err=True)
    if command is None:
        _answer_each(workspace, rules, context)
        return
    verdict = _verdict(Query(command, None, workspace), rules, context)
    _print(_as_json(command, verdict) if as_json else _explained(command, verdict))
    raise SystemExit(0 if verdict.action == "auto" else 1)


def _verdict(query: Query, rules: Sequence[Rule], context: "Context") -> Verdict:
    from agaa_tui.policy import is_rooted
    from agaa_tui.workspace.facts import examine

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
    verdict = examine(request, rules, replace(context, shell=_shell_named(query.shell) or context.shell))
    if verdict.action == "ask":
        return replace(verdict, reason=f"the guard found nothing, but {verdict.reason}")
    return verdict


def _shell_named(name: str | None) -> Shell | None:
    shells: dict[str, Shell] = {shell: shell for shell in get_args(Shell)}
    if name is not None and name.strip().lower() not in shells:
        raise ValueError(f"shell must be bash, powershell or cmd, not {json.dumps(shorten(name, 40))}")
    return None if name is None else shells[name.strip().lower()]


def _print(text: str) -> None:
    try:
        click.echo(text)
    except OSError as error:
        # click ends quietly when the reader has gone, but only knows how POSIX reports it.
        if error.errno in (errno.EPIPE, errno.EINVAL):
            raise BrokenPipeError(errno.EPIPE, error.strerror) from None
        raise click.ClickException(f"cannot write the verdict: {error.strerror}") from None


def _query_in(line: str) -> Query:
    """Takes the fields' names in any letter case, as PowerShell's objects have them."""
    given = msgspec.json.decode(line, type=dict[str, object])
    fields = {name.strip().lower(): value for name, value in given.items()}
    if len(fields) < len(given):
        raise ValueError("it gives one field twice, in different letter case")
    return msgspec.convert(fields, Query)


def _answer_each(workspace: str | None, rules: Sequence[Rule], context: "Context") -> None:
    """One answer for each line of the input, so that the caller can pair them up."""
    stdin = io.BufferedReader(sys.stdin.buffer)  # type: ignore[type-var]
    lines = io.TextIOWrapper(stdin, encoding_of(stdin.peek(4)[:4]), "replace", newline="\n")
    while line := lines.readline(MAX_LINE):
        try:
            if len(line) == MAX_LINE and not line.endswith("\n"):
                while line and not line.endswith("\n"):
                    line = lines.readline(MAX_LINE)
                raise ValueError(f"it is longer than {MAX_LINE:,} characters")
            if "\N{REPLACEMENT CHARACTER}" in line:
                raise ValueError("it is neither UTF-8 nor UTF-16")
            if not line.strip():
                raise ValueError("it is empty")
            query = _query_in(line.removeprefix("\N{BOM}"))
            query.shell = _shell_named(query.shell)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            _print(_as_json(None, Verdict("hold", f"this line cannot be read: {error}")))
        else:
            query.workspace = query.workspace or workspace
            _print(_as_json(query.command, _verdict(query, rules, context)))


def _as_json(command: str | None, verdict: Verdict) -> str:
    from agaa_tui.policy import describe

    finding = verdict.finding
    mode = [f"{verdict.mode} mode"] if verdict.mode else []
    return json.dumps(
        {
            "verdict": verdict.action,
            "reason": verdict.reason,
            "check": finding and finding.check,
            "span": finding and finding.span,
            "rules": [*map(describe, verdict.rules), *mode],
            "command": command,
            "findings": msgspec.to_builtins(verdict.findings),
            "only_reads": verdict.is_safe,
            "effects": verdict.effects,
        }
    )


def _explained(command: str, verdict: Verdict) -> str:
    lines = [f"{verdict.action}: {visible(verdict.reason)}"]
    for finding in verdict.findings:
        lines.append(f"  guard: {finding.check}")
        if finding.span:
            lines.append(f"  part:  {visible(shorten(command[slice(*finding.span)], 200))}")
    if not verdict.findings and verdict.action != "ask":
        lines.append("  guard: no objection")
    if verdict.action == "ask" and verdict.is_safe:
        lines.append("  It only reads, so --safe would run it.")
    lines += (f"  {visible(sentence)}" for sentence in verdict.effects)
    lines += (
        f"  {visible(mask_secrets(line))}" for excerpt in verdict.excerpts for line in _main_lines(excerpt)
    )
    return "\n".join(lines)


def _main_lines(excerpt: Excerpt) -> list[str]:
    """The start of a list, or the lines of a script that the guard objects to."""
    if excerpt.numbered:
        shown = [f"{index + 1}: {shorten(excerpt.lines[index].strip(), 200)}" for index in excerpt.marked]
    else:
        shown = list(excerpt.lines)
    if len(shown) > _SHOWN_LINES + 1:
        shown[_SHOWN_LINES:] = ["…"]
    return [f"{excerpt.title}:", *(f"  {line}" for line in shown)] if shown else []
