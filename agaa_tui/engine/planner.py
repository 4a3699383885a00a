"""From a verdict to a plan: whether a request is answered without a key, and when."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.api import Event
from agaa_tui.config.schema import Config
from agaa_tui.engine import clock
from agaa_tui.engine.approvals import ApprovedCalls, Exceptions
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.journal import Outcomes
from agaa_tui.engine.judging import Judging
from agaa_tui.engine.pacing import Pacing
from agaa_tui.engine.queue import Entry, Filed, Queue
from agaa_tui.engine.rulebook import Rulebook
from agaa_tui.engine.ticket import Plan, State, Ticket
from agaa_tui.model import HAND_BACK, Answer, Verdict
from agaa_tui.wording import pending_line

STAND_STILL = 0.25  # Seconds for which a subject that may still grow must stay the same.
STUCK = "It is still there, or came back, after a click. Answer it again, or answer it in the IDE."
APPROVED = "You approved this call a moment ago, when the hook asked."
LEFT_TO_ANTIGRAVITY = "Nothing holds or allows it, so Antigravity decides."
UNANSWERED_NOTE = (
    "The user has not answered in {minutes:g} minutes, so this was rejected. "
    "Do not try the same thing in another way. Go on with other work, and say what you left."
)


class Planner:
    """Reviews a request whenever anything that bears on it changes, and gives its ticket a plan."""

    def __init__(
        self,
        queue: Queue,
        judging: Judging,
        rulebook: Rulebook,
        gate: Gate,
        pacing: Pacing,
        outcomes: Outcomes,
        events: Events,
        config: Callable[[], Config],
    ) -> None:
        self.on_due: Callable[[Entry], None] = lambda entry: None
        self.approved, self.exceptions = ApprovedCalls(), Exceptions(events)
        self._queue, self._judging, self._rulebook, self._gate = queue, judging, rulebook, gate
        self._pacing, self._outcomes, self._events, self._config = pacing, outcomes, events, config

    def take_up(self, filed: Filed) -> None:
        self._events.changed()
        for entries, answered in ((filed.answered, True), (filed.dropped, False)):
            for entry in entries:
                with tasks.reporting("recording the end of a request"):
                    self._set_timer(entry, None)
                    self._outcomes.left(entry, answered=answered)
        replaced = [each.ticket.plan.verdict for each in filed.dropped]
        for entry in filed.arrived:
            with tasks.reporting("taking in a request"):
                self._outcomes.arrived(entry)
                if entry.ticket.request.kind == "unknown":
                    entry.earlier_hold = next((each.reason for each in replaced if each.action == "hold"), "")
                self.approved.claim(entry, self._rulebook.context.home, clock.now())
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

    def plan(self, entry: Entry) -> None:
        if entry.ticket.is_open:
            verdict = self._judging.verdict(entry)
            if entry.earlier_hold and verdict.action != "hold":
                verdict = replace(_asking(verdict, entry.earlier_hold), action="hold")
            entry.ticket.planned(
                self._plan_for(entry, self.exceptions.applied(entry.ticket.request, verdict))
            )

    def count_hit(self, entry: Entry, verdict: Verdict) -> None:
        self._rulebook.count_hit(verdict)
        self.exceptions.count_hit(entry.ticket.request, verdict)

    def _review(self, entry: Entry) -> None:
        ticket, panel, now = entry.ticket, entry.lane.panel, clock.now()
        in_view, responds = panel.is_shown(ticket), panel.target.state == "watching"
        if ticket.state is State.CLICKED and not in_view:  # The user left its conversation during our click.
            self._queue.forget(entry)
            return
        self._outcomes.write(entry, ticket.time_passed(now, window_responds=responds, in_view=in_view))
        self.plan(entry)
        if ticket.is_due(now) and in_view and not self._gate.dry_run:
            self.on_due(entry)
        self._set_timer(entry, entry.next_wake(now))
        if panel.is_listed(ticket, now) and not ticket.plan.is_our_own_work:
            self._announce(entry)

    def _plan_for(self, entry: Entry, verdict: Verdict) -> Plan:
        ticket, request, panel = entry.ticket, entry.ticket.request, entry.lane.panel
        if verdict.needs_facts:
            return Plan(_asking(verdict, verdict.reason) if verdict.action == "auto" else verdict)
        if ticket.state is State.STUCK:
            return Plan(_asking(verdict, STUCK) if verdict.action in ("auto", "ask") else verdict)
        obstacle = ticket.trouble or self._gate.obstacle(
            panel.target, automatic=True, brakes=not entry.only_looks
        )
        if verdict.action == "hold" and not (obstacle or entry.is_approved(verdict)):
            return _rejecting_later(ticket, verdict, self._config().limits.reject_held_after_minutes)
        obstacle = obstacle or entry.no_restore_point
        settled = ticket.shown_since + STAND_STILL if request.may_grow else 0.0
        if entry.is_approved(verdict) and not obstacle and (once := request.choice("once")):
            approved = replace(_asking(verdict, APPROVED), action="auto", choice=once, findings=())
            return Plan(approved, Answer((once,)), settled, by="user")
        if request.may_hand_back and verdict.action != "hold" and (obstacle or verdict.action != "auto"):
            return self._for_a_call(entry, verdict, obstacle)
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

    def _for_a_call(self, entry: Entry, verdict: Verdict, obstacle: str) -> Plan:
        """For one that is neither held nor approved. Antigravity may well run it unasked."""
        is_manual = not self._rulebook.asks_about_every_call
        if entry.only_looks or (is_manual and not obstacle):
            return Plan(_asking(verdict, LEFT_TO_ANTIGRAVITY), HAND_BACK, by="ide")
        waits_for_the_obstacle = verdict.action == "auto" or (is_manual and verdict.action == "ask")
        return Plan(_asking(verdict, obstacle) if waits_for_the_obstacle else verdict)

    def _set_timer(self, entry: Entry, moment: float | None) -> None:
        if entry.timer:
            entry.timer.cancel()
        if moment is not None:
            # A loop may call a timer a little early.
            delay = max(moment - clock.now(), 0.001)
            entry.timer = tasks.later(delay, partial(self.review, entry), "deciding about a request")

    def _announce(self, entry: Entry) -> None:
        verdict = entry.ticket.plan.verdict
        news = (verdict.action, verdict.reason, entry.id)
        if news != entry.announced:
            if verdict.action in ("hold", "muted") and news[:1] != entry.announced[:1]:
                self._rulebook.count_hit(verdict)
            entry.announced = news
            self._events.emit(partial(self._pending_event, entry))

    def _pending_event(self, entry: Entry) -> Event:
        pending = self._queue.view(entry)
        return Event("pending", pending_line(pending, dry_run=self._gate.dry_run), (pending,))


def _asking(verdict: Verdict, reason: str) -> Verdict:
    return replace(verdict, action="ask", reason=reason, rules=(), choice=None, mode=None)


def _rejecting_later(ticket: Ticket, verdict: Verdict, minutes: float) -> Plan:
    request, reject = ticket.request, ticket.request.choice("reject")
    # On these cards, what looks like a refusal is a guess, skips a question, or undoes finished work.
    is_risky = request.kind in ("unknown", "question", "quota", "edit") and not request.may_hand_back
    if not minutes or reject is None or is_risky:
        return Plan(verdict)
    note = UNANSWERED_NOTE.format(minutes=minutes) if reject.takes_note else ""
    return Plan(verdict, Answer((reject,), note), ticket.since + 60 * minutes)
