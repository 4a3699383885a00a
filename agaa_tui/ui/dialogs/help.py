"""The key sheet, made from the keys in force."""

import textwrap
from pathlib import Path

from textual.content import Content

from agaa_tui.ui.dialogs.base import Dialog
from agaa_tui.ui.drawing import EMPTY, KEY, MUTED, WARN, lines, paragraphs, plain
from agaa_tui.ui.keys import GROUPS, Action
from agaa_tui.ui.mode_offers import auto_offer
from agaa_tui.ui.panes.pending import MARKS

_MEANINGS = {
    "ask": "waits for you",
    "hold": "held by the guard or a rule",
    "auto": "allowed",
    "muted": "muted",
}


class HelpDialog(Dialog[None]):
    def __init__(self, config_file: Path, *, is_demo: bool, offers_auto: bool) -> None:
        super().__init__("Keys", EMPTY)
        self.add_class("reading")
        self._config_file, self._is_demo, self._offers_auto = config_file, is_demo, offers_auto

    def on_resize(self) -> None:
        width = self.text_width
        groups = (self._group(name, actions, width) for name, actions in GROUPS.items())
        marks = (plain(f"{mark} ", colour) + _MEANINGS[action] for action, (mark, colour) in MARKS.items())
        hidden = plain("↳ ", WARN) + "waits out of sight in the IDE"
        marked = plain("✓ ", KEY) + "marked"
        advice = auto_offer(self.keymap) if self._offers_auto else None
        note = plain("Change keys under [keys] in ", MUTED) + plain(str(self._config_file), MUTED)
        self.reader.show(
            None, "", paragraphs(advice, *groups, lines(plain("Signs", "bold"), *marks, hidden, marked), note)
        )

    def _group(self, name: str, actions: tuple[Action, ...], width: int) -> Content:
        actions = tuple(each for each in actions if each.id != "launch" or not self._is_demo)
        keys = [" ".join(self.keymap.keys(action.id)) or "(none)" for action in actions]
        column = max(map(len, keys)) + 2
        rows = [
            plain(("" if at else key).ljust(column), KEY) + line
            for key, action in zip(keys, actions, strict=True)
            for at, line in enumerate(textwrap.wrap(action.description, max(10, width - column)))
        ]
        return lines(plain(name, "bold"), *rows)

    def hints(self) -> list[tuple[str, str, str]]:
        return [("page_down", f"{self.keymap['down']}/{self.keymap['up']}", "scroll")]

    def pressed(self, key: str, action: str | None) -> bool:
        if action == "help":
            self.finish(None)
        return action == "help"
