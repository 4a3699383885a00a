"""The optional bridge, which attaches to an engine: a connection to each window with the extension."""

import asyncio
import contextlib
import time
from functools import partial
from pathlib import Path
from typing import Any

from agaa_tui import tasks
from agaa_tui.api import Event, Extensible, Pending, SendBridgeCommands, SetAutoRetry, SetPaused, Snapshot
from agaa_tui.bridge.addresses import Address, live_addresses
from agaa_tui.bridge.blind import BlindSender
from agaa_tui.bridge.client import BridgeError, Client, Gone, connect
from agaa_tui.bridge.extension_host import ExtensionHost
from agaa_tui.bridge.windows import (
    WITHOUT_EXTENSIONS,
    match,
    objection,
    requests_in,
    was_answered,
    window_of,
    windows_of,
)
from agaa_tui.model import Refused
from agaa_tui.text import mask_secrets, shorten, visible

SEARCH_INTERVAL = 1.0
RECONNECT_DELAY = 2.0
COMMANDS_INTERVAL = 5.0  # The IDE registers its commands in its own time.
STATE_INTERVAL = 0.1
BLIND_WARNING = "Blind commands are on: they accept what nobody has seen, and the guard does not apply."
NO_BRIDGE = "no bridge is running: see agaa-tui bridge install"


class Bridge:
    """Shows the engine's state in each window's status bar, and sends the IDE's accept commands."""

    def __init__(self, engine: Extensible, folder: Path) -> None:
        self._engine, self._folder = engine, folder
        self._hosts: dict[str, ExtensionHost] = {}  # By token, which is new for each extension host.
        self._changed = asyncio.Event()
        self._is_blind = False

    def attach(self) -> None:
        self._engine.on_event(self._on_event)
        self._engine.on_change(self._changed.set)
        self._engine.handle(SendBridgeCommands, self._send)
        self._engine.attach(self._search, "looking for the bridge")
        self._engine.attach(self._follow_state, "updating the bridge")

    async def _search(self) -> None:
        self._is_blind = self._engine.snapshot().options.blind_commands
        self._changed.set()
        working: dict[str, list[asyncio.Task[None]]] = {}
        try:
            while True:
                found = {address.token: address for address in live_addresses(self._folder)}
                for token in self._hosts.keys() - found.keys():
                    del self._hosts[token]
                    self._changed.set()
                    await tasks.stop(*working.pop(token))
                for token, address in found.items():
                    if token not in self._hosts:
                        self._hosts[token] = ExtensionHost(self._engine.outside_answers, address)
                        working[token] = self._start_work(self._hosts[token])
                    self._hosts[token].address = address
                await asyncio.sleep(SEARCH_INTERVAL)
        finally:
            self._hosts.clear()
            await tasks.stop(*(task for each in working.values() for task in each))

    def _start_work(self, host: ExtensionHost) -> list[asyncio.Task[None]]:
        work = [tasks.keep_running(partial(self._hold, host), "talking to the bridge")]
        if self._is_blind:
            sender = BlindSender(self._engine, host, self._addresses, self._changed.set)
            work.append(tasks.keep_running(sender.run, "sending blind commands"))
        return work

    async def _send(self, command: SendBridgeCommands) -> str:
        """Sends the accept commands once, for a person who has confirmed it."""
        host, shown = self._ready(command.target)
        if command.only_check:
            return ""
        if host.sending.locked():
            raise Refused("the last commands are still running")
        async with host.sending:
            remark = await host.take_restore_point(automatic=False)
            still, now_shown = self._ready(command.target)
            if (still, [each.id for each in now_shown]) != (host, [each.id for each in shown]):
                raise Refused("what waits in that window has changed")
            row = host.record("user", next(iter(shown), None), "Sent once, by a key.")
            try:
                ran = await host.connected().accept(blind=False)
            except BridgeError as error:
                host.complete(row, answered=False)
                raise Refused(str(error)) from None
        answered = bool(shown) and await tasks.wait_for(
            lambda: any(was_answered(each, self._engine.snapshot()) for each in shown),
            self._engine.snapshot().config.timings.confirm,
        )
        host.complete(row, answered=answered)
        sent = f"Sent {len(ran)} accept command{'s' * (len(ran) != 1)} to {host.address.window}"
        if not shown:
            return f"{sent}. Look there to see what they did. {remark}".strip()
        return f"{sent}, and the prompt {'went away' if answered else 'is still there'}. {remark}".strip()

    def _blind_warnings(self, snapshot: Snapshot) -> tuple[str, ...]:
        faults = [
            f"No blind commands reach {host.address.window}: {fault}."
            for host in self._live()
            if (fault := host.unusable() or host.blind_fault or self._unmatched(host, snapshot))
        ]
        return (BLIND_WARNING, *(faults if self._live() else [f"No blind commands are sent: {NO_BRIDGE}."]))

    def _live(self) -> list[ExtensionHost]:
        return [host for host in self._hosts.values() if not host.gone]

    def _addresses(self) -> list[Address]:
        return [host.address for host in self._live()]

    def _unmatched(self, host: ExtensionHost, snapshot: Snapshot) -> str:
        is_lost = (
            snapshot.status.ports
            and snapshot.targets
            and not window_of(host.address, self._addresses(), snapshot.targets)
        )
        return "its bridge cannot be matched to one window" if is_lost else ""

    def _ready(self, target_id: str | None) -> tuple[ExtensionHost, list[Pending]]:
        """The bridge to send to and the requests of its window. Raises Refused."""
        snapshot = self._engine.snapshot()
        hosts, pending = self._live(), snapshot.pending
        targets = [each for each in snapshot.targets if each.surface != "hook"]
        if not hosts:
            raise Refused(NO_BRIDGE)
        if target_id is None:
            if len(hosts) > 1:
                raise Refused("several windows have a bridge, and without a debug port none can be chosen")
            if targets:
                raise Refused("choose the window to send them to")
            host, shown = hosts[0], []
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
            host, shown = self._hosts[found.token], requests_in(target.window_id, targets, pending)
        if why := host.unusable() or self._engine.outside_answers.refusal(target_id, automatic=False):
            raise Refused(why)
        return host, shown

    async def _hold(self, host: ExtensionHost) -> None:
        # An extension host never listens again on a port that it has left.
        while not host.gone:
            try:
                async with connect(host.address, self._on_switch) as client:
                    await self._serve(host, client)
                host.fault = "the bridge closed the connection"
            except BridgeError as error:
                host.fault, host.gone = str(error), isinstance(error, Gone)
            host.client, host.told = None, {}
            self._changed.set()
            await asyncio.sleep(RECONNECT_DELAY)

    async def _serve(self, host: ExtensionHost, client: Client) -> None:
        while not client.closed.is_set():
            commands = await client.commands()
            if (client, commands) != (host.client, host.commands):
                host.client, host.commands = client, commands
                self._changed.set()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(COMMANDS_INTERVAL):
                    await client.closed.wait()

    def _on_switch(self, switch: str, on: bool) -> None:
        if switch in ("paused", "auto_retry"):
            command = SetPaused(on) if switch == "paused" else SetAutoRetry(on)
            tasks.start(self._engine.do(command), "following the bridge's switch")

    async def _follow_state(self) -> None:
        while await self._changed.wait():
            self._changed.clear()
            if self._hosts or self._is_blind:
                self._tell_state(self._engine.snapshot())
            await asyncio.sleep(STATE_INTERVAL)

    def _tell_state(self, snapshot: Snapshot) -> None:
        if self._is_blind:
            self._engine.warn("bridge", self._blind_warnings(snapshot))
        status = snapshot.status
        names = ("connection", "mode", "paused", "dry_run", "read_only", "auto_retry", "waiting")
        # The IDE's windows share one port, so this holds for a bridge that we cannot match, too.
        has_port = any(target.surface not in ("app", "hook") for target in snapshot.targets)
        shared: dict[str, Any] = {name: getattr(status, name) for name in names} | {
            "blind": self._is_blind,
            "stopped": _shown(status.stopped),
            "warnings": [_shown(warning) for warning in status.warnings[:10]],
            "has_port": has_port,
        }
        for host in self._live():
            host.had_port |= has_port
            state = shared | {"watching": bool(windows_of(host.address, snapshot.targets))}
            if host.client and state != host.told and host.client.tell("state", state=state):
                host.told = state

    def _on_event(self, event: Event) -> None:
        clients = [host.client for host in self._hosts.values() if host.client]
        if clients and event.name in ("decision", "paused", "resumed", "problem", "notice"):
            for client in clients:
                client.tell("log", line=f"{time.strftime('%H:%M:%S')}  {_shown(event.message)}")


def _shown(text: str) -> str:
    return visible(shorten(mask_secrets(shorten(text, 5000)), 400))
