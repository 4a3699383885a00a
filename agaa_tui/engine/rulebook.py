"""The mode and the rules in force, from the config, the flags and the keys, and how they are changed."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui import api
from agaa_tui.api import ActiveMode, ActiveRule, Event, Options
from agaa_tui.config.errors import ConfigError
from agaa_tui.config.reload import LiveConfig
from agaa_tui.config.schema import Config
from agaa_tui.engine.clock import Expiry
from agaa_tui.engine.events import Events, Notices
from agaa_tui.model import Lifetime, Mode, Refused, Rule, Verdict
from agaa_tui.policy import Context, describe, is_among, without
from agaa_tui.store.kept_rules import KeptRules
from agaa_tui.store.paths import Paths
from agaa_tui.text import duration

SHORT_LIFE = 15 * 60.0
RETRY_RULES = (Rule("allow", kind="retry"), Rule("allow", kind="continue"))


class _ChosenMode(Struct, frozen=True):
    name: Mode
    reads_outside_sandbox: bool = False
    outside_sandbox: bool | None = None  # Only a timed mode has its own.


class Rulebook:
    """Knows what the policy must be given to judge a request now. It writes no file."""

    def __init__(self, config: Config, context: Context, options: Options) -> None:
        self.config, self._from_config = config, context
        self._flagged = frozenset(options.rules)
        self._unsaved: dict[Rule, Expiry | None] = dict.fromkeys(options.rules)
        self._suspended: set[Rule] = set()  # Saved rules that a key has switched off for this run.
        self._mode = _ChosenMode(options.mode) if options.mode else None
        self._timed_mode: tuple[_ChosenMode, Expiry] | None = None
        self._outside_sandbox: bool | None = options.outside_sandbox or None  # None: as in the config.
        self._mode_retries, self._ask_all = True, options.ask_all
        self._hits: Counter[Rule | Mode] = Counter()
        self._settle()

    def _settle(self) -> None:
        """Works out `rules` and `context`, which stay the same objects until something changes."""
        self._saved = list(self.config.rules)
        for part in self._suspended:
            self._saved = [left for rule in self._saved if (left := without(rule, part))]
        self.rules = tuple(dict.fromkeys((*self._saved, *self._unsaved)))
        mode = self._timed_mode[0] if self._timed_mode else self._lasting_mode()
        said = (mode.outside_sandbox, self._outside_sandbox, self._from_config.outside_sandbox)
        outside = next(each for each in said if each is not None)
        self.context = replace(
            self._from_config,
            mode=mode.name,
            mode_retries=self._mode_retries,
            outside_sandbox=outside,
            reads_outside_sandbox=mode.reads_outside_sandbox,
        )

    def _lasting_mode(self) -> _ChosenMode:
        return self._mode or _ChosenMode(self._from_config.mode)

    def configure(self, config: Config, context: Context) -> None:
        self.config, self._from_config = config, context
        self._settle()

    def take_expired(self) -> list[Rule | Mode]:
        """Ends the rules and the mode whose time is up, and returns them."""
        rules = [rule for rule, end in self._unsaved.items() if end and end.seconds_left() <= 0]
        expired: list[Rule | Mode] = list(rules)
        for rule in rules:
            del self._unsaved[rule]
        if self._timed_mode and self._timed_mode[1].seconds_left() <= 0:
            expired.append(self._timed_mode[0].name)
            self._timed_mode = None
        if expired:
            self._settle()
        return expired

    def count_hit(self, verdict: Verdict) -> None:
        self._hits.update((*verdict.rules, verdict.mode) if verdict.mode else verdict.rules)

    # The mode

    def mode(self) -> ActiveMode:
        name = self.context.mode
        ends = self._timed_mode[1].wall if self._timed_mode else None
        return ActiveMode(name, self._hits[name], ends, self._lasting_mode().name)

    @property
    def asks_about_every_call(self) -> bool:
        return self._ask_all or self.context.mode != "manual"

    def set_mode(self, wish: api.SetMode) -> None:
        chosen = _ChosenMode(wish.mode, wish.reads_outside_sandbox)
        if wish.seconds is None:
            self._mode, self._timed_mode = chosen, None
            if wish.outside_sandbox is not None:
                self._outside_sandbox = wish.outside_sandbox
        else:
            self._timed_mode = (
                replace(chosen, outside_sandbox=wish.outside_sandbox),
                Expiry.after(wish.seconds),
            )
        self._settle()

    def set_outside_sandbox(self, allowed: bool) -> None:
        self._outside_sandbox = allowed
        if self._timed_mode:
            self._timed_mode = (replace(self._timed_mode[0], outside_sandbox=None), self._timed_mode[1])
        self._settle()

    @property
    def auto_retry(self) -> bool:
        return (self.context.mode == "auto" and self._mode_retries) or is_among(RETRY_RULES[0], self.rules)

    def set_auto_retry(self, on: bool) -> None:
        self._mode_retries = on
        if not on:
            self.switch_off(RETRY_RULES)
        else:
            self.add(() if self.context.mode == "auto" else RETRY_RULES, "session")

    # The rules

    def lifetime(self, rule: Rule) -> Lifetime:
        if rule in self._saved:
            return "saved"
        return "15 minutes" if self._unsaved.get(rule) else "session"

    def listed(self) -> tuple[ActiveRule, ...]:
        ends = {rule: end.wall for rule, end in self._unsaved.items() if end}
        return tuple(
            ActiveRule(rule, self.lifetime(rule), self._hits[rule], ends.get(rule)) for rule in self.rules
        )

    def made_for_the_session(self) -> tuple[Rule, ...]:
        lasting = (rule for rule in self.rules if self.lifetime(rule) == "session")
        return tuple(rule for rule in lasting if rule not in self._flagged)

    def add(self, rules: Iterable[Rule], lasts: Lifetime) -> None:
        """A rule that is to be saved must be in the config already."""
        for rule in rules:
            self._suspended.discard(rule)
            if lasts == "saved" or is_among(rule, self.config.rules):
                self._unsaved.pop(rule, None)
            else:
                self._unsaved[rule] = Expiry.after(SHORT_LIFE) if lasts == "15 minutes" else None
        self._settle()

    def switch_off(self, rules: Sequence[Rule]) -> None:
        """For this run, also those that the config has."""
        self._suspended.update(rule for rule in rules if is_among(rule, self.config.rules))
        self.remove(rules)

    def remove(self, rules: Iterable[Rule]) -> None:
        for rule in rules:
            self._unsaved.pop(rule, None)
        self._settle()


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
        self._kept = KeptRules(paths)
        found = self._kept.news()
        # A hold rule only ever stops something, so it needs no one's consent to come back.
        rulebook.add((rule for rule in found if rule.action == "hold"), "session")
        self._offered = tuple(rule for rule in found if rule.action != "hold")
        self._written = (*self._offered, *rulebook.made_for_the_session())

    def kept_rules(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self._offered if not is_among(rule, self._rulebook.rules))

    def catch_up(self) -> None:
        """Takes on the hold rules that another instance has made, and ends what has expired."""
        if holds := [rule for rule in self._kept.news() if rule.action == "hold"]:
            self._rulebook.add(holds, "session")
            self._written = (*self._written, *holds)
            self._on_change()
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
            case api.SetMode(mode, seconds):
                book.set_mode(command)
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
            case api.KeepRules(rules):
                book.remove(rules)
                self._offered = (*self._offered, *rules)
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
        rules = (*self._offered, *self._rulebook.made_for_the_session())
        if rules != self._written:
            added = [rule for rule in rules if rule not in self._written]
            problem = self._kept.change(added, removed=set(self._written).difference(rules))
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
