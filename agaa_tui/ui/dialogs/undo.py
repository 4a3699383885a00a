"""The preview of an undo: each file, what will become of it, and the change that is taken back."""

from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.content import Content

from agaa_tui.model import Refused
from agaa_tui.model.restore import UndoFile, UndoPlan
from agaa_tui.tasks import in_thread
from agaa_tui.ui import typing_guard
from agaa_tui.ui.dialogs.menu import ListDialog
from agaa_tui.ui.drawing import BAD, EMPTY, GOOD, MUTED, WARN, counted, hanging, joined, lines, plain
from agaa_tui.ui.key_guard import now
from agaa_tui.ui.panes.details import Label
from agaa_tui.ui.panes.diff import diff_text
from agaa_tui.workspace.restore.points import RestorePoints
from agaa_tui.workspace.restore.undo import without

LISTED = 500  # Files.


class Scope(NamedTuple):
    """One thing that the dialog offers to take back."""

    name: str
    heading: str
    plan: Callable[[], UndoPlan]  # It blocks.
    is_chosen: Callable[[UndoFile], bool] = lambda file: True
    notes: Mapping[str, str] = {}  # What happened to each file.


class UndoDialog(ListDialog[UndoPlan]):
    """Gives the plan for the files that are ticked. Tab goes through the scopes."""

    WIDEST = 110
    DEFAULT_CSS = """
    UndoDialog.danger #frame { border: round $warning; }
    UndoDialog.reading #reader { max-height: 35vh; border-top: solid $frame; }
    UndoDialog.reading OptionList { max-height: 30vh; }
    """

    def __init__(self, title: str, points: RestorePoints, *scopes: Scope) -> None:
        super().__init__(title, EMPTY)
        self.add_class("danger", "reading")
        self._points, self._scopes = points, list(scopes)
        self._heading = Label()
        self._plan: UndoPlan | None = None
        self._unticked: set[str] = set()
        self._changed_at = now()  # By a key, or by the preview's arrival.
        self._is_hurried = False

    def controls(self) -> ComposeResult:
        yield self._heading
        yield self.options

    def on_mount(self) -> None:
        self.query_one("#frame").move_child(self.reader, after=self.options)
        self._start_planning()

    def _start_planning(self) -> None:
        self._plan = None
        self._show(plain("Looking at the files…", MUTED))
        self._work(self._make_plan, "plan")

    def _work(self, work: Callable[[], Awaitable[None]], group: str) -> None:
        self.run_worker(work, group=group, exclusive=True)

    async def _make_plan(self) -> None:
        scope = self._scopes[0]
        try:
            plan = await in_thread(scope.plan)
        except Refused as refusal:
            self._show(plain(str(refusal), BAD))
            return
        self._plan, self._changed_at = plan, now()
        self._unticked = {file.path for file in plan.files if not scope.is_chosen(file)}
        nothing = "" if plan.files else "There is nothing to undo: the files are as they were."
        more = f"The last {len(plan.files) - LISTED:,} files are not listed." * (len(plan.files) > LISTED)
        kept = "What this replaces is kept, so you can undo it too." * any(
            each.changed_again for each in plan.files
        )
        self._show(lines(plain(plan.note, WARN), plain(kept, MUTED), plain(nothing, GOOD), plain(more, WARN)))

    def _show(self, remark: Content) -> None:
        self._heading.show(lines(plain(self._scopes[0].heading, "bold"), remark))
        self.fill([self._entry(file) for file in self._files], 0)
        self.options.display = self.reader.display = bool(self._files)
        self.show_hints()

    @property
    def _files(self) -> tuple[UndoFile, ...]:
        return self._plan.files[:LISTED] if self._plan else ()

    @property
    def _ticked(self) -> int:
        files = self._plan.files if self._plan else ()
        return sum(file.action != "leave" and file.path not in self._unticked for file in files)

    def numbered(self, index: int, entry: Content) -> Content:
        return hanging(entry, self.text_width - 1, 4)

    def _entry(self, file: UndoFile) -> Content:
        if file.action == "leave":
            return plain(f" ✗  leave {file.path}: {file.why}", BAD)
        is_ticked = file.path not in self._unticked
        again = "its later changes go too" if is_ticked else "it has changed again"
        told = plain(self._scopes[0].notes.get(file.path, ""), MUTED)
        doing = plain(f"[x] {file.action} ", GOOD) if is_ticked else plain("[ ] leave ", MUTED)
        return doing + joined(
            " · ", (plain(file.path, "bold"), told, plain(again * file.changed_again, WARN))
        )

    def on_option_list_option_highlighted(self) -> None:
        self.show_hints()
        self._work(self._show_diff, "diff")

    async def _show_diff(self) -> None:
        plan, at = self._plan, self.options.highlighted
        if plan and at is not None:
            path = plan.files[at].path
            try:
                diff = await in_thread(lambda: self._points.diff_of_undo(plan, path))
                text = lines(
                    plain("What undo does to ", MUTED) + plain(path, "bold"),
                    diff_text(diff, has_headings=False),
                )
            except Refused as refusal:
                text = plain(str(refusal), BAD)
            self.reader.show((plan.title, path), "", text)

    def hints(self) -> list[tuple[str, str, str]]:
        hints = []
        if self._ticked:
            doing = (
                "again, when you have read it"
                if self._is_hurried
                else f"undo {counted(self._ticked, 'file')}"
            )
            hints.append(("confirm", self.keymap["confirm"], doing))
        if self._files:
            is_left = self._files[self.options.highlighted or 0].path in self._unticked
            hints.append(("mark", self.keymap["mark"], "include" if is_left else "leave out"))
        return hints + [("tab", "tab", scope.name) for scope in self._scopes[1:2]]

    async def take_key(self, event: events.Key) -> bool:
        """The last key of "lazy" comes too soon after another to be an answer to what is shown."""
        self._is_hurried = event.time - self._changed_at < typing_guard.SLOW
        self._changed_at = max(self._changed_at, event.time)
        try:
            return await super().take_key(event)
        finally:
            self._is_hurried = False

    def pressed(self, key: str, action: str | None) -> bool:
        at = self.options.highlighted
        if action == "confirm" and self._plan and self._ticked and not self._is_hurried:
            self.finish(without(self._plan, self._unticked))
        elif action == "confirm":
            self.show_hints()
        elif key == "n":
            self.finish(None)
        elif key == "tab" and len(self._scopes) > 1:
            self._scopes.append(self._scopes.pop(0))
            self._start_planning()
        elif action == "mark" and at is not None:
            self._is_hurried = False
            self._unticked ^= {self._files[at].path}
            self.options.replace_option_prompt_at_index(at, self.numbered(at, self._entry(self._files[at])))
            self.show_hints()
        else:
            return key != "enter" and super().pressed(key, action)
        return True
