"""Keeps a ticket for every request on the pages, with the verdict that holds for it now."""

import asyncio
import logging
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from agaa_tui.engine.clicker import Clicker
from agaa_tui.engine.pacing import Pacing
from agaa_tui.engine.tickets import Panel, Ticket
from agaa_tui.engine.views import Event
from agaa_tui.engine.wording import pending_line
from agaa_tui.model import Request, Target, Verdict
from agaa_tui.policy.judge import judge

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine

log = logging.getLogger(__name__)

UNKNOWN_DELAY = 0.6  # Seconds. A panel says that it waits a moment before it shows what for.
REMOUNT = 3.0  # Seconds within which a reopened conversation shows its prompts again.
NOT_RESPONDING = "Not responding: it is still there after a click. Press it again, or answer in the IDE."


class Desk:
    def __init__(self, engine: "Engine") -> None:
        self.panels: dict[str, Panel] = {}
        self.pacing = Pacing(engine.config)
        self.clicker = Clicker(engine, self)
        self._engine = engine

    def tickets(self) -> Iterator[Ticket]:
        for panel in self.panels.values():
            yield from panel.tickets.values()

    def find(self, request_id: str) -> Ticket | None:
        return next((ticket for ticket in self.tickets() if ticket.request.id == request_id), None)

    def update(self, target: Target, requests: tuple[Request, ...]) -> None:
        panel = self.panels.get(target.id) or self.panels.setdefault(target.id, Panel(target))
        before, known = panel.target, panel.tickets
        panel.target, panel.tickets, panel.is_gone = target, {}, False
        changed, arrived = [], []
        for request in requests:
            if ticket := known.pop(request.id, None):
                if ticket.request != request or ticket.deferred or before.state != target.state:
                    ticket.request = request
                    changed.append(ticket)
            else:
                ticket = Ticket(request, time.time())
                arrived.append(ticket)
            panel.tickets[request.id] = ticket
        self._part_with(panel, before.conversation, known.values(), arrived)
        for ticket in arrived:
            self._welcome(panel, ticket)
        for ticket in (*changed, *arrived):
            self.review(ticket)

    def drop(self, target_id: str) -> None:
        if panel := self.panels.pop(target_id, None):
            for ticket in panel.tickets.values():
                self._see_off(ticket, answered=False)

    def _was_replaced(self, ticket: Ticket, arrived: list[Ticket]) -> bool:
        """True if it only gave way to another form of itself, which is no answer."""
        request, newcomers = ticket.request, [each.request for each in arrived]
        if ticket.row:
            if request.kind == "expand" and newcomers and all(new.kind == "expand" for new in newcomers):
                self.pacing.toggled(request)
            return False
        if request.kind in ("unknown", "expand"):
            return bool(newcomers)
        # A subject that the user is editing in the IDE is a new request with each key.
        return any(new.doubt and new.heading == request.heading for new in newcomers)

    def _see_off(self, ticket: Ticket, *, answered: bool) -> None:
        ticket.cancel_timer()
        ticket.left = "answered" if answered else "unseen"
        self.pacing.left(ticket.request, time.time(), answered=answered)
        self.clicker.conclude(ticket)

    def _part_with(self, panel: Panel, left: str, tickets: Iterable[Ticket], arrived: list[Ticket]) -> None:
        """`left` is the conversation that was open before this report."""
        has_switched, is_switching = left != panel.target.conversation, time.time() < panel.leaving_until
        for ticket in tickets:
            is_clicking, conversation = ticket.state == "clicking", ticket.request.conversation
            if has_switched or (is_switching and not is_clicking):
                if not is_clicking and (has_switched or conversation == panel.leaving):
                    panel.parked.setdefault(conversation, []).append(ticket)
                self._see_off(ticket, answered=False)
            else:
                self._see_off(ticket, answered=not self._was_replaced(ticket, arrived))
        if has_switched:
            panel.expected = panel.parked.pop(panel.target.conversation, [])
            asyncio.get_running_loop().call_later(REMOUNT, panel.expected.clear)

    def _welcome(self, panel: Panel, ticket: Ticket) -> None:
        panel.last_arrival = ticket.since
        if earlier := next((each for each in panel.expected if each.likeness == ticket.likeness), None):
            panel.expected.remove(earlier)
            ticket.since, ticket.pressed, ticket.trouble = earlier.since, earlier.pressed, earlier.trouble
            ticket.announced = earlier.announced
            return
        self.pacing.appeared(ticket.request, ticket.since)
        ticket.listed = ticket.request.kind != "unknown"

    def review_all(self) -> None:
        for ticket in list(self.tickets()):
            self.review(ticket)
        self._engine.changed()

    def review(self, ticket: Ticket) -> None:
        """Judges it afresh, and starts the click or the countdown that follows."""
        if ticket.left or self.clicker.is_busy_with(ticket):
            return
        ticket.cancel_timer()
        ticket.listed = ticket.listed or time.time() >= ticket.since + UNKNOWN_DELAY
        if self.decide(ticket):
            self.clicker.start(ticket)
        elif wake := ticket.due if ticket.listed else ticket.since + UNKNOWN_DELAY:
            delay = max(wake - time.time(), 0.001)
            ticket.timer = asyncio.get_running_loop().call_later(delay, self._wake, ticket)
        self._announce(ticket)

    def _wake(self, ticket: Ticket) -> None:
        self.review(ticket)
        self._engine.changed()

    def decide(self, ticket: Ticket) -> bool:
        """Sets the verdict and the state. True if a rule is to click now."""
        request, now = ticket.request, time.time()
        verdict = self._judge(ticket)
        ticket.state, ticket.due, ticket.deferred = "waiting", None, False
        if ticket.pressed or request.clicked:
            ticket.pressed, ticket.state = True, "not responding"
            if verdict.action in ("auto", "ask"):
                verdict = Verdict("ask", NOT_RESPONDING)
        elif verdict.action == "auto":
            pace = self.pacing.pace(request, ticket.since, now)
            if pace.objection:
                verdict = Verdict("hold", pace.objection)
            elif obstacle := ticket.trouble or self._engine.obstacle(request.target, automatic=True):
                verdict = Verdict("ask", obstacle)
            elif request.kind == "expand" and self._shows_other_prompts(request):
                ticket.deferred = True
                verdict = Verdict("ask", "Expand waits until the other prompts of this panel are answered.")
            elif pace.due > now:
                ticket.state, ticket.due = "countdown", pace.due
        ticket.verdict = verdict
        return verdict.action == "auto" and ticket.state == "waiting" and not self._engine.options.dry_run

    def rules_would_answer(self, ticket: Ticket) -> bool:
        if ticket.pressed or ticket.trouble or self._judge(ticket).action != "auto":
            return False
        return not self.pacing.pace(ticket.request, ticket.since, time.time()).objection

    def _judge(self, ticket: Ticket) -> Verdict:
        case = (ticket.request, self._engine.rulebook.in_force(), self._engine.context)
        try:
            if not ticket.judged or ticket.judged[0] != case:
                ticket.judged = (case, judge(*case))
            return ticket.judged[1]
        except Exception:
            # A fault of ours must neither click nor hide the request.
            log.exception("Could not judge a request")
            return Verdict("hold", "agaa-tui failed to judge this. The log has the details.")

    def _shows_other_prompts(self, request: Request) -> bool:
        return any(each.request.kind != "expand" for each in self.panels[request.target].tickets.values())

    def _announce(self, ticket: Ticket) -> None:
        news = (ticket.verdict.action, ticket.verdict.reason)
        if ticket.listed and news != ticket.announced:
            if ticket.verdict.action in ("hold", "muted") and news[:1] != ticket.announced[:1]:
                self._engine.rulebook.count_hits(ticket.verdict.rules)
            ticket.announced = news
            # After the click has been sent, which waits for no wording.
            asyncio.get_running_loop().call_soon(self._tell, ticket)

    def _tell(self, ticket: Ticket) -> None:
        pending = ticket.view()
        line = pending_line(pending, dry_run=self._engine.options.dry_run)
        self._engine.emit(Event("pending", line, pending=pending))
