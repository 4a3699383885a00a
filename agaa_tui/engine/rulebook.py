"""The rules in force: from the config, the flags and the keys, each with its hits and expiry."""

import time
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from agaa_tui.config.schema import Config
from agaa_tui.engine.views import ActiveRule, Options
from agaa_tui.model import Lifetime, Rule
from agaa_tui.policy.rules import AUTO_RULES

SHORT_LIFE = 15 * 60.0
RETRY_RULES = (Rule("allow", kind="retry"), Rule("allow", kind="continue"))


class Rulebook:
    def __init__(self, config: Config, options: Options) -> None:
        self.config = config
        flagged = (*options.rules, *(AUTO_RULES if options.auto else ()))
        self._expiries: dict[Rule, float | None] = dict.fromkeys(flagged)
        # Rules of the config that a key has switched off for this run.
        self._suspended: set[Rule] = set()
        self._hits: Counter[Rule] = Counter()

    def in_force(self) -> tuple[Rule, ...]:
        return (*self._saved(), *self._unsaved())

    def listed(self) -> list[ActiveRule]:
        saved = [ActiveRule(rule, "saved", self._hits[rule]) for rule in self._saved()]
        return saved + [
            ActiveRule(rule, "15 minutes" if expires else "session", self._hits[rule], expires)
            for rule, expires in self._unsaved().items()
        ]

    def _saved(self) -> list[Rule]:
        rules = dict.fromkeys((*self.config.rules, *(AUTO_RULES if self.config.auto else ())))
        return [rule for rule in rules if rule not in self._suspended]

    def _unsaved(self) -> dict[Rule, float | None]:
        now, saved = time.time(), set(self._saved())
        return {
            rule: end for rule, end in self._expiries.items() if rule not in saved and (end or now) >= now
        }

    def mode(self) -> Literal["manual", "rules", "auto"]:
        allowing = {rule for rule in self.in_force() if rule.action == "allow"}
        # The key that toggles Retry leaves the mode as it is.
        if allowing.issuperset(set(AUTO_RULES).difference(RETRY_RULES)):
            return "auto"
        return "rules" if allowing else "manual"

    def add(self, rule: Rule, lasts: Lifetime) -> None:
        self._suspended.discard(rule)
        if lasts == "saved":
            self._expiries.pop(rule, None)
        else:
            self._expiries[rule] = time.time() + SHORT_LIFE if lasts == "15 minutes" else None

    def switch_off(self, rules: Iterable[Rule]) -> None:
        for rule in rules:
            self._expiries.pop(rule, None)
            if rule in self._saved():
                self._suspended.add(rule)

    def count_hits(self, rules: Iterable[Rule]) -> None:
        self._hits.update(rules)

    def take_expired(self) -> list[Rule]:
        now = time.time()
        expired = [rule for rule, end in self._expiries.items() if end and end < now]
        for rule in expired:
            del self._expiries[rule]
        return expired
