"""The requests that wait for an answer."""

import math
import time
from collections.abc import Callable, Sequence

from textual.content import Content

from agaa_tui.api import Pending
from agaa_tui.model import ALLOWABLE_KINDS, Choice, Request
from agaa_tui.text import duration
from agaa_tui.ui.drawing import (
    BAD,
    EMPTY,
    GOOD,
    KEY,
    MUTED,
    WARN,
    joined,
    lines,
    one_line,
    paragraphs,
    plain,
    spread,
)
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.mode_offers import ModeOffers, would_help
from agaa_tui.ui.panes.diff import GitDiffs, diff_text
from agaa_tui.ui.panes.nothing_pending import headline, next_step
from agaa_tui.ui.panes.request_details import (
    is_only_a_dot,
    is_teachable,
    request_background,
    request_lead,
    request_text,
)
from agaa_tui.ui.panes.rows import ROOMY, Hints, RowPane
from agaa_tui.ui.subject import shown_kind, subject_line
from agaa_tui.ui.view import View

# A shape for each verdict, so that colour is never the only sign.
MARKS = {"ask": ("●", WARN), "hold": ("▲", BAD), "auto": ("»", GOOD), "muted": ("○", MUTED)}
_SHORT_KINDS = {
    "command": "run",
    "permission": "grant",
    "question": "ask",
    "continue": "cont.",
    "unknown": "?",
    "mcp": "tool",
    "url": "site",
    "expand": "open",
}
FOLLOWS_WITHIN = 1.5  # Seconds. The engine lists a request only once it is judged, or after a second.
_TITLES = {"mcp": "Tool", "url": "Site", "unknown": "Prompt"}


def short_kind(kind: str) -> str:
    return _SHORT_KINDS.get(kind, kind)


def note_choice(request: Request) -> Choice | None:
    return next((choice for choice in request.choices if choice.role == "reject" and choice.takes_note), None)


def _follows(item: Pending, gone: Pending) -> bool:
    """Whether it is a question's next page, or what a conversation turned out to ask."""
    new, old = item.request, gone.request
    is_revealed = is_only_a_dot(gone) and new.conversation == old.conversation
    return new.target == old.target and bool(is_revealed or (new.page and old.page))


class PendingPane(RowPane[Pending]):
    NAME = "Pending"

    def __init__(self, keymap: Keymap, on_diff: Callable[[], None]) -> None:
        super().__init__(keymap)
        self._git_diffs = GitDiffs(on_diff)
        self._offers = ModeOffers()
        self.marked: frozenset[str] = frozenset()  # Ids, so a mark goes when its request changes.
        self._gone: tuple[Pending, float] | None = None  # The selected request that went last, and when.

    def show(self, view: View) -> None:
        known, before = {item.id for item in self.items}, self.selected
        self.marked &= {item.id for item in view.pending}
        super().show(view)
        if before and before.id != self.selected_identity:
            self._gone = (before, time.monotonic())
        for at, item in enumerate(self.items):
            if item.id not in known and self._takes_the_selection(item):
                self.move_to(at)
                break

    def _takes_the_selection(self, new: Pending) -> bool:
        """A new request does so only from a muted one, or if it goes on from the one that was selected."""
        if self._gone and time.monotonic() < self._gone[1] + FOLLOWS_WITHIN and _follows(new, self._gone[0]):
            return True
        is_muted = self.selected is not None and self.selected.verdict.action == "muted"
        return is_muted and new.verdict.action in ("ask", "hold")

    def toggle_mark(self) -> None:
        if item := self.selected:
            self.marked ^= {item.id}
            self.move_to(self.cursor + 1)

    def marked_items(self) -> list[Pending]:
        return [item for item in self.items if item.id in self.marked]

    def footnote(self) -> str:
        return " · ".join(
            filter(None, (f"{len(self.marked):,} marked" * bool(self.marked), super().footnote()))
        )

    def items_of(self, view: View) -> list[Pending]:
        return sorted(view.pending, key=lambda item: item.verdict.action == "muted")

    def identity(self, item: Pending) -> str:
        return item.id

    def successor(self, items: Sequence[Pending]) -> int:
        return min(self.cursor, sum(item.verdict.action != "muted" for item in items) - 1)

    def row(self, item: Pending, width: int) -> Content:
        request = item.request
        mark, colour = MARKS[item.verdict.action]
        text = request.subject or request.heading or request.label
        muted = item.verdict.action == "muted"
        subject = (
            one_line(text, MUTED) if muted else subject_line(shown_kind(request), text, request.workspace)
        )
        kind = "chat" if is_only_a_dot(item) else short_kind(shown_kind(request))
        tags = ["outside"] * request.outside_sandbox + [item.place] * (
            item.place != "in view" and width >= ROOMY
        )
        if request.outside_sandbox and width < ROOMY:
            kind, tags = "outside", []
        mark = "↳" if item.place != "in view" and item.verdict.action == "ask" else mark
        left = joined(
            " ", (plain(f"{mark} {kind:<5}", colour), *(plain(f"[{tag}]", WARN) for tag in tags), subject)
        )
        if self.marked:
            left = plain("✓ " if item.id in self.marked else "  ", KEY) + left
        window = self.window_column(request.window, width)
        return spread(left, joined(" ", (window, self._state(item))), width)

    def _state(self, item: Pending) -> Content:
        if item.state == "not responding":
            return plain("stuck", BAD)
        if item.state == "clicking":
            return plain("sent", GOOD)
        if item.busy:
            return plain("busy", MUTED)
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
            kind = "conversation" if is_only_a_dot(item) else shown_kind(item.request)
            title = f"{_TITLES.get(kind, kind.capitalize())} · {item.request.window}"
            return title, request_text(item, self.keymap, self._diff(item), is_cramped=self._is_cramped)
        return "Next step", next_step(view, self.keymap)

    @property
    def _is_cramped(self) -> bool:
        return self.screen.has_class("tabbed")

    def _diff(self, item: Pending) -> Content | None:
        if item.request.diff:
            return diff_text(item.request.diff, item.request.subject)
        if item.request.kind == "edit":
            return self._git_diffs.text_for(item, is_cramped=self._is_cramped)
        return None

    def lead(self, view: View) -> Content:
        if not (item := self.selected):
            return EMPTY
        keys = f"{self.keymap['approve']} and {self.keymap['reject']}"
        is_left_out = bool(self.marked) and item.id not in self.marked
        return lines(
            plain(f"Not marked: {keys} answer only the marked ones." * is_left_out, WARN),
            request_lead(item, view, self.keymap, self._offers.safe(item, view, self.keymap)),
        )

    def background(self, view: View) -> Content:
        if not (item := self.selected):
            return EMPTY
        rest = request_background(item, view, self.keymap, is_cramped=self._is_cramped)
        return paragraphs(self._offers.auto(item, view, self.keymap), rest)

    def hints(self) -> Hints:
        item, view = self.selected, self.view
        if not item or not view:
            if view and view.status.connection != "connected" and not view.is_demo:
                return [("launch", "launch"), ("quit", "quit")]
            retry = [] if view and view.has_only_the_hook else [("retry", "auto-retry")]
            return [("mode", "mode"), ("summary", "summary"), *retry, ("quit", "quit")]
        window = [("raise_window", "window")] if item.request.source == "page" else []
        if item.read_only:
            return [*window, ("open", "enlarge"), ("quit", "quit")]
        if count := len(self.marked):
            answers = [("approve", f"approve {count:,}"), ("reject", f"reject {count:,}")]
            return [*answers, ("mark", "mark"), ("back", "unmark all")]
        if is_only_a_dot(item):
            return [("open", "open"), *window]
        request, action = item.request, item.verdict.action
        is_question = request.kind == "question"
        hints = (
            ("approve", "answer", is_question),
            (
                "approve",
                "approve…" if action == "hold" else "approve",
                request.choice("once") and not is_question,
            ),
            ("reject", "skip" if is_question else "reject", request.choice("reject")),
            ("auto_approve", "always", action == "ask" and shown_kind(request) in ALLOWABLE_KINDS),
            ("auto_approve", "exception", item.may_except),
            ("mark", "mark", len(self.items) > 1),
            ("teach", "teach", is_teachable(request)),
            ("remove_rule", "forget", item.place != "in view"),
            ("safe_mode", "safe", would_help(item, view)),
            ("choices", "choices", request.choice("wider") or request.choice("other")),
            ("retry", "auto-retry", request.kind in ("retry", "continue")),
            ("mute", "unmute" if action == "muted" else "mute", action != "hold"),
            ("reject_with_note", "note", note_choice(request)),
            ("mode", "mode", True),
        )
        return [*((id, text) for id, text, applies in hints if applies), *window, ("open", "enlarge")]
