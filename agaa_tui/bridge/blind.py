"""`--blind-commands` for one bridge: sends the accept commands over and over, only where CDP cannot help."""

import asyncio
import time
from typing import TYPE_CHECKING

from msgspec import Struct

from agaa_tui.bridge.client import BridgeError, NoAnswer
from agaa_tui.bridge.extension_host import Peer
from agaa_tui.bridge.windows import lone_unknown
from agaa_tui.engine.views import Event, Pending, Refused
from agaa_tui.model import Decision

if TYPE_CHECKING:
    from agaa_tui.bridge.link import BridgeLink
    from agaa_tui.engine.core import Engine

INTERVAL = 0.5
UNKNOWN_FOR = 1.0
PORTLESS_FOR = 2.5  # A window that has just opened may have a port that discovery is yet to try.
ROW_EVERY = 600.0


class Stretch(Struct):
    """Rounds of commands that share a row of history: those for one request, or for want of a port."""

    pending: Pending | None
    row: Decision
    started: float
    ran: bool = False


class BlindSender:
    def __init__(self, engine: "Engine", link: "BridgeLink", peer: Peer) -> None:
        self._engine, self._link, self._peer = engine, link, peer
        self._port_seen = time.monotonic()
        self._stretch: Stretch | None = None

    async def run(self) -> None:
        while True:
            started = time.monotonic()
            async with self._peer.sending:
                fault = await self._round()
            if fault != self._peer.blind_fault:
                self._peer.blind_fault = fault
                self._engine.changed()
            await asyncio.sleep(started + INTERVAL - time.monotonic())

    async def _round(self) -> str:
        """Returns what went wrong, if anything did."""
        try:
            due, pending = self._due()
            if self._stretch and not (due and self._continues(self._stretch, pending)):
                self._end(self._stretch)
            if not due:
                return ""
            client = self._peer.connected()
            await client.claim(portless=pending is None)
            # From this look to the write nothing else runs, so no request can arrive unnoticed.
            if self._due() != (True, pending):
                return ""
            stretch = self._stretch = self._stretch or self._begin(pending)
            try:
                await client.accept(blind=True)
            except NoAnswer:
                stretch.ran = True
                raise
            stretch.ran = True
        except (BridgeError, Refused) as error:
            return str(error)
        return ""

    def _due(self) -> tuple[bool, Pending | None]:
        """Whether to send now, and for which request: none without a debug port."""
        engine = self._engine
        if engine.status().connection != "disconnected":
            self._port_seen = time.monotonic()
            pending = self._stuck_request()
            return pending is not None and not engine.click_blocker(pending.request.target, True), pending
        if time.monotonic() - self._port_seen < PORTLESS_FOR or self._peer.unusable():
            return False, None
        # A window keeps its port for life. One that fell silent may still show the request that we held.
        if self._peer.had_port:
            raise Refused("its debug port stopped answering, and a request may still wait there")
        return not engine.click_blocker(None, True), None

    def _stuck_request(self) -> Pending | None:
        window_id = self._link.window_of(self._peer)
        if window_id is None or self._peer.unusable():
            return None
        pending = lone_unknown(window_id, self._engine.targets(), self._engine.pending())
        return pending if pending and time.time() - pending.since >= UNKNOWN_FOR else None

    @staticmethod
    def _continues(stretch: Stretch, pending: Pending | None) -> bool:
        return stretch.pending == pending and time.monotonic() - stretch.started < ROW_EVERY

    def _begin(self, pending: Pending | None) -> Stretch:
        why = "its only request is not recognised" if pending else "no debug port is open"
        row = self._peer.record("rule", pending, f"Sent every {INTERVAL * 1000:g} ms, as {why}.")
        self._engine.emit(Event("notice", f"Sending blind commands to {row.window}, as {why}."))
        if pending is None:
            self._peer.complete(row, answered=False)  # Nothing will ever tell.
        return Stretch(pending, row, time.monotonic())

    def _end(self, stretch: Stretch) -> None:
        self._stretch = None
        if stretch.pending:
            self._peer.complete(
                stretch.row, answered=stretch.ran and self._link.was_answered(stretch.pending)
            )
