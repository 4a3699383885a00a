"""The history as the engine writes it: a fault stops clicks until it is over, and no outcome is dropped."""

from collections import deque
from collections.abc import Callable
from functools import partial

from agaa_tui.engine.views import Refused
from agaa_tui.model import Decision, Outcome
from agaa_tui.store.history import History, HistoryError

LARGEST_BACKLOG = 10_000


class Journal:
    def __init__(self, history: History, on_fault_change: Callable[[], None]) -> None:
        self.fault = ""
        self._history, self._on_fault_change = history, on_fault_change
        self._backlog: deque[Callable[[], object]] = deque(maxlen=LARGEST_BACKLOG)

    def record(self, decision: Decision) -> Decision:
        """For a click, which may not happen without its row. Raises Refused."""
        try:
            return self._history.record(decision)
        except HistoryError as error:
            self._set_fault(str(error))
            raise Refused(str(error)) from None

    def note(self, decision: Decision) -> Decision:
        """For what has happened already: written now, or when the fault is over."""
        try:
            return self.record(decision)
        except Refused:
            self._backlog.append(partial(self._history.record, decision))
            return decision

    def complete(self, row_id: int, outcome: Outcome, reason: str = "") -> None:
        try:
            self._history.complete(row_id, outcome, reason)
        except HistoryError as error:
            self._backlog.append(partial(self._history.complete, row_id, outcome, reason))
            self._set_fault(str(error))

    def check(self) -> None:
        try:
            self._history.check_writable()
            while self._backlog:
                self._backlog[0]()
                self._backlog.popleft()
        except HistoryError as error:
            self._set_fault(str(error))
        else:
            self._set_fault("")

    def _set_fault(self, fault: str) -> None:
        if fault != self.fault:
            self.fault = fault
            self._on_fault_change()
