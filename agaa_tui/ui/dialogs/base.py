"""What every dialog shares: a frame, the user's keys for moving, and a watch on the request it is about."""

import asyncio
from collections.abc import Awaitable
from typing import Protocol, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input

from agaa_tui.api import Pending
from agaa_tui.ui.drawing import BAD, EMPTY, clickable, hint, joined, lines, one_line, plain
from agaa_tui.ui.key_guard import as_judged, now
from agaa_tui.ui.keys import Keymap, Perform
from agaa_tui.ui.panes.details import Details, Label
from agaa_tui.ui.typing_guard import TypingGuard
from agaa_tui.ui.view import EngineChanged

Result = TypeVar("Result")


class Dialog(ModalScreen[Result | None]):
    """Gives None when cancelled."""

    AUTO_FOCUS = ""
    WIDEST = 76
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 55%; }
    Dialog #frame {
        width: 100%; height: auto; max-height: 100%; padding: 0 1;
        background: $background; border: round $primary; border-title-style: bold;
    }
    Dialog.danger #frame { border: round $error; }
    Dialog #reader { height: auto; max-height: 30vh; scrollbar-size-vertical: 0; }
    Dialog #reader { border-bottom: solid $frame; }
    Dialog.reading #reader { max-height: 70vh; }
    Dialog OptionList, Dialog OptionList:focus {
        height: auto; max-height: 35vh; border: none; padding: 0; scrollbar-size-vertical: 1;
        background: $background; background-tint: $background 0%;
    }
    Dialog.tall OptionList { max-height: 65vh; }
    Dialog OptionList > .option-list--option-highlighted { background: $selection; color: $foreground; }
    Dialog Input, Dialog Input:focus { height: 1; border: none; padding: 0 1; background: $selection; }
    Dialog.brief #reader { max-height: 20vh; }
    Dialog.brief OptionList { max-height: 38vh; }
    Dialog #settings, Dialog #keys { margin-top: 1; }
    Dialog.reading #keys { margin-top: 0; }
    """

    # Both are given when it is opened.
    keymap: Keymap
    typing: TypingGuard

    def __init__(self, title: str, text: Content | None = None, about: Pending | None = None) -> None:
        super().__init__()
        self.about = about
        self.gone = False
        self.result: asyncio.Future[Result | None] = asyncio.get_running_loop().create_future()
        self._ready = asyncio.Event()
        self.reader = Details(id="reader")
        self._title = title
        self._text = text
        self._keys = Label(id="keys")

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.styles.max_width = self.WIDEST
            frame.border_title = one_line(self._title)
            if self._text is not None:
                self.reader.scroll_key = self.keymap["scroll_down"]
                self.reader.show(None, "", self._text)
                yield self.reader
            yield from self.controls()
            yield self._keys

    def controls(self) -> ComposeResult:
        yield from ()

    def hints(self) -> list[tuple[str, str, str]]:
        """For each: the name that `pressed` gets when it is clicked, the key, and what it does."""
        return []

    def on_mount(self) -> None:
        self.show_hints()
        self._ready.set()

    def show_hints(self) -> None:
        if self.gone:
            self._keys.show(plain("This request was answered or has changed. ", BAD) + hint("esc", "closes"))
            return
        hints = (*self.hints(), ("escape", "esc", "close"))
        rows = [EMPTY]
        for item in (clickable(hint(key, text), name) for name, key, text in hints):
            if (longer := joined("  ", (rows[-1], item))).cell_length <= self.text_width:
                rows[-1] = longer
            else:
                rows.append(item)
        self._keys.show(lines(*rows))

    @property
    def text_width(self) -> int:
        return min(self.app.size.width, self.WIDEST) - 4

    def on_engine_changed(self, message: EngineChanged) -> None:
        # It stays open: if it closed by itself, the keys meant for it would reach the next request.
        if self.about and not self.gone:
            self.gone = all(as_judged(item) != as_judged(self.about) for item in message.view.pending)
            self.show_hints()

    def finish(self, result: Result | None) -> None:
        if self.is_active:
            self.dismiss(result)
            self.result.set_result(result)

    def is_odd_start(self, event: events.Key) -> bool:
        """Whether nobody would type this first in the dialog's text box, unless they were typing a text."""
        return False

    async def take_key(self, event: events.Key) -> bool:
        """False leaves the key to the text box."""
        await self._ready.wait()
        action = self.keymap.action(event)
        in_box = isinstance(self.focused, Input) and event.key not in ("escape", "up", "down")
        if not self.typing.admits(event, action, "text box" if in_box else "dialog"):
            return True
        if in_box:
            if not (self.is_odd_start(event) and self.typing.goes_on_with_a_word()):
                return False
            self.typing.stray()
        elif not self._handle(event.key, action):
            self.typing.unused()
        await asyncio.sleep(0)  # Whoever awaits the result may open the next dialog.
        return True

    def on_input_submitted(self, message: Input.Submitted) -> None:
        # The box may have taken more keys since Enter, and they are no part of the answer.
        self.submitted(message.value)

    def submitted(self, text: str) -> None:
        """The user pressed Enter in the dialog's text box."""

    def on_click(self, event: events.Click) -> None:
        event.stop()
        if name := event.style.meta.get("action"):
            self._handle(name, name)

    def _handle(self, key: str, action: str | None) -> bool:
        """Whether the key did anything."""
        if key != "escape" and self.pressed(key, action):
            return True
        if key == "escape" or action in ("back", "quit"):
            self.finish(None)
        elif action == "pause":
            self.app.post_message(Perform(action, now()))
        else:
            return self.reader.is_attached and self._scroll(action)
        return True

    def _scroll(self, action: str | None) -> bool:
        page, whole = max(1, self.reader.size.height - 1), self.reader.max_scroll_y
        steps = {"down": 1, "scroll_down": page, "page_down": page, "last": whole}
        steps |= {"up": -1, "scroll_up": -page, "page_up": -page, "first": -whole}
        self.reader.scroll_lines(steps.get(action or "", 0))
        # "agy" is approve, first row and confirm.
        return action in steps and (action != "first" or not self.has_class("danger"))

    def pressed(self, key: str, action: str | None) -> bool:
        """Whether the dialog had a use for the key."""
        return False


class Ask(Protocol):
    def __call__(self, dialog: Dialog[Result]) -> Awaitable[Result | None]:
        """Opens the dialog, and gives the user's answer."""
