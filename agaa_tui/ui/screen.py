"""The main screen: lays out the panes, and knows which request the user is looking at."""

import asyncio
import math
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import structs
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen

from agaa_tui import tasks
from agaa_tui.api import Pending, Snapshot
from agaa_tui.ui import bars
from agaa_tui.ui.drawing import EMPTY, MUTED, WARN, block, plain
from agaa_tui.ui.key_guard import as_judged, now
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.layout import share_rows
from agaa_tui.ui.panes.details import Details, Label
from agaa_tui.ui.panes.history import HistoryPane
from agaa_tui.ui.panes.pending import PendingPane
from agaa_tui.ui.panes.rows import RowPane
from agaa_tui.ui.panes.rules import RulesPane
from agaa_tui.ui.panes.targets import TargetsPane
from agaa_tui.ui.typing_guard import IGNORED, TypingGuard
from agaa_tui.ui.view import View

if TYPE_CHECKING:
    from agaa_tui.ui.dialogs.base import Dialog

Result = TypeVar("Result")

SIDE_BY_SIDE = 100  # Columns.
ONE_LINE_OF_HINTS = 76
STACKED_LEAST = 15  # Rows for the lists in a narrow terminal, as in the style sheet.
ROOM_FOR_ALL = 30  # Rows from which a narrow terminal stacks every pane, unless a request needs the room.


def reading_time(message: str) -> float:
    return 4 + len(message) / 15


class MainScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""

    def __init__(self, keymap: Keymap, guide: Callable[[Snapshot], str] | None) -> None:
        super().__init__()
        self._guide = guide
        self.is_demo = guide is not None
        self.config_notices = bars.ConfigNotices()
        self.keymap = keymap
        self.typing = TypingGuard(self._heard_typing, self._keys_handled)
        self._dialog: Dialog[Any] | None = None
        self.pending = PendingPane(keymap, on_diff=lambda: self.call_next(self.redraw))
        self.targets = TargetsPane(keymap)
        self.history = HistoryPane(keymap)
        self.rules = RulesPane(keymap)
        self.panes: dict[str, RowPane[Any]] = {
            pane.NAME.lower(): pane for pane in (self.pending, self.targets, self.history, self.rules)
        }
        self.active: RowPane[Any] = self.pending
        self.details = Details()
        self.enlarged = False
        self.view: View | None = None
        self.changed_at = 0.0  # When the selection or its text last changed without the user.
        self._bars = {
            name: Label(id=name) for name in ("outlook", "banner", "guide", "tabs", "message", "hints")
        }
        self._bars["status"] = Label(plain("agaa-tui: starting…", MUTED), id="status")
        self._message_timer: asyncio.TimerHandle | None = None
        self._message_is_about: Hashable = None
        self._heights: dict[str, int | str | None] = {}
        self._titles: dict[str, str] = {}

    def compose(self) -> ComposeResult:
        yield from (self._bars[name] for name in ("status", "outlook", "banner", "guide", "tabs"))
        with Container(id="body"):
            yield Container(*self.panes.values(), id="lists")
            yield self.details
        yield from (self._bars[name] for name in ("message", "hints"))

    def use_keymap(self, keymap: Keymap) -> None:
        self.keymap = keymap
        for pane in self.panes.values():
            pane.keymap = keymap

    def show(self, view: View) -> None:
        before = self._in_view()
        self.view = view
        self._arrange()
        for pane in self.panes.values():
            pane.show(view)
        if self._in_view() != before:
            self.enlarged = self.enlarged and bool(self.active.items)
            # Behind a dialog it stays unseen until that closes.
            self.changed_at = now() if self.is_active else math.inf
        if self._message_is_about not in (None, self._situation()):
            self.say("")
        self.redraw()

    def on_screen_resume(self) -> None:
        self.changed_at = min(self.changed_at, now())

    def _in_view(self) -> Hashable:
        item = self.active.selected
        if isinstance(item, Pending):
            return as_judged(item), self.pending.marked
        return self.active.selected_identity

    def _situation(self) -> Hashable:
        status = self.view.status if self.view else None
        return self._in_view(), self.pending.selected_identity, status and (status.ports, status.read_only)

    def activate(self, pane: RowPane[Any]) -> None:
        if pane is not self.active:
            self.active, self.enlarged = pane, False
        self._arrange()
        if self.view:
            pane.show(self.view)
            self.history.show(self.view)  # It reads nothing while it is hidden, and may be so no longer.
        self.redraw()

    def enlarge(self, enlarged: bool) -> None:
        self.enlarged = enlarged
        self.activate(self.active)

    def ask(self, dialog: "Dialog[Result]") -> asyncio.Future[Result | None]:
        """Opens the dialog at once. Await the result for the user's answer."""
        self._dialog, dialog.keymap, dialog.typing = dialog, self.keymap, self.typing
        self.app.push_screen(dialog)
        return dialog.result

    @property
    def dialog(self) -> "Dialog[Any] | None":
        return self._dialog if self._dialog is self.app.screen else None

    async def confirm(self, dialog: "Dialog[Result]") -> Result | None:
        """As `ask`, for an answer that stray typing must never give. Raises Refused if it did."""
        if (result := await self.ask(dialog)) is not None:
            await self.typing.meant()
        return result

    def _heard_typing(self, is_sure: bool, action: str | None) -> None:
        if is_sure and self.dialog:
            self.dialog.finish(None)
        hint = f"That key does nothing here. {self.keymap['help']} lists the keys."
        if action == "confirm":
            hint = f"There is nothing to confirm. On a held request, press {self.keymap['approve']} first."
        self.say(IGNORED if is_sure else hint, WARN)

    async def _keys_handled(self) -> None:
        handled = asyncio.Event()
        self.app.call_later(handled.set)  # At the end of the app's queue, behind any key.
        await handled.wait()

    def say(self, message: str, style: str = "", *, is_about_view: bool = False) -> None:
        """Shows a message until it has been read, a key is pressed, or what it is about has changed."""
        self._message_is_about = self._situation() if is_about_view else None
        if self._message_timer:
            self._message_timer.cancel()
        self._bars["message"].show(block(message, style))
        if message:
            self._message_timer = tasks.later(
                reading_time(message), lambda: self.say(""), "clearing a message"
            )

    def _arrange(self) -> None:
        width, height = self.app.size
        wide = width >= SIDE_BY_SIDE
        tabbed = not wide and (height < ROOM_FOR_ALL or (self.active is self.pending and self._needs_user()))
        for name, applies in (("wide", wide), ("tabbed", tabbed), ("enlarged", self.enlarged)):
            self.set_class(applies, name)
        for id, pane in self.panes.items():
            pane.display = pane is self.active or not tabbed
            pane.set_class(pane is self.active, "active")
            count = f" ({pane.count():,})" if pane.count() else ""
            title = "" if tabbed else f"{self.keymap.first(id)} {pane.NAME}{count}".strip()
            if self._titles.get(id) != title:
                self._titles[id] = title
                pane.border_title = plain(title)
        self._share_height(0 if tabbed else height - 4 if wide else max(STACKED_LEAST, height * 45 // 100))

    def _needs_user(self) -> bool:
        waiting = self.view.pending if self.view else ()
        return any(item.verdict.action in ("ask", "hold") and not item.busy for item in waiting)

    def _share_height(self, total: int) -> None:
        """With a total of 0, the style sheet decides."""
        focused = self.active.NAME.lower()
        shares = share_rows(total, {id: len(pane.items) for id, pane in self.panes.items()}, focused)
        # One pane takes up the slack, so that a message or a warning moves only that one.
        elastic = (
            focused if sum(shares.values()) >= total and shares[focused] > shares["history"] else "history"
        )
        for id, pane in self.panes.items():
            height: int | str | None = None if not total else "1fr" if id == elastic else shares[id]
            if self._heights.get(id) != height:
                pane.styles.height = self._heights[id] = height

    def redraw(self) -> None:
        if not (view := self.view):
            return
        self._arrange()
        status, keymap, width = view.status, self.keymap, self.app.size.width - 2
        for pane in self.panes.values():
            pane.redraw()
        self._bars["status"].show(bars.status_line(view, width))
        self._bars["outlook"].show(plain(status.outlook, WARN if status.paused else MUTED))
        # On a small screen, a warning that stands all day must not crowd out the details.
        needs_room = self.has_class("tabbed") and self.active in (self.pending, self.history)
        needs_room = needs_room and self.active.selected is not None
        fold_to = self.app.size.width if needs_room else None
        self._bars["banner"].show(bars.banner(view, keymap, self.config_notices, fold_to))
        self._bars["guide"].show(self._guidance(view))
        self._bars["tabs"].show(self._tabs(view) if self.has_class("tabbed") else EMPTY)
        hints = self.active.hints()
        if self.enlarged:
            hints = [*(item for item in hints if item[0] not in ("open", "back")), ("back", "back")]
        if status.failures or self.config_notices.shown():
            hints.insert(min(2, len(hints)), ("dismiss", "dismiss"))
        hints.insert(min(5, len(hints)), ("pause", "resume" if status.paused else "pause"))
        self._bars["hints"].show(
            bars.hint_lines(hints, keymap, width, 1 if width >= ONE_LINE_OF_HINTS else 2)
        )
        item = self.active.selected
        is_plan = isinstance(item, Pending) and item.request.kind == "plan"
        self.details.scroll_key = keymap["scroll_down"]
        self.details.show(
            (self.active.NAME, self.active.selected_identity),
            *self.active.details(view),
            self.active.background(view),
            self.active.lead(view),
            plan_of=item.request.conversation if item and is_plan else "",
        )

    def _guidance(self, view: View) -> Content:
        """The guide speaks of the first request, so it gets the selected one first."""
        if not self._guide or view.losses:  # The banner then says what to press.
            return EMPTY
        selected = self.pending.selected_identity
        pending = tuple(sorted(view.pending, key=lambda item: item.id != selected))
        return plain(self._guide(structs.replace(view, pending=pending)), "$accent")

    def _tabs(self, view: View) -> Content:
        calling = {"pending"} if view.pending else set()
        names = {id: pane.NAME for id, pane in self.panes.items()}
        return bars.tabs(names, self.active.NAME.lower(), calling, self.keymap)

    def on_mount(self) -> None:
        self._arrange()

    def on_unmount(self) -> None:
        if self._message_timer:
            self._message_timer.cancel()

    def on_resize(self, event: events.Resize) -> None:
        self.activate(self.active)

    def on_row_pane_touched(self, message: RowPane.Touched) -> None:
        self.activate(self.panes[message.pane_id])
