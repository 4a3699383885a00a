"""The `changes` and `undo` commands."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agaa_tui.cli.confirming import confirm, refusals_as_errors, yes_option
from agaa_tui.cli.options import config_or_exit, json_option, moment
from agaa_tui.model import Refused
from agaa_tui.model.restore import Step, UndoFile
from agaa_tui.text import shorten, visible

if TYPE_CHECKING:
    from agaa_tui.workspace.restore.points import RestorePoints

LISTED_STEPS = 20
LISTED_FILES = 12
_COLOURS = {"added": "green", "deleted": "red", "changed": "yellow", "+": "green", "-": "red", "@": "cyan"}

_step_argument = click.argument("step", metavar="[ID]", required=False, type=click.IntRange(1, 2**62))
_project_option = click.option(
    "--project", metavar="P", help="The project's folder or name. The default is the current folder."
)


@contextlib.contextmanager
def _opened(project: str | None, step: int | None) -> Iterator[tuple["RestorePoints", str]]:
    from agaa_tui.store.paths import Paths
    from agaa_tui.workspace.restore.points import RestorePoints

    paths = Paths.for_user()
    with refusals_as_errors(), RestorePoints(paths, config_or_exit(paths).restore) as points:
        yield points, _workspace(points, project, step)
        if notice := points.first_notice():
            click.echo(f"\n{visible(notice)}", err=True)


def _workspace(points: "RestorePoints", project: str | None, step: int | None) -> str:
    """The nearest folder with restore points at or above the project's. Outside any, the step says which."""
    if project == "":  # As from a variable that is not set.
        raise click.UsageError("--project is empty")
    try:
        start = Path(os.path.realpath(os.path.expanduser(project or ".")))
    except FileNotFoundError:  # The current folder is among what was deleted.
        start = Path(os.path.normpath(os.path.join(os.environ.get("PWD", "/"), project or ".")))
    known = points.workspaces()
    folders = [str(folder) for folder in (start, *start.parents) if points.has_points(str(folder))]
    if project and str(start) not in folders:
        named = [folder for folder in known if Path(folder).name.casefold() == project.casefold()]
        folders = named or (folders if os.path.exists(start) else [])
        if len(named) > 1:
            raise Refused(f"Several projects are called {project}. Give its folder: {', '.join(named)}")
    owner = next((each for each in (*folders, *known) if points.has_step(each, step)), None) if step else None
    if owner and (owner in folders or not (folders or project)):
        return owner
    if owner:
        raise Refused(f"Step {step} belongs to {owner}. Give that folder with --project.")
    return folders[0] if folders else str(start)


@click.command(
    epilog="""\b
Examples:
  agaa-tui changes --since 2h    what happened to this project's files over lunch
  agaa-tui changes 7             the diff of step 7
"""
)
@_step_argument
@_project_option
@click.option("--since", metavar="WHEN", callback=moment, help="An age (90m, 2h, 3d), today, or a date.")
@json_option
def changes(step: int | None, project: str | None, since: float | None, as_json: bool) -> None:
    """List the steps that changed a project's files, newest first.

    With an ID, show that step's diff.
    """
    if step and since is not None:
        raise click.UsageError("give an ID or --since, not both")
    with _opened(project, step) as (points, folder):
        try:
            points.catch_up(folder)
        except Refused as error:
            click.echo(f"The latest changes may be missing. {visible(str(error))}", err=True)
        steps = iter([points.step(folder, step)]) if step else points.steps(folder, since)
        if as_json:
            for each in steps:
                _print_json(each)
        elif step:
            click.secho(_heading(next(steps)), bold=True)
            for line in (line for diff in points.diffs(folder, step) for line in diff.split("\n")):
                click.secho(visible(line.expandtabs(4)), fg=_COLOURS.get(line[:1]))
        else:
            _print_list(steps, None if since else LISTED_STEPS, folder)
        if remark := points.why_no_points(folder) or (
            points.cover(folder).why if points.has_points(folder) else ""
        ):
            click.echo(visible(remark), err=True)


def _print_json(step: Step) -> None:
    import json

    when = datetime.fromtimestamp(step.time).astimezone().isoformat(timespec="milliseconds")
    fields = ("path", "change", "lines_added", "lines_removed", "no_copy")
    files = [{name: getattr(file, name) for name in fields} for file in step.files]
    about = {"id": step.id, "time": when, "workspace": step.workspace, "subject": step.subject}
    click.echo(json.dumps({**about, "files": files}))


def _heading(step: Step) -> str:
    is_today = time.localtime(step.time)[:3] == time.localtime()[:3]
    when = time.strftime("%H:%M:%S" if is_today else "%Y-%m-%d %H:%M", time.localtime(step.time))
    return f"Step {step.id}  {when}  {shorten(visible(step.subject), 200) or '(no request)'}"


def _print_list(steps: Iterator[Step], limit: int | None, folder: str) -> None:
    step = None
    for step in islice(steps, limit):
        click.secho(_heading(step), bold=True)
        files = sorted(step.files, key=lambda file: ("deleted", "changed", "added").index(file.change))
        for file in files[:LISTED_FILES]:
            counts = [f"{sign}{n:,}" for sign, n in (("+", file.lines_added), ("-", file.lines_removed)) if n]
            notes = (
                ["(undone)"] if file.is_back else [f"(no copy, as {file.no_copy})"] if file.no_copy else []
            )
            change = click.style(f"{file.change:7}", fg=_COLOURS[file.change])
            click.echo(f"  {change}  {visible(file.path)}  {' '.join(counts + notes)}".rstrip())
        if len(files) > LISTED_FILES:
            click.echo(f"  and {len(files) - LISTED_FILES:,} more")
    if step is None:
        click.echo(f"No changes are recorded for {visible(folder)}.", err=True)
        return
    older = " --since 7d lists older steps too." if next(steps, None) else ""
    click.echo(
        f"\n`agaa-tui changes ID` shows a diff, and `agaa-tui undo ID` takes it back.{older}", err=True
    )


@click.command(
    epilog="""\b
Examples:
  agaa-tui undo 7                    take back step 7, as `agaa-tui changes` lists it
  agaa-tui undo 7 --file notes.md    only this file, even if it has changed again
  agaa-tui undo --since 12:30        everything since then, your own edits too
"""
)
@_step_argument
@click.option("--since", metavar="WHEN", callback=moment, help="Every step since an age (90m) or a time.")
@click.option("--file", "files", metavar="PATH", multiple=True, help="Only this file. You can give several.")
@_project_option
@yes_option
def undo(
    step: int | None, since: float | None, files: tuple[str, ...], project: str | None, yes: bool
) -> None:
    """Put files back as they were before a step.

    It shows what it will do, and asks. It exits with 1 if it left a file alone.
    """
    from agaa_tui.workspace.restore.undo import CHANGED_AGAIN

    if (step is None) == (since is None):
        raise click.UsageError("give either the ID of a step or --since. `agaa-tui changes` lists the steps")
    with _opened(project, step) as (points, folder):
        done = plan = points.plan_undo(folder, step or 0, since, files)
        if plan.files or plan.moves:
            click.secho(visible(f"{plan.title.capitalize()} in {plan.workspace}"), bold=True)
            for file in plan.files:
                _print_action(file)
        if plan.moves:
            click.echo(plan.note, nl=bool(plan.note))
            confirm(yes)
            done = points.undo(plan)
            for file in sorted(set(done.left_alone) - set(plan.left_alone), key=lambda file: file.path):
                _print_action(file)
        count, left = len(done.files) - len(done.left_alone), len(done.left_alone)
        if count:
            noun = "1 file is as it was" if count == 1 else f"{count:,} files are as they were"
            click.echo(f"{noun}. `agaa-tui undo {done.step}` takes this back.")
        elif not left:
            click.echo("The folders are as they were." if plan.moves else "There is nothing to undo.")
        if left:
            advice = any(file.why == CHANGED_AGAIN for file in done.left_alone)
            noun = "1 file was" if left == 1 else f"{left:,} files were"
            click.echo(f"{noun} left alone.{advice * ' To put one back all the same, name it with --file.'}")
    sys.exit(1 if left else 0)


def _print_action(file: UndoFile) -> None:
    colour = "red" if file.action == "leave" else None
    click.secho(visible(f"  {file.action:10}  {file.path}{f': {file.why}' if file.why else ''}"), fg=colour)
