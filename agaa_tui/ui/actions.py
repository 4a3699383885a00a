"""What each key does. A key that cannot act says why."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial

from agaa_tui import api, tasks
from agaa_tui.config.errors import ConfigError
from agaa_tui.model import Refused
from agaa_tui.store.history import HistoryError
from agaa_tui.store.paths import Paths
from agaa_tui.tasks import in_thread
from agaa_tui.ui import typing_guard
from agaa_tui.ui.answering import Answering
from agaa_tui.ui.drawing import BAD, GOOD, WARN, counted, plain
from agaa_tui.ui.key_guard import DoesNotApply, Press
from agaa_tui.ui.keys import Perform
from agaa_tui.ui.navigation import navigate
from agaa_tui.ui.panes.changed_files import ChangedFiles
from agaa_tui.ui.panes.request_details import is_only_a_dot
from agaa_tui.ui.rule_actions import RuleActions
from agaa_tui.ui.screen import MainScreen
from agaa_tui.ui.themes import load_theme, theme_files, use_theme
from agaa_tui.ui.undoing import Undoing

log = logging.getLogger(__name__)


class Actions:
    """Starts the work for a key. A method has the name of its action, here or in `RuleActions`."""

    def __init__(self, main: MainScreen, engine: api.Api, paths: Paths, on_done: Callable[[], None]) -> None:
        self.main, self.engine, self._paths, self._on_done = main, engine, paths, on_done
        answering, rules = Answering(main, engine), RuleActions(main, engine)
        self._answering, self._rules = answering, rules
        self.files = main.history.files = ChangedFiles(engine, paths, on_done)
        self._undoing = Undoing(main, engine, self.files)
        self.put_back, self.undo = self._undoing.put_back, self._undoing.undo
        self._on_a_request: dict[str, Callable[[api.Pending], Awaitable[None]]] = {
            "approve": answering.approve,
            "reject": answering.reject,
            "reject_with_note": answering.reject_with_note,
            "choices": answering.choices,
            "teach": answering.teach,
            "auto_approve": rules.auto_approve,
            "hold": rules.hold,
            "mute": rules.mute,
            "mute_more": rules.mute_more,
        }
        self._started = time.time()
        self._last_press: Press | None = None
        self._launching = False
        self._running: set[asyncio.Task[None]] = set()

    def perform(self, action: str, at: float) -> None:
        press = self._last_press = Press(action, self._last_press, at)
        self.main.say("")
        if not navigate(self.main, action):
            task = tasks.start(self._reporting(self._work_for(press)), "acting on a key")
            self._running.add(task)
            task.add_done_callback(self._running.discard)

    def _work_for(self, press: Press) -> Callable[[], Awaitable[None]]:
        """Bound now to the request in view, which may have changed by the time that the work runs."""
        action, item = press.action, self._answering.in_view()
        if item and action in ("approve", "reject") and (marked := self.main.pending.marked_items()):
            return partial(self._answering.answer_marked, press, marked)
        row = self.main.history.selected if self.main.active is self.main.history else None
        if row and action in ("auto_approve", "hold"):
            return partial(self._rules.from_history, press, row)
        act = self._on_a_request.get(action)
        if item and action == "open" and is_only_a_dot(item):
            act = self._answering.approve
        elif item and action == "remove_rule" and item.place != "in view":
            act = self._answering.forget
        if act:
            return partial(self._act_on, act, press, item)
        if action == "safe_mode":
            return partial(self._rules.safe_mode, press, item)
        return partial(getattr(self, action, None) or getattr(self._rules, action), press)

    async def _act_on(
        self, act: Callable[[api.Pending], Awaitable[None]], press: Press, item: api.Pending | None
    ) -> None:
        await act(await self._answering.checked(press, item))

    def cancel(self) -> None:
        self.files.close()
        for task in self._running:
            task.cancel()

    async def _reporting(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except (Refused, ConfigError, HistoryError) as refusal:
            self.main.say(str(refusal), WARN, is_about_view=isinstance(refusal, DoesNotApply))
        except Exception as error:
            log.exception("A key failed")
            self.main.say(f"That failed ({type(error).__name__}). The log is {self._paths.log}", BAD)
        self._on_done()

    async def mark(self, press: Press) -> None:
        raise DoesNotApply(f"Only requests can be marked. Press {self.main.keymap['pending']} to list them.")

    async def pause(self, press: Press) -> None:
        if self.engine.snapshot().status.paused:
            await press.refuse_if_held_down()
            await self._rules.change(api.SetPaused(False), api.SetPaused(True))
        else:
            await self.engine.do(api.SetPaused(True))

    async def dismiss(self, press: Press) -> None:
        """One kind of notice at a time, from the top."""
        state, notices = self.engine.snapshot(), self.main.config_notices
        await press.refuse_if_held_down()
        if state.status.failures:
            await self.engine.do(api.DismissFailures())
        elif notices.shown():
            notices.dismiss()
        elif losses := self.main.view.losses if self.main.view else ():
            await self.main.typing.meant(patience=typing_guard.SLOW)
            await self.files.dismiss(losses)
            self.main.say(f"The files stay as they are. {self.main.keymap['summary']} still lists them.")
        elif state.kept_rules and not state.status.read_only:
            await self.engine.do(api.RestoreRules(wanted=False))
            self.main.say(f"Forgot {counted(len(state.kept_rules), 'rule')} from last time.", GOOD)
        else:
            raise Refused("There is nothing to dismiss. Other warnings go when their cause does.")

    async def open(self, press: Press) -> None:
        row = self.main.targets.selected
        if self.main.active is self.main.targets and row and row.conversation:
            await self.engine.do(api.OpenConversation(row.target.id, row.conversation.id))
            self.main.activate(self.main.pending)
        else:
            self.main.enlarge(not self.main.enlarged)

    async def raise_window(self, press: Press) -> None:
        if not (target_id := self._target_in_view()):
            raise DoesNotApply("Select a request or a target first.")
        await self.engine.do(api.RaiseWindow(target_id))

    def _target_in_view(self) -> str | None:
        if item := self._answering.in_view():
            return item.request.target
        row = self.main.targets.selected
        return row.target.id if row and self.main.active is self.main.targets else None

    async def bridge(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.confirm import confirm_bridge

        target_id = self._target_in_view()
        windows = {target.id: target.window for target in self.engine.snapshot().targets}
        if target_id is None and windows:
            raise Refused(f"Select a target first. Press {self.main.keymap['targets']} to list them.")
        await self.engine.do(api.SendBridgeCommands(target_id, only_check=True))
        if await self.main.confirm(confirm_bridge(windows.get(target_id or "", "the IDE"))):
            self.main.say(await self.engine.do(api.SendBridgeCommands(target_id)))

    async def launch(self, press: Press) -> None:
        from agaa_tui.ide.launch.launching import launch_ide

        state = self.engine.snapshot()
        if self.main.is_demo:
            raise Refused("The demo plays a replica, and does not start Antigravity.")
        if state.status.ports:
            raise DoesNotApply("Antigravity is connected already.")
        if self._launching:
            raise DoesNotApply("Antigravity is being launched.")
        self._launching = True
        self.main.say("Launching Antigravity…", is_about_view=True)
        try:
            report = await in_thread(lambda: launch_ide(state.config, state.options.ports))
        finally:
            self._launching = False
        self.main.say(report.message, GOOD if report.ok else BAD, is_about_view=True)

    async def search(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.text import TextDialog

        history = self.main.history
        dialog = TextDialog("Search the history", "Words to find", "search", history.narrowing.search)
        if (words := await self.main.ask(dialog)) is not None:
            history.narrow(history.narrowing._replace(search=words.strip()))
            self.main.activate(history)

    async def filter(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.history_filter import choose_filter

        history = self.main.history
        if narrowing := await choose_filter(self.main.ask, self._paths.history, history.narrowing):
            history.narrow(narrowing)
            self.main.activate(history)

    async def summary(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.rule import RuleDialog
        from agaa_tui.ui.dialogs.summary import SummaryDialog

        choice = await self.main.ask(
            SummaryDialog(self.engine, self._paths.history, self.files, self._started)
        )
        if isinstance(choice, list):
            await self._undoing.put_back_these(choice)
        elif choice:
            await self._rules.add(await self.main.confirm(RuleDialog.for_suggestion(choice)))

    async def theme(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.menu import Menu

        names = list(theme_files(self._paths))
        current = names.index(self.main.app.theme) if self.main.app.theme in names else 0
        index = await self.main.ask(Menu("Theme", [plain(name) for name in names], current))
        if index is not None:
            use_theme(self.main.app, load_theme(names[index], self._paths))
            await self.engine.do(api.SaveTheme(names[index]))

    async def palette(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.palette import Palette

        if action := await self.main.ask(Palette(is_demo=self.main.is_demo)):
            # The palette hid the request, so the action counts as pressed when the palette opened.
            self.main.app.post_message(Perform(action, press.at))

    async def help(self, press: Press) -> None:
        from agaa_tui.ui.dialogs.help import HelpDialog

        is_auto = self.engine.snapshot().mode.name == "auto"
        await self.main.ask(
            HelpDialog(self._paths.config, is_demo=self.main.is_demo, offers_auto=not is_auto)
        )
