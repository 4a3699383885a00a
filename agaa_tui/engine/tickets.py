"""The engine's own, changing record of each panel and of each request in it."""

import asyncio
import math
from dataclasses import dataclass, field
from typing import Literal

from agaa_tui.engine.views import Pending
from agaa_tui.model import Conversation, Decision, Request, Target, Verdict


@dataclass(eq=False)
class Ticket:
    request: Request
    since: float
    verdict: Verdict = field(default_factory=lambda: Verdict("ask", ""))
    # The policy's own verdict, with the request, rules and context for which it holds.
    judged: tuple[object, Verdict] | None = None
    state: Literal["waiting", "countdown", "clicking", "not responding"] = "waiting"
    due: float | None = None
    listed: bool = True  # An unknown request is not, until it has outlasted a render.
    deferred: bool = False  # It waits for another prompt, and not for a person.
    pressed: bool = False  # A click may have reached it, so only a person may press it again.
    bridged: bool = False  # The bridge's commands were sent for it, and have the row of history.
    trouble: str = ""  # Why an automatic click gave no answer and is not tried again.
    misses: int = 0
    row: Decision | None = None  # The history row of a click whose outcome is open.
    click: Literal["", "sent", "landed", "lost"] = ""
    left: Literal["", "answered", "unseen"] = ""  # How it left the page.
    announced: tuple[str, ...] = ()
    timer: asyncio.TimerHandle | None = None

    @property
    def needs_person(self) -> bool:
        is_idle = self.listed and not self.deferred and self.state != "clicking"
        return is_idle and self.verdict.action in ("ask", "hold")

    @property
    def likeness(self) -> tuple[str, ...]:
        """What stays the same when the page mounts it anew, or another instance sees it."""
        request = self.request
        return (request.target, request.conversation, request.kind, request.subject)

    def cancel_timer(self) -> None:
        if self.timer:
            self.timer.cancel()
            self.timer = None

    def view(self) -> Pending:
        return Pending(self.request, self.verdict, self.state, self.since, self.due)


@dataclass
class Leftover:
    """What a visit to a conversation could not answer."""

    conversation: Conversation
    again_at: float = math.inf
    is_puzzle: bool = False  # It waits, and no request tells for what.


@dataclass(eq=False)
class Panel:
    target: Target
    tickets: dict[str, Ticket] = field(default_factory=dict)
    last_arrival: float = 0.0
    # By conversation: what waited when another was opened, what our visit left, and when a dot was last seen.
    parked: dict[str, list[Ticket]] = field(default_factory=dict)
    leftovers: dict[str, Leftover] = field(default_factory=dict)
    dots: dict[str, float] = field(default_factory=dict)
    last_visits: dict[str, float] = field(default_factory=dict)
    expected: list[Ticket] = field(default_factory=list)  # Parked in the conversation that has just opened.
    # The conversation that a visit is switching from. Prompts that go meanwhile have not been answered.
    leaving: str = ""
    leaving_until: float = 0.0
    is_gone: bool = False  # Kept for a visit only, since a switch may rebuild the whole page.
    # One click at a time, so that each is judged on the page as the last one left it.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
