"""The engine's side of the optional bridge: one connection to each IDE window that runs the extension."""

import asyncio
import contextlib
import time
from typing import TYPE_CHECKING, Any

from agaa_tui.bridge.addresses import Address, live_addresses
from agaa_tui.bridge.blind import BlindSender
from agaa_tui.bridge.client import BridgeError, Client, Gone, connect
from agaa_tui.bridge.extension_host import Peer
from agaa_tui.bridge.windows import (
    WITHOUT_EXTENSIONS,
    match,
    objection,
    requests_in,
    windows_of,
)
from agaa_tui.engine.views import Event, Pending, Refused
from agaa_tui.text import mask_secrets, shorten, visible

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine

SEARCH_INTERVAL = 1.0
RECONNECT_DELAY = 2.0
COMMANDS_INTERVAL = 5.0  # The IDE registers its commands in its own time.
STATE_INTERVAL = 0.1
BLIND_WARNING = "Blind commands are on: they accept what nobody has seen, and the guard does not apply."
NO_BRIDGE = "no bridge is running: see agaa-tui bridge install"


class BridgeLink:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._peers: dict[str, Peer] = {}  # By token, which is new for each extension host.
        self._changed = asyncio.Event()

    async def run(self) -> None:
        self._engine.subscribe(self._on_event)
        self._engine.on_change(self._changed.set)
        holding: dict[str, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._follow_state())
            while True:
                found = {address.token: address for address in live_addresses(self._engine.paths.runtime)}
                for token in self._peers.keys() - found.keys():
                    del self._peers[token]
                    holding.pop(token).cancel()
                    self._engine.changed()
                for token, address in found.items():
                    if token not in self._peers:
                        self._peers[token] = Peer(self._engine, address)
                        holding[token] = tasks.create_task(self._hold(self._peers[token]))
                    self._peers[token].address = address
                await asyncio.sleep(SEARCH_INTERVAL)

    def available(self, target_id: str | None) -> str:
        """Why the commands cannot be sent to this target's window; empty if they can."""
        try:
            self._ready(target_id)
        except Refused as refusal:
            return str(refusal)
        return ""

    async def send(self, target_id: str | None) -> str:
        """Sends the accept commands once, for a person who has confirmed it."""
        peer, shown = self._ready(target_id)
        if peer.sending.locked():
            raise Refused("the last commands are still running")
        async with peer.sending:
            row = peer.record("user", next(iter(shown), None), "Sent once, by a key.")
            try:
                ran = await peer.connected().accept(blind=False)
            except BridgeError as error:
                peer.complete(row, answered=False)
                raise Refused(str(error)) from None
        answered = bool(shown) and await self._any_answered(shown)
        peer.complete(row, answered=answered)
        sent = f"Sent {len(ran)} accept command{'s' * (len(ran) != 1)} to {peer.address.window}"
        if not shown:
            return f"{sent}. Look there to see what they did."
        return f"{sent}, and the prompt {'went away' if answered else 'is still there'}."

    def warnings(self) -> tuple[str, ...]:
        if not self._engine.options.blind_commands:
            return ()
        faults = [
            f"No blind commands reach {peer.address.window}: {fault}."
            for peer in self._live()
            if (fault := peer.unusable() or peer.blind_fault or self._unmatched(peer))
        ]
        return (BLIND_WARNING, *(faults if self._live() else [f"No blind commands are sent: {NO_BRIDGE}."]))

    def window_of(self, peer: Peer) -> str | None:
        """The window that this bridge is in, if that is beyond doubt."""
        targets = self._engine.targets()
        windows = windows_of(peer.address, targets)
        return next(
            (each for each in windows if match(each, self._addresses(), targets) == peer.address), None
        )

    def was_answered(self, pending: Pending) -> bool:
        """The request has gone from a panel that is still there."""
        request = pending.request
        watched = any(t.id == request.target and t.state == "watching" for t in self._engine.targets())
        return watched and all(each.request.id != request.id for each in self._engine.pending())

    def _live(self) -> list[Peer]:
        return [peer for peer in self._peers.values() if not peer.gone]

    def _addresses(self) -> list[Address]:
        return [peer.address for peer in self._live()]

    def _unmatched(self, peer: Peer) -> str:
        is_lost = self._engine.targets() and self.window_of(peer) is None
        return "its bridge cannot be matched to one window" if is_lost else ""

    def _ready(self, target_id: str | None) -> tuple[Peer, list[Pending]]:
        """The bridge to send to and the requests of its window. Raises Refused."""
        peers, targets, pending = self._live(), self._engine.targets(), self._engine.pending()
        if not peers:
            raise Refused(NO_BRIDGE)
        if target_id is None:
            if len(peers) > 1:
                raise Refused("several windows have a bridge, and without a debug port none can be chosen")
            if targets:
                raise Refused("choose the window to send them to")
            peer, shown = peers[0], []
        else:
            target = next((each for each in targets if each.id == target_id), None)
            if target is None:
                raise Refused("that window is gone")
            if target.surface in WITHOUT_EXTENSIONS:
                raise Refused("only the IDE's editor windows have commands")
            found = objection(target.window_id, targets, pending) or match(
                target.window_id, self._addresses(), targets
            )
            if isinstance(found, str):
                raise Refused(found)
            peer, shown = self._peers[found.token], requests_in(target.window_id, targets, pending)
        if why := peer.unusable() or self._engine.click_blocker(target_id, False):
            raise Refused(why)
        return peer, shown

    async def _any_answered(self, shown: list[Pending]) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._engine.config.timings.confirm):
                while not any(map(self.was_answered, shown)):
                    await asyncio.sleep(STATE_INTERVAL)
        return any(map(self.was_answered, shown))

    async def _hold(self, peer: Peer) -> None:
        async with asyncio.TaskGroup() as tasks:
            if self._engine.options.blind_commands:
                tasks.create_task(BlindSender(self._engine, self, peer).run())
            # An extension host never listens again on a port that it has left.
            while not peer.gone:
                try:
                    async with connect(peer.address, self._on_switch) as client:
                        await self._serve(peer, client)
                    peer.fault = "the bridge closed the connection"
                except BridgeError as error:
                    peer.fault, peer.gone = str(error), isinstance(error, Gone)
                peer.client, peer.told = None, {}
                self._engine.changed()
                await asyncio.sleep(RECONNECT_DELAY)

    async def _serve(self, peer: Peer, client: Client) -> None:
        while not client.closed.is_set():
            commands = await client.commands()
            if (client, commands) != (peer.client, peer.commands):
                peer.client, peer.commands = client, commands
                self._engine.changed()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(client.closed.wait(), COMMANDS_INTERVAL)

    def _on_switch(self, switch: str, on: bool) -> None:
        try:
            if switch == "paused":
                self._engine.set_paused(on)
            elif switch == "auto_retry" and self._engine.status().auto_retry != on:
                self._engine.toggle_retry()
        except Refused as refusal:
            self._engine.emit(Event("problem", str(refusal)))

    async def _follow_state(self) -> None:
        while await self._changed.wait():
            self._changed.clear()
            for peer in self._live():
                targets = self._engine.targets()
                # The IDE's windows share one port, so this holds for a bridge that we cannot match, too.
                has_port = any(target.surface != "app" for target in targets)
                peer.had_port |= has_port
                state = self._state() | {
                    "has_port": has_port,
                    "watching": bool(windows_of(peer.address, targets)),
                }
                if peer.client and state != peer.told and peer.client.tell("state", state=state):
                    peer.told = state
            await asyncio.sleep(STATE_INTERVAL)

    def _state(self) -> dict[str, Any]:
        status = self._engine.status()
        names = ("connection", "mode", "paused", "dry_run", "read_only", "auto_retry", "waiting")
        return {name: getattr(status, name) for name in names} | {
            "blind": self._engine.options.blind_commands,
            "stopped": _shown(status.stopped),
            "warnings": [_shown(warning) for warning in status.warnings[:10]],
        }

    def _on_event(self, event: Event) -> None:
        clients = [peer.client for peer in self._peers.values() if peer.client]
        if clients and event.name in ("decision", "paused", "resumed", "problem", "notice"):
            for client in clients:
                client.tell("log", line=f"{time.strftime('%H:%M:%S')}  {_shown(event.message)}")


def _shown(text: str) -> str:
    return visible(shorten(mask_secrets(shorten(text, 5000)), 400))
