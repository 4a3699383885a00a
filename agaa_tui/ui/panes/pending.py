"""The requests that wait for an answer."""

import math
import time
from collections.abc import Sequence

from textual.content import Content

from agaa_tui.api import Pending
from agaa_tui.model import ALLOWABLE_KINDS, Choice, Request
from agaa_tui.text import duration
from agaa_tui.ui.drawing import BAD, EMPTY, GOOD, MUTED, WARN, joined, one_line, plain, spread
from agaa_tui.ui.panes.nothing_pending import headline, next_step
from agaa_tui.ui.panes.request_details import request_background, request_text
from agaa_tui.ui.panes.rows import Hints, RowPane
from agaa_tui.ui.subject import subject_line
from agaa_tui.ui.view import View

# A shape for each verdict, so that colour is never the only sign.
MARKS = {"ask": ("●", WARN), "hold": ("▲", BAD), "auto": ("»", GOOD), "muted": ("○", MUTED)}
_SHORT_KINDS = {"command": "run", "permission": "grant", "question": "ask", "continue": "cont."}


def short_kind(kind: str) -> str:
    return _SHORT_KINDS.get(kind, kind)


def note_choice(request: Request) -> Choice | None:
    return next((choice for choice in request.choices if choice.role == "reject" and choice.takes_note), None)


class PendingPane(RowPane[Pending]):
    NAME = "Pending"

    def show(self, view: View) -> None:
        known = {item.id for item in self.items}
        super().show(view)
        # An arrival never takes the selection, except from a request that the user has set aside.
        if self.selected and self.selected.verdict.action == "muted":
            for at, item in enumerate(self.items):
                if item.id not in known and item.verdict.action in ("ask", "hold"):
                    self.move_to(at)
                    break

    def items_of(self, view: View) -> list[Pending]:
        return sorted(view.pending, key=lambda item: item.verdict.action == "muted")

    def identity(self, item: Pending) -> str:
        return item.id

    def successor(self, items: Sequence[Pending]) -> int:
        if (gone := self.selected) and gone.request.page:
            for at, item in enumerate(items):
                if item.request.page and item.request.target == gone.request.target:
                    return at
        return min(self.cursor, sum(item.verdict.action != "muted" for item in items) - 1)

    def row(self, item: Pending, width: int) -> Content:
        request = item.request
        mark, colour = MARKS[item.verdict.action]
        text = request.subject or request.heading or request.label
        muted = item.verdict.action == "muted"
        subject = one_line(text, MUTED) if muted else subject_line(request.kind, text)
        left = plain(f"{mark} {short_kind(request.kind):<5} ", colour) + subject
        window = self.window_column(request.window, width)
        return spread(left, joined(" ", (window, self._state(item))), width)

    def _state(self, item: Pending) -> Content:
        if item.state == "not responding":
            return plain("stuck", BAD)
        if item.state == "clicking":
            return plain("sent", GOOD)
        if item.due:
            return plain(f"in {duration(math.ceil(item.due - time.time()))}", GOOD)
        if item.verdict.action == "hold":
            return plain("held", f"bold {BAD}")
        if item.verdict.action == "muted":
            return plain("muted", MUTED)
        # In whole minutes, which spares a repaint every second.
        waited = time.time() - item.since
        return plain((duration(waited) if waited >= 60 else "<1m").rjust(4), MUTED)

    def when_empty(self, view: View) -> Content:
        return headline(view)

    def details(self, view: View) -> tuple[str, Content]:
        if item := self.selected:
            kind = item.request.kind
            title = f"{kind.upper() if kind in ('mcp', 'url') else kind.capitalize()} · {item.request.window}"
            return title, request_text(item, view, self.keymap)
        return "Next step", next_step(view, self.keymap)

    def background(self, view: View) -> Content:
        return request_background(self.selected, view, self.keymap) if self.selected else EMPTY

    def hints(self) -> Hints:
        if not (item := self.selected):
            if self.view and self.view.status.connection != "connected":
                return [("launch", "launch"), ("quit", "quit")]
            return [("summary", "summary"), ("retry", "auto-retry"), ("quit", "quit")]
        request = item.request
        hints = []
        if request.kind == "question":
            hints.append(("approve", "answer"))
        elif request.choice("once"):
            hints.append(("approve", "approve…" if item.verdict.action == "hold" else "approve"))
        if request.choice("reject"):
            hints.append(("reject", "skip" if request.kind == "question" else "reject"))
        if item.verdict.action == "ask" and request.kind in ALLOWABLE_KINDS:
            hints.append(("auto_approve", "auto"))
        if request.choice("wider") or request.choice("other"):
            hints.append(("choices", "choices"))
        if request.kind in ("retry", "continue"):
            hints.append(("retry", "auto-retry"))
        hints.append(("mute", "unmute" if item.verdict.action == "muted" else "mute"))
        if note_choice(request):
            hints.append(("reject_with_note", "note"))
        return [*hints, ("raise_window", "window"), ("open", "enlarge")]
