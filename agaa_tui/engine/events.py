"""How the engine's parts tell the front ends what has happened, and which warnings stand."""

import logging
from collections.abc import Callable

from agaa_tui import tasks
from agaa_tui.api import Event
from agaa_tui.engine import clock

log = logging.getLogger(__name__)

TELLING = "telling what happened"
FAILURE_STANDS = 600.0  # Seconds after it last happened, unless the user dismisses it.


class Events:
    """Delivers in a later turn of the loop, so that no click waits for a subscriber."""

    def __init__(self) -> None:
        self.event_subscribers: list[Callable[[Event], None]] = []
        self.change_subscribers: list[Callable[[], None]] = []
        self._undelivered: list[Event | Callable[[], Event]] = []
        self._is_scheduled = False

    def emit(self, event: Event | Callable[[], Event]) -> None:
        """An event may come as a function, so that no click waits for its wording either."""
        self._undelivered.append(event)
        self.changed()

    def changed(self) -> None:
        if not self._is_scheduled:
            self._is_scheduled = True
            tasks.later(0, self.deliver, TELLING)

    def deliver(self) -> None:
        waiting, self._undelivered, self._is_scheduled = self._undelivered, [], False
        for each in waiting:
            with tasks.reporting(TELLING):
                self._tell(each if isinstance(each, Event) else each())
        for subscriber in self.change_subscribers:
            with tasks.reporting(TELLING):
                subscriber()

    def _tell(self, event: Event) -> None:
        # The history is the record of requests and decisions.
        log.log(logging.DEBUG if event.pending or event.decision else logging.INFO, "%s", event.message)
        for subscriber in self.event_subscribers:
            with tasks.reporting(TELLING):
                subscriber(event)


class Notices:
    """Keeps what the status line must go on showing until its cause is over."""

    def __init__(self, events: Events, log_file: str) -> None:
        self._events, self._log_file = events, log_file
        self.lost_work: str | None = None
        self._failures: dict[str, float] = {}
        self._warnings: dict[str, tuple[str, ...]] = {}

    def failures(self) -> tuple[str, ...]:
        return tuple(self._failures)

    def warnings(self) -> tuple[str, ...]:
        return tuple(warning for warnings in self._warnings.values() for warning in warnings)

    def failed(self, doing: str, error: BaseException) -> None:
        # The error's own text may quote a command, so only the log has it, with secrets masked.
        message = f"agaa-tui failed while {doing} ({type(error).__name__}). The log is {self._log_file}."
        if message not in self._failures:
            self._events.emit(Event("problem", message))
        self._failures[message] = clock.now()

    def dismiss_failures(self, older_than: float = 0.0) -> None:
        for message in [each for each, at in self._failures.items() if at <= clock.now() - older_than]:
            del self._failures[message]
            self._events.changed()

    def note_lost_work(self, text: str) -> None:
        self.lost_work = text
        self._events.changed()

    def warn(self, owner: str, warnings: tuple[str, ...], *, quietly: bool = False) -> None:
        before, self._warnings[owner] = self._warnings.get(owner, ()), warnings
        for warning in warnings:
            if warning not in before and not quietly:
                self._events.emit(Event("problem", warning))
        if warnings != before:
            self._events.changed()
