"""Each transition of a request's state machine."""

import pytest
from msgspec.structs import replace

from agaa_tui.engine.ticket import Plan, State, Ticket
from agaa_tui.model import Answer, ClickResult, Decision, Refused, Request, Verdict
from tests.support.memory import REJECT, RUN

REQUEST = Request(id="1", kind="command", label="Run", subject="ls", choices=(RUN, REJECT))
ROW = Decision(time=0, window="", kind="command", label="Run", subject="ls", by="rule", outcome="unconfirmed")
YES, NO = Answer((RUN,)), Answer((REJECT,))

STEPS = {
    "send": lambda ticket: ticket.sent(ROW, automatic=True),
    "clicked": lambda ticket: ticket.replied(ClickResult("clicked"), 3),
    "lost": lambda ticket: ticket.replied(ClickResult("lost"), 3),
    "stale": lambda ticket: ticket.replied(ClickResult("stale"), 3),
    "goes": lambda ticket: ticket.left(answered=True),
    "window closes": lambda ticket: ticket.left(answered=False),
    "early": lambda ticket: ticket.time_passed(2, window_responds=True),
    "deadline": lambda ticket: ticket.time_passed(3, window_responds=True),
    "deadline asleep": lambda ticket: ticket.time_passed(3, window_responds=False),
    "page saw a click": lambda ticket: ticket.reported(replace(REQUEST, clicked=True), 1),
    "we fail": lambda ticket: ticket.failed(),
    "hand back": lambda ticket: ticket.handed_back(),
}


@pytest.mark.parametrize(
    ("steps", "state", "outcomes"),
    [
        ("goes", State.CLOSED, "external"),
        ("window closes", State.CLOSED, ""),
        ("hand back, goes", State.CLOSED, ""),
        ("page saw a click", State.STUCK, ""),
        ("send, deadline", State.SENDING, ""),
        ("send, clicked, early", State.CLICKED, ""),
        ("send, clicked, goes, goes", State.CLOSED, "confirmed"),
        ("send, goes, clicked", State.CLOSED, "confirmed"),
        ("send, goes, stale", State.CLOSED, "stale"),
        ("send, clicked, window closes", State.CLOSED, "unconfirmed"),
        ("send, clicked, deadline", State.STUCK, "unconfirmed"),
        ("send, clicked, deadline, send, stale", State.STUCK, "unconfirmed stale"),
        ("send, stale", State.WAITING, "stale"),
        ("send, page saw a click, stale", State.STUCK, "stale"),
        ("send, lost, goes", State.CLOSED, "unconfirmed"),
        ("send, lost, deadline asleep", State.NO_REPLY, ""),
        ("send, lost, deadline", State.WAITING, "stale"),
        ("send, lost, page saw a click, deadline", State.STUCK, "unconfirmed"),
        ("send, we fail", State.STUCK, "unconfirmed"),
    ],
)
def test_steps_lead_to_a_state_and_tell_the_history_once(steps, state, outcomes):
    ticket = Ticket(REQUEST, 0)
    endings = [STEPS[step](ticket) for step in steps.split(", ")]
    assert (ticket.state, [each.outcome for each in endings if each]) == (state, outcomes.split())


@pytest.mark.parametrize("steps", ["clicked", "send, send", "goes, send", "send, clicked, lost"])
def test_a_step_out_of_turn_is_an_error(steps):
    ticket = Ticket(REQUEST, 0)
    with pytest.raises(RuntimeError):
        for step in steps.split(", "):
            STEPS[step](ticket)


def test_a_rule_may_send_only_the_planned_answer_and_only_when_it_is_due():
    ticket = Ticket(REQUEST, 0)
    ticket.planned(Plan(Verdict("auto", ""), YES, due=2))
    for answer, now in ((YES, 1), (NO, 2)):
        with pytest.raises(Refused):
            ticket.check(answer, now, automatic=True)
    assert ticket.next_wake(1) == 2 and ticket.is_due(2)
    ticket.clicked_by_another()
    with pytest.raises(Refused):
        ticket.check(YES, 2, automatic=True)
