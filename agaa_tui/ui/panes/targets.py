"""The agent panels, each followed by its conversations that wait in the background."""

from typing import NamedTuple

from textual.content import Content

from agaa_tui.model import Conversation, Progress, Target
from agaa_tui.model.restore import Cover
from agaa_tui.ui.drawing import (
    BAD,
    GOOD,
    MUTED,
    WARN,
    block,
    facts,
    joined,
    lines,
    one_line,
    paragraphs,
    plain,
    spread,
)
from agaa_tui.ui.panes.nothing_pending import endpoint_line, how_to_connect, what_the_hook_sees
from agaa_tui.ui.panes.rows import Hints, RowPane
from agaa_tui.ui.view import View

_STATES = {
    "watching": ("●", GOOD, ""),
    "no panel": ("○", MUTED, "This window shows no agent panel. Open the panel to have it watched."),
    "not responding": ("▲", BAD, "This window does not reply. It may be busy, or showing a dialog."),
    "crashed": ("✗", BAD, "This window has crashed. Reload it in Antigravity."),
}
_ACTIVITIES = {"working": "$primary", "waiting": WARN, "done": GOOD, "failed": BAD, "stopped": MUTED}
_COVERS = {
    "full": ("has undo", GOOD, "Changes to its files can be undone."),
    "partly": ("some undo", WARN, "Changes to its files can be undone in part."),
    "none": ("no undo", WARN, "Changes to its files cannot be undone."),
    "copying": ("copying", "$accent", "Its first restore point is being taken."),
    "failed": ("undo failed", BAD, "Its latest restore point failed."),
}
_BAR = 14


class TargetRow(NamedTuple):
    target: Target
    conversation: Conversation | None = None


class TargetsPane(RowPane[TargetRow]):
    NAME = "Targets"

    def items_of(self, view: View) -> list[TargetRow]:
        targets = sorted(view.targets, key=lambda target: target.window.casefold())
        return [TargetRow(target, waiting) for target in targets for waiting in (None, *target.waiting)]

    def count(self) -> int:
        return len(self.view.targets) if self.view else 0

    def identity(self, item: TargetRow) -> tuple[str, str | None]:
        return item.target.id, item.conversation.id if item.conversation else None

    def row(self, item: TargetRow, width: int) -> Content:
        target = item.target
        if item.conversation:
            return spread(
                plain("  ↳ ", WARN) + one_line(item.conversation.title), plain("waiting", WARN), width
            )
        mark, colour, _ = _STATES[target.state]
        name = joined(" · ", (one_line(target.window), one_line(target.surface, MUTED)))
        progress = self._progress(target)
        count = plain(f"{progress.done}/{progress.total}", "$accent") if progress else None
        return spread(
            plain(f"{mark} ", colour) + name,
            joined(" · ", (count, self._undo(target), self._state(target))),
            width,
        )

    def _undo(self, target: Target) -> Content | None:
        if not (cover := self.view and self.view.covers.get(target.id)):
            return None
        words, colour, _ = _COVERS[cover.state]
        share = f" {100 * cover.done // cover.total}%" if cover.state == "copying" and cover.total else ""
        return plain(words + share, colour)

    def _state(self, target: Target) -> Content:
        """What its agent is doing, where that can be told."""
        asking = (
            each for each in (self.view.pending if self.view else ()) if each.request.target == target.id
        )
        # An agent goes on working while its edits or its plan wait for review.
        is_blocked = any(
            each.place == "in view" and each.request.kind not in ("edit", "plan") for each in asking
        )
        if target.state == "watching" and (activity := target.activity or "waiting" * is_blocked):
            return plain(activity, _ACTIVITIES[activity])
        return plain(target.state, _STATES[target.state][1] if target.state != "watching" else MUTED)

    def when_empty(self, view: View) -> Content:
        return plain("No agent has called yet" if view.has_only_the_hook else "No window found yet", MUTED)

    def details(self, view: View) -> tuple[str, Content]:
        if not (item := self.selected):
            if view.status.connection != "connected":
                return "Next step", how_to_connect(view, self.keymap)
            if view.has_only_the_hook:
                return "Next step", what_the_hook_sees(view)
            return "Next step", plain("Connected, but Antigravity shows no window. Open one.")
        target = item.target
        if item.conversation:
            return f"Conversation · {target.window}", paragraphs(
                lines(plain(item.conversation.title, "bold"), plain(item.conversation.note, WARN)),
                plain(f"It waits in the background. Press {self.keymap['open']} to open it."),
            )
        _, colour, advice = _STATES[target.state]
        return f"Target · {target.window}", paragraphs(
            plain(advice, colour),
            block(target.activity_note, BAD if target.activity == "failed" else ""),
            _cover_text(cover) if (cover := view.covers.get(target.id)) else None,
            _progress_bar(progress) if (progress := self._progress(target)) else None,
            facts(
                ("State", self._state(target).plain),
                ("Surface", target.surface),
                ("Workspace", target.workspace),
                (
                    "Port",
                    next((str(each.port or "") for each in view.endpoints if each.id == target.endpoint), ""),
                ),
                ("Not listed", f"{target.unlisted:,} more prompts" if target.unlisted else ""),
            ),
            lines(*map(endpoint_line, view.endpoints)),
        )

    def hints(self) -> Hints:
        if not (item := self.selected):
            can_launch = self.view and self.view.launch_line
            return [("launch", "launch"), ("bridge", "bridge")] if can_launch else [("back", "back")]
        if item.target.surface == "hook":  # It has no window.
            return [("back", "back")]
        opening = [("open", "open")] if item.conversation else []
        return [*opening, ("raise_window", "window"), ("bridge", "bridge"), ("back", "back")]

    def _progress(self, target: Target) -> Progress | None:
        return self.view.progress.get(target.conversation) if self.view else None


def _cover_text(cover: Cover) -> Content:
    _, colour, meaning = _COVERS[cover.state]
    progress = _bar(cover.done, cover.total, "files") if cover.state == "copying" and cover.total else None
    return lines(joined(" ", (plain(meaning, colour), plain("" if progress else cover.why))), progress)


def _progress_bar(progress: Progress) -> Content:
    return lines(_bar(progress.done, progress.total, "tasks"), plain(progress.current))


def _bar(done: int, total: int, things: str) -> Content:
    filled = _BAR * done // total
    return (
        plain("━" * filled, "$accent") + plain("─" * (_BAR - filled), MUTED) + f" {done:,}/{total:,} {things}"
    )
