"""The keys that change the mode and the rules."""

import time
from typing import TYPE_CHECKING

from agaa_tui import api
from agaa_tui.api import ActiveMode, ActiveRule, Pending
from agaa_tui.model import Refused
from agaa_tui.text import shorten, visible
from agaa_tui.ui.drawing import GOOD, MUTED, counted
from agaa_tui.ui.key_guard import DoesNotApply, Press
from agaa_tui.ui.safe_offer import adds_reads_outside, would_help
from agaa_tui.ui.screen import MainScreen

if TYPE_CHECKING:
    from agaa_tui.ui.dialogs.rule import RuleAction

_LIFETIMES = {"session": "Added", "15 minutes": "Added for 15 minutes", "saved": "Saved"}
_LONGEST_RULE = 100  # Characters of it in a message.


class RuleActions:
    """A key that can release a click at once is guarded like an answer."""

    def __init__(self, main: MainScreen, engine: api.Api) -> None:
        self.main, self.engine = main, engine

    # On a request

    async def auto_approve(self, item: Pending) -> None:
        if item.verdict.findings and item.request.choice("once"):
            keys = f"{self.main.keymap['approve']}, then {self.main.keymap['confirm']}"
            raise DoesNotApply(f"No rule can approve a held request. To approve it once, press {keys}.")
        await self._offer_ladder("allow", item)

    async def hold(self, item: Pending) -> None:
        await self._offer_ladder("hold", item)

    async def mute_more(self, item: Pending) -> None:
        await self._offer_ladder("mute", item, from_widest=True)

    async def _offer_ladder(self, action: "RuleAction", item: Pending, *, from_widest: bool = False) -> None:
        from agaa_tui.ui.dialogs.rule import RequestRuleDialog

        dialog = RequestRuleDialog(action, item, self.engine.snapshot(), from_widest=from_widest)
        await self.add(await self.main.ask(dialog))

    async def add(self, adding: api.AddRules | None) -> None:
        from agaa_tui.ui.dialogs.rule import in_words

        if adding:
            await self.engine.do(adding)
            self._tell(_LIFETIMES[adding.lasts], in_words(adding.rules))

    async def mute(self, item: Pending) -> None:
        from agaa_tui.ui.dialogs.rule import in_words, ladder_for

        if item.verdict.action == "muted":
            await self.engine.do(api.RemoveRules(item.verdict.rules, keep_saved=True))
            self._tell("Switched off", in_words(item.verdict.rules))
            return
        ladder = ladder_for("mute", item, self.engine.snapshot())
        if ladder.objection:
            raise DoesNotApply(ladder.objection)
        offer = ladder.offers[ladder.default]
        await self.engine.do(api.AddRules(offer.rules, "session"))
        muted = shorten(visible(offer.words.removeprefix("mute ")), _LONGEST_RULE)
        self.main.say(f"The agent still waits, but you get no alert for {muted}", MUTED)

    def _tell(self, what: str, rule: str) -> None:
        self.main.say(f"{what}: {shorten(visible(rule), _LONGEST_RULE)}", GOOD)

    # The mode

    async def mode(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.mode import ModeDialog

        state = self.engine.snapshot()
        if not (chosen := await self.main.ask(ModeDialog(state))):
            return
        # In this order, nothing runs in between that neither the old nor the new settings allow.
        if chosen.outside != "all" and state.context.outside_sandbox:
            await self.engine.do(api.SetOutsideSandbox(False))
        await self.engine.do(api.SetMode(chosen.mode, chosen.seconds, chosen.outside == "reads"))
        if chosen.outside == "all" and not state.context.outside_sandbox:
            await self.engine.do(api.SetOutsideSandbox(True))

    async def safe_mode(self, press: Press, item: Pending | None) -> None:
        state = self.engine.snapshot()
        adds_outside = bool(item and would_help(item, state) and adds_reads_outside(item, state))
        if item:
            press.refuse_if_unseen(self.main.changed_at)
        await press.refuse_if_held_down()
        if state.mode.name == "safe" and not adds_outside:
            raise Refused(f"Safe mode is on already. Press {self.main.keymap['mode']} to change the mode.")
        if state.status.read_only and (not item or item.read_only):
            raise Refused("Another agaa-tui answers. To change its mode, run: agaa-tui mode safe")
        ends = state.mode.ends if state.mode.name == "safe" else None
        reads_outside = adds_outside or (state.mode.name == "auto" and state.context.reads_outside_sandbox)
        await self.engine.do(api.SetMode("safe", ends and max(1, ends - time.time()), reads_outside))

    async def outside_sandbox(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.confirm import confirm_outside_sandbox

        if self.engine.snapshot().context.outside_sandbox:
            await self.engine.do(api.SetOutsideSandbox(False))
            self.main.say("The mode and your rules stop at the sandbox again.", GOOD)
        elif await self.main.ask(confirm_outside_sandbox()):
            await self.engine.do(api.SetOutsideSandbox(True))
            self.main.say("The mode and your rules now also apply outside the sandbox.", GOOD)

    async def retry(self, press: Press) -> None:
        await self.engine.do(api.SetAutoRetry(on := not self.engine.snapshot().status.auto_retry))
        self.main.say(f"Retry and Continue are now {'automatic' if on else 'left to you'}.", GOOD)

    # In the rules pane

    def _selected(self) -> ActiveRule:
        row, keys = self.main.rules.selected, self.main.keymap
        if self.main.active is not self.main.rules or row is None:
            raise Refused(f"Select a rule first. Press {keys['rules']} to list them.")
        if isinstance(row, ActiveMode):
            raise Refused(f"This row is the mode. Press {keys['mode']} to change it.")
        if not isinstance(row, ActiveRule):
            raise Refused(f"This rule is from last time. Press {keys['restore_rules']} to bring it back.")
        return row

    async def remove_rule(self, press: Press) -> None:
        from agaa_tui.policy import describe

        rule = self._selected().rule
        press.refuse_if_unseen(self.main.changed_at, "rule")
        await press.refuse_if_held_down()
        await self.engine.do(api.RemoveRules((rule,)))
        self._tell("Removed", describe(rule))

    async def edit_rule(self, press: Press) -> None:
        from agaa_tui.config.rule_text import rule_from_text, rule_to_text
        from agaa_tui.policy import describe
        from agaa_tui.ui.dialogs.text import TextDialog

        if self.main.active is self.main.rules and isinstance(self.main.rules.selected, ActiveMode):
            await self.mode(press)
            return
        old = self._selected().rule
        before = visible(rule_to_text(old))
        dialog = TextDialog("Edit the rule", "allow npm test", "change it", before)
        dialog.explain = lambda text: f"It means: {describe(old if text == before else rule_from_text(text))}"
        if (text := await self.main.ask(dialog)) is not None and text != before:
            await self.engine.do(api.ReplaceRule(old, new := rule_from_text(text)))
            self._tell("Changed to", describe(new))

    async def save_rule(self, press: Press) -> None:
        if (active := self._selected()).lasts == "saved":
            raise Refused("This rule is saved already.")
        press.refuse_if_unseen(self.main.changed_at, "rule")
        await press.refuse_if_held_down()
        await self.add(api.AddRules((active.rule,), "saved"))

    async def save_rules(self, press: Press) -> None:
        """A rule that was made for 15 minutes is not meant to last."""
        if not (
            rules := tuple(each.rule for each in self.engine.snapshot().rules if each.lasts == "session")
        ):
            raise Refused("There is no rule of this session to save.")
        if self.main.active is not self.main.rules:
            self.main.activate(self.main.rules)
            raise Refused("Here are the rules. Press again to save those of this session.")
        await press.refuse_if_held_down()
        await self.engine.do(api.AddRules(rules, "saved"))
        self.main.say(f"Saved {counted(len(rules), 'rule')} in config.toml.", GOOD)

    async def restore_rules(self, press: Press) -> None:
        if not (kept := self.engine.snapshot().kept_rules):
            raise Refused("There is no rule from last time to bring back.")
        await self.engine.do(api.RestoreRules())
        self.main.say(f"Brought back {counted(len(kept), 'rule')}.", GOOD)
