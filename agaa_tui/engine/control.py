"""The API for other processes: commands such as `approve`, and other instances on the same IDE."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.api import Command, Event, Pending, SetMode, SetPaused
from agaa_tui.control.instances import Reception, call
from agaa_tui.control.messages import Call, Reply
from agaa_tui.engine.endpoints import HOOK, Leadership, digest
from agaa_tui.engine.events import Events, Notices
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.overview import Overview
from agaa_tui.engine.planner import Planner
from agaa_tui.engine.queue import Queue
from agaa_tui.engine.ticket import State, Ticket
from agaa_tui.model import Refused, Request
from agaa_tui.wording import for_output

MIRRORING = 0.5  # Seconds between looks at the instance that answers.
TOO_LATE = "The command arrived too late, so nothing was changed."


def _fingerprint(ticket: Ticket) -> str:
    """The same in every instance that sees the request."""
    request = ticket.request
    return digest(request.target, request.conversation, request.kind, request.subject)


class Control:
    """Answers calls, and keeps a read-only instance in step with the one that answers."""

    def __init__(
        self,
        folder: Path,
        do: Callable[[Command], Awaitable[str]],
        overview: Overview,
        queue: Queue,
        planner: Planner,
        leadership: Leadership,
        gate: Gate,
        notices: Notices,
        events: Events,
    ) -> None:
        self._do, self._overview, self._queue, self._planner = do, overview, queue, planner
        self._leadership, self._gate, self._notices, self._events = leadership, gate, notices, events
        self._reception = Reception(folder, os.getpid(), self._reply)
        self._leader_was_paused = False
        self._for_output: dict[Request, Request] = {}  # So that a large request is masked only once.

    async def stay_reachable(self) -> None:
        try:
            await self._reception.open()
            warnings = []
        except OSError as error:
            warnings = [f"Commands such as `agaa-tui pause` cannot reach this instance: {error}"]
        self._notices.warn("control", tuple(warnings))

    async def follow_leaders(self) -> None:
        """Until cancelled. It has a task of its own, since another instance can be slow to reply."""
        while True:
            before = self._overview.leaders
            if self._gate.following or self._leadership.stands_by:
                await self._mirror()
                self._leadership.claim()
            if not self._gate.following:
                self._overview.leaders = ()
            if self._overview.leaders != before:
                self._events.changed()
            self._notices.warn("read-only", self._read_only_warning(), quietly=True)
            await asyncio.sleep(MIRRORING)

    def close(self) -> None:
        self._reception.close()

    def share_pause(self, paused: bool) -> None:
        async def tell() -> None:
            replies = await self._call_sharers(Call(do="pause" if paused else "resume"))
            if self._gate.following and not any(reply and reply.answers_on for reply in replies):
                message = "The agaa-tui that answers did not hear this. Press the key there too."
                self._events.emit(Event("problem", message))

        tasks.start(tell(), "telling other instances of the pause")

    def _read_only_warning(self) -> tuple[str, ...]:
        if not self._gate.following:
            return ()
        leader = next(iter(self._overview.leaders), None)
        places = sorted(
            "the hook" if each == HOOK else each.replace("-", " ") for each in self._gate.following
        )
        who = f"another agaa-tui (process {leader.pid})" if leader else "another agaa-tui"
        differs = self._gate.paused and leader is not None and not leader.status.paused
        return (f"Read-only: {who} answers on {' and '.join(places)}{', and is not paused' * differs}.",)

    async def _mirror(self) -> None:
        replies = await self._call_sharers(Call(wants_pending=True))
        self._overview.leaders = leaders = tuple(reply for reply in replies if reply and reply.answers_on)
        takes_calls = any(HOOK in leader.answers_on for leader in leaders)
        self._leadership.another_takes_calls = takes_calls or (None if None in replies else False)
        if leaders and (paused := leaders[0].status.paused) != self._leader_was_paused:
            self._leader_was_paused = paused
            await self._do(SetPaused(paused, share=False))
        # What they have pressed must not be pressed again when we take over.
        pressed = {fingerprint for leader in leaders for fingerprint in leader.pressed}
        for ticket, entry in list(self._queue.entries.items()) if pressed else ():
            if ticket.state is State.WAITING and _fingerprint(ticket) in pressed:
                ticket.clicked_by_another()
                self._planner.review(entry)

    async def _call_sharers(self, message: Call) -> list[Reply | None]:
        message = replace(message, claims=tuple(self._leadership.shared()))
        return await asyncio.gather(*(call(other, message) for other in self._reception.others()))

    async def _reply(self, message: Call) -> Reply:
        claims, remark, refusal = set(message.claims or ()), "", ""
        is_for_us = message.claims is None or claims & {*self._leadership.wanted(), *self._leadership.held()}
        try:
            # A process that was stopped reads a call long after its caller has reported a failure.
            is_late = message.until is not None and time.time() > message.until
            if is_late and (message.command or message.do == "resume"):
                raise Refused(TOO_LATE)
            if message.do != "status" and is_for_us:
                await self._do(SetPaused(message.do == "pause", share=False))
            if message.command:
                remark = await self._do(message.command)
        except Refused as error:
            refusal = str(error)
        self._leadership.claim()
        snapshot = self._overview.snapshot(own_mode=isinstance(message.command, SetMode))
        watched = [each.verdict.action for each in snapshot.pending if each.read_only]
        pressed = (each for each in self._queue.entries if each.state not in (State.WAITING, State.CLOSED))
        reply = Reply(
            pid=os.getpid(),
            status=snapshot.status,
            mode=snapshot.mode,
            answers_on=tuple(sorted(claims & self._leadership.held())),
            pressed=tuple(map(_fingerprint, pressed)),
            only_watched=(len(watched), watched.count("hold")),
            remark=remark,
            refusal=refusal,
        )
        if not message.wants_pending:
            return reply
        pending = await tasks.in_thread(lambda: self._masked(snapshot.pending))
        return replace(reply, pending=pending, targets=snapshot.targets, covers=dict(snapshot.covers))

    def _masked(self, pending: tuple[Pending, ...]) -> tuple[Pending, ...]:
        known = self._for_output
        masked = {each.request: known.get(each.request) or for_output(each.request) for each in pending}
        self._for_output = masked
        return tuple(replace(each, request=masked[each.request]) for each in pending)
