"""The keys that answer a request. Each acts on the one that was in view when it was pressed, or on none."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agaa_tui.api import AddRules, AnswerRequest, Pending, RemoveRules
from agaa_tui.model import Answer, Refused, Request, Rule
from agaa_tui.text import shorten, visible
from agaa_tui.ui.dialogs.base import ask
from agaa_tui.ui.drawing import GOOD, MUTED
from agaa_tui.ui.key_guard import Press, now
from agaa_tui.ui.panes.pending import note_choice

if TYPE_CHECKING:
    from agaa_tui.ui.app import AgaaApp

ANSWERS = ("approve", "auto_approve", "reject", "reject_with_note", "choices", "mute")


class Answering:
    def __init__(self, app: "AgaaApp") -> None:
        self.app = app
        self.main = app.main
        self.engine = app.engine

    def in_view(self) -> Pending | None:
        return self.main.pending.selected if self.main.active is self.main.pending else None

    async def start(self, press: Press, item: Pending | None) -> None:
        if item is None and self.main.pending.selected:
            self.main.activate(self.main.pending)
            self.main.changed_at = now()
            raise Refused("Here is what waits. Read it, then press again.")
        if item is None:
            raise Refused("No request is waiting.")
        press.refuse_if_unseen(self.main.changed_at)
        if _acts_at_once(press.action, item):
            await press.refuse_if_held_down()
        await getattr(self, press.action)(item)

    async def approve(self, item: Pending) -> None:
        once = item.request.choice("once")
        if once and item.request.kind != "question":
            await self._send(item, Answer((once,)))
        else:
            await self.choices(item)

    async def reject(self, item: Pending) -> None:
        if not (choice := item.request.choice("reject")):
            raise Refused(f"This prompt has no way to refuse. {self.main.keymap['mute']} mutes it.")
        await self._send(item, Answer((choice,)))

    async def reject_with_note(self, item: Pending) -> None:
        from agaa_tui.ui.dialogs.text import TextDialog

        if not (choice := note_choice(item.request)):
            raise Refused(f"This prompt takes no note. {self.main.keymap['reject']} rejects it without one.")
        dialog = TextDialog("Reject with a note", "What to do instead", "reject", about=item)
        if (note := await ask(self.app, dialog)) is not None:
            await self._send(item, Answer((choice,), note.strip()))

    async def choices(self, item: Pending) -> None:
        from agaa_tui.ui.dialogs.menu import choices_menu
        from agaa_tui.ui.dialogs.question import QuestionDialog

        request = item.request
        if not request.choices:
            raise Refused(
                f"This prompt has no button for us. {self.main.keymap['raise_window']} shows its window."
            )
        if request.kind == "question":
            if answer := await ask(self.app, QuestionDialog(item)):
                await self._send(item, answer)
        elif (index := await ask(self.app, choices_menu(item))) is not None:
            await self._send(item, Answer((request.choices[index],)))

    async def mute(self, item: Pending) -> None:
        from agaa_tui.policy.ladders import mute_ladder

        if muted := item.verdict.action != "muted":
            now = self.engine.snapshot()
            ladder = mute_ladder(item.request, [each.rule for each in now.rules], now.context)
            if ladder.objection:
                raise Refused(ladder.objection)
            await self.engine.do(AddRules(ladder.offers[ladder.default].rules, "session"))
        else:
            await self.engine.do(RemoveRules(item.verdict.rules, keep_saved=True))
        name = f'"{_brief(item.request.label)}"' if item.request.label else item.request.kind
        self.app.say(f"Muted {name} prompts. The agent still waits." if muted else f"Unmuted {name}.", MUTED)

    async def auto_approve(self, item: Pending) -> None:
        if item.verdict.action == "hold":
            keys = f"{self.main.keymap['approve']}, then {self.main.keymap['confirm']}"
            raise Refused(f"No rule can approve a held request. To approve it once, press {keys}.")
        from agaa_tui.policy.ladders import allow_ladder

        now = self.engine.snapshot()
        ladder = allow_ladder(item.request, [each.rule for each in now.rules], now.context)
        if not (offers := [each.rules for each in ladder.offers[ladder.default :]]):
            raise Refused("No rule can answer this prompt: it needs a person each time.")
        await self.make_rule(offers, item.request)

    async def make_rule(self, offers: Sequence[tuple[Rule, ...]], request: Request | None) -> None:
        from agaa_tui.policy.rules import describe
        from agaa_tui.ui.dialogs.rule import RuleDialog

        if chosen := await ask(self.app, RuleDialog(offers, request)):
            rules, lasts = chosen
            await self.engine.do(AddRules(rules, lasts))
            self.app.say(f"Added: {'; '.join(map(describe, rules))} ({lasts})", GOOD)

    async def _send(self, item: Pending, answer: Answer) -> None:
        from agaa_tui.ui.dialogs.confirm import confirm_held

        request = item.request
        held = item.verdict.action == "hold" and answer.choices[0].role != "reject"
        if held and not await ask(self.app, confirm_held(item, answer)):
            return
        await self.engine.do(AnswerRequest(item.id, answer, confirmed=held))
        verb = {"once": "Approved", "wider": "Granted", "reject": "Rejected"}.get(answer.choices[0].role)
        if verb == "Rejected" and request.kind == "question":
            verb = "Skipped"
        about = _brief(request.subject or request.heading, self.app.size.width - 12)
        self.app.say(f"{verb or 'Answered'}: {about}", MUTED)


def _acts_at_once(action: str, item: Pending) -> bool:
    """The others open a dialog, which takes any repeats of their key."""
    if action == "approve":
        return item.verdict.action != "hold" and item.request.kind != "question"
    return action in ("reject", "mute")


def _brief(text: str, width: int = 28) -> str:
    return shorten(visible(text[: width + 1]), width)
