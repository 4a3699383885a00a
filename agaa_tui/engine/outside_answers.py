"""The gate and the history, for a part that answers without a source."""

from agaa_tui.engine.gate import Gate
from agaa_tui.engine.journal import Journal
from agaa_tui.engine.queue import Queue
from agaa_tui.model import Decision


class OutsideLedger:
    """Implements `api.OutsideAnswers`."""

    def __init__(self, queue: Queue, gate: Gate, journal: Journal) -> None:
        self._queue, self._gate, self._journal = queue, gate, journal

    def refusal(self, target_id: str | None, *, automatic: bool) -> str:
        lane = self._queue.lanes.get(target_id or "")
        return self._gate.refusal(lane.panel.target if lane else None, automatic=automatic)

    def record(self, decision: Decision, pending_id: str | None) -> Decision:
        row = self._journal.begin(decision)
        if entry := self._queue.find(pending_id or ""):
            entry.has_outside_row = True
        return row

    def complete(self, row: Decision, *, answered: bool) -> None:
        self._journal.complete(row, "confirmed" if answered else "unconfirmed")
