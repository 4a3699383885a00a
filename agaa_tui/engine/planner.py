"""Gives each ticket its plan, from the policy's verdict and all that may stand in its way."""

from collections.abc import Callable

from agaa_tui import tasks
from agaa_tui.config.schema import Config
from agaa_tui.engine import clock
from agaa_tui.engine.approved_calls import ApprovedCalls
from agaa_tui.engine.entry import Entry
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.pacing import Pacing
from agaa_tui.engine.planning import Circumstances, plan_for
from agaa_tui.engine.rulebook import Rulebook
from agaa_tui.model import Verdict
from agaa_tui.policy.judge import judge

NOT_JUDGED = "agaa-tui failed to judge this. The log has the details."


class Planner:
    """The engine's only caller of the policy."""

    def __init__(
        self,
        rulebook: Rulebook,
        gate: Gate,
        pacing: Pacing,
        approved: ApprovedCalls,
        config: Callable[[], Config],
    ) -> None:
        self._rulebook, self._gate, self._pacing = rulebook, gate, pacing
        self._approved, self._config = approved, config
        self.count_hit = rulebook.count_hit

    def arrived(self, entry: Entry, replaced: list[Entry]) -> None:
        request = entry.ticket.request
        if request.kind == "unknown":
            verdicts = (each.ticket.plan.verdict for each in replaced)
            entry.earlier_hold = next((each.reason for each in verdicts if each.action == "hold"), "")
        entry.approved_call = self._approved.claim(request, self._verdict(entry), clock.now())

    def plan(self, entry: Entry) -> None:
        ticket, panel = entry.ticket, entry.lane.panel
        if not ticket.is_open:
            return
        is_expand = ticket.request.kind == "expand"
        circumstances = Circumstances(
            obstacle=self._gate.obstacle(panel.target, automatic=True),
            pace=self._pacing.pace(ticket.request, ticket.since, clock.now()),
            has_neighbours=is_expand and any(each.request.kind != "expand" for each in panel.shown.values()),
            approved_call=entry.approved_call,
            reject_held_after_minutes=self._config().limits.reject_held_after_minutes,
        )
        ticket.planned(plan_for(ticket, self._verdict(entry), circumstances))

    def _verdict(self, entry: Entry) -> Verdict:
        request = entry.ticket.request
        case = (request, self._rulebook.rules, self._rulebook.context)
        if not entry.judged or entry.judged[0] != case:
            # A fault of ours must neither answer the request nor hide it.
            verdict = Verdict("ask" if request.may_hand_back else "hold", NOT_JUDGED)
            with tasks.reporting("judging a request"):
                verdict = judge(*case)
            if entry.earlier_hold and verdict.action != "hold":
                verdict = Verdict("hold", entry.earlier_hold)
            if entry.judged and entry.judged[1] != verdict:
                entry.approved_call = False  # The user approved it without knowing of this.
            entry.judged = (case, verdict)
        return entry.judged[1]
