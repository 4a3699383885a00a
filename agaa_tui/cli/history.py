"""The `history` command: lists, exports and sums up past decisions."""

import errno
import os
import re
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Any, get_args

import click

from agaa_tui.cli.options import config_or_exit, json_option, moment
from agaa_tui.model import KINDS, Decider, Decision, Outcome
from agaa_tui.text import visible

if TYPE_CHECKING:
    from agaa_tui.store.history import Filter, History
    from agaa_tui.store.paths import Paths
    from agaa_tui.summary import Waiting

EXAMPLES = """\b
Examples:
  agaa-tui history                        the last 50 decisions
  agaa-tui history npm test --by user     those with both words that you made yourself
  agaa-tui history --project shop --held  what was held in one project
  agaa-tui history --summary --since 2h   what happened over lunch
  agaa-tui history --csv > history.csv    everything, for a spreadsheet
"""
LISTED = 50


class BadHistory(click.ClickException):
    exit_code = 2


def _project(ctx: click.Context, param: click.Parameter, text: str) -> str:
    return os.path.abspath(os.path.expanduser(text)) if re.match(r"(?:\.\.?|~)(?:[/\\]|$)", text) else text


def _one_of(names: tuple[str, ...]) -> "click.Choice[str]":
    return click.Choice(names, case_sensitive=False)


@click.command(epilog=EXAMPLES)
@click.argument("words", nargs=-1)
@click.option(
    "--kind", metavar="KIND", type=_one_of(KINDS), help=f"Only requests of this kind: {', '.join(KINDS)}."
)
@click.option(
    "--by",
    type=_one_of(get_args(Decider)),
    help="Only what you, or a rule, answered here, or what was answered in the IDE.",
)
@click.option("--outcome", type=_one_of(get_args(Outcome)), help="Only decisions with this outcome.")
@click.option("--window", metavar="TEXT", default="", help="Only windows with this in their name.")
@click.option(
    "--project", metavar="NAME", default="", callback=_project, help="Only this project, by name or folder."
)
@click.option("--held", is_flag=True, help="Only requests that were held for a person.")
@click.option("--rejected", is_flag=True, help="Only requests that were rejected.")
@click.option("--since", metavar="WHEN", callback=moment, help="An age (90m, 2h, 3d), today, or a date.")
@click.option(
    "-n",
    "--limit",
    metavar="N",
    type=click.IntRange(0, 1_000_000_000),
    help=f"Only the newest N, or all with 0. The default is {LISTED}, or all with --json or --csv.",
)
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV that is safe to open in a spreadsheet.")
@click.option(
    "--summary",
    is_flag=True,
    help="Sum up which files were lost, what waits, what was held, and what is worth a look.",
)
def history(
    words: tuple[str, ...], limit: int | None, as_json: bool, as_csv: bool, summary: bool, **filters: Any
) -> None:
    """List past decisions, oldest first.

    With WORDS, only those that contain all of them, in any letter case.
    """
    from agaa_tui.cli.history_output import print_csv
    from agaa_tui.store.history import Filter, History, HistoryError
    from agaa_tui.store.paths import Paths

    if as_csv and (as_json or summary):
        raise click.UsageError("--csv cannot be combined with --json or --summary")
    if summary and limit is not None:
        raise click.UsageError("--summary counts every match; narrow it with --since, not --limit")
    paths = Paths.for_user()
    wanted = Filter(text=" ".join(words), **filters)
    try:
        with closing(History.read_only(paths.history)) as stored:
            if summary:
                _print_summary(stored, wanted, paths, as_json)
            elif as_json or as_csv:
                (_print_json if as_json else print_csv)(_newest(stored, wanted, limit or 0))
            else:
                _print_list(stored, wanted, LISTED if limit is None else limit)
            sys.stdout.flush()
    except HistoryError as error:
        raise BadHistory(visible(str(error))) from None
    except OSError as error:
        # Windows reports a closed pipe as EINVAL, and click ends quietly only for EPIPE.
        if error.errno in (errno.EPIPE, errno.EINVAL):
            raise BrokenPipeError(errno.EPIPE, error.strerror) from None
        raise click.ClickException(f"cannot print the history: {error.strerror}") from None


def _newest(stored: "History", wanted: "Filter", limit: int) -> Iterable[Decision]:
    return reversed(stored.page(wanted, limit=limit)) if limit else stored.in_order(wanted)


def _print_json(decisions: Iterable[Decision]) -> None:
    import json

    from agaa_tui.store.history import decision_json

    for decision in decisions:
        print(json.dumps(decision_json(decision)))


def _print_list(stored: "History", wanted: "Filter", limit: int) -> None:
    from agaa_tui.cli.history_output import table, terminal_width

    decisions = list(_newest(stored, wanted, limit))
    if not decisions:
        empty = "No decision matches." if stored.page(type(wanted)(), limit=1) else "No decisions yet."
        click.echo(empty, err=True)
        return
    if limit and stored.page(wanted, before=decisions[0].id, limit=1):
        click.echo(f"These are the newest {limit}; --limit 0 lists all.", err=True)
    for line in table(decisions, terminal_width()):
        print(line)


def _still_waiting() -> list["Waiting"]:
    from agaa_tui.cli.instances import ask_instances
    from agaa_tui.control.messages import Call
    from agaa_tui.summary import Waiting

    try:
        replies, problems = ask_instances(Call(wants_pending=True))
    except click.ClickException as error:
        replies, problems = [], [error.message]
    for problem in problems:
        click.echo(f"Some waiting requests may be missing from the summary. {visible(problem)}", err=True)
    return [
        Waiting.of(each.request, each.verdict, time.time() - each.since, each.id)
        for _, reply in replies
        for each in reply.pending
        if not (reply.status.dry_run or each.read_only)
    ]


def _print_summary(stored: "History", wanted: "Filter", paths: "Paths", as_json: bool) -> None:
    import json

    import msgspec

    from agaa_tui.cli.history_output import summary_lines, terminal_width
    from agaa_tui.config.validate import policy_context
    from agaa_tui.summary import summarise
    from agaa_tui.workspace.restore.points import RestorePoints

    config = config_or_exit(paths)
    context = policy_context(config, paths)
    with RestorePoints(paths, config.restore) as points:
        summary = summarise(stored, wanted.since, config.rules, context, wanted, _still_waiting(), points)
    if as_json:
        print(json.dumps(msgspec.to_builtins(summary)))
        return
    for line in summary_lines(summary, terminal_width()):
        print(line)
