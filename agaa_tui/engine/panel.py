"""Which requests wait in one target, in view or out of sight, as its reports come in. No I/O."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.engine.ticket import UNKNOWN_DELAY, State, Ticket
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


class _Opening(Struct):
    """What has happened since the open conversation was opened."""

    at: float = -math.inf
    drawn_at: float = math.inf  # From then on it shows all its cards. A bare wait says that it does not.
    dot_was_no_news: bool = False  # It had a dot, and has shown no request that is new to us.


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
        self.last_arrival = -math.inf
        self.finished_at: float | None = None
        self._opening = _Opening()
        self._switching_from, self._switching_until = "", -math.inf
        # All by conversation.
        self.titles: dict[str, str] = {}
        self.unreadable: dict[str, str] = {}  # Why a visit could not tell what waits.
        self._hidden: dict[str, dict[Ticket, bool]] = {}  # Out of sight; True if that accounts for a dot.
        self._dots: dict[str, float] = {}  # When its dot was last seen.

    def hidden(self) -> list[Ticket]:
        return [ticket for tickets in self._hidden.values() for ticket in tickets]

    def hidden_in(self, conversation: str) -> list[Ticket]:
        return list(self._hidden.get(conversation, ()))

    def is_shown(self, ticket: Ticket) -> bool:
        return self.shown.get(ticket.request.id) is ticket

    def is_hidden(self, ticket: Ticket) -> bool:
        return ticket in self._hidden.get(ticket.request.conversation, ())

    def beside(self, ticket: Ticket) -> list[Ticket]:
        """The tickets that are on the page whenever this one is, itself included."""
        return (
            list(self.shown.values())
            if self.is_shown(ticket)
            else self.hidden_in(ticket.request.conversation)
        )

    def is_listed(self, ticket: Ticket, now: float) -> bool:
        """A bare wait is not listed beside the hidden card that explains it."""
        is_explained = _is_bare_wait(ticket.request) and self._hides_a_card(ticket.request.conversation)
        return now >= ticket.listed_from and ticket.state is not State.CLOSED and not is_explained

    def has_finished(self, now: float) -> bool:
        """Edits can wait for review after the end, but an error that offers Retry is no end yet."""
        has_ended = self.finished_at is not None and now >= self.finished_at + FINISH_STANDS
        return has_ended and all(ticket.request.kind == "edit" for ticket in self.shown.values())

    def only_dots(self) -> list[Conversation]:
        """The conversations that wait in the background for something that we have not seen."""
        ids = dict.fromkeys((*(each.id for each in self.target.waiting), *self.unreadable))
        return [
            Conversation(each, self.titles.get(each, ""), self.unreadable.get(each, ""))
            for each in ids
            if each != self.target.conversation and not any(self._hidden.get(each, {}).values())
        ]

    def with_background(self) -> Target:
        """The target, with every conversation that is known to wait in its background."""
        waiting = {
            each: Conversation(each, self.titles.get(each, ""), next(iter(tickets)).request.subject)
            for each, tickets in self._hidden.items()
            if each != self.target.conversation
        } | {each.id: each for each in self.only_dots()}
        return replace(self.target, waiting=tuple(waiting.values()))

    def expect_switch(self, away_from: str, until: float) -> None:
        """We are opening another conversation, so requests that go meanwhile have not been answered."""
        self._switching_from, self._switching_until = away_from, until

    def take_report(self, target: Target, requests: tuple[Request, ...], now: float) -> Changes:
        before, self.target, changes = self.target, target, Changes()
        self.titles.update((each.id, each.title) for each in target.waiting)
        present = {request.id for request in requests}
        leaving = [self.shown.pop(each) for each in list(self.shown) if each not in present]
        new = [request for request in requests if request.id not in self.shown]
        waits_unexplained = self._waits_unexplained(requests)
        for ticket in leaving:
            self._part_with(ticket, before, new, waits_unexplained, now, changes)
        if before.conversation != target.conversation:
            self._switched(before, now, changes)
        elif target.activity not in ("done", "failed"):
            self.finished_at = None
        elif before.activity in ("working", "waiting"):
            self.finished_at = now
        for request in requests:
            self._take(request, now, before.state != target.state, changes)
        self._settle_hidden(new, now, changes)
        return changes

    def time_passed(self, now: float) -> Changes:
        changes, target = Changes(), self.target
        # A closed sidebar shows no dots, whatever waits.
        dots = [each.id for each in target.waiting] if target.can_return or target.waiting else self._dots
        self._dots.update(dict.fromkeys(dots, now))
        # A conversation whose dot has gone was answered elsewhere.
        for conversation in [each for each, seen in self._dots.items() if seen < now - DOT_GONE]:
            del self._dots[conversation]
            self.unreadable.pop(conversation, None)
            changes.dropped += self.forget(self.hidden_in(conversation))
        self._settle_hidden((), now, changes)
        return changes

    def forget(self, tickets: list[Ticket]) -> list[Ticket]:
        """Takes these out of the hidden tickets, and returns them."""
        for ticket in tickets:
            conversation = ticket.request.conversation
            del self._hidden[conversation][ticket]
            if not self._hidden[conversation]:
                del self._hidden[conversation]
        return tickets

    def _switched(self, before: Target, now: float, to: Changes) -> None:
        if before.surface and now >= self._opening.drawn_at:
            to.dropped += self.forget(self._not_shown_again(before.conversation))
        opened = self.target.conversation
        had_dot = any(each.id == opened for each in before.waiting)
        self._opening, self.finished_at = _Opening(now, now + REMOUNT, had_dot), None
        self.unreadable.pop(opened, None)
        self._dots.pop(opened, None)

    def _part_with(
        self, ticket: Ticket, before: Target, new: list[Request], waits: bool, now: float, to: Changes
    ) -> None:
        request, conversation = ticket.request, ticket.request.conversation
        has_left = conversation != self.target.conversation
        if ticket.state is State.CLOSED or (has_left and ticket.state is State.CLICKED):
            to.dropped.append(ticket)
        elif not (ticket.is_open or has_left):
            to.answered.append(ticket)
        elif request.may_hand_back or (_is_bare_wait(request) and not self.is_listed(ticket, now)):
            to.dropped.append(ticket)
        elif has_left and not conversation and likeness(request)[1:] in [likeness(each)[1:] for each in new]:
            to.dropped.append(ticket)  # The page has only now said which conversation this is.
        elif not has_left and now < self._switching_until and conversation != self._switching_from:
            to.dropped.append(ticket)  # The last conversation's card, which outstayed it for a moment.
        elif has_left or now < self._switching_until or (waits and request.kind not in ("unknown", "expand")):
            # An agent can go on while its edits or its plan wait, and then a dot means something new.
            blocks = request.kind not in ("edit", "plan") or before.activity == "waiting"
            self._hidden.setdefault(conversation, {})[ticket] = blocks or self._opening.dot_was_no_news
            to.changed.append(ticket)
        else:
            (to.dropped if _was_replaced(request, new) else to.answered).append(ticket)

    def _take(self, request: Request, now: float, state_changed: bool, to: Changes) -> None:
        ticket = self.shown.get(request.id)
        if ticket is None:
            self.last_arrival = now
            self._opening.drawn_at = math.inf if _is_bare_wait(request) else now + UNKNOWN_DELAY
            hidden = self._hidden.get(request.conversation, ())
            ticket = next((each for each in hidden if _is_same(each.request, request)), None)
            if ticket is None:
                self._opening.dot_was_no_news = False
                to.arrived.append(self.shown.setdefault(request.id, Ticket(request, now)))
                return
            self.forget([ticket])
            self.shown[request.id] = ticket
        elif ticket.request == request and not (state_changed or ticket.plan.deferred):
            return
        ticket.reported(request, now)
        to.changed.append(ticket)

    def _settle_hidden(self, new: Sequence[Request], now: float, to: Changes) -> None:
        """Closes the hidden tickets of the open conversation, once it no longer waits for them."""
        conversation = self.target.conversation
        is_drawn = self.target.surface and now >= max(self._opening.at + REMOUNT, self._switching_until)
        if conversation not in self._hidden or not is_drawn:
            return
        if not self._waits_unexplained([ticket.request for ticket in self.shown.values()]):
            to.dropped += self.forget(self._not_shown_again(conversation))
            for ticket in self.forget(self.hidden_in(conversation)):
                (to.dropped if _was_replaced(ticket.request, new) else to.answered).append(ticket)

    def _not_shown_again(self, conversation: str) -> list[Ticket]:
        return [ticket for ticket in self.hidden_in(conversation) if ticket.shown_since < self._opening.at]

    def _hides_a_card(self, conversation: str) -> bool:
        return not all(_is_bare_wait(ticket.request) for ticket in self._hidden.get(conversation, ()))

    def _waits_unexplained(self, requests: Sequence[Request]) -> bool:
        """A long list draws only what is near the screen, so a card can go while its request waits."""
        says_so = self.target.activity == "waiting" or bool(requests)
        return says_so and all(map(_is_bare_wait, requests))


def _is_same(hidden: Request, shown: Request) -> bool:
    return likeness(hidden) == likeness(shown) or (_is_bare_wait(hidden) and _is_bare_wait(shown))


def _was_replaced(request: Request, new: Iterable[Request]) -> bool:
    """True if it only gave way to another form of itself, which is no answer."""
    return any(
        request.kind in ("unknown", "expand")
        or each.kind == "unknown"
        or (each.doubt and each.heading == request.heading)  # The user edits the subject in the IDE.
        or (request.may_grow and each.subject != request.subject and each.subject.startswith(request.subject))
        or each.id.partition("+")[0] == request.id.partition("+")[0]  # A transcript has completed it.
        for each in new
    )
