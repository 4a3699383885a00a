"""Past decisions, newest first, read a page at a time."""

import time
from typing import TYPE_CHECKING, NamedTuple

from textual.content import Content

from agaa_tui.model import Decision
from agaa_tui.text import duration, shorten
from agaa_tui.ui.drawing import (
    BAD,
    EMPTY,
    GOOD,
    MUTED,
    WARN,
    facts,
    joined,
    paragraphs,
    plain,
    spread,
)
from agaa_tui.ui.panes.pending import short_kind
from agaa_tui.ui.panes.rows import ROOMY, Hints, RowPane
from agaa_tui.ui.subject import subject_block, subject_line
from agaa_tui.ui.view import View

if TYPE_CHECKING:
    from agaa_tui.store.history import History
    from agaa_tui.ui.panes.changed_files import ChangedFiles

PAGE = 100
_DECIDERS = {"user": "you", "rule": "rule", "ide": "IDE"}
_WAYS = {"command": ", from a shell", "bridge": ", through the bridge", "hook": ", when the hook asked"}
_OUTCOMES = {
    "confirmed": "confirmed",
    "stale": "not clicked, because the prompt had changed",
    "external": "answered in the IDE",
    "unconfirmed": "clicked, but no effect was seen",
}
_HANDED_BACK = {"external": "left to Antigravity", "stale": "the agent no longer waits for it"}


def _mark(decision: Decision) -> Content:
    if decision.outcome == "confirmed":
        return plain("✗", BAD) if decision.role == "reject" else plain("✓", GOOD)
    return plain("·", MUTED) if decision.outcome == "external" else plain("?", WARN)


class Narrowing(NamedTuple):
    """The search and the filters in force."""

    search: str = ""
    project: str = ""
    name: str = ""  # Of `only`, as the menu shows it.
    only: tuple[str, str | bool] | None = None  # A field of the history's filter, and its value.


class HistoryPane(RowPane[Decision]):
    NAME = "History"

    history: "History | None" = None
    files: "ChangedFiles | None" = None
    narrowing = Narrowing()
    outdated = True
    _has_older = False
    _fault = ""

    @property
    def narrowed(self) -> bool:
        return any(self.narrowing)

    def narrow(self, narrowing: Narrowing) -> None:
        self.narrowing = narrowing
        self.outdated = True
        self.set_items([])

    def items_of(self, view: View) -> list[Decision]:
        if not self.outdated or not self.display:
            return list(self.items)
        self.outdated = False
        newest = self._page(None)
        if self.cursor == 0:
            self.items = self.items[:0]  # At the top, the selection follows the newest row.
        # Rows that were scrolled to are kept, if they join on to the new page.
        if len(newest) == PAGE and self.items and self.items[0].id >= newest[-1].id:
            return newest + [item for item in self.items if item.id < newest[-1].id]
        return newest

    def move_to(self, index: int) -> None:
        if self._has_older and self.items and index >= len(self.items) - 1:
            index = min(index, len(self.items) + PAGE - 2)
            self.items = [*self.items, *self._page(self.items[-1].id)]
        super().move_to(index)

    def _page(self, before: int | None) -> list[Decision]:
        from msgspec import convert

        from agaa_tui.store.history import Filter, HistoryError

        search, project, _, only = self.narrowing
        wanted = convert({"text": search, "project": project, **dict([only] if only else [])}, Filter)
        try:
            page, self._fault = self.history.page(wanted, before, PAGE) if self.history else [], ""
        except HistoryError as error:
            page, self._fault = [], str(error)
        self._has_older = len(page) == PAGE
        return page

    def count(self) -> int:
        return 0  # Only a part is ever read.

    def identity(self, item: Decision) -> int:
        return item.id

    def row(self, item: Decision, width: int) -> Content:
        today = time.localtime(item.time)[:3] == time.localtime()[:3]
        when = plain(time.strftime("%H:%M" if today else "%m-%d", time.localtime(item.time)), MUTED)
        roomy = width >= ROOMY
        kind = plain(f"{short_kind(item.kind):<6}", MUTED) if roomy else None
        left = joined(
            " ",
            (when, _mark(item), kind, subject_line(item.kind, item.subject or item.label, item.workspace)),
        )
        window = self.window_column(item.window, width)
        by = plain(_DECIDERS[item.by].rjust(4), "$accent" if item.by == "rule" else MUTED)
        return spread(left, joined(" ", (self.files.mark(item) if self.files else None, window, by)), width)

    def footnote(self) -> str:
        position = f"{self.cursor + 1:,} of {len(self.items):,}{'+' * self._has_older}" if self.items else ""
        search, project, name, _ = self.narrowing
        parts = (search and f"/{shorten(search, 14)}", shorten(project, 14), name.lower(), position)
        return " · ".join(filter(None, parts))

    def when_empty(self, view: View) -> Content:
        if self._fault:
            return plain("The history cannot be read", BAD)
        return plain(
            f"No match. {self.keymap['back']} shows all" if self.narrowed else "No answers yet", MUTED
        )

    def details(self, view: View) -> tuple[str, Content]:
        if not (item := self.selected):
            if self._fault:
                return "History", plain(self._fault, BAD)
            if self.narrowed:
                return "Next step", plain(
                    f"{self.keymap['search']} and {self.keymap['filter']} change the search."
                )
            return "Next step", plain("Answer a prompt, and it is recorded here with who decided and why.")
        changes = self.files.text_for(item) if self.files else None
        return f"Decision · {item.window}", paragraphs(
            subject_block(item.kind, item.subject or item.label), changes
        )

    def background(self, view: View) -> Content:
        if not (item := self.selected):
            return EMPTY
        handed_back = item.by == "ide" and item.source == "hook"
        return facts(
            ("Pressed", item.choice),
            ("By", "" if handed_back else (item.rule or _DECIDERS[item.by]) + _WAYS.get(item.via, "")),
            ("Outcome", (_OUTCOMES | _HANDED_BACK if handed_back else _OUTCOMES)[item.outcome]),
            ("When", time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(item.time))),
            ("Waited", duration(item.waited)),
            ("Kind", item.kind + (", through the hook" if item.source == "hook" else "")),
            ("Folder", item.workspace),
            ("Held" if item.verdict == "hold" else "Reason", item.reason),
        )

    def hints(self) -> Hints:
        back = ("back", "show all" if self.narrowed else "back")
        rules = [("auto_approve", "always"), ("hold", "never")] if self.selected else []
        undo = (
            [("undo", "undo")] if self.selected and self.files and self.files.text_for(self.selected) else []
        )
        return [*undo, ("search", "search"), ("filter", "filter"), ("summary", "summary"), *rules, back]
