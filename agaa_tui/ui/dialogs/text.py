"""Asks for one line of text."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.events import Key, Paste
from textual.widgets import Input

from agaa_tui.api import Pending
from agaa_tui.model import Refused
from agaa_tui.text import visible
from agaa_tui.ui.dialogs.base import Dialog
from agaa_tui.ui.drawing import BAD, MUTED, plain
from agaa_tui.ui.panes.details import Label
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
    """`explain` says what the text means as it is typed. While it raises Refused, Enter is not taken."""

    def __init__(
        self, title: str, placeholder: str, verb: str, value: str = "", about: Pending | None = None
    ) -> None:
        super().__init__(title, judged_subject(about) if about else None, about)
        self._box = TextBox(placeholder, value)
        self._verb = verb
        self._meaning = Label()
        self.explain: Callable[[str], str] | None = None

    def is_odd_start(self, event: Key) -> bool:
        # On a rule, "echo hi" would edit it and add "cho hi" to its last word.
        return self.explain is not None and event.is_printable and event.key != "space"

    def controls(self) -> ComposeResult:
        yield self._box
        yield self._meaning

    def on_mount(self) -> None:
        self.set_focus(self._box)
        self._show_meaning(self._box.value)

    def on_input_changed(self) -> None:
        self._show_meaning(self._box.value)

    def _show_meaning(self, text: str) -> bool:
        try:
            self._meaning.show(plain(self.explain(text) if self.explain else "", MUTED))
        except Refused as refusal:
            self._meaning.show(plain(str(refusal), BAD))
            return False
        return True

    def hints(self) -> list[tuple[str, str, str]]:
        return [("enter", "enter", self._verb)]

    def pressed(self, key: str, action: str | None) -> bool:
        if key == "enter":
            self.submitted(self._box.value)
        return key == "enter"

    def submitted(self, text: str) -> None:
        if not self.gone and self._show_meaning(text):
            self.finish(text)
