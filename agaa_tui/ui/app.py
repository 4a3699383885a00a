"""The app: paints first, then starts the engine, and keeps the screen in step with it."""

import asyncio
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.theme import BUILTIN_THEMES

from agaa_tui import tasks
from agaa_tui.api import Api, Event, NoteKeyPress, Snapshot
from agaa_tui.config.errors import ConfigError
from agaa_tui.config.schema import Config
from agaa_tui.store.paths import Paths
from agaa_tui.ui.bars import terminal_title
from agaa_tui.ui.drawing import BAD, WARN
from agaa_tui.ui.keys import FIXED, Perform
from agaa_tui.ui.screen import MainScreen
from agaa_tui.ui.settings import read_interface_settings
from agaa_tui.ui.themes import use_theme
from agaa_tui.ui.view import EngineChanged, Views

if TYPE_CHECKING:
    from agaa_tui.ui.actions import Actions

_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"

log = logging.getLogger(__name__)


class AgaaApp(App[str]):
    """Raises ConfigError for a bad theme or keymap. The result of `run` is why it failed, if it did."""

    TITLE = "agaa-tui"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # Ours takes its keys in turn, as every dialog does.
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    engine: Api  # From just after the first paint.

    def __init__(
        self,
        paths: Paths,
        config: Config,
        start_engine: Callable[[], Api],
        note: str = "",
        guide: Callable[[Snapshot], str] | None = None,
    ) -> None:
        keymap, theme = read_interface_settings(config, paths)
        super().__init__()
        tasks.on_failure.set(self._failed)  # The app's loop inherits it.
        self.animation_level = "none"
        self.paths = paths
        self.main = MainScreen(keymap, guide)
        self.actions: Actions | None = None
        self.terminal_title = ""
        self._config = config
        self._start_engine, self._note = start_engine, note
        self._views = Views(is_demo=self.main.is_demo)
        self._next_draw: asyncio.TimerHandle | None = None
        use_theme(self, theme)
        for name in BUILTIN_THEMES.keys() - {theme.name}:
            self.unregister_theme(name)

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_ready(self) -> None:
        self._write(_SAVE_TITLE)
        self.call_next(self._start)

    def _start(self) -> None:
        from agaa_tui.store.history import History
        from agaa_tui.ui.actions import Actions

        self.engine = self._start_engine()
        self.actions = Actions(self.main, self.engine, self.paths, self.draw_soon)
        self.main.history.history = History.read_only(self.paths.history)
        self._note_config_warnings()
        self.engine.on_event(self._heard)
        self.engine.on_change(self.draw_soon)
        self.draw_soon()
        self.main.say(self._note, WARN)

    def on_unmount(self) -> None:
        if self._next_draw:
            self._next_draw.cancel()
        if self.actions:
            self.actions.cancel()

    def exit(self, *args: Any, **kwargs: Any) -> None:
        self._write(f"\x1b]0;\x07{_RESTORE_TITLE}")
        super().exit(*args, **kwargs)

    def _failed(self, doing: str, error: BaseException) -> None:
        self.main.say(
            f"agaa-tui failed while {doing} ({type(error).__name__}). The log is {self.paths.log}", BAD
        )

    def _heard(self, event: Event) -> None:
        if event.name == "decision":
            self.main.history.outdated = True
        elif event.name == "alert":
            if self._config.notify.bell:
                self.bell()
        elif event.name == "paused":
            self.main.say("")  # The banner says it.
        elif event.name == "notice" and self.engine.snapshot().status.read_only:
            pass  # Notices are about automatic answers, and the banner says who gives those.
        elif event.name in ("notice", "config", "mode", "resumed", "finished"):
            self.main.say(event.message)
        elif event.name == "problem":
            status = self.engine.snapshot().status
            if not any(each and each in event.message for each in (status.stopped, *status.warnings)):
                self.main.say(event.message, BAD)
        self.draw_soon()

    def draw_soon(self, delay: float = 0.0) -> None:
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
        view = self._views.of(
            self.engine.snapshot(), self.actions.files.recent.losses if self.actions else ()
        )
        if view.config is not self._config:
            self._follow_config(view.config)
        if view.status.read_only:
            self.main.history.outdated = True  # The instance that clicks may share our history.
        self.main.show(view)
        if self.screen is not self.main:
            self.screen.post_message(EngineChanged(view))
        if (title := terminal_title(view.status)) != self.terminal_title:
            self.terminal_title = title
            self._write(f"\x1b]0;{title}\x07")
        if tick := view.next_tick():
            self.draw_soon(tick)

    def _follow_config(self, config: Config) -> None:
        self._config = config
        try:
            keymap, theme = read_interface_settings(config, self.paths)
        except ConfigError as error:  # The theme's file has changed since the engine checked it.
            self.main.say(str(error), BAD)
            return
        self.main.use_keymap(keymap)
        use_theme(self, theme)
        self._note_config_warnings()

    def _note_config_warnings(self) -> None:
        from agaa_tui.config.validate import config_warnings

        self.main.config_notices.all = (*self.main.keymap.warnings, *config_warnings(self._config))

    def _write(self, sequence: str) -> None:
        if self._driver and not self.is_headless:
            self._driver.write(sequence)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded and await self._take_key(event):
            return
        if isinstance(event, events.MouseDown):
            self.main.typing.start_afresh()
        elif isinstance(event, events.Paste) and self.focused is None:
            self.main.typing.pasted(event.time)
        await super().on_event(event)

    async def _take_key(self, event: events.Key) -> bool:
        """Takes keys strictly in turn, so that what is typed for a dialog never reaches a request."""
        if self.actions:
            tasks.start(self.engine.do(NoteKeyPress()), "noting a key")
        main, action = self.main, self.main.keymap.action(event)
        if FIXED.get(event.key) == "quit":
            return False
        if main.dialog:
            return await main.dialog.take_key(event)
        if main.typing.admits(event, action, "main") and action:
            self.perform(action, event.time)
            await asyncio.sleep(0)  # The action runs as far as opening its dialog.
        return True

    def on_click(self, event: events.Click) -> None:
        if self.screen is self.main and (action := event.style.meta.get("action")):
            self.perform(action, event.time)

    def on_perform(self, message: Perform) -> None:
        self.perform(message.action, message.at)

    def perform(self, action: str, at: float) -> None:
        if action == "quit":
            self.exit()
        elif self.actions:
            self.actions.perform(action, at)

    def _fatal_error(self) -> None:
        """Replaces a report that prints local variables."""
        log.error("The interface stopped", exc_info=self._exception)
        self.exit(f"agaa-tui stopped: {self._exception!r}. The log is {self.paths.log}", return_code=1)
