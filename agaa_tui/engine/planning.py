"""From the policy's verdict to a plan: whether a request is answered without a key, and when. No I/O."""

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.engine.pacing import Pace
from agaa_tui.engine.ticket import Plan, State, Ticket
from agaa_tui.model import Answer, Verdict

STAND_STILL = 0.25  # Seconds for which a subject that may still grow must stay the same.
STUCK = "It is still there, or came back, after a click. Answer it again, or answer it in the IDE."
APPROVED = "You approved this call a moment ago, when the hook asked."
UNANSWERED_NOTE = (
    "The user has not answered in {minutes:g} minutes, so this was rejected. "
    "Do not try the same thing in another way. Go on with other work, and say what you left."
)


class Circumstances(Struct, frozen=True, kw_only=True):
    """All that bears on a plan besides the ticket and the verdict."""

    obstacle: str = ""  # Why the gate lets no rule answer.
    pace: Pace = Pace()
    has_neighbours: bool = False  # Its panel shows a request that is not an Expand.
    approved_call: bool = False
    reject_held_after_minutes: float = 0.0


def plan_for(ticket: Ticket, verdict: Verdict, now: Circumstances) -> Plan:
    request = ticket.request
    if ticket.state is State.STUCK:
        return Plan(_asking(verdict, STUCK) if verdict.action in ("auto", "ask") else verdict)
    obstacle = ticket.trouble or now.obstacle
    settled = ticket.shown_since + STAND_STILL if request.may_grow else 0.0
    if now.approved_call and not obstacle and (once := request.choice("once")):
        return Plan(Verdict("auto", APPROVED, choice=once), Answer((once,)), settled, by="user")
    if verdict.action == "hold" and now.reject_held_after_minutes and not obstacle:
        return _rejecting_later(ticket, verdict, now.reject_held_after_minutes)
    if verdict.action != "auto" or verdict.choice is None:
        return Plan(verdict)
    if now.pace.objection:
        return Plan(Verdict("hold", now.pace.objection))
    if obstacle:
        return Plan(_asking(verdict, obstacle))
    if request.kind == "expand" and now.has_neighbours:
        reason = "Expand waits until the other requests of this panel are answered."
        return Plan(_asking(verdict, reason), deferred=True)
    counts_down = now.pace.due > max(ticket.since, settled)
    return Plan(verdict, Answer((verdict.choice,)), max(now.pace.due, settled), counts_down=counts_down)


def _asking(verdict: Verdict, reason: str) -> Verdict:
    return replace(verdict, action="ask", reason=reason, rules=(), choice=None, mode=None)


def _rejecting_later(ticket: Ticket, verdict: Verdict, minutes: float) -> Plan:
    reject = ticket.request.choice("reject")
    # On these, the button that looks like a refusal is a guess, or skips a question.
    if reject is None or ticket.request.kind in ("unknown", "question", "quota"):
        return Plan(verdict)
    note = UNANSWERED_NOTE.format(minutes=minutes) if reject.takes_note else ""
    return Plan(verdict, Answer((reject,), note), ticket.since + 60 * minutes)
