"""Joins the engine's parts, and runs them. The parts hold all the logic."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from agaa_tui import tasks
from agaa_tui.api import Command, Event, Options, Snapshot
from agaa_tui.config.reload import LiveConfig
from agaa_tui.config.schema import Config
from agaa_tui.config.validate import config_warnings, policy_context
from agaa_tui.engine.answerer import Answerer
from agaa_tui.engine.attention import Needs
from agaa_tui.engine.background import Background
from agaa_tui.engine.commands import Commands
from agaa_tui.engine.control import Control
from agaa_tui.engine.endpoints import Endpoints, Leadership
from agaa_tui.engine.events import FAILURE_STANDS, Events, Notices
from agaa_tui.engine.gate import PAUSED, Gate
from agaa_tui.engine.intake import Intake
from agaa_tui.engine.journal import Journal, Outcomes, OutsideLedger
from agaa_tui.engine.judging import Judging
from agaa_tui.engine.overview import Overview
from agaa_tui.engine.pacing import Pacing
from agaa_tui.engine.planner import Planner
from agaa_tui.engine.queue import Queue
from agaa_tui.engine.restoring import Restoring
from agaa_tui.engine.rulebook import Rulebook, RuleKeeper
from agaa_tui.engine.ticket import UNKNOWN_DELAY
from agaa_tui.policy import warm_up
from agaa_tui.source import Source
from agaa_tui.store import pause
from agaa_tui.store.history import History
from agaa_tui.store.paths import Paths

# Seconds for which a repaint or a large judgement may keep the interpreter from the loop. Usually 0.005.
LONGEST_TURN = 0.0005
TICK = 1.0  # Seconds between checks of the config file, the locks and a faulty history.


class Engine:
    """Decides about the requests of its sources. It is an `Api`, and `Extensible`."""

    def __init__(
        self,
        paths: Paths,
        config: Config,
        options: Options,
        sources: Sequence[Source],
        check_config: Callable[[Config], object] | None = None,
    ) -> None:
        """`check_config` raises ConfigError for a reloaded config that the front end cannot use."""
        self._paths, self._sources = paths, sources
        self._attached: list[tuple[Callable[[], Awaitable[None]], str]] = []
        self._live_config = live = LiveConfig(paths, config, check_config, self._config_read)

        def current() -> Config:
            return live.current

        self._events = events = Events()
        self._gate = gate = Gate(events, paused=pause.is_marked(paths), dry_run=options.dry_run)
        self._notices = notices = Notices(events, str(paths.log))
        self._history = History(
            paths.history, config.limits.history_rows, writable=not gate.dry_run, open_now=False
        )
        self._journal = journal = Journal(self._history, gate, events)
        self._rulebook = rulebook = Rulebook(config, policy_context(config, paths), options)
        self._pacing = Pacing(config)
        self._judging = judging = Judging(rulebook)
        outcomes = Outcomes(journal, self._pacing, gate)
        self._queue = queue = Queue(gate)
        planner = Planner(queue, judging, rulebook, gate, self._pacing, outcomes, events, current)
        self._planner = planner
        self._restoring = restoring = Restoring(paths, queue, gate, notices, events, current, planner.review)
        self._answerer = answerer = Answerer(
            queue, judging, planner, restoring, outcomes, gate, current, self._refresh
        )
        self._background = background = Background(queue, gate, events, current, wanted=options.background)
        self._endpoints = endpoints = Endpoints(tuple(source.name for source in sources), events)
        self._leadership = leadership = Leadership(paths.runtime, endpoints, gate, events)
        self._rule_keeper = keeper = RuleKeeper(paths, rulebook, live, notices, events, planner.review_all)
        self._needs = Needs(queue, endpoints, background, gate, notices, events, current)
        self._overview = Overview(
            queue, endpoints, rulebook, keeper, planner.exceptions, restoring, gate, notices, options
        )
        self._control = control = Control(
            paths.runtime, self.do, self._overview, queue, planner, leadership, gate, notices, events
        )
        self._commands = Commands(
            paths, sources, queue, planner, answerer, background, keeper, gate, notices, control.share_pause
        )
        self._intakes = [
            Intake(each, queue, background, gate, notices, events, outcomes, leadership, endpoints, restoring)
            for each in sources
        ]
        self.outside_answers = OutsideLedger(queue, gate, journal, restoring)
        queue.on_filed, judging.on_judged = planner.take_up, planner.review
        gate.on_change, planner.on_due = planner.review_all, answerer.answer_as_planned
        self.attach(self._keep_house, "keeping house")
        self.attach(control.follow_leaders, "following another instance")

    def snapshot(self) -> Snapshot:
        return self._overview.snapshot()

    async def do(self, command: Command) -> str:
        # The caller's task may not have inherited this from `run`.
        tasks.on_failure.set(self._notices.failed)
        return await self._commands.do(command)

    def on_event(self, subscriber: Callable[[Event], None]) -> None:
        self._events.event_subscribers.append(subscriber)

    def on_change(self, subscriber: Callable[[], None]) -> None:
        self._events.change_subscribers.append(subscriber)

    def attach(self, run: Callable[[], Awaitable[None]], doing: str) -> None:
        self._attached.append((run, doing))

    def handle(self, kind: type[Command], handler: Callable[[Any], Awaitable[str]]) -> None:
        self._commands.added[kind] = handler

    def emit(self, event: Event) -> None:
        self._events.emit(event)

    def warn(self, owner: str, warnings: tuple[str, ...]) -> None:
        self._notices.warn(owner, warnings)

    async def run(self) -> None:
        """Until cancelled."""
        tasks.on_failure.set(self._notices.failed)
        self._events.change_subscribers += (self._needs.look_soon, self._background.start_visits)
        if self._gate.paused:
            self.emit(Event("paused", f"{PAUSED} The pause is from an earlier run."))
        self.warn("config", tuple(config_warnings(self._live_config.current)))
        if not self._gate.dry_run:
            self._journal.check()
        warm_up()
        sys.setswitchinterval(LONGEST_TURN)
        watching = self._start_sources()
        helpers = [tasks.keep_running(*each) for each in self._attached]
        try:
            await asyncio.Event().wait()
        finally:
            await self._background.stop()
            self._gate.is_closing = True
            await self._answerer.finish()
            await tasks.stop(*watching, *helpers)
            await self._restoring.close()
            self._events.deliver()
            self._control.close()
            self._leadership.release()
            self._journal.close()

    async def look_once(self) -> Snapshot:
        """What waits now. For a dry run, in place of `run`."""
        tasks.on_failure.set(self._notices.failed)
        watching = self._start_sources()
        try:
            for source in self._sources:
                await source.settled()
            for entry in list(self._queue.entries.values()):
                await self._judging.finished(entry)
            await tasks.wait_for(
                lambda: len(self._queue.listed()) == len(self._queue.entries), 2 * UNKNOWN_DELAY
            )
            return self.snapshot()
        finally:
            self._gate.is_closing = True
            await tasks.stop(*watching)

    def _start_sources(self) -> list[asyncio.Task[None]]:
        pairs = zip(self._sources, self._intakes, strict=True)
        return [
            tasks.keep_running(partial(each.run, intake), f"watching the {each.name}")
            for each, intake in pairs
        ]

    async def _keep_house(self) -> None:
        while True:
            await self._control.stay_reachable()
            await self._refresh()
            if self._gate.has_fault("history"):
                await self._journal.recover()
            for intake in self._intakes:
                intake.try_failed_reports_again()
            self._queue.time_passed()
            self._endpoints.time_passed()
            self._restoring.time_passed()
            self._notices.dismiss_failures(older_than=FAILURE_STANDS)
            self._background.start_visits()
            self._needs.look_soon()
            await asyncio.sleep(TICK)

    async def _refresh(self) -> None:
        await self._live_config.catch_up()
        self._leadership.claim()
        self._rule_keeper.catch_up()

    def _config_read(self, is_news: bool) -> None:
        config, fault = self._live_config.current, self._live_config.fault
        if not fault:
            self._rulebook.configure(config, policy_context(config, self._paths))
            self._pacing.config, self._history.max_rows = config, config.limits.history_rows
            for source in self._sources:
                source.configure(config)
            self.warn("config", tuple(config_warnings(config)))
            if is_news:
                self.emit(Event("config", f"Reloaded {self._paths.config}."))
        self._gate.set_fault("config", fault)
        self._planner.review_all()
