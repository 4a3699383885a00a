"""From the policy's verdict to a plan: whether a request is answered without a key, and when."""

from collections.abc import Callable

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.config.schema import Config
from agaa_tui.engine import clock
from agaa_tui.engine.approved_calls import ApprovedCalls
from agaa_tui.engine.entry import Entry
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.pacing import Pacing
from agaa_tui.engine.rulebook import Rulebook
from agaa_tui.engine.ticket import Plan, State, Ticket
from agaa_tui.model import Answer, Verdict
from agaa_tui.policy import judge

STAND_STILL = 0.25  # Seconds for which a subject that may still grow must stay the same.
NOT_JUDGED = "agaa-tui failed to judge this. The log has the details."
STUCK = "It is still there, or came back, after a click. Answer it again, or answer it in the IDE."
APPROVED = "You approved this call a moment ago, when the hook asked."
UNANSWERED_NOTE = (
    "The user has not answered in {minutes:g} minutes, so this was rejected. "
    "Do not try the same thing in another way. Go on with other work, and say what you left."
)


class Planner:
    """The engine's only caller of the policy. It gives each ticket its plan."""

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
        verdict = self._verdict(entry)
        if self._approved.claim(request, verdict, clock.now()):
            entry.approved_as = (entry.id, verdict)

    def plan(self, entry: Entry) -> None:
        if entry.ticket.is_open:
            entry.ticket.planned(self._plan_for(entry, self._verdict(entry)))

    def _plan_for(self, entry: Entry, verdict: Verdict) -> Plan:
        ticket, request, panel = entry.ticket, entry.ticket.request, entry.lane.panel
        if ticket.state is State.STUCK:
            return Plan(_asking(verdict, STUCK) if verdict.action in ("auto", "ask") else verdict)
        obstacle = ticket.trouble or self._gate.obstacle(panel.target, automatic=True)
        settled = ticket.shown_since + STAND_STILL if request.may_grow else 0.0
        is_approved = entry.approved_as and entry.approved_as == (entry.id, verdict)
        if is_approved and not obstacle and (once := request.choice("once")):
            return Plan(Verdict("auto", APPROVED, choice=once), Answer((once,)), settled, by="user")
        if verdict.action == "hold" and not obstacle:
            return _rejecting_later(ticket, verdict, self._config().limits.reject_held_after_minutes)
        if verdict.action != "auto" or verdict.choice is None:
            return Plan(verdict)
        pace = self._pacing.pace(request, ticket.since, clock.now())
        if pace.objection:
            return Plan(Verdict("hold", pace.objection))
        if obstacle:
            return Plan(_asking(verdict, obstacle))
        if request.kind == "expand" and any(each.request.kind != "expand" for each in panel.beside(ticket)):
            reason = "Expand waits until the other requests of this panel are answered."
            return Plan(_asking(verdict, reason), deferred=True)
        counts_down = pace.due > max(ticket.since, settled)
        return Plan(verdict, Answer((verdict.choice,)), max(pace.due, settled), counts_down=counts_down)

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
            entry.judged = (case, verdict)
        return entry.judged[1]


def _asking(verdict: Verdict, reason: str) -> Verdict:
    return replace(verdict, action="ask", reason=reason, rules=(), choice=None, mode=None)


def _rejecting_later(ticket: Ticket, verdict: Verdict, minutes: float) -> Plan:
    request, reject = ticket.request, ticket.request.choice("reject")
    # On these, the button that looks like a refusal is a guess, skips a question, or undoes finished work.
    is_risky = request.kind in ("unknown", "question", "quota") or (request.kind, request.source) == (
        "edit",
        "page",
    )
    if not minutes or reject is None or is_risky:
        return Plan(verdict)
    note = UNANSWERED_NOTE.format(minutes=minutes) if reject.takes_note else ""
    return Plan(verdict, Answer((reject,), note), ticket.since + 60 * minutes)
