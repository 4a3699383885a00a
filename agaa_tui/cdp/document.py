"""The watcher in one document: putting it there, keeping it alive, and calling it."""

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct

from agaa_tui import tasks
from agaa_tui.cdp.connection import CdpError, Connection, Json
from agaa_tui.cdp.places import Place
from agaa_tui.cdp.profile import local_call, merged_profile, watcher_expression
from agaa_tui.config.schema import Config
from agaa_tui.model import Activity, Answer, ClickResult, Conversation, Listener, Request

log = logging.getLogger(__name__)

PATIENCE = 3.0  # Seconds without a reply before a window counts as not responding.
RETRY_INTERVAL = 0.5
SHORTEST_LEASE = 20.0
LONGEST_PAGE_CALL = 1.0  # The browser ends a function of the page's own that runs for longer.


class Watching:
    """What the documents of one run share."""

    def __init__(self, config: Config) -> None:
        # Clients that share a world's name share its state.
        self.world = f"agaa-tui-{secrets.token_hex(8)}"
        self.timings = config.timings
        self.profile = merged_profile(config.profile)
        self._bad_selectors: tuple[str, ...] = ()

    def note_selectors(self, bad: tuple[str, ...], listener: Listener) -> None:
        """Only a browser can tell a bad selector, so the pages report them."""
        if bad != self._bad_selectors:
            names = ", ".join(map(repr, bad))
            listener.problem(names and f"config.toml, profile.selectors: not a valid CSS selector: {names}")
            self._bad_selectors = bad


class Pane(Struct, frozen=True):
    """An open conversation. A document has one, or several in split view."""

    suffix: str = (
        ""  # Follows the frame's id in its target's id, as in `/<conversation>`. The first has none.
    )
    conversation: str = ""
    activity: Activity = ""
    is_titled: bool = True  # Whether the window's title is about this one.


class FrameFacts(Struct, frozen=True):
    title: str = ""
    surface: str = ""
    panes: tuple[Pane, ...] = (Pane(),)
    is_lively: bool = False
    can_return: bool = False
    waiting: tuple[Conversation, ...] = ()
    bad_selectors: tuple[str, ...] = ()


class Report(Struct):
    sequence: int
    now: float
    frame: FrameFacts
    unlisted: int
    requests: list[Request]
    removed: list[str]


_decode_report = msgspec.json.Decoder(Report).decode


class _Barred(CdpError):
    """The document turned out to be one where no script may run, such as a sandboxed frame."""


class Document:
    """One frame's current document: what its watcher last reported, and the calls that we make on it."""

    def __init__(
        self,
        connection: Connection,
        session: str,
        frame_id: str,
        place: Place,
        watching: Watching,
        on_change: Callable[["Document"], None],
    ) -> None:
        self.place = place
        self.facts = FrameFacts()
        self.requests: dict[str, Request] = {}
        self.unlisted = 0
        self.responding = True
        self.settled = asyncio.Event()
        self.binding = ""
        self._connection, self._session, self._frame_id = connection, session, frame_id
        self._watching, self._on_change = watching, on_change
        self._watcher = ""
        self._sequence = 0
        self._clock_offset = 0.0
        self._poll_now = asyncio.Event()
        self._outdated = False

    async def watch(self) -> None:
        """Polls from here, since a hidden page's own timers may run once a minute.

        Returns only if the document is a frame that is not ours to watch.
        """
        failures = 0
        while True:
            self._poll_now.clear()
            slow = tasks.later(PATIENCE, lambda: self._set_responding(False), "reporting a silent window")
            try:
                if self._outdated or not (self._watcher and await self._poll()):
                    await self._inject()
                    await self._poll()
                self._set_responding(True)
                failures = 0
            except Exception as error:
                if isinstance(error, _Barred) and self.place.nested:
                    return
                if isinstance(error, CdpError):
                    log.info("Could not reach a document: %s", error)
                elif not failures:
                    tasks.report_failure("reading a window", error)
                # A first failure is usually a navigation, which replaces this document in a moment.
                if failures or not self._watcher:
                    self._set_responding(False)
                self._watcher, failures = "", failures + 1
            finally:
                slow.cancel()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(RETRY_INTERVAL if failures else self._watching.timings.poll):
                    await self._poll_now.wait()

    def reload(self) -> None:
        """Replaces the watcher with one that has the current profile."""
        self._outdated = True
        self._poll_now.set()

    def _set_responding(self, responding: bool) -> None:
        self.settled.set()
        if responding != self.responding:
            self.responding = responding
            self._on_change(self)

    async def _send(self, method: str, params: Json) -> Json:
        reply = await self._connection.call(method, params, self._session)
        if failure := reply.get("exceptionDetails"):
            raise CdpError(f"the page script failed: {failure.get('exception', {}).get('description')}")
        return reply

    async def _enter_world(self) -> int:
        world = {"frameId": self._frame_id, "worldName": self._watching.world}
        return int((await self._send("Page.createIsolatedWorld", world))["executionContextId"])

    async def _inject(self) -> None:
        self._outdated = False
        context = await self._enter_world()
        await self.leave()
        # Added after the world exists, a binding needs no Runtime.enable, and so no console traffic.
        # The browser hands a call to every client that has a binding of that name, so ours is unique.
        self.binding, self._sequence = f"agaaReport{secrets.token_hex(8)}", 0
        await self._send("Runtime.addBinding", {"name": self.binding, "executionContextId": context})
        lease = max(SHORTEST_LEASE, 6 * self._watching.timings.poll)
        setup = {"binding": self.binding, "lease": lease * 1000, "prefix": self._frame_id[:8]}
        expression = watcher_expression(self._watching.profile, self.place, setup)
        reply = await self._send("Runtime.evaluate", {"expression": expression, "contextId": context})
        if "objectId" not in reply["result"]:
            raise _Barred("its origin is not the IDE's")
        self._watcher = reply["result"]["objectId"]

    async def leave(self) -> None:
        if self._watcher:
            with contextlib.suppress(CdpError):
                await self._invoke("stop")
                await self._send("Runtime.releaseObject", {"objectId": self._watcher})
        self._watcher = ""

    async def _invoke(self, method: str, argument: object = None) -> Any:
        # An object's id names one document for ever; a context's id can come back in another page.
        call = {
            "objectId": self._watcher,
            "functionDeclaration": f"function (argument) {{ return this.{method}(argument) }}",
            "arguments": [{"value": argument}],
            "returnByValue": True,
            "awaitPromise": True,
        }
        return (await self._send("Runtime.callFunctionOn", call))["result"].get("value")

    async def _poll(self) -> bool:
        """False if the watcher's lease has ended."""
        reply = await self._invoke("poll", self._sequence)
        if reply is None:
            return False
        self._set_clock(reply["now"])
        if reply["report"] and (report := _decode_report(reply["report"])).sequence > self._sequence:
            self._apply(report, whole=True)
        return True

    def receive(self, payload: str) -> None:
        # The first report outruns the watcher's handle, without which nothing can be clicked. A poll follows.
        if not self._watcher:
            return
        try:
            report = _decode_report(payload)
        except msgspec.DecodeError:
            self._poll_now.set()  # The poll reads the same report, and shows the failure.
            return
        if report.sequence == self._sequence + 1:
            self._apply(report, whole=report.sequence == 1)
        elif report.sequence > self._sequence:
            self._poll_now.set()

    def _apply(self, report: Report, *, whole: bool) -> None:
        self._sequence, self.facts, self.unlisted = report.sequence, report.frame, report.unlisted
        self._set_clock(report.now)
        if whole:
            self.requests.clear()
        for request_id in report.removed:
            self.requests.pop(request_id, None)
        self.requests.update((request.id, request) for request in report.requests)
        self._on_change(self)

    def _set_clock(self, page_now: float) -> None:
        # Time in transit makes this too small, so a deadline can only come early.
        self._clock_offset = page_now - time.monotonic() * 1000

    def _deadline(self) -> float:
        return (time.monotonic() + self._watching.timings.click_deadline) * 1000 + self._clock_offset

    async def answer(self, request: Request, answer: Answer, *, again: bool) -> ClickResult:
        if not self._watcher:
            return ClickResult("late", "the window was out of reach")
        order = {
            "id": request.id,
            "choices": [{"text": choice.text, "role": choice.role} for choice in answer.choices],
            "note": answer.note,
            "again": again,
            "doubted": bool(request.doubt),
            "deadline": self._deadline(),
        }
        try:
            async with asyncio.timeout(self._watching.timings.click_deadline + PATIENCE):
                result = msgspec.convert(await self._invoke("answer", order), ClickResult)
                if result.state == "late":
                    await self._poll()
                return result
        except (TimeoutError, CdpError, LookupError, TypeError, msgspec.MsgspecError) as error:
            log.warning("No reply to a click: %s", error or "timed out")
            self._set_responding(False)
            self._poll_now.set()
            return ClickResult("lost", "the window did not answer")

    async def ask(self, method: str, argument: object = None) -> Any:
        """A call whose failure needs no more than a None."""
        with contextlib.suppress(TimeoutError, CdpError, LookupError):
            async with asyncio.timeout(PATIENCE):
                return await self._invoke(method, argument)
        return None

    async def visit(self, conversation_id: str, idle: float) -> bool:
        order = {"id": conversation_id, "idle": idle * 1000, "deadline": self._deadline()}
        return bool(await self.ask("visit", order))

    async def read_from_page(self, function: str) -> Any:
        """Calls a function in the page's own world, so the page decides what comes back."""
        call = {"expression": local_call(function), "returnByValue": True, "silent": True}
        reply = await self._send("Runtime.evaluate", call | {"timeout": LONGEST_PAGE_CALL * 1000})
        return reply["result"].get("value")

    async def evaluate(self, function: str) -> Any:
        """Calls `function(profile)` in our world."""
        expression = local_call(function, self._watching.profile)
        call = {"expression": expression, "contextId": await self._enter_world(), "returnByValue": True}
        return (await self._send("Runtime.evaluate", call | {"awaitPromise": True}))["result"].get("value")
