"""Makes a rule: how wide it is, whether it allows, holds or mutes, where, and for how long."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import structs
from textual.app import ComposeResult
from textual.content import Content
from textual.events import Key

from agaa_tui.api import AddRules, Pending, Snapshot
from agaa_tui.model import Lifetime, Refused, Rule
from agaa_tui.policy import Ladder, Offer, describe, merged, offers, typed_rules
from agaa_tui.text import shorten
from agaa_tui.ui.dialogs.menu import ListDialog
from agaa_tui.ui.dialogs.setting import Setting
from agaa_tui.ui.dialogs.text import TextBox
from agaa_tui.ui.drawing import BAD, EMPTY, lines, plain
from agaa_tui.ui.panes.details import Label
from agaa_tui.ui.panes.rules import rule_words
from agaa_tui.ui.subject import request_subject, sandbox_mark, shown_kind

RuleAction = Literal["allow", "hold", "mute"]
_ACTIONS: dict[RuleAction, str] = {"allow": "allow", "hold": "hold", "mute": "mute"}
_LIFETIMES: dict[Lifetime, str] = {"session": "session", "15 minutes": "15 minutes", "saved": "saved"}
_TYPED = {"command": "prefix", "path": "path", "edit": "path", "url": "host", "mcp": "tool"}


def ladder_for(action: RuleAction, item: Pending, state: Snapshot) -> Ladder:
    return offers(action, item.request, [each.rule for each in state.rules], state.context, item.verdict)


def in_words(rules: Sequence[Rule]) -> str:
    return " + ".join(map(describe, merged(rules)))


def _cut(words: str, limit: int) -> str:
    """A rule has marks of its own, so a cut just after one adds no second."""
    return re.sub("…[ ,]*…$", "…", shorten(words, limit))


class RuleDialog(ListDialog[AddRules]):
    """Offers a ladder of rules. Enter takes the one that is highlighted, for the session."""

    def __init__(self, ladder: Ladder, item: Pending | None = None) -> None:
        super().__init__(
            "Make a rule", lines(sandbox_mark(item.request), request_subject(item)) if item else None
        )
        self.add_class("brief")
        self._ladder = ladder
        self._lasts = Setting("l", _LIFETIMES, "session")
        self._settings = Label(id="settings")

    @classmethod
    def for_suggestion(cls, rules: tuple[Rule, ...]) -> "RuleDialog":
        return cls(Ladder((Offer(in_words(rules), rules, "like"),)))

    def controls(self) -> ComposeResult:
        yield self.options
        yield self._settings

    def settings(self) -> list[Setting[Any]]:
        return [self._lasts]

    def on_mount(self) -> None:
        self.show_ladder(self._ladder.default)

    def show_ladder(self, highlighted: int | None) -> None:
        self.fill(self._rungs(highlighted), highlighted)
        self._show_settings()

    def _rungs(self, highlighted: int | None) -> list[Content]:
        """Only the highlighted one is written out in full, so that a long one hides none of the others."""
        words = (in_words(self.placed(offer.rules)) for offer in self._ladder.offers)
        brief = self.text_width * 3 // 2
        return [rule_words(each if at == highlighted else _cut(each, brief)) for at, each in enumerate(words)]

    def placed(self, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        return rules

    def on_option_list_option_highlighted(self) -> None:
        self._show_settings()
        for at, rung in enumerate(self._rungs(self.options.highlighted)):
            self.options.replace_option_prompt_at_index(at, self.numbered(at, rung))
        self.options.scroll_to_highlight()

    def _show_settings(self) -> None:
        self._settings.show(lines(*(setting.line() for setting in self.settings())))

    def hints(self) -> list[tuple[str, str, str]]:
        return [("enter", "enter", "add")]

    def pressed(self, key: str, action: str | None) -> bool:
        for setting in self.settings():
            if setting.key == ("l" if key == "tab" else key):
                setting.step()
                self._show_settings()
                return True
        return super().pressed(key, action)

    def take(self, index: int) -> None:
        self.add(self._ladder.offers[index].rules)

    def add(self, rules: tuple[Rule, ...]) -> None:
        self.finish(AddRules(self.placed(rules), self._lasts.value))


class RequestRuleDialog(RuleDialog):
    """The ladder for one request, which can also hold or mute, and take what the user types."""

    def __init__(
        self, action: RuleAction, item: Pending, state: Snapshot, *, from_widest: bool = False
    ) -> None:
        ladder = ladder_for(action, item, state)
        if ladder.objection:
            raise Refused(ladder.objection)
        super().__init__(
            structs.replace(ladder, default=len(ladder.offers) - 1) if from_widest else ladder, item
        )
        request = item.request
        self._item, self._state = item, state
        self._workspace = request.workspace or request.window
        self._action = Setting("h", _ACTIONS, action)
        self._only_here = Setting(
            "w", {False: "everywhere", True: f"in {shorten(request.window, 14)}"}, False
        )
        self._has_chosen_place = False
        self._typed = _TYPED.get(shown_kind(request), "")
        self._box = TextBox("The command's first words" if self._typed == "prefix" else f"A {self._typed}")
        self._box.display = False
        self._problem = Label()

    def controls(self) -> ComposeResult:
        yield from (self.options, self._box, self._problem, self._settings)

    def settings(self) -> list[Setting[Any]]:
        if not self._has_chosen_place and (at := self.options.highlighted) is not None:
            self._only_here.value = any(rule.workspace for rule in self._ladder.offers[at].rules)
        return [self._action, *[self._only_here] * bool(self._workspace), self._lasts]

    def show_ladder(self, highlighted: int | None) -> None:
        offers = self._ladder.offers
        is_every = bool(offers) and offers[self._ladder.default].reach == "every"
        # Enter alone never allows every command.
        sweeps = is_every and self._action.value == "allow" and self._typed == "prefix"
        super().show_ladder(None if sweeps else highlighted)
        self._problem.show(plain(self._ladder.objection, BAD))

    def hints(self) -> list[tuple[str, str, str]]:
        if self._box.display:
            return [*super().hints(), ("up", "↑", "list")]
        return [*super().hints(), *[("t", "t", f"type {self._typed}")] * bool(self._typed)]

    def pressed(self, key: str, action: str | None) -> bool:
        if key == self._action.key:
            self._action.step()
            self._ladder = ladder_for(self._action.value, self._item, self._state)
            self.show_ladder(self._ladder.default)
        elif key == self._only_here.key and self._only_here in self.settings():
            self._only_here.step()
            self._has_chosen_place = True
            self.on_option_list_option_highlighted()
        elif key == "t" and self._typed:
            self._show_box(True)
        elif self._box.display and key == "enter":
            self.submitted(self._box.value)
        elif self._box.display and key in ("up", "down"):
            self._show_box(False)
        else:
            return super().pressed(key, action)
        return True

    def is_odd_start(self, event: Key) -> bool:
        return event.key == "space"  # As in "At last".

    def _show_box(self, shown: bool) -> None:
        self._box.display, self.options.display = shown, not shown
        self._has_chosen_place |= shown  # What is typed applies where the dialog says.
        self.set_focus(self._box if shown else None)
        self._problem.show(plain(self._ladder.objection, BAD))
        self.show_hints()

    def on_input_changed(self) -> None:
        self._problem.show(EMPTY)

    def submitted(self, text: str) -> None:
        request, rules = self._item.request, [each.rule for each in self._state.rules]
        try:
            self.add(typed_rules(self._action.value, text, request, rules, self._state.context))
        except Refused as refusal:
            self._problem.show(plain(str(refusal), BAD))

    def placed(self, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        """As they are offered, until the user chooses where they apply."""
        if not self._has_chosen_place:
            return rules
        here = self._only_here.value
        return tuple(
            structs.replace(rule, workspace=(rule.workspace or self._workspace) if here else None)
            for rule in rules
        )
