"""Carries out the commands that change the mode, the rules or the config file."""

from collections.abc import Callable
from typing import Any

from agaa_tui import api
from agaa_tui.api import Event
from agaa_tui.config.errors import ConfigError
from agaa_tui.config.reload import LiveConfig
from agaa_tui.engine.events import Events
from agaa_tui.engine.notices import Notices
from agaa_tui.engine.rulebook import Rulebook
from agaa_tui.model import Refused, Rule
from agaa_tui.policy import describe, is_among
from agaa_tui.store.kept_rules import keep_rules, read_kept_rules
from agaa_tui.store.paths import Paths
from agaa_tui.text import duration

MOST_KEPT = 500


class RuleKeeper:
    """Keeps the rulebook, config.toml and the copy of the session rules in step."""

    def __init__(
        self,
        paths: Paths,
        rulebook: Rulebook,
        live_config: LiveConfig,
        notices: Notices,
        events: Events,
        on_change: Callable[[], None],
    ) -> None:
        self._paths, self._rulebook, self._live_config = paths, rulebook, live_config
        self._notices, self._events, self._on_change = notices, events, on_change
        self._offered = self._written = read_kept_rules(paths)

    def kept_rules(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self._offered if not is_among(rule, self._rulebook.rules))

    def end_expired(self) -> None:
        if expired := self._rulebook.take_expired():
            for each in expired:
                if isinstance(each, Rule):
                    self._events.emit(Event("notice", f"A rule has expired: {describe(each)}"))
                else:
                    message = (
                        f"The time for {each} mode is over. The mode is {self._rulebook.context.mode} again."
                    )
                    self._events.emit(Event("mode", message))
            self._on_change()

    def do(self, command: api.Command) -> bool:
        """False if the command is not one of these. Raises Refused."""
        book = self._rulebook
        match command:
            case api.SetMode(mode, seconds, reads_outside_sandbox):
                book.set_mode(mode, seconds, reads_outside_sandbox=reads_outside_sandbox)
                until = (
                    f" for {duration(seconds).removesuffix(' 00m')}, then {book.mode().then}"
                    if seconds
                    else ""
                )
                self._events.emit(Event("mode", f"The mode is {mode}{until}."))
            case api.SetOutsideSandbox(allowed):
                book.set_outside_sandbox(allowed)
            case api.SetAutoRetry(on):
                book.set_auto_retry(on)
            case api.AddRules(rules, lasts):
                if lasts == "saved":
                    self._edit(lambda edit, path: edit.save_rules(path, rules))
                book.add(rules, lasts)
            case api.RemoveRules(rules, keep_saved):
                for rule in () if keep_saved else [each for each in rules if book.lifetime(each) == "saved"]:
                    self._edit(lambda edit, path, rule=rule: edit.delete_rule(path, rule))
                book.switch_off(rules)
            case api.ReplaceRule(old, new):
                if (lasts := book.lifetime(old)) == "saved":
                    self._edit(lambda edit, path: edit.replace_rule(path, old, new))
                book.remove([old])
                book.add([new], lasts)
            case api.RestoreRules(wanted):
                book.add(self.kept_rules() if wanted else (), "session")
                self._offered = ()
            case api.SaveTheme(name):
                self._edit(lambda edit, path: edit.save_setting(path, "theme", name))
            case api.TeachCard(table):
                self._edit(lambda edit, path: edit.append_table(path, "profile.cards", table))
            case _:
                return False
        self._keep_a_copy()
        self._on_change()
        return True

    def _keep_a_copy(self) -> None:
        """At each change, so that a killed process loses nothing. An offer not yet taken is kept too."""
        self._offered = self.kept_rules()
        rules = (*self._offered, *self._rulebook.made_for_the_session())[-MOST_KEPT:]
        if rules != self._written:
            problem = keep_rules(self._paths, rules)
            self._written = self._written if problem else rules
            self._notices.warn("kept rules", (problem,) if problem else ())

    def _edit(self, change: Callable[..., Any]) -> None:
        from agaa_tui.config import edit  # tomlkit is slow to import.

        if self._live_config.fault:
            raise Refused(self._live_config.fault)
        try:
            change(edit, self._paths.config)
        except ConfigError as error:
            raise Refused(str(error)) from None
        self._live_config.read(is_news=False)
