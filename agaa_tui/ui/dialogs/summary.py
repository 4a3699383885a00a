"""What happened while the user was away, by project, and the rules that would have spared them some keys."""

import time
from collections.abc import Iterator
from pathlib import Path

from textual.content import Content

from agaa_tui.api import Api, Snapshot
from agaa_tui.model import Rule
from agaa_tui.store.history import History, HistoryError
from agaa_tui.summary import (
    FileNote,
    Line,
    Project,
    Suggestion,
    Summary,
    Waiting,
    file_sections,
    one_for_each_file,
    summarise,
)
from agaa_tui.tasks import in_thread
from agaa_tui.ui.dialogs.menu import ListDialog
from agaa_tui.ui.dialogs.rule import in_words
from agaa_tui.ui.drawing import (
    BAD,
    EMPTY,
    MUTED,
    WARN,
    counted,
    facts,
    fitted,
    hanging,
    lines,
    paragraphs,
    plain,
)
from agaa_tui.ui.panes.changed_files import ChangedFiles
from agaa_tui.ui.panes.rules import rule_words
from agaa_tui.workspace.restore.points import RestorePoints


def _summary(history: History, since: float | None, state: Snapshot, points: RestorePoints) -> Summary:
    waiting = [Waiting.of(each.request, each.verdict, time.time() - each.since) for each in state.pending]
    rules = [each.rule for each in state.rules]
    return summarise(
        history, since, rules, state.context, None, waiting, None if state.status.dry_run else points
    )


def _project_lines(project: Project, width: int) -> Content:
    answers = f" · {counted(project.decisions, 'request')}" * bool(project.decisions)
    return lines(
        plain(project.name, "bold $primary") + plain(answers, MUTED), *_listed(project.sections(), width)
    )


def _listed(sections: list[tuple[str, list[Line]]], width: int) -> Iterator[Content]:
    column = max((len(entry.lead) for _, entries in sections for entry in entries), default=0) + 2
    for heading, entries in sections:
        yield plain(heading, WARN)
        for entry in entries:
            note = plain(entry.note, MUTED)
            row = plain(f"{entry.lead} ".rjust(column), MUTED) + plain(entry.subject)
            if row.cell_length + note.cell_length + 4 <= width:
                yield row + plain(f"  ({entry.note})" if note else "", MUTED)
            else:
                yield lines(
                    fitted(row, width), Content(" " * column) + hanging(note, width, column) if note else None
                )


class SummaryDialog(ListDialog[tuple[Rule, ...] | list[FileNote]]):
    """Reads in a thread. Gives the suggested rules that the user picks, or the files to put back."""

    WIDEST = 110
    DEFAULT_CSS = """
    SummaryDialog.reading #reader { max-height: 72vh; }
    SummaryDialog.suggesting #reader { max-height: 58vh; }
    SummaryDialog.reading OptionList { max-height: 18vh; }
    """

    def __init__(self, engine: Api, history_file: Path, files: ChangedFiles, started: float) -> None:
        super().__init__("Summary", EMPTY)
        self.add_class("reading")
        self._engine, self._history_file = engine, history_file
        self._periods = [
            ("This session", started),
            ("The last 24 hours", time.time() - 86_400),
            ("The whole history", None),
        ]
        if any(loss.time < started for loss in files.recent.losses):
            self._periods.append(self._periods.pop(0))
        self._points = files.points
        self._suggestions: tuple[Suggestion, ...] = ()
        self._undoable: list[FileNote] = []

    def on_mount(self) -> None:
        self._start_reading()

    def _start_reading(self) -> None:
        self._show(plain("Reading the history…", MUTED), ())
        self.run_worker(self._read, exclusive=True)  # type: ignore[arg-type]

    async def _read(self) -> None:
        history, state = History.read_only(self._history_file), self._engine.snapshot()
        since = self._periods[0][1]
        try:
            summary = await in_thread(lambda: _summary(history, since, state, self._points))
        except HistoryError as error:
            self._show(plain(str(error), BAD), ())
            return
        self._undoable = list(one_for_each_file([note for note in summary.files if note.undo]))
        files = lines(*_listed(list(file_sections(summary.files)), self.text_width))
        projects = (_project_lines(each, self.text_width) for each in summary.projects)
        text = paragraphs(files, *projects, facts(*summary.rows()), plain(summary.caveat(), MUTED))
        self._show(text, summary.suggestions)

    def _show(self, text: Content, suggestions: tuple[Suggestion, ...]) -> None:
        name = self._periods[0][0]
        self.reader.show(name, "", lines(plain(name, "bold"), text))
        self._suggestions = suggestions
        by_hand = (plain(f" ({each.count}× by hand)", MUTED) for each in suggestions)
        self.fill([rule_words(in_words(each.rules)) + next(by_hand) for each in suggestions], 0)
        self.options.display = bool(suggestions)
        self.set_class(bool(suggestions), "suggesting")
        self.show_hints()

    def hints(self) -> list[tuple[str, str, str]]:
        adding = [("enter", "enter", "add this rule")] if self._suggestions else []
        undoing = [("put_back", self.keymap["put_back"], "put files back")] if self._undoable else []
        return [*undoing, *adding, ("tab", "tab", "period")]

    def pressed(self, key: str, action: str | None) -> bool:
        if action == "summary":
            self.finish(None)
        elif action == "put_back" and self._undoable:
            self.finish(self._undoable)
        elif key == "tab":
            self._periods.append(self._periods.pop(0))
            self._start_reading()
        else:
            return super().pressed(key, action)
        return True

    def take(self, index: int) -> None:
        self.finish(self._suggestions[index].rules)
