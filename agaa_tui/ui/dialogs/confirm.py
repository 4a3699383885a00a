"""Asks for a second, different key before something risky goes through."""

from textual.content import Content

from agaa_tui.api import Pending
from agaa_tui.model import Answer
from agaa_tui.text import shorten
from agaa_tui.ui.dialogs.base import Dialog
from agaa_tui.ui.drawing import BAD, MUTED, WARN, lines, paragraphs, plain
from agaa_tui.ui.effects import effects
from agaa_tui.ui.subject import judged_subject


class ConfirmDialog(Dialog[bool]):
    def __init__(self, title: str, text: Content, verb: str, about: Pending | None = None) -> None:
        super().__init__(title, text, about)
        self.add_class("danger", "reading")
        self._verb = verb

    def hints(self) -> list[tuple[str, str, str]]:
        return [("confirm", self.keymap["confirm"], self._verb)]

    def pressed(self, key: str, action: str | None) -> bool:
        if action == "confirm" and not self.gone:
            self.finish(True)
        elif key == "n":
            self.finish(None)
        return not self.is_active


def _held_text(item: Pending) -> Content:
    place = plain(" · ".join(filter(None, (item.request.window, item.request.folder))), MUTED)
    return lines(judged_subject(item), place, effects(item.verdict))


def confirm_held(item: Pending, answer: Answer) -> ConfirmDialog:
    choice = answer.choices[0]
    verb = "approve once" if choice.role == "once" else f"choose “{shorten(choice.text, 24)}”"
    return ConfirmDialog("Approve this held request?", _held_text(item), verb, item)


def confirm_exception(item: Pending) -> ConfirmDialog:
    return ConfirmDialog("Let this run unasked until you quit?", _held_text(item), "make the exception", item)


def confirm_outside_sandbox() -> ConfirmDialog:
    text = paragraphs(
        plain("Until you quit, the mode and your rules will also approve commands that leave the sandbox."),
        plain("Such a command can reach your files and the network. The guard still checks it first.", WARN),
        plain("To have this from the start, run agaa-tui with --outside-sandbox.", MUTED),
    )
    return ConfirmDialog("Answer outside the sandbox?", text, "allow that")


def confirm_bridge(window: str) -> ConfirmDialog:
    text = paragraphs(
        plain(f"This sends the IDE's own accept commands once to {window}."),
        plain(
            "The guard cannot see what they accept. A destructive command that waits there would run.", BAD
        ),
    )
    return ConfirmDialog("Accept without seeing?", text, "send")
