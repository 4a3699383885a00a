"""Takes in what the source sees, and tells of connections and windows as they come and go."""

import asyncio
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agaa_tui.engine.views import Event
from agaa_tui.engine.wording import nothing_found
from agaa_tui.model import Endpoint, Request, Target

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine

LOST_WARNING = 60.0  # Seconds.


class Listening:
    def __init__(self, engine: "Engine") -> None:
        self.endpoints: tuple[Endpoint, ...] | None = None  # None until the ports have been tried.
        self.lost: dict[int, str] = {}  # By port, until an IDE connects.
        self.losses = 0
        self.fault = ""
        self._engine = engine
        self._told_of_none = ""

    def endpoints_changed(self, endpoints: tuple[Endpoint, ...]) -> None:
        engine, before, now = self._engine, _connected(self.endpoints or ()), _connected(endpoints)
        self.endpoints = endpoints
        for port in before.keys() - now.keys() if not engine.is_ending else ():
            self.lost[port] = f"The IDE on port {port} is lost. agaa-tui reconnects when it is back."
            self.losses += 1
            engine.emit(Event("disconnected", self.lost[port]))
            asyncio.get_running_loop().call_later(LOST_WARNING, self._end_warning, port, self.lost[port])
            self._told_of_none = nothing_found(endpoints)
        for port in now.keys() - before.keys():
            # An IDE can come back on another port.
            if self.lost:
                del self.lost[port if port in self.lost else next(iter(self.lost))]
            engine.emit(Event("connected", f"Connected to {now[port].name or 'the IDE'} on port {port}."))
        is_trying = any(each.state == "connecting" for each in endpoints)
        if not (now or is_trying or self.lost) and self._told_of_none != nothing_found(endpoints):
            self._told_of_none = nothing_found(endpoints)
            engine.emit(Event("disconnected", self._told_of_none))
        engine.peers.claim()
        engine.changed()

    def target_changed(self, target: Target, requests: tuple[Request, ...]) -> None:
        engine = self._engine
        before = panel.target if (panel := engine.desk.panels.get(target.id)) else None
        if not before or (before.state, before.surface) != (target.state, target.surface):
            surface = f" ({target.surface})" if target.surface else ""
            engine.emit(Event("panel", f"{target.window}: {target.state}{surface}"))
        engine.desk.update(target, requests)
        if before != target:
            engine.background.target_changed(before, engine.desk.panels[target.id])
        engine.changed()

    def target_gone(self, target_id: str) -> None:
        engine = self._engine
        if not (panel := engine.desk.panels.get(target_id)):
            return
        if engine.background.is_away(target_id):
            engine.desk.update(
                replace(panel.target, surface="", state="no panel", conversation="", waiting=()), ()
            )
            panel.is_gone = True
        else:
            if panel.target.surface and not engine.is_ending:
                engine.emit(Event("panel", f"{panel.target.window}: the panel is gone"))
            panel.is_gone = False
            engine.background.give_way(target_id)
            engine.desk.drop(target_id)
        engine.changed()

    def _end_warning(self, port: int, message: str) -> None:
        """While another IDE is connected, one that stays away was closed on purpose."""
        if self.lost.get(port) is message and _connected(self.endpoints or ()):
            del self.lost[port]
            self._engine.changed()

    def problem(self, message: str) -> None:
        self.fault = message
        self._engine.circumstances_changed()


def _connected(endpoints: tuple[Endpoint, ...]) -> dict[int, Endpoint]:
    return {each.port: each for each in endpoints if each.state == "connected"}
