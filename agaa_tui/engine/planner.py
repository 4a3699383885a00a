"""From the policy's verdict to a plan: whether a request is answered without a key, and when."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.api import Event
from agaa_tui.config.schema import Config
from agaa_tui.engine import clock
from agaa_tui.engine.approvals import ApprovedCalls
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.journal import Outcomes
from agaa_tui.engine.pacing import Pacing
from agaa_tui.engine.queue import Entry, Filed, Queue
from agaa_tui.engine.rulebook import Rulebook
from agaa_tui.engine.ticket import Plan, State, Ticket
from agaa_tui.model import Answer, Verdict
from agaa_tui.policy import judge
from agaa_tui.source import HandsBack
from agaa_tui.wording import pending_line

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
        queue: Queue,
        outcomes: Outcomes,
        events: Events,
        rulebook: Rulebook,
        gate: Gate,
        pacing: Pacing,
        approved: ApprovedCalls,
        config: Callable[[], Config],
    ) -> None:
        self._rulebook, self._gate, self._pacing = rulebook, gate, pacing
        self._approved, self._config = approved, config
        self._queue, self._outcomes, self._events = queue, outcomes, events
        self.on_due: Callable[[Entry], None] = lambda entry: None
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

    def take_up(self, filed: Filed) -> None:
        self._events.changed()
        for entry in (*filed.answered, *filed.dropped):
            with tasks.reporting("recording the end of a request"):
                self._set_timer(entry, None)
                self._outcomes.left(entry, answered=entry in filed.answered)
        for entry in filed.arrived:
            with tasks.reporting("taking in a request"):
                self._outcomes.arrived(entry)
                self.arrived(entry, filed.dropped)
        for entry in dict.fromkeys((*filed.changed, *filed.arrived)):
            self.review(entry)

    def review_all(self) -> None:
        for entry in list(self._queue.entries.values()):
            self.review(entry)
        self._events.changed()

    def review(self, entry: Entry) -> None:
        """Plans afresh, and starts the answer or the wait that follows."""
        if entry.ticket in self._queue.entries:
            with tasks.reporting("deciding about a request"):
                self._review(entry)
            self._events.changed()

    def _review(self, entry: Entry) -> None:
        ticket, panel, now = entry.ticket, entry.lane.panel, clock.now()
        in_view, responds = panel.is_shown(ticket), panel.target.state == "watching"
        if ticket.state is State.CLICKED and not in_view:  # The user left its conversation during our click.
            self._queue.forget(entry)
            return
        self._outcomes.write(entry, ticket.time_passed(now, window_responds=responds, in_view=in_view))
        self.plan(entry)
        if self._hands_back(entry):
            return
        if ticket.is_due(now) and in_view and not self._gate.dry_run:
            self.on_due(entry)
        self._set_timer(entry, ticket.next_wake(now))
        if panel.is_listed(ticket, now):
            self._announce(entry)

    def _hands_back(self, entry: Entry) -> bool:
        ticket, source = entry.ticket, entry.lane.source
        is_ours = ticket.plan.verdict.action in ("auto", "hold") or ticket.state is not State.WAITING
        if is_ours or not (ticket.request.may_hand_back and isinstance(source, HandsBack)):
            return False
        ticket.handed_back()
        source.hand_back(ticket.request)
        return True

    def _set_timer(self, entry: Entry, moment: float | None) -> None:
        if entry.timer:
            entry.timer.cancel()
        if moment is not None:
            # A loop may call a timer a little early.
            delay = max(moment - clock.now(), 0.001)
            entry.timer = tasks.later(delay, partial(self.review, entry), "deciding about a request")

    def _announce(self, entry: Entry) -> None:
        verdict = entry.ticket.plan.verdict
        news = (verdict.action, verdict.reason)
        if news != entry.announced:
            if verdict.action in ("hold", "muted") and news[:1] != entry.announced[:1]:
                self.count_hit(verdict)
            entry.announced = news
            self._events.emit(partial(self._pending_event, entry))

    def _pending_event(self, entry: Entry) -> Event:
        pending = self._queue.view(entry)
        return Event("pending", pending_line(pending, dry_run=self._gate.dry_run), (pending,))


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
