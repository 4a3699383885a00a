"""Which requests wait in one target, in view or out of sight, as its reports come in. No I/O."""

import math

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.engine.ticket import State, Ticket
from agaa_tui.model import Conversation, Request, Target

# All in seconds.
REMOUNT = 3.0  # For a conversation that has been opened to show its requests again.
DOT_GONE = 3.0  # A sidebar that is being redrawn has no dots either.
FINISH_STANDS = 2.0  # A page can look finished between two steps.


class Changes(Struct):
    """What a report did to a panel's tickets."""

    arrived: list[Ticket] = []
    changed: list[Ticket] = []  # Also those that went out of sight or came back.
    answered: list[Ticket] = []
    dropped: list[Ticket] = []  # Gone without an answer, as far as we can tell.


def likeness(request: Request) -> tuple[object, ...]:
    """What stays the same when a page draws a request anew."""
    return (request.conversation, request.kind, request.subject, request.folder, request.access)


def _is_bare_wait(request: Request) -> bool:
    """The panel says that it waits, and shows nothing to answer."""
    return request.kind == "unknown" and not request.choices


class Panel:
    """A target with its tickets. A request that goes out of sight keeps its ticket, and still counts."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.shown: dict[str, Ticket] = {}  # By the request's id.
        self.hidden: list[Ticket] = []  # In another conversation, or scrolled out of this one.
        self.unreadable: dict[str, str] = {}  # By conversation: why a visit could not tell what waits.
        self.titles: dict[str, str] = {}  # By conversation, from the sidebar.
        self.last_arrival = -math.inf
        self.finished_at: float | None = None
        self._dots: dict[str, float] = {}  # By conversation: when its dot was last seen.
        self._opened_at = -math.inf
        self._switching_until = -math.inf

    def tickets(self) -> list[Ticket]:
        return [*self.shown.values(), *self.hidden]

    def is_shown(self, ticket: Ticket) -> bool:
        return self.shown.get(ticket.request.id) is ticket

    def hidden_in(self, conversation: str) -> list[Ticket]:
        return [ticket for ticket in self.hidden if ticket.request.conversation == conversation]

    def only_dots(self) -> list[Conversation]:
        """The conversations that wait in the background for something that we have not seen."""
        ids = dict.fromkeys((*(each.id for each in self.target.waiting), *self.unreadable))
        return [
            Conversation(each, self.titles.get(each, ""), self.unreadable.get(each, ""))
            for each in ids
            if each != self.target.conversation and not self.hidden_in(each)
        ]

    def expect_switch(self, until: float) -> None:
        """We are opening another conversation, so requests that go meanwhile have not been answered."""
        self._switching_until = until

    def take_report(self, target: Target, requests: tuple[Request, ...], now: float) -> Changes:
        before, self.target, changes = self.target, target, Changes()
        has_switched = before.conversation != target.conversation
        if has_switched:
            self._opened_at, self.finished_at = now, None
            self.unreadable.pop(target.conversation, None)
            self._dots.pop(target.conversation, None)
        elif target.activity not in ("done", "failed"):
            self.finished_at = None
        elif before.activity in ("working", "waiting"):
            self.finished_at = now
        self.titles.update((each.id, each.title) for each in target.waiting)

        present = {request.id for request in requests}
        leaving = [self.shown.pop(each) for each in list(self.shown) if each not in present]
        new = [request for request in requests if request.id not in self.shown]
        for ticket in leaving:
            self._part_with(ticket, requests, new, has_switched or now < self._switching_until, changes)
        for request in requests:
            self._take(request, now, before.state != target.state, changes)
        self._settle_hidden(now, changes)
        return changes

    def time_passed(self, now: float) -> Changes:
        changes = Changes()
        self._dots.update((each.id, now) for each in self.target.waiting)
        # A conversation whose dot has gone was answered elsewhere.
        for conversation in [each for each, seen in self._dots.items() if seen < now - DOT_GONE]:
            del self._dots[conversation]
            self.unreadable.pop(conversation, None)
            self.forget(self.hidden_in(conversation), changes.dropped)
        self._settle_hidden(now, changes)
        return changes

    def has_finished(self, now: float) -> bool:
        return self.finished_at is not None and now >= self.finished_at + FINISH_STANDS and not self.shown

    def forget(self, tickets: list[Ticket], into: list[Ticket]) -> None:
        self.hidden = [ticket for ticket in self.hidden if ticket not in tickets]
        into += tickets

    def with_background(self) -> Target:
        """The target, with every conversation that is known to wait in its background."""
        hidden = {ticket.request.conversation: ticket.request.subject for ticket in reversed(self.hidden)}
        hidden.pop(self.target.conversation, None)
        known = [Conversation(each, self.titles.get(each, ""), note) for each, note in hidden.items()]
        return replace(self.target, waiting=(*known, *self.only_dots()))

    def _part_with(
        self, ticket: Ticket, requests: tuple[Request, ...], new: list[Request], switched: bool, to: Changes
    ) -> None:
        request = ticket.request
        if not ticket.is_open:
            # After our own click the request is expected to go, but not with its whole conversation.
            (to.answered if request.conversation == self.target.conversation else to.dropped).append(ticket)
        elif request.source == "hook" or (
            _is_bare_wait(request) and (switched or self.hidden_in(request.conversation))
        ):
            to.dropped.append(ticket)
        elif switched or (request.kind not in ("unknown", "expand") and self._waits_unexplained(requests)):
            self.hidden.append(ticket)
            to.changed.append(ticket)
        else:
            (to.dropped if _was_replaced(request, new) else to.answered).append(ticket)

    def _waits_unexplained(self, requests: tuple[Request, ...]) -> bool:
        """A long list draws only what is near the screen, so a card can go while its request waits."""
        says_so = self.target.activity == "waiting" or bool(requests)
        return says_so and all(map(_is_bare_wait, requests))

    def _take(self, request: Request, now: float, state_changed: bool, to: Changes) -> None:
        ticket = self.shown.get(request.id)
        if ticket is None:
            self.last_arrival = now
            ticket = next((each for each in self.hidden if likeness(each.request) == likeness(request)), None)
            if ticket is None:
                to.arrived.append(self.shown.setdefault(request.id, Ticket(request, now)))
                return
            self.hidden.remove(ticket)
            self.shown[request.id] = ticket
        elif ticket.request == request and not (state_changed or ticket.plan.deferred):
            return
        ticket.reported(request, now)
        to.changed.append(ticket)

    def _settle_hidden(self, now: float, to: Changes) -> None:
        """Closes the hidden tickets of the open conversation, once it no longer waits for them."""
        missing = self.hidden_in(self.target.conversation) if self.target.surface else []
        if not missing or now < max(self._opened_at + REMOUNT, self._switching_until):
            return
        if not self._waits_unexplained(tuple(ticket.request for ticket in self.shown.values())):
            seen_here = [ticket for ticket in missing if ticket.shown_since >= self._opened_at]
            self.forget(seen_here, to.answered)
            self.forget([ticket for ticket in missing if ticket not in seen_here], to.dropped)

    def is_listed(self, ticket: Ticket, now: float) -> bool:
        """A panel's bare word that it waits is not listed beside the hidden request that explains it."""
        is_explained = _is_bare_wait(ticket.request) and self.hidden_in(ticket.request.conversation)
        return now >= ticket.listed_from and ticket.state is not State.CLOSED and not is_explained


def _was_replaced(request: Request, new: list[Request]) -> bool:
    """True if it only gave way to another form of itself, which is no answer."""
    if request.kind in ("unknown", "expand"):
        return bool(new)
    return any(
        each.kind == "unknown"
        or (each.doubt and each.heading == request.heading)  # The user edits the subject in the IDE.
        or (request.may_grow and each.subject != request.subject and each.subject.startswith(request.subject))
        or each.id.partition("+")[0] == request.id.partition("+")[0]  # A transcript has completed it.
        for each in new
    )
