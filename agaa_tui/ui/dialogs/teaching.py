"""Asks what an unrecognised prompt is, shows how it would then be read and judged, and saves that."""

from collections.abc import Mapping
from typing import TypeVar

from textual.content import Content

from agaa_tui.api import Api, Pending, TeachCard
from agaa_tui.cdp.teaching import (
    KINDS_WITH_A_SUBJECT,
    TEACHABLE_KINDS,
    as_table,
    possible_subjects,
    preview,
    teach,
)
from agaa_tui.config.profile import Card
from agaa_tui.model import Access, Choice, Refused, Request
from agaa_tui.policy import judge
from agaa_tui.ui.dialogs.base import Ask
from agaa_tui.ui.dialogs.confirm import ConfirmDialog
from agaa_tui.ui.dialogs.menu import Menu
from agaa_tui.ui.drawing import BAD, GOOD, MUTED, block, facts, lines, one_line, plain, sentence
from agaa_tui.ui.subject import objections, request_subject

Value = TypeVar("Value")

_KIND_NAMES = {
    "command": "A command to run",
    "edit": "An edit to a file",
    "path": "Access to a file or folder",
    "url": "Access to a site",
    "mcp": "A tool to use",
    "retry": "An error, with a retry",
    "continue": "A pause, with a way to go on",
    "expand": "A folded step to open",
    "plan": "A plan to proceed with",
    "permission": "Another permission (always asks)",
}
_SUBJECT_NAMES = {"command": "command", "edit": "file", "path": "path", "url": "site", "mcp": "tool"}
_ACCESS: dict[Access, str] = {"write": "It may change something", "read": "It only reads"}
_VERDICTS = {
    "auto": ("It will be approved at once", GOOD),
    "ask": ("It will wait for you", MUTED),
    "muted": ("It will be muted", MUTED),
}


class _Cancelled(Exception):
    pass


class Lesson:
    """The questions about one card, one menu after another."""

    def __init__(self, ask: Ask, engine: Api, item: Pending) -> None:
        self._ask, self._engine, self._request = ask, engine, item.request
        self._problem = ""

    async def give(self, confirm: Ask) -> bool:
        """False if the user cancels. After an answer that cannot be used, it says why and starts again."""
        while True:
            try:
                card = await self._ask_about_card()
                read = preview(self._request, card)
                break
            except Refused as refusal:
                self._problem = str(refusal)
            except _Cancelled:
                return False
        if not await confirm(ConfirmDialog("Read such prompts like this?", self._preview(read), "save")):
            return False
        await self._engine.do(TeachCard(as_table(card)))
        return True

    async def _ask_about_card(self) -> Card:
        request, subject, access = self._request, "", None
        kind = await self._pick(
            "What is this?", {kind: _KIND_NAMES.get(kind, kind) for kind in TEACHABLE_KINDS}
        )
        if kind in KINDS_WITH_A_SUBJECT:
            texts = {text: text for text in possible_subjects(request)}
            subject = await self._pick(f"Which text is the {_SUBJECT_NAMES[kind]}?", texts)
        if kind in ("path", "url"):
            access = await self._pick("Does it only read?", _ACCESS)
        approving = {choice: choice.text for choice in request.choices if choice.role != "reject"}
        once = await self._pick("Which choice approves once?", approving)
        others = sorted(
            (each for each in request.choices if each != once), key=lambda each: each.role != "reject"
        )
        refusing: dict[Choice | None, str] = {**{each: each.text for each in others}, None: "None of them"}
        reject = await self._pick("Which choice rejects?", refusing) if others else None
        return teach(request, kind, subject, once, reject, access)

    async def _pick(self, question: str, answers: Mapping[Value, str]) -> Value:
        if len(answers) == 1:  # The preview shows it before anything is saved.
            return next(iter(answers))
        card = block("\n".join(each.text for each in self._request.texts))
        text, self._problem = lines(plain(self._problem, BAD), card), ""
        menu = Menu(question, list(map(one_line, answers.values())), 0, text=text)
        if (index := await self._ask(menu)) is None:
            raise _Cancelled
        return list(answers)[index]

    def _preview(self, read: Request) -> Content:
        state = self._engine.snapshot()
        item = Pending(read, judge(read, [each.rule for each in state.rules], state.context), "waiting", 0)
        outcome, colour = _VERDICTS.get(item.verdict.action, ("", ""))
        reject = read.choice("reject")
        return lines(
            objections(item) or plain(sentence(f"{outcome}: {item.verdict.reason}"), colour),
            request_subject(item),
            facts(("Kind", read.kind), ("Approves", read.label), ("Rejects", reject.text if reject else "")),
        )
