"""The engine: one object, with or without the interface, that joins the pages, the rules and the user."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agaa_tui.alerts.notify import Notifier
from agaa_tui.config.load import ConfigError
from agaa_tui.config.reload import LiveConfig
from agaa_tui.config.schema import Config
from agaa_tui.config.validate import policy_context
from agaa_tui.engine import pause
from agaa_tui.engine.attention import Attention
from agaa_tui.engine.background import Background, waiting_in
from agaa_tui.engine.desk import Desk
from agaa_tui.engine.journal import Journal
from agaa_tui.engine.listening import Listening
from agaa_tui.engine.overview import needs_of, status_of
from agaa_tui.engine.peers import Peers
from agaa_tui.engine.rulebook import RETRY_RULES, Rulebook
from agaa_tui.engine.views import ActiveRule, Event, Options, Pending, Refused, Status
from agaa_tui.engine.wording import event_json
from agaa_tui.model import Answer, ClickResult, Endpoint, Lifetime, Request, Rule, Target
from agaa_tui.policy.judge import warm_up
from agaa_tui.policy.rules import describe
from agaa_tui.source import Source
from agaa_tui.store.history import History
from agaa_tui.store.paths import Paths
from agaa_tui.text import mask_secrets, visible

if TYPE_CHECKING:
    from agaa_tui.bridge.link import BridgeLink
    from agaa_tui.summary import Summary

log = logging.getLogger(__name__)

TICK = 1.0  # Seconds between looks at the config, the locks and a faulty history.
PAUSED = "PAUSED: nothing is answered automatically until you resume."


class Engine:
    """Whatever it will not do raises Refused, with a message for the user."""

    def __init__(
        self,
        paths: Paths,
        config: Config,
        options: Options,
        source: Source | None = None,
        check_config: Callable[[Config], None] | None = None,
    ) -> None:
        self.paths, self.options, self._given_source = paths, options, source
        self.paused = pause.is_marked(paths)
        self.last_key = 0.0  # When the user last pressed a key in the interface, in seconds since the epoch.
        self.context = policy_context(config, paths)
        self.live_config = LiveConfig(paths, config, check_config, self._config_read)
        rows = config.limits.history_rows
        self.history = History(paths.history, rows, writable=not options.dry_run, open_now=False)
        self.journal = Journal(self.history, self.circumstances_changed)
        self.rulebook = Rulebook(config, options)
        self.desk = Desk(self)
        self.listening = Listening(self)
        self.peers = Peers(self)
        self.background = Background(self)
        self._attention = Attention(
            lambda: needs_of(self), lambda: self.config.timings.alert_burst, self._alert
        )
        self._notifier = Notifier()
        self._subscribers: list[Callable[[Event], None]] = []
        self._observers: list[Callable[[], None]] = []
        self._running = self.is_ending = False
        self._announced_stop = ""

    @property
    def config(self) -> Config:
        return self.live_config.current

    @cached_property
    def source(self) -> Source:
        if self._given_source:
            return self._given_source
        from agaa_tui.ide.cdp_source import CdpSource

        return CdpSource(self.options.ports, self.config)

    @cached_property
    def bridge(self) -> "BridgeLink":
        from agaa_tui.bridge.link import BridgeLink

        return BridgeLink(self)

    async def run(self) -> None:
        """Until cancelled."""
        self._running = True
        if self.paused:
            self.emit(Event("paused", f"{PAUSED} The pause is from an earlier run."))
        if not self.options.dry_run:
            self.journal.check()
        warm_up()
        watching = asyncio.create_task(self.source.run(self.listening))
        helpers = [asyncio.create_task(work) for work in (self._keep_house(), self.bridge.run())]
        try:
            for ended in asyncio.as_completed([watching, *helpers]):
                await ended
        finally:
            self._running = False
            self._attention.stop()
            for task in helpers:
                task.cancel()
            await self.background.stop()
            self.is_ending = True
            await self.desk.clicker.finish(patience=1)
            watching.cancel()
            await asyncio.gather(watching, *helpers, return_exceptions=True)
            await self._notifier.close()
            self.peers.close()
            self.history.close()

    async def look_once(self) -> tuple[list[Pending], list[Target], tuple[Endpoint, ...]]:
        """What is on the pages now. For a dry run, in place of `run`."""
        watching = asyncio.create_task(self.source.run(self.listening))
        try:
            await self.source.settled()
            return [ticket.view() for ticket in self.desk.tickets()], self.targets(), self.endpoints()
        finally:
            self.is_ending = True
            watching.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await watching

    async def _keep_house(self) -> None:
        while True:
            await self.peers.keep_in_touch()
            await self.live_config.catch_up()
            if self.journal.fault:
                self.journal.check()
            for rule in self.rulebook.take_expired():
                self.emit(Event("notice", f"A rule has expired: {describe(rule)}."))
                self.circumstances_changed()
            self.background.forget_the_answered()
            self.background.start_visits()
            await asyncio.sleep(TICK)

    # Hearing from the engine

    def subscribe(self, subscriber: Callable[[Event], None]) -> None:
        self._subscribers.append(subscriber)

    def on_change(self, observer: Callable[[], None]) -> None:
        self._observers.append(observer)

    def emit(self, event: Event) -> None:
        """Delivered in a later turn of the loop, so that no click waits for a listener."""
        asyncio.get_running_loop().call_soon(self._deliver, event)

    def _deliver(self, event: Event) -> None:
        # The history is the record of requests and decisions.
        log.log(logging.DEBUG if event.pending or event.decision else logging.INFO, "%s", event.message)
        for subscriber in self._subscribers:
            subscriber(event)

    def changed(self) -> None:
        if self._running:
            self._attention.poke()
            if self.options.background:
                self.background.start_visits()
        for observer in self._observers:
            observer()

    def _alert(self, event: Event) -> None:
        self.emit(event)
        waiting = self.status().waiting
        title = f"agaa-tui: {waiting} waiting" if waiting else "agaa-tui"
        details = event_json(event, time.time()) | {"waiting": waiting}
        self._notifier.send(self.config.notify, title, visible(mask_secrets(event.message)), details)

    def pending(self) -> list[Pending]:
        listed = (ticket.view() for ticket in self.desk.tickets() if ticket.listed)
        return sorted(listed, key=lambda pending: pending.since)

    def targets(self) -> list[Target]:
        return [replace(panel.target, waiting=waiting_in(panel)) for panel in self.desk.panels.values()]

    def endpoints(self) -> tuple[Endpoint, ...]:
        return self.listening.endpoints or ()

    def status(self) -> Status:
        return status_of(self)

    def rules(self) -> list[ActiveRule]:
        return self.rulebook.listed()

    def summary(self, since: float | None) -> "Summary":
        from agaa_tui.summary import summarise

        return summarise(self.history, since, self.rulebook.in_force(), self.context)

    # What may be clicked

    @property
    def stopped(self) -> str:
        return self.live_config.fault or self.journal.fault or self.listening.fault or self.peers.fault

    def obstacle(self, target_id: str | None, *, automatic: bool) -> str:
        """Why nothing may be clicked there now, a dry run aside."""
        target = panel.target if (panel := self.desk.panels.get(target_id or "")) else None
        if automatic and self.paused:
            return "Paused, so no rule answers it."
        if self.is_ending:
            return "agaa-tui is closing."
        if target.endpoint in self.peers.following if target else self.peers.following:
            return "Read-only: another agaa-tui answers the prompts of this IDE."
        if target and target.state in ("not responding", "crashed"):
            return "Its window is not responding."
        if automatic and self.stopped:
            return f"Automatic clicks have stopped. {self.stopped}"
        return self.journal.fault

    def click_blocker(self, target_id: str | None, automatic: bool) -> str:
        if self.options.dry_run:
            return "This is a dry run, which clicks nothing."
        return self.obstacle(target_id, automatic=automatic)

    def circumstances_changed(self) -> None:
        """Pause, a rule or a fault has changed, so every request is judged again."""
        if self.stopped != self._announced_stop:
            self._announced_stop = self.stopped
            if self.stopped:
                self.emit(Event("problem", f"Automatic clicks have stopped. {self.stopped}"))
            else:
                self.emit(Event("notice", "The fault is over, and the rules apply again."))
        self.background.reconsider()
        self.desk.review_all()

    def _config_read(self, is_news: bool) -> None:
        config = self.config
        if not self.live_config.fault:
            self.rulebook.config = self.desk.pacing.config = config
            self.context = policy_context(config, self.paths)
            self.history.max_rows = config.limits.history_rows
            self.source.configure(config)
            if is_news:
                self.emit(Event("config", f"Reloaded {self.paths.config}."))
        self.circumstances_changed()

    # What the user does

    async def answer(self, request_id: str, answer: Answer, confirmed: bool = False) -> ClickResult:
        return await self.desk.clicker.answer_by_hand(request_id, answer, confirmed)

    def set_paused(self, paused: bool, *, share: bool = True) -> None:
        is_news, self.paused = paused != self.paused, paused
        if paused:
            self.source.halt()
        if share:
            self.peers.share_pause(paused)
        if problem := pause.mark(self.paths, paused):
            self.emit(Event("problem", problem))
        if is_news:
            self.emit(
                Event("paused", PAUSED) if paused else Event("resumed", "Resumed: the rules apply again.")
            )
            self.circumstances_changed()

    def suggest_rules(self, request: Request) -> list[tuple[Rule, ...]]:
        from agaa_tui.policy.suggest import suggest_rules

        return suggest_rules(request, self.context, self.rulebook.in_force())

    def add_rule(self, rule: Rule, lasts: Lifetime) -> None:
        if lasts == "saved":
            self._edit_config("save_rule", rule)
        self.rulebook.add(rule, lasts)
        self.circumstances_changed()

    def remove_rule(self, rule: Rule) -> None:
        if rule in self.config.rules:
            self._edit_config("delete_rule", rule)
        self.rulebook.switch_off([rule])
        self.circumstances_changed()

    def toggle_mute(self, request: Request) -> bool:
        """True if it is muted now."""
        own = Rule("mute", label=request.label or None, kind=request.kind)
        ticket = self.desk.find(request.id)
        muting = ticket.verdict.rules if ticket and ticket.verdict.action == "muted" else ()
        return self._toggle(
            (own, *muting), turn_on=() if muting or own in self.rulebook.in_force() else (own,)
        )

    def toggle_retry(self) -> bool:
        """True if Retry and Continue are automatic now."""
        return self._toggle(RETRY_RULES, turn_on=() if self.status().auto_retry else RETRY_RULES)

    def _toggle(self, rules: tuple[Rule, ...], turn_on: tuple[Rule, ...]) -> bool:
        self.rulebook.switch_off(rules)
        for rule in turn_on:
            self.rulebook.add(rule, "session")
        self.circumstances_changed()
        return bool(turn_on)

    def save_theme(self, name: str) -> None:
        self._edit_config("save_setting", "theme", name)

    def _edit_config(self, edit: str, *arguments: object) -> None:
        from agaa_tui.config import edit as config_edit

        try:
            getattr(config_edit, edit)(self.paths.config, *arguments)
        except ConfigError as error:
            raise Refused(str(error)) from None
        self.live_config.read(is_news=False)

    async def raise_window(self, target_id: str) -> bool:
        return await self.source.raise_window(target_id)

    async def open_conversation(self, target_id: str, conversation_id: str) -> bool:
        if blocker := self.click_blocker(target_id, automatic=False):
            raise Refused(blocker)
        self.background.give_way(target_id)
        return await self.source.open_conversation(target_id, conversation_id, 0)
