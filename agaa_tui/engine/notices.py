"""Standing warnings that stop no answers: failures of our own code, and what optional parts report."""

from agaa_tui.api import Event
from agaa_tui.engine import clock
from agaa_tui.engine.events import Events

FAILURE_STANDS = 600.0  # Seconds after it last happened, unless the user dismisses it.


class Notices:
    """Keeps what the status line must go on showing until its cause is over."""

    def __init__(self, events: Events, log_file: str) -> None:
        self._events, self._log_file = events, log_file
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

    def warn(self, owner: str, warnings: tuple[str, ...], *, quietly: bool = False) -> None:
        before, self._warnings[owner] = self._warnings.get(owner, ()), warnings
        for warning in warnings:
            if warning not in before and not quietly:
                self._events.emit(Event("problem", warning))
        if warnings != before:
            self._events.changed()
