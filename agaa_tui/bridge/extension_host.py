"""One window's bridge as the engine uses it: sends the accept commands, with a row of history first."""

import asyncio
import time
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from agaa_tui.bridge.addresses import Address
from agaa_tui.bridge.client import BridgeError, Client
from agaa_tui.engine.views import Event, Pending
from agaa_tui.engine.wording import decision_line
from agaa_tui.model import Decider, Decision

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine

LABEL = "IDE accept commands"


class Peer:
    def __init__(self, engine: "Engine", address: Address) -> None:
        self.address = address
        self.client: Client | None = None
        self.commands: tuple[str, ...] = ()
        self.fault = "the bridge has not answered yet"  # Why there is no client.
        self.gone = False  # Its file is a leftover, although its process id is in use.
        self.had_port = False  # A debug port has shown us the IDE while this bridge ran.
        self.blind_fault = ""
        self.told: dict[str, Any] = {}
        self.sending = asyncio.Lock()
        self._engine = engine

    def unusable(self) -> str:
        if self.client is None:
            return self.fault
        return "" if self.commands else "this IDE has none of the accept commands"

    def connected(self) -> Client:
        if self.client is None:
            raise BridgeError(self.fault)
        return self.client

    def record(self, by: Decider, pending: Pending | None, reason: str) -> Decision:
        """Raises Refused, and then nothing may be sent."""
        decision = Decision(
            time=time.time(),
            window=pending.request.window if pending else self.address.window,
            workspace=next(iter(self.address.folders), ""),
            kind="unknown",
            label=LABEL,
            subject=pending.request.subject if pending else "whatever was waiting, unseen",
            by=by,
            rule="--blind-commands" if by == "rule" else "",
            choice=LABEL,
            role="other",
            outcome="unconfirmed",
            verdict="auto" if by == "rule" else "ask",
            reason=f"{reason} Unguarded: {', '.join(self.commands)}.",
        )
        row = self._engine.journal.record(decision)
        if pending and (ticket := self._engine.desk.find(pending.request.id)):
            ticket.bridged = True
        return row

    def complete(self, row: Decision, *, answered: bool) -> None:
        row = replace(row, outcome="confirmed" if answered else "unconfirmed")
        self._engine.journal.complete(row.id, row.outcome)
        self._engine.emit(Event("decision", decision_line(row), decision=row))
