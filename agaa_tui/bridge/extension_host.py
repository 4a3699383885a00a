"""One window's bridge as the engine uses it: sends the accept commands, with a row of history first."""

import asyncio
import time
from typing import Any

from agaa_tui.api import OutsideAnswers, Pending
from agaa_tui.bridge.addresses import Address
from agaa_tui.bridge.client import BridgeError, Client
from agaa_tui.model import Decider, Decision, Request

LABEL = "IDE accept commands"


class ExtensionHost:
    """The extension in one IDE window, and what we know of it."""

    def __init__(self, ledger: OutsideAnswers, address: Address) -> None:
        self.address = address
        self.client: Client | None = None
        self.commands: tuple[str, ...] = ()
        self.fault = "the bridge has not answered yet"  # Why there is no client.
        self.gone = False  # Its file is a leftover, although its process id is in use.
        self.had_port = False  # A debug port has shown us the IDE while this bridge ran.
        self.blind_fault = ""
        self.told: dict[str, Any] = {}
        self.sending = asyncio.Lock()
        self._ledger = ledger

    def unusable(self) -> str:
        if self.client is None:
            return self.fault
        return "" if self.commands else "this IDE has none of the accept commands"

    def connected(self) -> Client:
        if self.client is None:
            raise BridgeError(self.fault)
        return self.client

    def _as_request(self) -> Request:
        first, *others = self.address.folders or ("",)
        return Request(kind="unknown", label=LABEL, subject="", workspace=first, other_folders=tuple(others))

    async def take_restore_point(self, *, automatic: bool) -> str:
        return await self._ledger.take_restore_point(self._as_request(), automatic=automatic)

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
            via="bridge" if by == "user" else "",
        )
        return self._ledger.record(decision, pending.id if pending else None, self._as_request())

    def complete(self, row: Decision, *, answered: bool) -> None:
        self._ledger.complete(row, answered=answered)
