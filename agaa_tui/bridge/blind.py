"""`--blind-commands` for one bridge: sends the accept commands over and over, only where CDP cannot help."""

import asyncio
import time
from collections.abc import Callable

from msgspec import Struct

from agaa_tui.api import Event, Extensible, Pending, Snapshot
from agaa_tui.bridge.addresses import Address
from agaa_tui.bridge.client import BridgeError, NoAnswer
from agaa_tui.bridge.extension_host import ExtensionHost
from agaa_tui.bridge.windows import lone_unknown, shows_held_command, was_answered, window_of
from agaa_tui.model import Decision, Refused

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
    """Sends to one window, and only while nothing that a person should see could be accepted."""

    def __init__(
        self,
        engine: Extensible,
        host: ExtensionHost,
        addresses: Callable[[], list[Address]],
        on_fault: Callable[[], None],
    ) -> None:
        self._engine, self._host, self._addresses, self._on_fault = engine, host, addresses, on_fault
        self._port_seen = time.monotonic()
        self._stretch: Stretch | None = None

    async def run(self) -> None:
        while True:
            started = time.monotonic()
            async with self._host.sending:
                fault = await self._round()
            if fault != self._host.blind_fault:
                self._host.blind_fault = fault
                self._on_fault()
            await asyncio.sleep(started + INTERVAL - time.monotonic())

    async def _round(self) -> str:
        """Returns what went wrong, if anything did."""
        try:
            due, pending = self._due()
            if self._stretch and not (due and self._continues(self._stretch, pending)):
                self._end(self._stretch)
            if not due:
                return ""
            if not self._stretch:
                await self._host.take_restore_point(automatic=True)
            client = self._host.connected()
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
        snapshot, ledger = self._engine.snapshot(), self._engine.outside_answers
        ports = {each.state for each in snapshot.endpoints if each.port}
        if ports & {"connected", "connecting"} or snapshot.status.connection == "connecting":
            self._port_seen = time.monotonic()
            pending = self._stuck_request(snapshot)
            return pending is not None and not ledger.refusal(pending.request.target, automatic=True), pending
        if time.monotonic() - self._port_seen < PORTLESS_FOR or self._host.unusable():
            return False, None
        # A window keeps its port for life. One that fell silent may still show the request that we held.
        if self._host.had_port or "silent" in ports:
            raise Refused("its debug port stopped answering, and a request may still wait there")
        return not ledger.refusal(None, automatic=True), None

    def _stuck_request(self, snapshot: Snapshot) -> Pending | None:
        window_id = window_of(self._host.address, self._addresses(), snapshot.targets)
        if window_id is None or self._host.unusable():
            return None
        pending = lone_unknown(window_id, snapshot.targets, snapshot.pending)
        if pending is None or time.time() - pending.since < UNKNOWN_FOR:
            return None
        return None if shows_held_command(pending.request, snapshot) else pending

    @staticmethod
    def _continues(stretch: Stretch, pending: Pending | None) -> bool:
        return stretch.pending == pending and time.monotonic() - stretch.started < ROW_EVERY

    def _begin(self, pending: Pending | None) -> Stretch:
        why = "its only request is not recognised" if pending else "no debug port is open"
        row = self._host.record("rule", pending, f"Sent every {INTERVAL * 1000:g} ms, as {why}.")
        self._engine.emit(Event("notice", f"Sending blind commands to {row.window}, as {why}."))
        if pending is None:
            self._host.complete(row, answered=False)  # Nothing will ever tell.
        return Stretch(pending, row, time.monotonic())

    def _end(self, stretch: Stretch) -> None:
        self._stretch = None
        if stretch.pending:
            self._host.complete(
                stretch.row, answered=stretch.ran and was_answered(stretch.pending, self._engine.snapshot())
            )
