"""The rules in force, with their hits and when they end."""

import time

from textual.content import Content

from agaa_tui.api import ActiveRule
from agaa_tui.model import Rule
from agaa_tui.text import duration
from agaa_tui.ui.drawing import BAD, GOOD, MUTED, counted, facts, paragraphs, plain, spread
from agaa_tui.ui.panes.rows import Hints, RowPane
from agaa_tui.ui.view import View

_COLOURS = {"allow": GOOD, "hold": BAD, "mute": MUTED}


def rule_text(rule: Rule) -> Content:
    from agaa_tui.policy.rules import describe

    return plain(describe(rule)).stylize(_COLOURS[rule.action], 0, len(rule.action))


def _expiry(active: ActiveRule) -> str:
    return f"{duration(active.expires - time.time())} left" if active.expires else active.lasts


class RulesPane(RowPane[ActiveRule]):
    NAME = "Rules"

    def items_of(self, view: View) -> list[ActiveRule]:
        return list(view.rules)

    def identity(self, item: ActiveRule) -> tuple[Rule, str]:
        return item.rule, item.lasts

    def row(self, item: ActiveRule, width: int) -> Content:
        return spread(rule_text(item.rule), plain(f"{item.hits:,}× {_expiry(item)}", MUTED), width)

    def when_empty(self, view: View) -> Content:
        return plain(f"None. {self.keymap['auto_approve']} on a request makes one", MUTED)

    def details(self, view: View) -> tuple[str, Content]:
        if not (item := self.selected):
            keys = self.keymap
            return "Next step", paragraphs(
                plain("Nothing is automatic until you say so."),
                plain(f"On a request, {keys['auto_approve']} allows its like and {keys['mute']} mutes it."),
            )
        lasts = {"session": "until you quit", "saved": "saved in config.toml"}.get(item.lasts, _expiry(item))
        return "Rule", paragraphs(
            rule_text(item.rule),
            facts(
                ("Used", counted(item.hits, "time")),
                ("Lasts", lasts),
                ("Where", item.rule.workspace or "every workspace"),
            ),
            plain("The guard and hold rules come first.", MUTED) if item.rule.action == "allow" else None,
        )

    def hints(self) -> Hints:
        removing = [("remove_rule", "remove")] if self.selected else []
        return [*removing, ("retry", "auto-retry"), ("back", "back")]
