"""What is connected, and who answers there: the instance that holds the locks. The others only watch."""

import contextlib
import hashlib
import itertools
from pathlib import Path

from msgspec import Struct

from agaa_tui.api import Event
from agaa_tui.engine import clock
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import READ_ONLY, Gate
from agaa_tui.model import Endpoint, HookState
from agaa_tui.store.locks import Lock
from agaa_tui.store.paths import private_folder
from agaa_tui.wording import nothing_found

LOST_WARNING = 60.0  # Seconds.
HOOK = "hook"  # The name by which instances ask each other who answers the calls.
NO_LOCK = "No lock can be taken, so another agaa-tui might answer too"


class Loss(Struct, frozen=True):
    message: str
    at: float


class Endpoints:
    """Knows what is connected, and which IDE was and is no more."""

    def __init__(self, source_names: tuple[str, ...], events: Events) -> None:
        self.lost: dict[str, Loss] = {}  # By endpoint, until an IDE connects.
        self.hook: HookState | None = None  # None without a source for it.
        self._by_source: dict[str, tuple[Endpoint, ...] | None] = dict.fromkeys(source_names)
        self._events = events
        self._told_of_none = ""

    def all(self) -> tuple[Endpoint, ...]:
        return tuple(itertools.chain(*(each or () for each in self._by_source.values())))

    def connected(self) -> dict[str, Endpoint]:
        return {each.id: each for each in self.all() if each.state == "connected"}

    @property
    def takes_calls(self) -> bool:
        return any(not each.needs_lock for each in self.connected().values())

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


def digest(*texts: str) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:24]


def _lock_names(endpoint: Endpoint) -> list[str]:
    """The port's lock outlasts a restart of the IDE; the browser's holds through any forwarded port."""
    return [endpoint.id, *([f"browser-{digest(endpoint.browser_id)}"] if endpoint.browser_id else [])]


class Leadership:
    """Takes the locks where they are free, and tells the gate where they are not."""

    def __init__(self, folder: Path, endpoints: Endpoints, gate: Gate, events: Events) -> None:
        self._folder, self._endpoints, self._gate, self._events = folder, endpoints, gate, events
        self._locks: dict[str, Lock] = {}
        self._held: set[str] = set()
        self.another_takes_calls: bool | None = None  # None until every other instance has said.

    @property
    def stands_by(self) -> bool:
        """The hook does not ask us, so it may be asking another instance."""
        return self._endpoints.hook is not None and not self._endpoints.hook.answered_here

    def held(self) -> set[str]:
        return self._held | {HOOK} if self._endpoints.takes_calls and not self.stands_by else self._held

    def shared(self) -> set[str]:
        """The names of all that we watch or answer, by which instances on the same IDE know each other."""
        return {*self.wanted(), *self.held(), *[HOOK] * self.stands_by}

    def wanted(self) -> list[str]:
        """Closed ports count too, since a pause may come before the IDE does."""
        ours = (each for each in self._endpoints.all() if each.needs_lock and each.state != "foreign")
        return [name for each in ours for name in _lock_names(each)]

    def claim(self) -> None:
        """Also checks that each lock is still ours, so it comes before every answer."""
        if self._gate.dry_run:
            return
        for name in self._locks.keys() - self.wanted():
            self._locks.pop(name).release()
            self._held.discard(name)
        in_use = [e for e in self._endpoints.all() if e.needs_lock and e.state in ("connecting", "connected")]
        try:
            if in_use:
                private_folder(self._folder)
            following = frozenset(each.id for each in in_use if not all(map(self._hold, _lock_names(each))))
        except OSError as error:
            self._gate.set_fault("locks", f"{NO_LOCK}: {error}")
            return
        before = self._gate.following
        if self.stands_by and (hook := self._endpoints.hook):
            is_taken = hook.installed if self.another_takes_calls is None else self.another_takes_calls
            following |= {HOOK} if is_taken else set()
        if following - before:
            self._events.emit(Event("notice", READ_ONLY))
        elif (before - following) & self._endpoints.connected().keys():
            self._events.emit(Event("notice", "The other agaa-tui has ended. This one has taken over."))
        self._gate.set_following(following)
        self._gate.set_fault("locks", "")

    def _hold(self, name: str) -> bool:
        self._held.discard(name)
        if name not in self._locks:
            self._locks[name] = Lock(self._folder / f"{name}.lock")
        if self._locks[name].hold():
            self._held.add(name)
        return name in self._held

    def release(self) -> None:
        while self._locks:
            with contextlib.suppress(OSError):
                self._locks.popitem()[1].release()
