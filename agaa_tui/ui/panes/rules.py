"""The mode and the rules in force, with their hits and when they end, and the rules kept from last time."""

import math
import time
from collections.abc import Hashable

from textual.content import Content

from agaa_tui.api import ActiveMode, ActiveRule, HoldException
from agaa_tui.model import Mode, Rule
from agaa_tui.model.rule import listed
from agaa_tui.text import duration
from agaa_tui.ui.drawing import (
    BAD,
    GOOD,
    MUTED,
    WARN,
    counted,
    facts,
    key_line,
    lines,
    paragraphs,
    plain,
    spread,
)
from agaa_tui.ui.panes.rows import Hints, RowPane
from agaa_tui.ui.subject import shown_kind, subject_block, subject_line
from agaa_tui.ui.view import View

# What each mode approves. Only `Status.outlook` says what becomes of the rest, which depends on more.
MODE_MEANINGS: dict[Mode, str] = {
    "manual": "approves nothing by itself",
    "safe": "approves what only reads",
    "auto": "approves what can be undone",
}
_COLOURS = {"allow": GOOD, "hold": BAD, "mute": MUTED}

# A bare rule is one from an earlier run, and is not in force.
Row = ActiveMode | HoldException | ActiveRule | Rule


def rule_words(words: str) -> Content:
    """Colours the first word of a rule's description, which is its action."""
    action = words.partition(" ")[0]
    return plain(words).stylize(_COLOURS[action], 0, len(action))


def rule_text(rule: Rule) -> Content:
    from agaa_tui.policy import describe

    return plain(describe(rule)).stylize(_COLOURS[rule.action], 0, len(rule.action))


def time_left(end: float) -> str:
    """In whole minutes, rounded up, so that a fresh hour reads as one."""
    minutes = max(1, math.ceil((end - time.time()) / 60))
    return f"{minutes}m" if minutes < 100 else duration(60 * minutes)


def _lifetime(active: ActiveRule) -> str:
    return f"{time_left(active.expires)} left" if active.expires else active.lasts


def _exception_text(item: HoldException) -> Content:
    request = item.request
    return paragraphs(
        subject_block(shown_kind(request), request.subject),
        facts(
            ("Held for", item.reason),
            ("Used", counted(item.hits, "time")),
            ("Lasts", "until you quit, or its findings or scripts change"),
            ("Where", request.workspace or request.window),
        ),
    )


class RulesPane(RowPane[Row]):
    NAME = "Rules"

    def items_of(self, view: View) -> list[Row]:
        return [view.mode, *view.exceptions, *view.rules, *view.kept_rules]

    def count(self) -> int:
        return len(self.view.rules) + len(self.view.exceptions) if self.view else 0

    def identity(self, item: Row) -> Hashable:
        if isinstance(item, HoldException):
            return item.id
        return "mode" if isinstance(item, ActiveMode) else item.rule if isinstance(item, ActiveRule) else item

    def row(self, item: Row, width: int) -> Content:
        if isinstance(item, HoldException):
            request = item.request
            subject = subject_line(shown_kind(request), request.subject, request.workspace)
            return spread(plain("exception ", WARN) + subject, plain(f"{item.hits:,}× session", MUTED), width)
        if isinstance(item, ActiveRule):
            return spread(rule_text(item.rule), plain(f"{item.hits:,}× {_lifetime(item)}", MUTED), width)
        if isinstance(item, Rule):
            return spread(plain(rule_text(item).plain, MUTED), plain("last time", MUTED), width)
        name = plain(f"{item.name} mode", "bold") + plain(f": {MODE_MEANINGS[item.name]}", MUTED)
        hits = f"{item.hits:,}×" if item.name != "manual" else ""
        left = f" {time_left(item.ends)} left" if item.ends else ""
        return spread(name, plain(hits + left, MUTED), width)

    def details(self, view: View) -> tuple[str, Content]:
        item = self.selected
        if isinstance(item, HoldException):
            return "Exception", _exception_text(item)
        if isinstance(item, Rule):
            back = key_line(self.keymap["restore_rules"], "brings back the rules from last time")
            return "Rule", paragraphs(rule_text(item), plain("It is not in force.", MUTED), back)
        if not isinstance(item, ActiveRule):
            return "Mode", self._mode_text(view)
        lasts = {"session": "until you quit", "saved": "saved in config.toml"}.get(
            item.lasts, _lifetime(item)
        )
        return "Rule", paragraphs(
            rule_text(item.rule),
            facts(
                ("Used", counted(item.hits, "time")),
                ("Lasts", lasts),
                ("Where", ", ".join(listed(item.rule.workspace)) or "every workspace"),
            ),
            plain("The guard and hold rules come first.", MUTED) if item.rule.action == "allow" else None,
        )

    def _mode_text(self, view: View) -> Content:
        mode, context, keys = view.mode, view.context, self.keymap
        reads_run = context.reads_outside_sandbox and mode.name != "manual"
        outside = (
            "as inside it" if context.outside_sandbox else "only reads" if reads_run else "approves nothing"
        )
        always = f"To start in this mode, put {mode.name} = true at the top of config.toml."
        return paragraphs(
            plain(f"{mode.name.capitalize()} mode {MODE_MEANINGS[mode.name]}. Your rules apply as well."),
            facts(
                ("Ends in", f"{time_left(mode.ends)}, then {mode.then}" if mode.ends else ""),
                ("Outside the sandbox", outside),
            ),
            lines(
                key_line(keys["mode"], "changes the mode"),
                key_line(keys["auto_approve"], "on a request makes a rule"),
            ),
            None if mode.name == "manual" or getattr(view.config, mode.name) else plain(always, MUTED),
        )

    def hints(self) -> Hints:
        item, rules = self.selected, self.view.rules if self.view else ()
        hints = [("mode", "mode")] if isinstance(item, ActiveMode) else []
        if isinstance(item, ActiveRule):
            hints += [("edit_rule", "edit"), ("remove_rule", "remove")]
            hints += [("save_rule", "save")] if item.lasts != "saved" else []
        elif isinstance(item, HoldException):
            hints.append(("remove_rule", "end"))
        elif isinstance(item, Rule):
            hints.append(("restore_rules", "bring back"))
        if any(each.lasts == "session" for each in rules):
            hints.append(("save_rules", "save all"))
        return [*hints, ("retry", "auto-retry"), ("back", "back")]
