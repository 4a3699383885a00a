"""A list that draws only the rows in sight, and holds its selection by identity, never by position."""

from collections.abc import Hashable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from agaa_tui.ui.drawing import EMPTY, KEY, MUTED, fitted, one_line, plain
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.view import View

ROOMY = 50  # The width from which a row has its lesser columns.
Item = TypeVar("Item")
Hints = list[tuple[str, str]]  # Action ids, each with a word or two.


class RowPane(Widget, Generic[Item]):
    NAME: ClassVar[str]
    ALLOW_SELECT = False

    class Touched(Message):
        """The user clicked in the pane, or turned the wheel over it."""

        def __init__(self, pane_id: str) -> None:
            super().__init__()
            self.pane_id = pane_id

    def __init__(self, keymap: Keymap) -> None:
        super().__init__(id=self.NAME.lower(), classes="pane")
        self.keymap = keymap
        self.view: View | None = None
        self.items: Sequence[Item] = ()
        self.cursor = 0
        self._top = 0
        self._drawn = EMPTY

    def show(self, view: View) -> None:
        self.view = view
        self.set_items(self.items_of(view))

    def items_of(self, view: View) -> Sequence[Item]:
        raise NotImplementedError

    def identity(self, item: Item) -> Hashable:
        raise NotImplementedError

    def row(self, item: Item, width: int) -> Content:
        raise NotImplementedError

    def details(self, view: View) -> tuple[str, Content]:
        """A title and a text for the selected row, or for the lack of one."""
        raise NotImplementedError

    def lead(self, view: View) -> Content:
        """What stays in view above the details."""
        return EMPTY

    def count(self) -> int:
        """The number in the pane's title, if not 0."""
        return len(self.items)

    def background(self, view: View) -> Content:
        """What follows the details, and need not be read."""
        return EMPTY

    def when_empty(self, view: View) -> Content:
        return EMPTY

    def hints(self) -> Hints:
        raise NotImplementedError

    def footnote(self) -> str:
        overflows = len(self.items) > self.size.height > 0
        return f"{self.cursor + 1:,} of {len(self.items):,}" if overflows else ""

    def window_column(self, window: str, width: int) -> Content:
        """Empty unless there are windows to tell apart."""
        names = {target.window for target in self.view.targets} if self.view else set()
        if len(names) < 2:
            return EMPTY
        return fitted(
            one_line(window, MUTED), min(max(map(len, names)), width // (5 if width >= ROOMY else 7))
        )

    @property
    def selected(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    @property
    def selected_identity(self) -> Hashable:
        return None if (item := self.selected) is None else self.identity(item)

    def set_items(self, items: Sequence[Item]) -> None:
        held = self.selected_identity
        found = next((at for at, item in enumerate(items) if self.identity(item) == held), None)
        cursor = self.successor(items) if found is None else found
        resized = len(items) != len(self.items)
        self.items = items
        self.move_to(cursor)
        if resized:
            self.refresh(layout=True)

    def successor(self, items: Sequence[Item]) -> int:
        """Where the selection goes when its row is gone."""
        return self.cursor

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.items) - 1))
        self.redraw()

    def redraw(self) -> None:
        if not self._draw().is_same(self._drawn):
            self.refresh()
        if (footnote := self.footnote()) != (self.border_subtitle or ""):
            self.border_subtitle = plain(footnote)

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return max(1, len(self.items))

    def render(self) -> Content:
        self._drawn = self._draw()
        return self._drawn

    def _draw(self) -> Content:
        width, height = self.size
        if not self.view or not height:
            return EMPTY
        if not self.items:
            return fitted(Content(" ") + self.when_empty(self.view), width)
        self._top = max(0, self.cursor - height + 1, min(self._top, self.cursor, len(self.items) - height))
        rows = []
        for at, item in enumerate(self.items[self._top : self._top + height], self._top):
            chosen = at == self.cursor and self.has_class("active")
            row = plain("▌" if chosen else " ", KEY) + fitted(self.row(item, width - 2), width - 1)
            rows.append(row.stylize_before("on $selection") if chosen else row)
        return Content("\n").join(rows)

    def on_resize(self) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and self._top + offset.y < len(self.items):
            self.move_to(self._top + offset.y)
        self.post_message(self.Touched(self.NAME.lower()))

    def on_mouse_scroll_down(self) -> None:
        self._wheel(1)

    def on_mouse_scroll_up(self) -> None:
        self._wheel(-1)

    def _wheel(self, rows: int) -> None:
        self.move_to(self.cursor + rows)
        self.post_message(self.Touched(self.NAME.lower()))
