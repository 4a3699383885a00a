"""The real source of pages: finds endpoints, and keeps one connection to each."""

import asyncio
import contextlib
import functools
import logging
from typing import Any

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.cdp.connection import CdpError, open_connection
from agaa_tui.cdp.document import PATIENCE, Document, Watching
from agaa_tui.cdp.link import Link
from agaa_tui.cdp.profile import merged_profile
from agaa_tui.cdp.window import Window, frame_of
from agaa_tui.config.schema import Config
from agaa_tui.ide.calls.transcript_listener import TranscriptListener
from agaa_tui.ide.discovery import Found, discover
from agaa_tui.model import Answer, ClickResult, Endpoint, Listener, Request, Target

log = logging.getLogger(__name__)

DISCOVERY_INTERVAL = 1.5
EVALUATION_TIMEOUT = 10 * PATIENCE


class CdpSource:
    """Reports the cards of every window behind the debug ports, with what the transcripts add to them."""

    name = "pages"

    def __init__(self, ports: tuple[int, ...], config: Config) -> None:
        self._ports, self._config = ports, config
        self._watching = Watching(config)
        self._endpoints: dict[int, Endpoint] = {}
        self._announced: tuple[Endpoint, ...] | None = None
        self._holding: dict[int, asyncio.Task[None]] = {}
        self._links: dict[int, Link] = {}
        self._tried = asyncio.Event()
        self._answering: list[Document] = []

    async def run(self, listener: Listener) -> None:
        listener = self._transcripts = TranscriptListener(listener)
        following = tasks.start(self._transcripts.follow(), "reading transcripts")
        self._announced = None
        try:
            while True:
                held = tuple(self._holding)
                found = await tasks.in_thread(functools.partial(discover, self._ports, self._config, held))
                self._endpoints = {port: self._endpoints[port] for port in held}
                for each in found:
                    self._take(each, listener)
                self._announce(listener)
                await asyncio.sleep(DISCOVERY_INTERVAL)
        finally:
            await tasks.stop(following, *self._holding.values())
            self._holding.clear()  # A task that was cancelled before its start has not removed itself.

    def _take(self, found: Found, listener: Listener) -> None:
        endpoint = found.endpoint
        if endpoint.port in self._endpoints:
            return
        if endpoint.state == "connecting":
            # Two forwarded ports can lead to one browser, whose prompts must be seen once.
            if endpoint.browser_id in (self._endpoints[port].browser_id for port in self._holding):
                return
            self._holding[endpoint.port] = tasks.start(
                self._hold(found, listener), f"watching port {endpoint.port}"
            )
        self._endpoints[endpoint.port] = endpoint

    async def _hold(self, found: Found, listener: Listener) -> None:
        port = found.endpoint.port

        def update(**changes: str) -> None:
            self._endpoints[port] = replace(found.endpoint, **changes)
            self._announce(listener)

        try:
            async with open_connection(found.socket_url) as connection:
                link = self._links[port] = Link(connection, found.endpoint.id, self._watching, listener)
                await link.run(lambda: update(state="connected"))
        except CdpError as error:
            log.info("Port %d: %s", port, error)
            update(state="closed", detail=str(error))
        finally:
            self._links.pop(port, None)
            del self._holding[port]

    def _announce(self, listener: Listener) -> None:
        endpoints = tuple(self._endpoints.values())
        if all(endpoint.state != "connecting" for endpoint in endpoints):
            self._tried.set()
        if endpoints != self._announced:
            self._announced = endpoints
            listener.endpoints_changed(endpoints)

    async def settled(self) -> None:
        await self._tried.wait()
        for link in list(self._links.values()):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(4 * PATIENCE):
                    await link.settled()
        await self._transcripts.settled()

    def configure(self, config: Config) -> None:
        old, self._config = self._config, config
        self._watching.timings = config.timings
        if (old.profile, old.timings.poll) != (config.profile, config.timings.poll):
            self._watching.profile = merged_profile(config.profile)
            for link in self._links.values():
                for document in link.documents():
                    document.reload()

    def _locate(self, target_id: str) -> tuple[Link, Window] | None:
        for link in self._links.values():
            for window in link.windows.values():
                if frame_of(target_id) in window.documents or target_id == window.id:
                    return link, window
        return None

    def _document(self, target_id: str) -> Document | None:
        located = self._locate(target_id)
        return located[1].documents.get(frame_of(target_id)) if located else None

    async def answer(self, request: Request, answer: Answer, *, again: bool) -> ClickResult:
        document = self._document(request.target)
        if document is None:
            return ClickResult("stale", "its window is gone")
        self._answering.append(document)
        try:
            return await self._transcripts.answer(
                request, lambda card: document.answer(card, answer, again=again)
            )
        finally:
            self._answering.remove(document)

    def halt(self) -> None:
        for document in set(self._answering):
            tasks.start(document.ask("halt"), "halting an answer")

    async def idle_seconds(self, target_id: str) -> float:
        located = self._locate(target_id)
        documents = located[1].documents.values() if located else ()
        idle = await asyncio.gather(*(document.ask("idle") for document in documents))
        return float(min((milliseconds or 0 for milliseconds in idle), default=0)) / 1000

    async def open_conversation(self, target_id: str, conversation_id: str, idle: float) -> bool:
        if idle and await self.idle_seconds(target_id) < idle:
            return False
        document = self._document(target_id)
        return document is not None and await document.visit(conversation_id, idle)

    async def raise_window(self, target_id: str) -> bool:
        located = self._locate(target_id)
        return located is not None and await located[0].raise_window(located[1].id)

    async def evaluate_in_documents(self, function_source: str) -> list[tuple[Target, str, Any]]:
        """Calls `function(profile)` wherever scripts may run; gives each target, URL path and result."""
        results = []
        windows = [window for link in self._links.values() for window in link.windows.values()]
        for window in windows:
            for frame_id, document in list(window.documents.items()):
                if not document.responding:
                    continue
                try:
                    async with asyncio.timeout(EVALUATION_TIMEOUT):
                        result = await document.evaluate(function_source)
                except (TimeoutError, CdpError) as error:
                    log.warning("Could not read a document: %s", error)
                else:
                    target = window.target_of(frame_id, document, document.facts.panes[0])
                    results.append((target, document.place.path, result))
        return results
