"""The keys that change the mode and the rules."""

import contextlib
import time
from typing import TYPE_CHECKING

from agaa_tui import api, tasks
from agaa_tui.api import ActiveMode, ActiveRule, Pending, Snapshot
from agaa_tui.model import Decision, Lifetime, Refused, Rule, Verdict
from agaa_tui.policy import describe, request_of
from agaa_tui.text import shorten, visible
from agaa_tui.ui.drawing import GOOD, MUTED, WARN, counted
from agaa_tui.ui.key_guard import DoesNotApply, Press
from agaa_tui.ui.mode_offers import adds_reads_outside, would_help
from agaa_tui.ui.screen import MainScreen
from agaa_tui.ui.typing_guard import IGNORED

if TYPE_CHECKING:
    from agaa_tui.ui.dialogs.rule import RuleAction

_LIFETIMES = {"session": "Added until you quit", "15 minutes": "Added for 15 minutes", "saved": "Saved"}
_LONGEST_RULE = 100  # Characters of it in a message.


class RuleActions:
    """A key that can release a click at once is guarded like an answer."""

    def __init__(self, main: MainScreen, engine: api.Api) -> None:
        self.main, self.engine = main, engine

    async def change(self, command: api.Command, *ways_back: api.Command) -> str:
        """For a key that acts at once, and may yet turn out to be the first letter of a text.

        An answer cannot be taken back, so a key that would give one first looks whether text follows.
        """
        await self.main.typing.meant(look_ahead=_releases(command, self.engine.snapshot()))
        return await self._do(command, *ways_back)

    async def _do(self, command: api.Command, *ways_back: api.Command) -> str:
        async def take_back() -> None:
            for each in ways_back:
                with contextlib.suppress(Refused):  # The change itself was refused, and that has been said.
                    await self.engine.do(each)
            self.main.say(f"{IGNORED} What its first letters changed is as it was.", WARN)

        self.main.typing.if_typed(lambda: tasks.start(take_back(), "taking a key back"))
        return await self.engine.do(command)

    # On a request

    async def auto_approve(self, item: Pending) -> None:
        if item.may_except:
            await self._make_exception(item)
        elif item.verdict.findings and item.request.choice("once"):
            keys = f"{self.main.keymap['approve']}, then {self.main.keymap['confirm']}"
            raise DoesNotApply(
                f"No rule or exception can approve this request. To approve it once, press {keys}."
            )
        else:
            await self._offer_ladder("allow", item)

    async def _make_exception(self, item: Pending) -> None:
        from agaa_tui.ui.dialogs.confirm import confirm_exception
        from agaa_tui.ui.dialogs.menu import exception_menu

        if await self.main.ask(exception_menu(item)) is not None and await self.main.confirm(
            confirm_exception(item)
        ):
            if remark := await self.engine.do(api.MakeException(item.id)):
                self.main.say(remark, WARN)
            else:
                self._tell("Allowed until you quit", " ".join(item.request.subject.split()))

    async def from_history(self, press: Press, row: Decision) -> None:
        press.refuse_if_unseen(self.main.changed_at, "row")
        item = Pending(request_of(row), Verdict("ask", row.reason), "waiting", row.time)
        await self._offer_ladder("hold" if press.action == "hold" else "allow", item)

    async def hold(self, item: Pending) -> None:
        await self._offer_ladder("hold", item)

    async def mute_more(self, item: Pending) -> None:
        await self._offer_ladder("mute", item, from_widest=True)

    async def _offer_ladder(self, action: "RuleAction", item: Pending, *, from_widest: bool = False) -> None:
        from agaa_tui.ui.dialogs.rule import RequestRuleDialog

        dialog = RequestRuleDialog(action, item, self.engine.snapshot(), from_widest=from_widest)
        await self.add(await self.main.confirm(dialog))

    async def add(self, adding: api.AddRules | None) -> None:
        from agaa_tui.ui.dialogs.rule import in_words

        if adding:
            await self.engine.do(adding)
            self._tell(_LIFETIMES[adding.lasts], in_words(adding.rules))

    async def mute(self, item: Pending) -> None:
        from agaa_tui.ui.dialogs.rule import in_words, ladder_for

        if item.verdict.action == "muted":
            rules = item.verdict.rules
            await self.change(api.RemoveRules(rules, keep_saved=True), api.AddRules(rules, "session"))
            self._tell("Switched off", in_words(item.verdict.rules))
            return
        ladder = ladder_for("mute", item, self.engine.snapshot())
        if ladder.objection:
            raise DoesNotApply(ladder.objection)
        offer = ladder.offers[ladder.default]
        await self.change(api.AddRules(offer.rules, "session"), api.RemoveRules(offer.rules, keep_saved=True))
        muted = shorten(visible(offer.words.removeprefix("mute ")), _LONGEST_RULE)
        self.main.say(f"The agent still waits, but you get no alert for {muted}", MUTED)

    def _tell(self, what: str, rule: str) -> None:
        self.main.say(f"{what}: {shorten(visible(rule), _LONGEST_RULE)}", GOOD)

    # The mode

    async def mode(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.mode import ModeDialog

        state = self.engine.snapshot()
        if not (chosen := await self.main.confirm(ModeDialog(state))):
            return
        command = api.SetMode(chosen.mode, chosen.seconds, chosen.outside == "reads", chosen.outside == "all")
        if remark := await self._do(command, *_back_to_mode(state)):
            self.main.say(remark, WARN)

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
        await self.change(api.SetMode("safe", _seconds_until(ends), reads_outside), *_back_to_mode(state))

    async def outside_sandbox(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.confirm import confirm_outside_sandbox

        if self.engine.snapshot().context.outside_sandbox:
            await self.engine.do(api.SetOutsideSandbox(False))
            self.main.say("The mode and your rules stop at the sandbox again.", GOOD)
        elif await self.main.confirm(confirm_outside_sandbox()):
            await self._do(api.SetOutsideSandbox(True), api.SetOutsideSandbox(False))
            self.main.say("The mode and your rules now also apply outside the sandbox.", GOOD)

    async def retry(self, press: Press) -> None:
        on = not self.engine.snapshot().status.auto_retry
        await self.change(api.SetAutoRetry(on), api.SetAutoRetry(not on))
        self.main.say(f"Retry and Continue are now {'automatic' if on else 'left to you'}.", GOOD)

    # In the rules pane

    def _selected(self) -> ActiveRule:
        row, keys = self.main.rules.selected, self.main.keymap
        if self.main.active is not self.main.rules or row is None:
            raise Refused(f"Select a rule first. Press {keys['rules']} to list them.")
        if isinstance(row, ActiveMode):
            raise Refused(f"This row is the mode. Press {keys['mode']} to change it.")
        if isinstance(row, api.HoldException):
            raise Refused(f"An exception is never changed or saved. Press {keys['remove_rule']} to end it.")
        if not isinstance(row, ActiveRule):
            raise Refused(f"This rule is from last time. Press {keys['restore_rules']} to bring it back.")
        return row

    async def remove_rule(self, press: Press) -> None:
        row = self.main.rules.selected if self.main.active is self.main.rules else None
        active = row if isinstance(row, api.HoldException) else self._selected()
        press.refuse_if_unseen(self.main.changed_at, "rule")
        await press.refuse_if_held_down()
        if isinstance(active, api.HoldException):
            await self.engine.do(api.EndException(active.id))
            self._tell("Held again", " ".join(active.request.subject.split()))
            return
        rule, lasts = active.rule, active.lasts
        await self.change(api.RemoveRules((rule,)), api.AddRules((rule,), lasts))
        self._tell("Removed", describe(rule))

    async def edit_rule(self, press: Press) -> None:
        from agaa_tui.config.rule_text import rule_from_text, rule_to_text
        from agaa_tui.ui.dialogs.text import TextDialog

        if self.main.active is self.main.rules and isinstance(self.main.rules.selected, ActiveMode):
            await self.mode(press)
            return
        old = self._selected().rule
        before = visible(rule_to_text(old))
        dialog = TextDialog("Edit the rule", "allow npm test", "change it", before)
        dialog.explain = lambda text: f"It means: {describe(old if text == before else rule_from_text(text))}"
        if (text := await self.main.confirm(dialog)) is not None and text != before:
            await self.engine.do(api.ReplaceRule(old, new := rule_from_text(text)))
            self._tell("Changed to", describe(new))

    async def save_rule(self, press: Press) -> None:
        if (active := self._selected()).lasts == "saved":
            raise Refused("This rule is saved already.")
        press.refuse_if_unseen(self.main.changed_at, "rule")
        await press.refuse_if_held_down()
        await self._save((active.rule,), active.lasts)
        self._tell("Saved", describe(active.rule))

    async def _save(self, rules: tuple[Rule, ...], lasts: Lifetime) -> None:
        await self.change(api.AddRules(rules, "saved"), api.RemoveRules(rules), api.AddRules(rules, lasts))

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
        await self._save(rules, "session")
        self.main.say(f"Saved {counted(len(rules), 'rule')} in config.toml.", GOOD)

    async def restore_rules(self, press: Press) -> None:
        if not (kept := self.engine.snapshot().kept_rules):
            raise Refused("There is no rule from last time to bring back.")
        await self.change(api.RestoreRules(), api.KeepRules(kept))
        self.main.say(f"Brought back {counted(len(kept), 'rule')}.", GOOD)


def _seconds_until(end: float | None) -> float | None:
    return end and max(1, end - time.time())


def _back_to_mode(state: Snapshot) -> list[api.SetMode]:
    mode, reach = state.mode, (state.context.reads_outside_sandbox, state.context.outside_sandbox)
    lasting = [api.SetMode(mode.then, outside_sandbox=False)] if mode.ends else []
    return [*lasting, api.SetMode(mode.name, _seconds_until(mode.ends), *reach)]


def _releases(command: api.Command, state: Snapshot) -> bool:
    """Whether the change may answer a request that waits now."""
    waiting = [item for item in state.pending if not item.verdict.findings]
    match command:
        case api.SetMode():
            return any(item.verdict.is_safe for item in waiting)
        case api.SetAutoRetry(on):
            return on and any(item.request.kind in ("retry", "continue") for item in waiting)
        case api.RemoveRules(rules):
            return any(
                rule.action == "hold" and rule in item.verdict.rules for rule in rules for item in waiting
            )
        case api.RestoreRules() | api.SetPaused():
            return bool(waiting)
    return False
