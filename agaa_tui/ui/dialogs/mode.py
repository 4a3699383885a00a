"""Chooses the mode, how long it lasts, and how far it reaches outside the sandbox."""

from typing import Literal, NamedTuple

from textual.app import ComposeResult
from textual.content import Content

from agaa_tui.api import Snapshot
from agaa_tui.model import Mode
from agaa_tui.ui.dialogs.menu import ListDialog
from agaa_tui.ui.dialogs.setting import Setting
from agaa_tui.ui.drawing import GOOD, KEY, MUTED, WARN, hanging, lines, plain
from agaa_tui.ui.panes.details import Label
from agaa_tui.ui.panes.rules import MODE_MEANINGS

Outside = Literal["ask", "reads", "all"]
_MODES = tuple(MODE_MEANINGS)
_LENGTHS: dict[float | None, str] = {None: "no end", 3600: "60m", 900: "15m", 14_400: "4h"}
_OUTSIDE: dict[Outside, str] = {"ask": "ask me", "reads": "run reads", "all": "as inside"}
_ANOTHER_ANSWERS = "This does not reach the agaa-tui that answers. For that one, run: agaa-tui mode"


class ModeChoice(NamedTuple):
    mode: Mode
    seconds: float | None
    outside: Outside


class ModeDialog(ListDialog[ModeChoice]):
    """A number takes its mode at once."""

    def __init__(self, state: Snapshot) -> None:
        super().__init__("Mode", plain(_ANOTHER_ANSWERS, WARN) if state.status.read_only else None)
        context = state.context
        outside: Outside = (
            "all" if context.outside_sandbox else "reads" if context.reads_outside_sandbox else "ask"
        )
        # A stray Enter must not make a mode last that was chosen for a time.
        self._current = state.mode.then if state.mode.ends else state.mode.name
        self._length = Setting("l", _LENGTHS, None)
        self._outside = Setting("o", _OUTSIDE, outside)
        self._settings = Label(id="settings")

    def controls(self) -> ComposeResult:
        yield self.options
        yield self._settings

    def on_mount(self) -> None:
        self.fill([plain(text, MUTED) for text in MODE_MEANINGS.values()], _MODES.index(self._current))
        self._show_settings()

    def numbered(self, index: int, entry: Content) -> Content:
        name = plain(f"{index + 1} ", KEY) + plain(f"{_MODES[index]:<7}", "bold")
        advice = plain(" (recommended)" * (_MODES[index] == "auto"), GOOD)
        return name + hanging(entry + advice, self.text_width, name.cell_length)

    def _show_settings(self) -> None:
        headings = plain("How long it lasts", MUTED), plain("Commands outside the sandbox", MUTED)
        self._settings.show(lines(headings[0], self._length.line(), headings[1], self._outside.line()))

    def hints(self) -> list[tuple[str, str, str]]:
        return [("down", "1-3", "switch"), ("enter", "enter", "choose")]

    def pressed(self, key: str, action: str | None) -> bool:
        for setting in (self._length, self._outside):
            if key == setting.key:
                setting.step()
                self._show_settings()
                return True
        return super().pressed(key, action)

    def pointed_at(self, index: int) -> None:
        self.take(index)

    def take(self, index: int) -> None:
        self.finish(ModeChoice(_MODES[index], self._length.value, self._outside.value))
