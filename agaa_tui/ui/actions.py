"""What each key does. A key that cannot act says why."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from agaa_tui import api, tasks
from agaa_tui.config.errors import ConfigError
from agaa_tui.model import Refused
from agaa_tui.store.history import HistoryError
from agaa_tui.ui.answering import ANSWERS, Answering
from agaa_tui.ui.dialogs.base import ask
from agaa_tui.ui.drawing import BAD, GOOD, WARN, plain
from agaa_tui.ui.key_guard import Press
from agaa_tui.ui.navigation import navigate
from agaa_tui.ui.themes import load_theme, theme_files

if TYPE_CHECKING:
    from agaa_tui.ui.app import AgaaApp

log = logging.getLogger(__name__)

Result = TypeVar("Result")


def _without_holding_up_quit(work: Callable[..., Result], *arguments: object) -> Awaitable[Result]:
    """Python would wait at exit for a thread of asyncio's own."""
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work(*arguments))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(outcome)


class Actions:
    def __init__(self, app: "AgaaApp") -> None:
        self.app = app
        self.main = app.main
        self.engine = app.engine
        self.answering = Answering(app)
        self._started = time.time()
        self._last_press: Press | None = None
        self._launching = False
        self._running: set[asyncio.Task[None]] = set()

    def perform(self, action: str, at: float) -> None:
        press = self._last_press = Press(action, self._last_press, at)
        if navigate(self.main, action):
            return
        if action in ANSWERS:
            # Bound now to the request in view: it may have changed by the time that the work runs.
            work = partial(self.answering.start, press, self.answering.in_view())
        else:
            work = partial(getattr(self, action), press)
        task = tasks.start(self._reporting(work), "acting on a key")
        self._running.add(task)
        task.add_done_callback(self._running.discard)

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    async def _reporting(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except (Refused, ConfigError, HistoryError) as refusal:
            self.app.say(str(refusal), WARN)
        except Exception as error:
            log.exception("A key failed")
            self.app.say(f"That failed: {error!r}. The log is {self.app.paths.log}", BAD)
        self.app.draw_soon(0)

    async def confirm(self, press: Press) -> None:
        raise Refused(f'Nothing to confirm. On a held request, press "{self.main.keymap["approve"]}" first.')

    async def pause(self, press: Press) -> None:
        pausing = not self.engine.snapshot().status.paused
        if not pausing:
            await press.refuse_if_held_down()
        await self.engine.do(api.SetPaused(pausing))
        self.app.say("" if pausing else "Resumed.", GOOD)

    async def retry(self, press: Press) -> None:
        await self.engine.do(api.SetAutoRetry(on := not self.engine.snapshot().status.auto_retry))
        state = "automatic" if on else "left to you"
        self.app.say(f"Retry and Continue are now {state}.", GOOD)

    async def open(self, press: Press) -> None:
        row = self.main.targets.selected
        if self.main.active is not self.main.targets or not row or not row.conversation:
            self.main.enlarge(not self.main.enlarged)
        else:
            await self.engine.do(api.OpenConversation(row.target.id, row.conversation.id))
            self.main.activate(self.main.pending)
            self.app.say(f"Opening {row.conversation.title}.", GOOD)

    async def raise_window(self, press: Press) -> None:
        if not (target_id := self._target_in_view()):
            raise Refused("Select a request or a target first.")
        await self.engine.do(api.RaiseWindow(target_id))

    def _target_in_view(self) -> str | None:
        if item := self.answering.in_view():
            return item.request.target
        row = self.main.targets.selected
        return row.target.id if row and self.main.active is self.main.targets else None

    async def bridge(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.confirm import confirm_bridge

        target_id = self._target_in_view()
        windows = {target.id: target.window for target in self.engine.snapshot().targets}
        if target_id is None and windows:
            raise Refused(f"Select a target first: {self.main.keymap['targets']} lists them.")
        await self.engine.do(api.SendBridgeCommands(target_id, only_check=True))
        if await ask(self.app, confirm_bridge(windows.get(target_id or "", "the IDE"))):
            self.app.say(await self.engine.do(api.SendBridgeCommands(target_id)))

    async def launch(self, press: Press) -> None:
        from agaa_tui.ide.launching import launch_ide

        snapshot = self.engine.snapshot()
        if snapshot.status.ports:
            raise Refused("Antigravity is connected already.")
        if self._launching:
            raise Refused("Antigravity is being launched.")
        self._launching = True
        self.app.say("Launching Antigravity…")
        try:
            report = await _without_holding_up_quit(launch_ide, snapshot.config, snapshot.options.ports)
        finally:
            self._launching = False
        self.app.say(report.message, GOOD if report.ok else BAD)

    async def remove_rule(self, press: Press) -> None:
        from agaa_tui.policy.rules import describe

        if self.main.active is not self.main.rules or not (active := self.main.rules.selected):
            raise Refused(f"Select a rule first: {self.main.keymap['rules']} lists them.")
        # Removing a hold rule can release a click, so this key is guarded like an answer.
        press.refuse_if_unseen(self.main.changed_at)
        await press.refuse_if_held_down()
        await self.engine.do(api.RemoveRules((active.rule,)))
        self.app.say(f"Removed: {describe(active.rule)}", GOOD)

    async def search(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.text import TextDialog

        history = self.main.history
        dialog = TextDialog("Search the history", "Words to find", "search", value=history.search)
        if (words := await ask(self.app, dialog)) is not None:
            history.narrow(words, history.only)
            self.main.activate(history)

    async def filter(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.history_filter import FILTERS, filter_menu

        history = self.main.history
        if (index := await ask(self.app, filter_menu(history.only))) is not None:
            history.narrow(history.search, FILTERS[index][1])
            self.main.activate(history)

    async def summary(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.summary import SummaryDialog

        summaries = SummaryDialog(self.engine, self._started)
        if rules := await ask(self.app, summaries):
            await self.answering.make_rule([rules], None)

    async def theme(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.menu import Menu

        names = list(theme_files(self.app.paths))
        current = names.index(self.app.theme) if self.app.theme in names else 0
        index = await ask(self.app, Menu("Theme", [plain(name) for name in names], current))
        if index is not None:
            self.app.use_theme(load_theme(names[index], self.app.paths))
            await self.engine.do(api.SaveTheme(names[index]))

    async def palette(self, press: Press) -> None:
        self.app.action_command_palette()

    async def help(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.help import HelpDialog

        await ask(self.app, HelpDialog())
