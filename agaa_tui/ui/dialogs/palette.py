"""Finds any action by the words of its description."""

from textual.app import ComposeResult
from textual.content import Content

from agaa_tui.ui.dialogs.menu import ListDialog
from agaa_tui.ui.dialogs.text import TextBox
from agaa_tui.ui.drawing import KEY, hanging, plain
from agaa_tui.ui.keys import GROUPS, Action

_PANES = ("pending", "targets", "history", "rules")
_LIGHT = (
    *(action for action in GROUPS["Move"] if action.id in _PANES),
    *(action for name in ("Look back", "App") for action in GROUPS[name]),
)
# These come last, so that Enter in a palette that was just opened approves nothing.
_WEIGHTY = tuple(action for name in ("Control", "Modes and rules", "Answer") for action in GROUPS[name])


def _matches(query: str) -> list[Action]:
    """One or two letters find nothing weighty, since ":w" or ":s" may be meant for an editor."""
    parts = query.lower().split()
    return [
        action
        for action in (_LIGHT if 0 < len(query.strip()) < 3 else (*_LIGHT, *_WEIGHTY))
        if all(f" {part}" in f" {action.description.lower()} {action.id}" for part in parts)
    ]


class Palette(ListDialog[str]):
    """Gives the id of an action."""

    def __init__(self, *, is_demo: bool) -> None:
        super().__init__("Actions")
        self.add_class("tall")
        self._left_out = ("confirm", "palette", "launch" if is_demo else "")
        self._box = TextBox("Search for an action")
        self._query: str | None = None
        self._found: list[Action] = []

    def controls(self) -> ComposeResult:
        yield from (self._box, self.options)

    def on_mount(self) -> None:
        self.set_focus(self._box)
        self._search("")

    def on_input_changed(self) -> None:
        self._search(self._box.value)

    def _search(self, query: str) -> None:
        if query != self._query:
            self._query = query
            self._found = [action for action in _matches(query) if action.id not in self._left_out]
            self.fill([plain(action.description) for action in self._found], 0)

    def numbered(self, index: int, entry: Content) -> Content:
        key = plain(f"  {self.keymap.first(self._found[index].id)}", KEY)
        return hanging(entry + key, self.text_width - 1, 0)

    def hints(self) -> list[tuple[str, str, str]]:
        return [("down", "↑/↓", "move"), ("enter", "enter", "do it")]

    def submitted(self, text: str) -> None:
        self._search(text)
        self.pressed("enter", None)

    def pointed_at(self, index: int) -> None:
        self.take(index)

    def take(self, index: int) -> None:
        self.finish(self._found[index].id)
