"""The life of one request, as a state machine without I/O. Time is monotonic seconds, passed in."""

import enum
import math

from msgspec import Struct

from agaa_tui.model import (
    HAND_BACK,
    Answer,
    ClickResult,
    Decider,
    Decision,
    Outcome,
    Refused,
    Request,
    Verdict,
)

MOST_MISSES = 3  # Automatic answers that provably came too late, before a person is asked.
UNKNOWN_DELAY = 0.6  # A panel says that it waits a moment before it shows what for.
GONE = "That request has changed or gone, so nothing was answered."
STAYED = "The prompt stayed after the click."
UNSEEN = "The window did not show what became of the click."


class State(enum.Enum):
    WAITING = enum.auto()  # No answer of ours has reached it. The only state in which a rule may answer.
    SENDING = enum.auto()  # Its history row is written, and the source has yet to reply.
    CLICKED = enum.auto()  # The source took the answer, and the request should go at any moment.
    NO_REPLY = enum.auto()  # The source never replied. Its next report tells whether the answer arrived.
    STUCK = enum.auto()  # It is still there after an answer, so only a person may try again.
    CLOSED = enum.auto()


class Plan(Struct, frozen=True):
    """What is to happen to a request as things stand, and the verdict that the user is shown."""

    verdict: Verdict
    answer: Answer | None = None  # What is sent without a key, once `due` has come.
    due: float = 0.0
    by: Decider = "rule"  # "user" if they approved this very call a moment ago, and "ide" to hand back.
    counts_down: bool = False  # The wait until `due` is long enough to show.
    deferred: bool = False  # It waits for another request, and not for a person.

    @property
    def is_our_own_work(self) -> bool:
        """It is still being judged, or on its way back to Antigravity. Neither is news to the user."""
        return self.verdict.needs_facts or self.answer == HAND_BACK


class Ending(Struct, frozen=True):
    """What the history must be told. There is no row yet if the request went without an answer of ours."""

    row: Decision | None
    outcome: Outcome
    reason: str = ""


class _Attempt(Struct):
    row: Decision
    automatic: bool
    state_before: State
    deadline: float = math.inf  # For the request to go, or for a lost answer to arrive.
    left_as_answered: bool | None = None  # Set if the request went before the source replied.


class Ticket:
    """One request from its arrival to its end. Only these methods change it, and each is one transition."""

    def __init__(self, request: Request, now: float) -> None:
        self.request = request
        self.since = self.shown_since = now
        self.listed_from = (
            now + UNKNOWN_DELAY if request.kind == "unknown" and not request.may_hand_back else now
        )
        self.state = State.STUCK if request.clicked else State.WAITING
        self.plan = Plan(Verdict("ask", "It has not been judged yet."))
        self.trouble = ""  # Why a rule's answer failed, and is not tried again.
        self._misses = 0
        self._attempt: _Attempt | None = None

    @property
    def is_open(self) -> bool:
        """It still waits, and no answer to it is under way."""
        return self.state in (State.WAITING, State.STUCK)

    @property
    def needs_person(self) -> bool:
        plan, is_ours = self.plan, self.plan.deferred or self.plan.is_our_own_work
        return self.is_open and not is_ours and plan.verdict.action in ("ask", "hold")

    def is_due(self, now: float) -> bool:
        return self.state is State.WAITING and self.plan.answer is not None and self.plan.due <= now

    def next_wake(self, now: float) -> float | None:
        """When time alone will next change something."""
        moments = (self.listed_from, self._attempt.deadline if self._attempt else self.plan.due)
        return min((moment for moment in moments if now < moment < math.inf), default=None)

    # What the source reports

    def reported(self, request: Request, now: float) -> None:
        """The same request again, perhaps drawn anew under another id."""
        if request.id != self.request.id:
            self.shown_since = now
        self.request = request
        if request.clicked:
            self.clicked_by_another()

    def clicked_by_another(self) -> None:
        if self.state is State.WAITING:
            self.state = State.STUCK

    def left(self, *, answered: bool) -> Ending | None:
        """It is no longer reported. `answered` is False if, say, its window closed."""
        before, attempt = self.state, self._attempt
        if before is State.SENDING and attempt:
            attempt.left_as_answered = answered
            return None
        self.state, self._attempt = State.CLOSED, None
        if attempt is None:
            return Ending(None, "external") if answered and before is not State.CLOSED else None
        if before is State.CLICKED and answered:
            return Ending(attempt.row, "confirmed")
        return Ending(attempt.row, "unconfirmed", UNSEEN)

    # Answering

    def planned(self, plan: Plan) -> None:
        if self.is_open:
            self.plan = plan

    def handed_back(self) -> None:
        """For a call that changes nothing, of which the history is not told."""
        if self.state is State.WAITING:
            self.state = State.CLOSED

    def check(self, answer: Answer, now: float, *, automatic: bool, confirmed: bool = False) -> None:
        """Raises Refused unless this answer may be sent now."""
        if not self.is_open:
            raise Refused(GONE if self.state is State.CLOSED else "That request is already being answered.")
        if not (answer.choices or automatic) or not set(answer.choices) <= set(self.request.choices):
            raise Refused("That request does not offer this choice.")
        if automatic and not (self.is_due(now) and answer == self.plan.answer):
            raise Refused("No rule gives that answer now.")
        if self.plan.verdict.needs_facts and not answer.rejects:
            raise Refused("That request is still being judged.")
        if self.plan.verdict.action == "hold" and not (automatic or confirmed or answer.rejects):
            raise Refused(f"This request is held, and needs your confirmation: {self.plan.verdict.reason}")

    def sent(self, row: Decision, *, automatic: bool) -> None:
        """Follows `check` and the writing of `row`, with nothing in between."""
        if not self.is_open:
            raise RuntimeError(f"an answer was sent in the state {self.state.name}")
        self._attempt, self.state = _Attempt(row, automatic, self.state), State.SENDING

    def replied(self, result: ClickResult, deadline: float) -> Ending | None:
        attempt = self._attempt
        if self.state is not State.SENDING or attempt is None:
            raise RuntimeError(f"a reply came in the state {self.state.name}")
        if result.state not in ("clicked", "lost"):
            return self._missed(attempt, result)
        self.state = State.CLICKED if result.state == "clicked" else State.NO_REPLY
        attempt.deadline = deadline
        return None if attempt.left_as_answered is None else self.left(answered=attempt.left_as_answered)

    def time_passed(self, now: float, *, window_responds: bool, in_view: bool = True) -> Ending | None:
        attempt = self._attempt
        if attempt is None or now < attempt.deadline:
            return None
        if self.state is State.CLICKED or (window_responds and self.request.clicked):
            return self._end(attempt, State.STUCK, "unconfirmed", STAYED)
        if not in_view:
            return self._end(attempt, State.STUCK, "unconfirmed", UNSEEN)
        if window_responds:
            return self._missed(attempt, ClickResult("late", "the window woke too late"))
        return None

    def is_overdue(self, now: float) -> bool:
        return self._attempt is not None and self._attempt.deadline <= now

    def failed(self) -> Ending | None:
        """A fault of ours, after which nobody knows whether an answer under way arrived."""
        self.trouble = "agaa-tui failed while it answered this. Answer it yourself."
        if self._attempt is None:
            return None
        return self._end(self._attempt, State.STUCK, "unconfirmed", "agaa-tui failed during the click.")

    def _missed(self, attempt: _Attempt, result: ClickResult) -> Ending:
        if attempt.automatic:
            self._misses += 1
            if result.state != "late" or self._misses >= MOST_MISSES:
                self.trouble = f"A rule could not answer it, because {result.reason}."
        state = State.STUCK if self.request.clicked else attempt.state_before
        return self._end(attempt, state, "stale", f"Nothing was answered, because {result.reason}.")

    def _end(self, attempt: _Attempt, state: State, outcome: Outcome, reason: str) -> Ending:
        self.state = state if attempt.left_as_answered is None else State.CLOSED
        self._attempt, self.plan = None, Plan(self.plan.verdict)
        return Ending(attempt.row, outcome, reason)
