"""The app: paints first, then starts the engine, and keeps the screen in step with it."""

import asyncio
import logging
import signal
import sys
import time
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.theme import BUILTIN_THEMES, Theme

from agaa_tui.config.schema import Config
from agaa_tui.engine.views import Event, Options
from agaa_tui.store.paths import Paths
from agaa_tui.ui.bars import terminal_title
from agaa_tui.ui.drawing import BAD, WARN, block
from agaa_tui.ui.keys import FIXED, Keymap, KeyTaker
from agaa_tui.ui.palette import ActionProvider
from agaa_tui.ui.screen import MainScreen
from agaa_tui.ui.snapshot import EngineChanged, Snapshots
from agaa_tui.ui.themes import load_theme

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine
    from agaa_tui.source import Source
    from agaa_tui.ui.actions import Actions

# Changes are drawn together after this long, so an automatic click never waits for a repaint of its request.
COALESCE = 0.05
_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"

log = logging.getLogger(__name__)


class AgaaApp(App[str]):
    """Raises ConfigError for a bad theme or keymap. The result of `run` is why it failed, if it did."""

    TITLE = "agaa-tui"
    CSS_PATH = "app.tcss"
    COMMANDS: ClassVar = {ActionProvider}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    engine: "Engine"  # From just after the first paint.

    def __init__(
        self, paths: Paths, config: Config, options: Options, source: "Source | None" = None, note: str = ""
    ) -> None:
        keymap, theme = Keymap(config.keys, paths.config), load_theme(config.theme, paths)
        super().__init__()
        self.animation_level = "none"
        self.paths = paths
        self.main = MainScreen(keymap)
        self.actions: Actions | None = None
        self.terminal_title = ""
        self._config = config
        self._checked = keymap, theme
        self._start = options, source, note
        self._next_draw: asyncio.TimerHandle | None = None
        self._engine_task: asyncio.Task[None] | None = None
        self.use_theme(theme)
        for name in BUILTIN_THEMES.keys() - {theme.name}:
            self.unregister_theme(name)

    def get_default_screen(self) -> MainScreen:
        return self.main

    def use_theme(self, theme: Theme) -> None:
        edited = theme.name == self.theme and theme != self.current_theme
        self.register_theme(theme)
        self.theme = theme.name
        if edited:
            self.mutate_reactive(App.theme)

    def say(self, message: str, style: str = "") -> None:
        self.main.say(block(message, style))

    def on_ready(self) -> None:
        self._write(_SAVE_TITLE)
        if sys.platform != "win32" and not self.is_headless:
            for number in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
        self._engine_task = asyncio.create_task(self._run_engine())

    async def on_unmount(self) -> None:
        # Awaited, so that a click under way still gets its outcome in the history.
        if self._engine_task:
            self._engine_task.cancel()
            await asyncio.wait([self._engine_task])
        if self._next_draw:
            self._next_draw.cancel()
        if self.actions:
            self.actions.cancel()

    def exit(self, *args: Any, **kwargs: Any) -> None:
        self._write(f"\x1b]0;\x07{_RESTORE_TITLE}")
        super().exit(*args, **kwargs)

    async def _run_engine(self) -> None:
        from agaa_tui.engine.core import Engine
        from agaa_tui.store.log import start_logging
        from agaa_tui.ui.actions import Actions

        options, source, note = self._start
        start_logging(self.paths)
        try:
            self.engine = Engine(self.paths, self._config, options, source, self._check_config)
            self._snapshots = Snapshots(self.engine)
            self.actions = Actions(self)
            self.main.history.history = self.engine.history
            self.engine.subscribe(self._heard)
            self.engine.on_change(self.draw_soon)
            self.draw_soon()
            self.say(note, WARN)
            await self.engine.run()
        except Exception as error:
            # Textual's own report would print local variables, and with them the text of commands.
            log.exception("The engine stopped")
            self.exit(f"agaa-tui stopped: {error}. The log is {self.paths.log}", return_code=1)

    def _check_config(self, config: Config) -> None:
        self._checked = Keymap(config.keys, self.paths.config), load_theme(config.theme, self.paths)

    def _heard(self, event: Event) -> None:
        if event.name == "decision":
            self.main.history.outdated = True
        elif event.name == "alert":
            if self.engine.config.notify.bell:
                self.bell()
        elif event.name in ("notice", "config"):
            self.say(event.message)
        elif event.name == "problem":
            in_banner = self.engine.stopped and self.engine.stopped in event.message
            self.say("" if in_banner else event.message, BAD)
        self.draw_soon()

    def draw_soon(self, delay: float = COALESCE) -> None:
        loop = asyncio.get_running_loop()
        if self._next_draw and self._next_draw.when() <= loop.time() + delay:
            return
        if self._next_draw:
            self._next_draw.cancel()
        self._next_draw = loop.call_later(delay, self.call_next, self._draw)

    def _draw(self) -> None:
        self._next_draw = None
        if not self.is_running or not self.main.is_attached:
            return
        if self.engine.config is not self._config:
            self._follow_config(self.engine.config)
        snapshot = self._snapshots.take()
        if snapshot.status.read_only:
            self.main.history.outdated = True  # The instance that clicks may share our history.
        self.main.show(snapshot)
        if self.screen is not self.main:
            self.screen.post_message(EngineChanged())
        if (title := terminal_title(snapshot.status)) != self.terminal_title:
            self.terminal_title = title
            self._write(f"\x1b]0;{title}\x07")
        if tick := snapshot.next_tick():
            self.draw_soon(tick)

    def _follow_config(self, config: Config) -> None:
        keymap, theme = self._checked
        self.main.use_keymap(keymap)
        if theme.name == config.theme.lower():
            self.use_theme(theme)
        self._config = config

    def _write(self, sequence: str) -> None:
        if self._driver and not self.is_headless:
            self._driver.write(sequence)

    async def on_event(self, event: events.Event) -> None:
        if not (isinstance(event, events.Key) and not event.is_forwarded and await self._take_key(event)):
            await super().on_event(event)

    async def _take_key(self, event: events.Key) -> bool:
        """Takes keys strictly in turn, so that what is typed for a dialog never reaches a request."""
        if self.actions:
            self.engine.last_key = time.time()
        if event.key in FIXED:
            return False
        if self.screen is not self.main:
            return isinstance(self.screen, KeyTaker) and await self.screen.take_key(event)
        if action := self.main.keymap.action(event):
            self.perform(action, event.time)
            await asyncio.sleep(0)  # The action runs as far as opening its dialog.
        return True

    def on_click(self, event: events.Click) -> None:
        if self.screen is self.main and (action := event.style.meta.get("action")):
            self.perform(action, event.time)

    def perform(self, action: str, at: float) -> None:
        if action == "quit":
            self.exit()
        elif self.actions:
            self.actions.perform(action, at)

    def action_command_palette(self) -> None:
        if self.screen is self.main:
            super().action_command_palette()

    def _fatal_error(self) -> None:
        """Replaces a report that prints local variables."""
        log.error("The interface stopped", exc_info=self._exception)
        self.exit(f"agaa-tui stopped: {self._exception!r}. The log is {self.paths.log}", return_code=1)
