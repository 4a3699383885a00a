"""The keys that take changes to files back. They go to the store, so they work in any instance."""

import os
from collections.abc import Sequence
from functools import partial

from textual.content import Content

from agaa_tui.api import Api
from agaa_tui.model import Refused
from agaa_tui.model.restore import Step
from agaa_tui.store.history_filter import project_name
from agaa_tui.summary import FileNote
from agaa_tui.tasks import in_thread
from agaa_tui.text import clock_time, shorten
from agaa_tui.ui import typing_guard
from agaa_tui.ui.dialogs.menu import Menu
from agaa_tui.ui.dialogs.undo import Scope, UndoDialog
from agaa_tui.ui.drawing import GOOD, MUTED, WARN, counted, joined, one_line, plain
from agaa_tui.ui.key_guard import Press
from agaa_tui.ui.panes.changed_files import ChangedFiles
from agaa_tui.ui.screen import MainScreen

LISTED_STEPS = 100


class Undoing:
    def __init__(self, main: MainScreen, engine: Api, files: ChangedFiles) -> None:
        self._main, self._engine, self._files, self._points = main, engine, files, files.points

    async def put_back(self, press: Press) -> None:
        """The lost files, or a step if none is lost."""
        losses = self._files.recent.losses
        await (self.put_back_these(losses) if losses else self.undo(press))

    async def put_back_these(self, notes: Sequence[FileNote]) -> None:
        """One project at a time. Only what is a loss starts ticked."""
        folders = dict.fromkeys(note.workspace for note in notes)
        scopes = [self._lost_in([note for note in notes if note.workspace == each]) for each in folders]
        await self._preview("Put back", *scopes)

    def _lost_in(self, notes: Sequence[FileNote]) -> Scope:
        by_path, first = {note.path: note for note in notes}, notes[0]
        return Scope(
            name=f"project {shorten(first.project, 20)}",
            heading=f"In {first.project}, each file as it was before its step",
            plan=lambda: self._points.plan_files(first.workspace, {note.path: note.step for note in notes}),
            is_chosen=lambda file: file.path in by_path and by_path[file.path].is_loss,
            notes={
                note.path: f"{note.outcome()} at {clock_time(note.time)}, {note.origin()}" for note in notes
            },
        )

    async def undo(self, press: Press) -> None:
        """The step of the selected history row, or else one that the user picks."""
        main, steps = self._main, self._files.recent.steps[:LISTED_STEPS]
        row = main.history.selected if main.active is main.history else None
        own = (await self._files.of_row(row)).steps if row else []
        if row:
            await main.typing.meant()  # Keys may have come while the row was read.
        if not (offered := own or steps):
            raise Refused("No change to a file is recorded for the last day. See: agaa-tui changes")
        title = "This row changed no file. " * bool(row and not own) + "Undo which step?"
        at = 0 if len(own) == 1 else await main.ask(Menu(title, [*map(_entry, offered)], 0))
        if at is not None:
            await self._undo_step(offered[at], is_whole=not (row and own) or offered[at].row == row.id)

    async def _undo_step(self, step: Step, *, is_whole: bool) -> None:
        points, folder, project = self._points, step.workspace, project_name("", step.workspace)
        alone = Scope(
            name="only this step",
            heading=f"Step {step.id} in {project}, {clock_time(step.time)}: {shorten(_cause(step), 80)}",
            plan=partial(points.plan_undo, folder, step.id, forced=True)
            if is_whole
            else partial(points.plan_files, folder, {file.path: step.id for file in step.files}),
            is_chosen=lambda file: not file.changed_again,
        )
        since = Scope(
            name="everything since",
            heading=f"Everything in {project} from step {step.id} on, {clock_time(step.time)}",
            plan=lambda: points.plan_undo(folder, since=step.time),
        )
        await self._preview("Undo", alone, since)

    async def _preview(self, title: str, *scopes: Scope) -> None:
        main = self._main
        if self._engine.snapshot().status.dry_run:
            raise Refused("A dry run changes no file. Use agaa-tui undo in a shell.")
        if not (plan := await main.ask(UndoDialog(title, self._points, *scopes))):
            return
        main.say("Undoing…")
        await main.typing.meant(patience=typing_guard.SLOW)
        done = await in_thread(lambda: self._points.undo(plan))
        await self._files.refresh()
        back = [file.path for file in done.files if file.action != "leave"]
        names = " and ".join(back) if len(back) <= 2 else counted(len(back), "file")
        told = [f"{names} {'is as it was' if len(back) == 1 else 'are as they were'}."] * bool(back)
        told += (f"{file.path} was left alone: {file.why}." for file in done.left_alone[:3])
        told += [f"So were {len(done.left_alone) - 3:,} more."] * (len(done.left_alone) > 3)
        told += [f"{main.keymap['undo']} in Pending can take this back, as step {done.step}."] * bool(back)
        main.say(" ".join(told), WARN if done.left_alone else GOOD)


def _cause(step: Step) -> str:
    return step.subject.removeprefix(step.workspace + os.sep) or "no request"


def _entry(step: Step) -> Content:
    what = step.files[0].path if len(step.files) == 1 else counted(len(step.files), "file")
    place = f"{clock_time(step.time)} {project_name('', step.workspace)}"
    cause = one_line(shorten(_cause(step), 50) * (_cause(step) != what))
    return joined(" · ", (plain(place, MUTED), cause, plain(what, "bold"), plain(f"step {step.id}", MUTED)))
