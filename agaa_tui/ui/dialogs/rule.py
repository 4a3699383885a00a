"""Makes an allow rule: which one, where and for how long. Enter takes the narrowest, for the session."""

from collections.abc import Sequence

from msgspec import structs
from textual.app import ComposeResult
from textual.content import Content

from agaa_tui.model import Lifetime, Request, Rule
from agaa_tui.text import shorten
from agaa_tui.ui.dialogs.menu import ListDialog
from agaa_tui.ui.drawing import KEY, MUTED, clickable, joined, lines, plain
from agaa_tui.ui.panes.details import Label
from agaa_tui.ui.panes.rules import rule_text
from agaa_tui.ui.subject import subject_block

_LIFETIMES: tuple[Lifetime, ...] = ("session", "15 minutes", "saved")


class RuleDialog(ListDialog[tuple[tuple[Rule, ...], Lifetime]]):
    DEFAULT_CSS = "RuleDialog #settings { margin-top: 1; }"

    def __init__(self, offers: Sequence[tuple[Rule, ...]], request: Request | None) -> None:
        text = subject_block(request.kind, request.subject or request.label) if request else None
        super().__init__("Auto-approve", text)
        self._offers = offers
        self._window = request.window if request else ""
        self._workspace = (request.workspace or request.window) if request else ""
        self._only_here = False
        self._lasts: Lifetime = "session"
        self._settings = Label(id="settings")

    def controls(self) -> ComposeResult:
        yield self.options
        yield self._settings

    def on_mount(self) -> None:
        entries = [joined(" + ", map(rule_text, offer)) for offer in self._offers]
        # Every command is never what Enter alone allows.
        is_sweeping = any(rule.kind == "command" and not rule.command for rule in self._offers[0])
        self.fill(entries, None if is_sweeping else 0)
        self._show_settings()

    def hints(self) -> list[tuple[str, str, str]]:
        return [("down", self.keymap["down"], "choose"), ("enter", "enter", "add")]

    def pressed(self, key: str, action: str | None) -> bool:
        if key == "w" and self._workspace:
            self._only_here = not self._only_here
        elif key in ("l", "tab"):
            self._lasts = _LIFETIMES[(_LIFETIMES.index(self._lasts) + 1) % len(_LIFETIMES)]
        else:
            return super().pressed(key, action)
        self._show_settings()
        return True

    def _show_settings(self) -> None:
        places = ("everywhere", f"in {shorten(self._window, 14)}")
        where = _setting("w", places, places[self._only_here]) if self._workspace else None
        self._settings.show(lines(where, _setting("l", _LIFETIMES, self._lasts)))

    def take(self, index: int) -> None:
        rules = self._offers[index]
        if self._only_here:
            rules = tuple(structs.replace(rule, workspace=self._workspace) for rule in rules)
        self.finish((rules, self._lasts))


def _setting(key: str, values: Sequence[str], current: str) -> Content:
    shown = (
        plain(f"[{value}]", "bold") if value == current else plain(f" {value} ", MUTED) for value in values
    )
    return clickable(plain(f"{key} ", KEY) + joined("", shown), key)
