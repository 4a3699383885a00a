"""A list to pick from, by number, by moving to an entry, or with the mouse."""

from collections.abc import Sequence
from typing import TypeVar

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from agaa_tui.api import Pending
from agaa_tui.ui.dialogs.base import Dialog
from agaa_tui.ui.drawing import KEY, MUTED, hanging, plain
from agaa_tui.ui.panes.request_details import choice_text
from agaa_tui.ui.subject import judged_subject

Result = TypeVar("Result")


class ListDialog(Dialog[Result]):
    """A number or a click only moves to an entry. Enter takes it."""

    def __init__(self, title: str, text: Content | None = None, about: Pending | None = None) -> None:
        super().__init__(title, text, about)
        self.options = OptionList(markup=False)
        self.options.can_focus = False

    def controls(self) -> ComposeResult:
        yield self.options

    def fill(self, entries: Sequence[Content], highlighted: int | None) -> None:
        self.options.set_options(self.numbered(at, entry) for at, entry in enumerate(entries))
        self.options.highlighted = highlighted if entries else None

    def numbered(self, index: int, entry: Content) -> Content:
        number = plain(f"{index + 1} " if index < 9 else "  ", KEY)
        return number + hanging(entry, self.text_width - 1, 2)  # The scroll bar takes a column.

    def pressed(self, key: str, action: str | None) -> bool:
        count, at = self.options.option_count, self.options.highlighted
        if not count:
            return False
        if key == "enter":
            if at is None:
                return False
            self.take(at)
        elif len(key) == 1 and key in "123456789"[:count]:
            self.options.highlighted = int(key) - 1
            self.pointed_at(int(key) - 1)
        elif action == "down" or key == "down":
            self.options.action_cursor_down()
        elif action == "up" or key == "up":
            self.options.action_cursor_up()
        elif action in ("first", "last"):
            self.options.highlighted = 0 if action == "first" else count - 1
        else:
            return False
        return True

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        self.pointed_at(message.option_index)

    def pointed_at(self, index: int) -> None:
        """The user typed an entry's number, or clicked it."""

    def take(self, index: int) -> None:
        raise NotImplementedError


class Menu(ListDialog[int]):
    def __init__(
        self,
        title: str,
        entries: Sequence[Content],
        highlighted: int | None,
        about: Pending | None = None,
        text: Content | None = None,
    ) -> None:
        super().__init__(title, judged_subject(about) if about else text, about)
        self.set_class(about is None and text is None, "tall")
        self._entries = entries, highlighted

    def on_mount(self) -> None:
        self.fill(*self._entries)

    def set_entries(self, entries: Sequence[Content]) -> None:
        self._entries = entries, 0
        self.fill(*self._entries)

    def hints(self) -> list[tuple[str, str, str]]:
        moving = f"{self.keymap['down']}/{self.keymap['up']}"
        return [("down", moving, "move"), ("enter", "enter", "choose")]

    def pointed_at(self, index: int) -> None:
        if not self.about:
            self.take(index)

    def take(self, index: int) -> None:
        self.finish(index)


def choices_menu(item: Pending) -> Menu:
    """Opens with no entry highlighted, so that a stray Enter presses nothing."""
    return Menu(f"Choices · {item.request.window}", list(map(choice_text, item.request.choices)), None, item)


def exception_menu(item: Pending) -> Menu:
    where = item.request.window or "this project"
    offer = plain(f"Allow exactly this in {where} until you quit.")
    ending = plain(" It is held again if its findings or scripts change.", MUTED)
    return Menu("Make an exception", [offer + ending], 0, item)
