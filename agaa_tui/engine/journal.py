"""The history as the engine writes it: a fault stops answers until it is over, and no outcome is dropped."""

from collections import deque
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from agaa_tui.api import Event
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import Gate
from agaa_tui.model import Decision, Outcome, Refused
from agaa_tui.store.history import History, HistoryError
from agaa_tui.wording import decision_line

LARGEST_BACKLOG = 10_000


class Journal:
    """Writes each decision before it is carried out, and announces it once its outcome is known."""

    def __init__(self, history: History, gate: Gate, events: Events) -> None:
        self._history, self._gate, self._events = history, gate, events
        self._backlog: deque[Callable[[], object]] = deque(maxlen=LARGEST_BACKLOG)

    def begin(self, decision: Decision) -> Decision:
        """For an answer, which may not be sent without its row. Raises Refused."""
        try:
            return self._history.record(decision)
        except HistoryError as error:
            self._gate.set_fault("history", str(error))
            raise Refused(str(error)) from None

    def complete(self, row: Decision, outcome: Outcome, reason: str = "") -> None:
        self._write(partial(self._history.complete, row.id, outcome, reason))
        self._announce(replace(row, outcome=outcome, reason=reason or row.reason))

    def note(self, decision: Decision) -> None:
        """For what has happened already."""
        stored = self._write(partial(self._history.record, decision))
        self._announce(stored if isinstance(stored, Decision) else decision)

    def check(self) -> None:
        """Ends a fault if the file can be written again, and then writes what had to wait."""
        try:
            self._history.check_writable()
            while self._backlog:
                self._backlog[0]()
                self._backlog.popleft()
        except HistoryError as error:
            self._gate.set_fault("history", str(error))
        else:
            self._gate.set_fault("history", "")

    def _write(self, write: Callable[[], object]) -> object:
        try:
            return write()
        except HistoryError as error:
            self._backlog.append(write)
            self._gate.set_fault("history", str(error))
            return None

    def _announce(self, decision: Decision) -> None:
        self._events.emit(lambda: Event("decision", decision_line(decision), decision=decision))
