"""Answers the agent's question: one option, several, or the user's own words."""

from textual.app import ComposeResult
from textual.content import Content

from agaa_tui.api import Pending
from agaa_tui.model import Answer, Choice
from agaa_tui.ui.dialogs.menu import ListDialog
from agaa_tui.ui.dialogs.text import TextBox
from agaa_tui.ui.drawing import GOOD, MUTED, block, lines, plain
from agaa_tui.ui.panes.request_details import choice_text

_OPTIONS = ("option", "write_in")


def _needs_words(choice: Choice) -> bool:
    return choice.role == "write_in"


class QuestionDialog(ListDialog[Answer]):
    def __init__(self, item: Pending) -> None:
        request = item.request
        heading = request.heading if request.heading not in request.subject else ""
        text = lines(block(heading, "bold"), block(request.subject, "bold"))
        super().__init__(f"Question {request.page}".strip() + f" · {request.window}", text, item)
        self._choices = request.choices
        self._several = request.multi_select
        self._ticked: set[int] = set()
        self._box = TextBox("Your answer")
        self._box.display = False

    def controls(self) -> ComposeResult:
        yield self.options
        yield self._box

    def on_mount(self) -> None:
        self._list(0)

    def _list(self, highlighted: int) -> None:
        self.fill([self._entry(index) for index in range(len(self._choices))], highlighted)

    def _entry(self, index: int) -> Content:
        choice = self._choices[index]
        if not self._several or choice.role not in _OPTIONS:
            return choice_text(choice)
        return (plain("[x] ", GOOD) if index in self._ticked else plain("[ ] ", MUTED)) + choice_text(choice)

    def hints(self) -> list[tuple[str, str, str]]:
        moving = ("down", f"{self.keymap['down']}/{self.keymap['up']}", "move")
        return [*([("space", "space", "tick")] if self._several else [moving]), ("enter", "enter", "send")]

    def pressed(self, key: str, action: str | None) -> bool:
        if key in ("up", "down"):
            self.set_focus(None)
        if key == "space" and self.options.highlighted is not None:
            self.pointed_at(self.options.highlighted)
            return True
        return super().pressed(key, action)

    def pointed_at(self, index: int) -> None:
        choice = self._choices[index]
        if self._several and choice.role in _OPTIONS:
            self._ticked ^= {index}
            self._list(index)
        if _needs_words(choice) and (index in self._ticked or not self._several):
            self._ask_for_words()
        else:
            self.set_focus(None)

    def take(self, index: int) -> None:
        self._answer(index, self._box.value)

    def _answer(self, index: int, text: str) -> None:
        # A button such as Skip stands alone, whatever is ticked.
        ticked = self._ticked if self._choices[index].role in _OPTIONS else set()
        choices = tuple(self._choices[at] for at in sorted(ticked or {index}))
        words = text.strip() if any(map(_needs_words, choices)) else ""
        if any(map(_needs_words, choices)) and not words:
            self._ask_for_words()
        elif not self.gone:
            self.finish(Answer(choices, words))

    def _ask_for_words(self) -> None:
        self._box.display = True
        self.set_focus(self._box)

    def submitted(self, text: str) -> None:
        self._answer(next(index for index, choice in enumerate(self._choices) if _needs_words(choice)), text)
