"""The endpoints of all sources, and the news when one is found or lost."""

import itertools

from msgspec import Struct

from agaa_tui.api import Event
from agaa_tui.engine import clock
from agaa_tui.engine.events import Events
from agaa_tui.model import Endpoint
from agaa_tui.wording import nothing_found

LOST_WARNING = 60.0  # Seconds.


class Loss(Struct, frozen=True):
    message: str
    at: float


class Endpoints:
    """Knows what is connected, and which IDE was and is no more."""

    def __init__(self, source_names: tuple[str, ...], events: Events) -> None:
        self.lost: dict[str, Loss] = {}  # By endpoint, until an IDE connects.
        self._by_source: dict[str, tuple[Endpoint, ...] | None] = dict.fromkeys(source_names)
        self._events = events
        self._told_of_none = ""

    def all(self) -> tuple[Endpoint, ...]:
        return tuple(itertools.chain(*(each or () for each in self._by_source.values())))

    def connected(self) -> dict[str, Endpoint]:
        return {each.id: each for each in self.all() if each.state == "connected"}

    @property
    def is_trying(self) -> bool:
        return None in self._by_source.values() or any(each.state == "connecting" for each in self.all())

    def take_report(self, source_name: str, endpoints: tuple[Endpoint, ...]) -> None:
        before = self.connected()
        self._by_source[source_name] = endpoints
        now = self.connected()
        for each in (before[name] for name in before.keys() - now.keys() if before[name].port):
            message = f"The IDE on port {each.port} is lost. agaa-tui reconnects when it is back."
            self.lost[each.id] = Loss(message, clock.now())
            self._events.emit(Event("disconnected", message))
            self._told_of_none = nothing_found(self.all())
        for each in (now[name] for name in now.keys() - before.keys()):
            # An IDE can come back on another port.
            if self.lost and each.port:
                del self.lost[each.id if each.id in self.lost else next(iter(self.lost))]
            where = f"{each.name or 'the IDE'} on port {each.port}" if each.port else f"the {each.id}"
            self._events.emit(Event("connected", f"Connected to {where}."))
        if not (now or self.is_trying or self.lost) and self._told_of_none != nothing_found(self.all()):
            self._told_of_none = nothing_found(self.all())
            self._events.emit(Event("disconnected", self._told_of_none))
        self._events.changed()

    def time_passed(self) -> None:
        """While something else is connected, an IDE that stays away was closed on purpose."""
        old = [name for name, loss in self.lost.items() if loss.at < clock.now() - LOST_WARNING]
        for name in old if self.connected() else ():
            del self.lost[name]
            self._events.changed()
