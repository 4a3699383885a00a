"""The API for other processes: commands such as `approve`, and other instances on the same IDE."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.api import Api, Event, Pending, SetPaused
from agaa_tui.control.instances import Reception, call
from agaa_tui.control.messages import VERSION, Call, Reply
from agaa_tui.engine.endpoints import Leadership, digest
from agaa_tui.engine.events import Events, Notices
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.queue import Entry, Queue
from agaa_tui.engine.ticket import State, Ticket
from agaa_tui.model import Refused
from agaa_tui.text import shorten
from agaa_tui.wording import LONGEST_DETAIL


def _fingerprint(ticket: Ticket) -> str:
    """The same in every instance that sees the request."""
    request = ticket.request
    return digest(request.target, request.conversation, request.kind, request.subject)


class Control:
    """Answers calls, and keeps a read-only instance in step with the one that answers."""

    def __init__(
        self,
        folder: Path,
        api: Api,
        queue: Queue,
        review: Callable[[Entry], None],
        leadership: Leadership,
        gate: Gate,
        notices: Notices,
        events: Events,
    ) -> None:
        self._api, self._queue, self._leadership = api, queue, leadership
        self._gate, self._notices, self._events = gate, notices, events
        self._review = review
        self._reception = Reception(folder, os.getpid(), self._reply)
        self._leader: Reply | None = None

    async def keep_in_touch(self) -> None:
        try:
            await self._reception.open()
            warnings = []
        except OSError as error:
            warnings = [f"Commands such as `agaa-tui pause` cannot reach this instance: {error}"]
        if self._gate.following:
            await self._mirror_leader()
        self._leadership.claim()
        if self._gate.following:
            warnings.append(self._read_only_warning())
        self._notices.warn("control", tuple(warnings), quietly=bool(self._gate.following))

    def close(self) -> None:
        self._reception.close()

    def share_pause(self, paused: bool) -> None:
        async def tell() -> None:
            replies = await self._call_sharers(Call(do="pause" if paused else "resume"))
            if self._gate.following and not any(reply.clicks_there for reply in replies):
                message = "The agaa-tui that answers did not hear this. Press the key there too."
                self._events.emit(Event("problem", message))

        tasks.start(tell(), "telling other instances of the pause")

    def _read_only_warning(self) -> str:
        leader, ports = self._leader, ", ".join(sorted(self._gate.following)).replace("-", " ")
        who = f"another agaa-tui (process {leader.pid})" if leader else "another agaa-tui"
        differs = self._gate.paused and leader is not None and not leader.paused
        return f"Read-only: {who} answers on {ports}{', and is not paused' * differs}."

    async def _mirror_leader(self) -> None:
        leader = next((reply for reply in await self._call_sharers(Call()) if reply.clicks_there), None)
        if leader is None:
            return
        if leader.paused != bool(self._leader and self._leader.paused):
            await self._api.do(SetPaused(leader.paused, share=False))
        # What it has pressed must not be pressed again when we take over.
        for ticket, entry in list(self._queue.entries.items()):
            if ticket.state is State.WAITING and _fingerprint(ticket) in leader.pressed:
                ticket.clicked_by_another()
                self._review(entry)
        self._leader = leader

    async def _call_sharers(self, message: Call) -> list[Reply]:
        message = replace(message, claims=tuple(self._leadership.wanted()))
        replies = await asyncio.gather(*(call(other, message) for other in self._reception.others()))
        return [reply for reply in replies if reply]

    async def _reply(self, message: Call) -> Reply:
        claims, remark, refusal = set(message.claims or ()), "", ""
        try:
            if message.version > VERSION:
                raise Refused("This agaa-tui is older than the command. Restart it.")
            if message.do != "status" and (message.claims is None or claims & set(self._leadership.wanted())):
                await self._api.do(SetPaused(message.do == "pause", share=False))
            if message.command:
                remark = await self._api.do(message.command)
        except Refused as error:
            refusal = str(error)
        self._leadership.claim()
        snapshot = self._api.snapshot()
        status = snapshot.status
        if message.version == 1 and status.mode == "safe":  # The first release fails on that word.
            status = replace(status, mode="rules")
        watched = [each.verdict.action for each in snapshot.pending if each.read_only]
        pressed = (each for each in self._queue.entries if each.state not in (State.WAITING, State.CLOSED))
        return Reply(
            version=VERSION,
            pid=os.getpid(),
            paused=status.paused,
            status=status,
            clicks_there=bool(claims & self._leadership.held),
            pressed=tuple(map(_fingerprint, pressed)),
            only_watched=(len(watched), watched.count("hold")),
            mode=snapshot.mode,
            pending=tuple(map(_without_bulk, snapshot.pending)) if message.wants_pending else (),
            remark=remark,
            refusal=refusal,
        )


def _without_bulk(pending: Pending) -> Pending:
    return replace(
        pending, request=replace(pending.request, diff=shorten(pending.request.diff, LONGEST_DETAIL))
    )
