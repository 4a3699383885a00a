"""The keys that answer a request. Each acts on the one that was in view when it was pressed, or on none."""

import asyncio
from collections.abc import Sequence

from agaa_tui import tasks
from agaa_tui.api import AnswerRequest, Api, ForgetRequest, OpenConversation, Pending
from agaa_tui.model import Answer, Refused
from agaa_tui.ui.drawing import GOOD, MUTED, WARN, counted, fitted
from agaa_tui.ui.key_guard import DoesNotApply, Press, now
from agaa_tui.ui.panes.pending import note_choice
from agaa_tui.ui.panes.request_details import is_only_a_dot, is_teachable
from agaa_tui.ui.screen import MainScreen
from agaa_tui.ui.subject import subject_line

READ_ONLY = "Nothing was answered, because this agaa-tui is read-only."


class Answering:
    def __init__(self, main: MainScreen, engine: Api) -> None:
        self.main, self.engine = main, engine

    def in_view(self) -> Pending | None:
        return self.main.pending.selected if self.main.active is self.main.pending else None

    async def checked(self, press: Press, item: Pending | None) -> Pending:
        """The request, if the user has had time to see it and means this press. Raises Refused."""
        if item is None and self.main.pending.selected:
            self.main.activate(self.main.pending)
            self.main.changed_at = now()
            raise DoesNotApply("Here is what waits. Read it, then press again.")
        if item is None:
            raise DoesNotApply("No request is waiting.")
        if item.read_only:
            raise DoesNotApply(READ_ONLY)
        if is_only_a_dot(item) and press.action not in ("approve", "open"):
            raise DoesNotApply(f"What it asks is not known yet. Press {self.main.keymap['open']} to open it.")
        press.refuse_if_unseen(self.main.changed_at)
        if _acts_at_once(press.action, item):
            await press.refuse_if_held_down()
        return item

    async def answer_marked(self, press: Press, marked: Sequence[Pending]) -> None:
        if any(item.read_only for item in marked):
            raise DoesNotApply(READ_ONLY)
        press.refuse_if_unseen(self.main.changed_at)
        await press.refuse_if_held_down()
        await (self._approve_all if press.action == "approve" else self._reject_all)(marked)

    async def approve(self, item: Pending) -> None:
        once = item.request.choice("once")
        if is_only_a_dot(item):
            await self.engine.do(OpenConversation(item.request.target, item.request.conversation))
        elif once and item.request.kind != "question":
            await self._send(item, Answer((once,)))
        else:
            await self.choices(item)

    async def reject(self, item: Pending) -> None:
        if not (choice := item.request.choice("reject")):
            raise self._no_way_to_reject(item)
        await self._send(item, Answer((choice,)))

    def _no_way_to_reject(self, item: Pending) -> Refused:
        keys = self.main.keymap
        if item.request.choice("other"):
            return DoesNotApply(
                f"agaa-tui cannot tell which choice rejects. Press {keys['choices']} to pick one."
            )
        return DoesNotApply(
            f"This prompt has no button to reject it. Press {keys['raise_window']} to see its window."
        )

    async def reject_with_note(self, item: Pending) -> None:
        from agaa_tui.ui.dialogs.text import TextDialog

        if not item.request.choice("reject"):
            raise self._no_way_to_reject(item)
        if not (choice := note_choice(item.request)):
            raise DoesNotApply(
                f"This prompt takes no note. Press {self.main.keymap['reject']} to reject it without one."
            )
        dialog = TextDialog("Reject with a note", "What to do instead", "reject", about=item)
        if (note := await self.main.ask(dialog)) is not None:
            await self._send(item, Answer((choice,), note.strip()))

    async def choices(self, item: Pending) -> None:
        from agaa_tui.ui.dialogs.menu import choices_menu
        from agaa_tui.ui.dialogs.question import QuestionDialog

        request = item.request
        if not request.choices:
            key = self.main.keymap["raise_window"]
            raise DoesNotApply(f"This prompt can only be answered in the IDE. Press {key} to see its window.")
        if request.kind == "question":
            if answer := await self.main.ask(QuestionDialog(item)):
                await self._send(item, answer)
        elif (index := await self.main.ask(choices_menu(item))) is not None:
            await self._send(item, Answer((request.choices[index],)))

    async def _approve_all(self, marked: Sequence[Pending]) -> None:
        """Those that need more than a key stay marked. The first held one gets its confirmation now."""
        answers = {item.id: Answer((once,)) for item in marked if (once := item.request.choice("once"))}
        ready = [
            (item, answers[item.id])
            for item in marked
            if item.id in answers and _acts_at_once("approve", item)
        ]
        held = next((item for item in marked if item.id in answers and item.verdict.action == "hold"), None)
        sending = tasks.start(self._send_all("Approved", marked, ready), "approving the marked requests")
        if held:  # Its dialog opens at once, so that a key meant for it reaches nothing else.
            await self._send(held, answers[held.id])
        await sending

    async def _reject_all(self, marked: Sequence[Pending]) -> None:
        answers = [(item, Answer((no,))) for item in marked if (no := item.request.choice("reject"))]
        await self._send_all("Rejected", marked, answers)

    async def _send_all(
        self, verb: str, marked: Sequence[Pending], answers: Sequence[tuple[Pending, Answer]]
    ) -> None:
        remarks: list[str] = []
        refusals: list[str] = []

        async def send(item: Pending, answer: Answer) -> None:
            try:
                remarks.append(await self.engine.do(AnswerRequest(item.id, answer)))
            except Refused as refusal:
                refusals.append(str(refusal))

        await asyncio.gather(*(send(*each) for each in answers))
        if len(remarks) < len(marked):
            refusals.append("Each of the others needs an answer of its own.")
        how_many = f"{len(remarks):,} of {len(marked):,}" if refusals else counted(len(marked), "request")
        more = next(filter(None, (*remarks, *refusals)), "")
        self.main.say(f"{verb} {how_many}. {more}".strip(), WARN if more else MUTED)

    async def teach(self, item: Pending) -> None:
        from agaa_tui.ui.dialogs.teaching import Lesson

        if not is_teachable(item.request):
            raise DoesNotApply("Only a prompt that is not recognised, and has choices, can be taught.")
        if await Lesson(self.main.ask, self.engine, item).give(self.main.confirm):
            self.main.say("Saved in config.toml. Such prompts are now ordinary requests.", GOOD)

    async def forget(self, item: Pending) -> None:
        await self.engine.do(ForgetRequest(item.id))
        self._tell("Forgotten", item)

    async def _send(self, item: Pending, answer: Answer) -> None:
        from agaa_tui.ui.dialogs.confirm import confirm_held

        role = answer.choices[0].role
        held = item.verdict.action == "hold" and role != "reject"
        if held and not await self.main.confirm(confirm_held(item, answer)):
            return
        if remark := await self.engine.do(AnswerRequest(item.id, answer, confirmed=held)):
            self.main.say(remark, WARN)
            return
        refused = "Skipped" if item.request.kind == "question" else "Rejected"
        approved = {"retry": "Retried", "continue": "Continued"}.get(item.request.kind, "Approved")
        self._tell({"once": approved, "wider": "Granted", "reject": refused}.get(role, "Answered"), item)

    def _tell(self, verb: str, item: Pending) -> None:
        request = item.request
        about = subject_line(
            request.kind, request.subject or request.heading or request.label, request.workspace
        )
        self.main.say(f"{verb}: {fitted(about, self.main.size.width - len(verb) - 4).plain}".rstrip(), MUTED)


def _acts_at_once(action: str, item: Pending) -> bool:
    """The others open a dialog, which takes any repeats of their key."""
    if action == "approve":
        return item.verdict.action != "hold" and item.request.kind != "question"
    return action in ("reject", "mute", "remove_rule")
