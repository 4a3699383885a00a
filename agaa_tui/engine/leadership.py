"""One instance answers on an endpoint: the one that holds its locks. The others only watch."""

import contextlib
import hashlib
from pathlib import Path

from agaa_tui.api import Event
from agaa_tui.engine.endpoints import Endpoints
from agaa_tui.engine.events import Events
from agaa_tui.engine.gate import READ_ONLY, Gate
from agaa_tui.model import Endpoint
from agaa_tui.store.locks import Lock
from agaa_tui.store.paths import private_folder

NO_LOCK = "No lock can be taken, so another agaa-tui might answer too"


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
        self.held: set[str] = set()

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
            self.held.discard(name)
        in_use = [e for e in self._endpoints.all() if e.needs_lock and e.state in ("connecting", "connected")]
        try:
            if in_use:
                private_folder(self._folder)
            following = frozenset(each.id for each in in_use if not all(map(self._hold, _lock_names(each))))
        except OSError as error:
            self._gate.set_fault("locks", f"{NO_LOCK}: {error}")
            return
        before = self._gate.following
        if following - before:
            self._events.emit(Event("notice", READ_ONLY))
        elif (before - following) & self._endpoints.connected().keys():
            self._events.emit(Event("notice", "The other agaa-tui has ended. This one has taken over."))
        self._gate.set_following(following)
        self._gate.set_fault("locks", "")

    def _hold(self, name: str) -> bool:
        self.held.discard(name)
        if name not in self._locks:
            self._locks[name] = Lock(self._folder / f"{name}.lock")
        if self._locks[name].hold():
            self.held.add(name)
        return name in self.held

    def release(self) -> None:
        while self._locks:
            with contextlib.suppress(OSError):
                self._locks.popitem()[1].release()
