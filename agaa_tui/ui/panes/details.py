"""The full text of whatever is selected. It wraps, and says when there is more to scroll to."""

from collections.abc import Hashable

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from agaa_tui.ide.calls.artifacts import read_plan
from agaa_tui.ui.drawing import EMPTY, MUTED, WARN, counted, one_line, plain


class Label(Static):
    """Text that is laid out again only when it changes."""

    def __init__(self, content: Content = EMPTY, id: str | None = None) -> None:
        super().__init__(content, id=id, markup=False)
        self.shown = content
        self.display = bool(content)

    def show(self, content: Content) -> None:
        if not content.is_same(self.shown):
            self.shown = content
            self.display = bool(content)
            self.update(content)


class Details(VerticalScroll, can_focus=False):
    def __init__(self, id: str = "details") -> None:
        super().__init__(id=id, classes="pane" if id == "details" else None)
        self.scroll_key = ""
        self._lead = Label(id="lead")
        self._text = Label()
        self._rest = Label(id="rest")
        self._plan = Static(id="plan", markup=False)
        self._plan.display = False
        self._showing: Hashable = None
        self._title = ""

    def compose(self) -> ComposeResult:
        yield self._lead
        yield self._text
        yield self._plan
        yield self._rest

    def on_mount(self) -> None:
        self.watch(self, "scroll_y", self._mark_what_is_left, init=False)
        # In the middle of a layout, the sizes of the text and of the pane do not belong together.
        self.screen.screen_layout_refresh_signal.subscribe(self, self._fit)

    def _fit(self, _: object) -> None:
        self._pin_a_short_lead()
        self._mark_what_is_left()

    def show(
        self,
        identity: Hashable,
        title: str,
        text: Content,
        rest: Content = EMPTY,
        lead: Content = EMPTY,
        plan_of: str = "",
    ) -> None:
        """`plan_of` is a conversation whose plan goes between the text and the rest."""
        if title != self._title:
            self._title = title
            self.border_title = one_line(title)
        self._lead.show(lead)
        self._pin_a_short_lead()
        self._text.show(text)
        self._rest.show(rest)
        if identity != self._showing:
            self._showing = identity
            self.scroll_home(animate=False, immediate=True)
            self._show_plan(read_plan(plan_of) if plan_of else None)

    def _pin_a_short_lead(self) -> None:
        """A long one scrolls with the text, which it would otherwise leave no room."""
        width, height = self.size
        rows = sum(len(line) // max(1, width - 4) + 1 for line in self._lead.shown.plain.split("\n"))
        self._lead.set_class(rows <= height // 2, "pinned")

    def scroll_lines(self, lines: int) -> None:
        self.scroll_relative(y=lines, animate=False, immediate=True)

    def _show_plan(self, plan: str | None) -> None:
        self._plan.display = bool(plan)
        if plan:
            from agaa_tui.ui.panes.plan import STYLES, plan_markdown

            if not self._plan.content:
                self.app.console.push_theme(STYLES)
            self._plan.update(plan_markdown(plan, dark=self.app.current_theme.dark))

    def _mark_what_is_left(self) -> None:
        left = self.max_scroll_y - round(self.scroll_y)
        more = f"↓ {counted(left, 'more line')} ({self.scroll_key})"
        # Loud only while a part of the text itself, such as the end of a command, is out of sight.
        loud = left > (self._rest.outer_size.height + 1 if self._rest.display else 0)
        self.border_subtitle = plain(more, f"bold {WARN}" if loud else MUTED) if left > 0 else EMPTY
