"""One instance clicks on an endpoint. The others watch, share its pause, and take over when it ends."""

import asyncio
import contextlib
import hashlib
import os
from typing import TYPE_CHECKING

import msgspec

from agaa_tui.control.instances import Message, Reception, call, try_lock
from agaa_tui.engine.views import Event
from agaa_tui.model import Endpoint
from agaa_tui.store.paths import private_folder

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from agaa_tui.engine.core import Engine


def _digest(*texts: str) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:24]


def _claims(endpoint: Endpoint) -> list[str]:
    """The port's lock outlasts a restart of the IDE; the browser's holds through any forwarded port."""
    browser = [f"browser-{_digest(endpoint.browser_id)}"] if endpoint.browser_id else []
    return [endpoint.id, *browser]


class Peers:
    def __init__(self, engine: "Engine") -> None:
        self.following: frozenset[str] = frozenset()  # The ports on which another instance clicks.
        self.fault = ""  # Why we cannot tell whether one does.
        self._engine = engine
        self._reception = Reception(engine.paths.runtime, os.getpid(), self._reply)
        self._locks: dict[str, BaseFileLock] = {}
        self._leader: Message = {}
        self._unreachable = ""
        self._calls: set[asyncio.Task[None]] = set()

    def warnings(self) -> list[str]:
        warnings = [self._unreachable] if self._unreachable else []
        if self.following:
            ports = ", ".join(each.removeprefix("port-") for each in sorted(self.following))
            who = f"another agaa-tui (process {self._leader['pid']})" if self._leader else "another agaa-tui"
            differs = self._engine.paused and self._leader.get("paused") is False
            warnings.append(f"Read-only: {who} clicks on port {ports}{', and is not paused' * differs}.")
        return warnings

    def claim(self) -> None:
        """Takes the locks of our endpoints where they are free."""
        if self._engine.options.dry_run:
            return
        before, endpoints = (self.following, self.fault), self._engine.endpoints()
        for name in self._locks.keys() - self._own_claims():
            self._locks.pop(name).release()
        try:
            in_use = [each for each in endpoints if each.state in ("connecting", "connected")]
            self.following = frozenset(each.id for each in in_use if not all(map(self._hold, _claims(each))))
            self.fault = ""
        except OSError as error:
            self.fault = f"No lock can be taken, so another agaa-tui might click too: {error}"
        if (self.following, self.fault) == before:
            return
        if self.following - before[0]:
            self._engine.emit(Event("notice", self.warnings()[-1]))
        elif any(each.id in before[0] - self.following for each in endpoints if each.state == "connected"):
            self._engine.emit(Event("notice", "The other agaa-tui has ended. This one has taken over."))
        self._engine.circumstances_changed()

    def _hold(self, name: str) -> bool:
        if name not in self._locks and (
            lock := try_lock(private_folder(self._engine.paths.runtime) / f"{name}.lock")
        ):
            self._locks[name] = lock
        return name in self._locks

    async def keep_in_touch(self) -> None:
        try:
            private_folder(self._engine.paths.runtime)
            await self._reception.open()
            self._unreachable = ""
        except OSError as error:
            self._unreachable = f"The pause and status commands cannot reach this instance: {error}"
        if self.following:
            await self._mirror_leader()
        self.claim()

    async def _mirror_leader(self) -> None:
        replies = await self._call_sharers("status")
        leader = next((reply for reply in replies if reply.get("clicks_there")), None)
        if leader is None:
            return
        if leader["paused"] != self._leader.get("paused", False):
            self._engine.set_paused(leader["paused"], share=False)
        # What it has pressed must not be pressed again when we take over.
        pressed = set(leader["pressed"])
        for ticket in self._engine.desk.tickets():
            ticket.pressed = ticket.pressed or _digest(*ticket.likeness) in pressed
        if leader != self._leader:
            self._leader = leader
            self._engine.desk.review_all()

    def share_pause(self, paused: bool) -> None:
        async def tell() -> None:
            replies = await self._call_sharers("pause" if paused else "resume")
            if self.following and not any(reply.get("clicks_there") for reply in replies):
                self._engine.emit(
                    Event("problem", "The agaa-tui that clicks did not answer. Use its own key.")
                )

        task = asyncio.create_task(tell())
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)

    async def _call_sharers(self, action: str) -> list[Message]:
        message = {"do": action, "claims": self._own_claims()}
        replies = await asyncio.gather(*(call(other, message) for other in self._reception.others()))
        return [reply for reply in replies if reply]

    def _own_claims(self) -> list[str]:
        """Closed ports count too: a pause may come before the IDE does."""
        return [
            name for each in self._engine.endpoints() if each.state != "foreign" for name in _claims(each)
        ]

    def _reply(self, message: Message) -> Message:
        """A message with `claims` is from an instance, and is meant for those on the same endpoints."""
        engine, claims = self._engine, set(message.get("claims", ()))
        is_meant = "claims" not in message or not claims.isdisjoint(self._own_claims())
        if is_meant and message.get("do") in ("pause", "resume"):
            engine.set_paused(message["do"] == "pause", share=False)
        pressed = (each for each in engine.desk.tickets() if each.pressed or each.click)
        return {
            "pid": os.getpid(),
            "paused": engine.paused,
            "status": msgspec.to_builtins(engine.status()),
            "clicks_there": not claims.isdisjoint(self._locks),
            "pressed": [_digest(*ticket.likeness) for ticket in pressed],
        }

    def close(self) -> None:
        self._reception.close()
        while self._locks:
            lock = self._locks.popitem()[1]
            with contextlib.suppress(OSError):
                lock.release()
