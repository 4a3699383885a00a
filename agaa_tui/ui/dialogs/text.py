"""Asks for one line of text."""

from textual.app import ComposeResult
from textual.events import Paste
from textual.widgets import Input

from agaa_tui.api import Pending
from agaa_tui.text import visible
from agaa_tui.ui.dialogs.base import Dialog
from agaa_tui.ui.subject import judged_subject


class TextBox(Input):
    def __init__(self, placeholder: str, value: str = "") -> None:
        super().__init__(value, placeholder, select_on_focus=False)
        self.cursor_blink = False

    def _on_paste(self, event: Paste) -> None:
        # Input would keep the first line only, and would draw any escape sequence in it.
        event.prevent_default()
        event.stop()
        self.replace(visible(" ".join(event.text.split())), *self.selection)


class TextDialog(Dialog[str]):
    def __init__(
        self, title: str, placeholder: str, verb: str, value: str = "", about: Pending | None = None
    ) -> None:
        super().__init__(title, judged_subject(about) if about else None, about)
        self._box = TextBox(placeholder, value)
        self._verb = verb

    def controls(self) -> ComposeResult:
        yield self._box

    def on_mount(self) -> None:
        self.set_focus(self._box)

    def hints(self) -> list[tuple[str, str, str]]:
        return [("enter", "enter", self._verb)]

    def pressed(self, key: str, action: str | None) -> bool:
        if key == "enter":
            self.on_input_submitted()
        return key == "enter"

    def on_input_submitted(self) -> None:
        if not self.gone:
            self.finish(self._box.value)
