"""The one place that says why nothing may be answered now."""

from collections.abc import Callable

from agaa_tui.api import Event
from agaa_tui.engine.events import Events
from agaa_tui.model import Target

PAUSED = "PAUSED: nothing is answered automatically until you resume."
READ_ONLY = (
    "Read-only: another agaa-tui answers the requests of this IDE. Use its keys, "
    "or `agaa-tui pending`, `agaa-tui approve` and `agaa-tui reject`."
)


class Gate:
    """Holds pause, the faults that stop automatic answers, and where another instance answers."""

    def __init__(self, events: Events, *, paused: bool, dry_run: bool) -> None:
        self.paused, self.dry_run = paused, dry_run
        self.is_closing = False
        self.following: frozenset[str] = frozenset()  # The endpoints on which another instance answers.
        self.on_change: Callable[[], None] = lambda: None
        self._events = events
        self._faults: dict[str, str] = {}

    @property
    def stopped(self) -> str:
        return next(iter(self._faults.values()), "")

    def follows(self, target: Target) -> bool:
        return target.endpoint in self.following

    def obstacle(
        self, target: Target | None, *, automatic: bool, brakes: bool = True, needs_row: bool = True
    ) -> str:
        """Why nothing could be answered there, even if this were no dry run.

        `brakes`: pause applies to this request. `needs_row`: the answer may not be sent unrecorded.
        """
        if automatic and brakes and self.paused:
            return "agaa-tui is paused, so no rule answers it."
        if automatic and self.is_closing:
            return "agaa-tui is closing."
        if self.follows(target) if target else self.following:
            return READ_ONLY
        if target and target.state in ("not responding", "crashed"):
            return "Its window is not responding."
        if automatic and self.stopped:
            return f"Automatic answers have stopped. {self.stopped}"
        return self._faults.get("history", "") * needs_row

    def refusal(self, target: Target | None, *, automatic: bool, **unless: bool) -> str:
        """Empty if an answer may be sent."""
        if self.dry_run:
            return "This is a dry run, which answers nothing."
        return self.obstacle(target, automatic=automatic, **unless)

    def has_fault(self, part: str) -> bool:
        return part in self._faults

    def set_fault(self, part: str, fault: str) -> None:
        """`part` is "config", "history", "locks" or a source's name. An empty fault is over."""
        if fault == self._faults.get(part, ""):
            return
        before = self.stopped
        self._faults = {name: text for name, text in (self._faults | {part: fault}).items() if text}
        if not self.stopped:
            self._events.emit(Event("notice", "The fault is over, and the rules apply again."))
        elif self.stopped != before:
            self._events.emit(Event("problem", f"Automatic answers have stopped. {self.stopped}"))
        self.on_change()

    def set_paused(self, paused: bool) -> None:
        if paused != self.paused:
            self.paused = paused
            resumed = Event("resumed", "Resumed: the rules apply again.")
            self._events.emit(Event("paused", PAUSED) if paused else resumed)
            self.on_change()

    def set_following(self, endpoints: frozenset[str]) -> None:
        if endpoints != self.following:
            self.following = endpoints
            self.on_change()
