"""Draws what the steps did to the files. The store is read in threads."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace
from textual.content import Content

from agaa_tui import tasks
from agaa_tui.api import Api
from agaa_tui.model import Decision, Refused
from agaa_tui.model.restore import FileChange, Step
from agaa_tui.store.paths import Paths
from agaa_tui.summary import Recent
from agaa_tui.summary.following import Following
from agaa_tui.ui.drawing import BAD, EMPTY, GOOD, MUTED, WARN, counted, joined, lines, paragraphs, plain
from agaa_tui.ui.panes.diff import diff_text

LISTED = 12
_SLACK = 120.0  # Seconds between the time of a row and that of its step.
_CHANGES = {"deleted": BAD, "changed": WARN, "added": GOOD}


class RowChanges(NamedTuple):
    steps: list[Step]  # One for each folder that the row's request changed.
    text: Content


class ChangedFiles(Following):
    def __init__(self, engine: Api, paths: Paths, on_change: Callable[[], None]) -> None:
        super().__init__(engine, paths, on_change)
        self._row: tuple[int, Recent | None, RowChanges] = 0, None, RowChanges([], EMPTY)
        self._is_reading = False

    def mark(self, row: Decision) -> Content:
        """For the row's line in the history."""
        steps = self.recent.by_row.get(row.id, ())
        files = [file for step in steps for file in step.files]
        if not files:
            return EMPTY
        if any(
            (each.workspace, each.step) == (step.workspace, step.id)
            for step in steps
            for each in self.recent.losses
        ):
            return plain("lost work", f"bold {BAD}")
        if all(file.is_back for file in files):
            return plain("undone", MUTED)
        if deleted := sum(file.change == "deleted" for file in files):
            return plain(f"{deleted:,} deleted", BAD)
        return _line_counts(files) or plain(counted(len(files), "file"), MUTED)

    def text_for(self, row: Decision) -> Content:
        """Empty until it has been read."""
        id, as_of, changes = self._row
        if not self._is_reading and (id != row.id or as_of is not self.recent):
            self._is_reading = True
            tasks.start(self._read(row), "reading what a step changed")
        return changes.text if id == row.id else EMPTY

    async def _read(self, row: Decision) -> None:
        as_of, changes = self.recent, RowChanges([], plain("Its changes could not be read.", BAD))
        try:
            with suppress(Refused):
                changes = await self.of_row(row)
        finally:
            self._row, self._is_reading = (row.id, as_of, changes), False
            self._on_change()

    async def of_row(self, row: Decision) -> RowChanges:
        def read() -> RowChanges:
            points, since = self.points, row.time - _SLACK
            steps = [step for folder in points.workspaces() for step in points.steps(folder, since, row.id)]
            steps = steps or self._edit_before(row)
            diffs = [points.diff(step.workspace, step.id, {f.path for f in step.files}) for step in steps]
            return RowChanges(steps, paragraphs(*map(_listed, steps), *map(diff_text, diffs)))

        return await tasks.in_thread(read)

    def _edit_before(self, row: Decision) -> list[Step]:
        """Antigravity writes an edit before it shows Accept, so its files are in an earlier step."""
        if (row.kind, row.source) != ("edit", "page") or not row.workspace:
            return []
        names = tuple(f"/{name}" for name in row.subject.replace("\\", "/").splitlines())
        for step in self.points.steps(row.workspace, row.time - row.waited - _SLACK):
            folder = step.workspace.replace("\\", "/")
            files = tuple(file for file in step.files if f"/{folder}/{file.path}".endswith(names))
            if files and step.time <= row.time + 1 and not step.is_undo:
                return [replace(step, files=files)]
        return []


def _line_counts(files: Sequence[FileChange]) -> Content:
    added, removed = sum(file.lines_added for file in files), sum(file.lines_removed for file in files)
    return joined(
        " ", (plain(f"+{added:,}" * bool(added), GOOD), plain(f"-{removed:,}" * bool(removed), BAD))
    )


def _listed(step: Step) -> Content:
    rows = [plain(f"Step {step.id}", "bold") + plain(f" changed {counted(len(step.files), 'file')}", MUTED)]
    for file in sorted(step.files, key=lambda file: list(_CHANGES).index(file.change))[:LISTED]:
        state = "(undone)" if file.is_back else file.no_copy and f"(no copy, as {file.no_copy})"
        change = plain(f"{file.change:7}", _CHANGES[file.change])
        rows.append(joined(" ", (change, plain(file.path), _line_counts([file]), plain(state, MUTED))))
    more = len(step.files) - LISTED
    return lines(*rows, plain(f"and {more:,} more", MUTED) if more > 0 else None)
