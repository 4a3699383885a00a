"""One endpoint: its sessions and frames, and a watcher in each frame where one may run."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from agaa_tui.cdp.connection import CdpError, Connection, Disconnected, Json
from agaa_tui.cdp.document import PATIENCE, Document, Watching
from agaa_tui.cdp.places import place_of
from agaa_tui.cdp.window import Window
from agaa_tui.model import Listener

log = logging.getLogger(__name__)

DOCUMENT_TYPES = ("page", "iframe", "webview")
# Never wait for the debugger: a client that stalls would leave the IDE's webviews dead.
AUTO_ATTACH = {
    "autoAttach": True,
    "flatten": True,
    "waitForDebuggerOnStart": False,
    "filter": [{"type": name} for name in DOCUMENT_TYPES],
}
SILENCE = 5.0  # Seconds without a heartbeat before the socket counts as dead.


@dataclass
class Session:
    id: str
    target_id: str
    parent: str
    window: Window
    settled: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class Frame:
    id: str
    parent: str
    url: str
    session: Session
    watch: asyncio.Task[None] | None = None


class Link:
    def __init__(self, connection: Connection, endpoint: str, watching: Watching, listener: Listener) -> None:
        self.windows: dict[str, Window] = {}
        self._connection, self._endpoint, self._watching, self._listener = (
            connection,
            endpoint,
            watching,
            listener,
        )
        self._sessions: dict[str, Session] = {}
        self._frames: dict[str, Frame] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self, on_connected: Callable[[], None]) -> None:
        """Raises `CdpError` when the connection ends."""
        reading = self._spawn(self._connection.read(self._on_event))
        try:
            await self._call_browser("Target.setAutoAttach", AUTO_ATTACH)
            on_connected()
            while not (await asyncio.wait([reading], timeout=self._watching.timings.poll))[0]:
                await self._call_browser("Browser.getVersion")
            await reading
        except asyncio.CancelledError:
            await self._leave_pages()
            raise
        finally:
            for task in self._tasks:
                task.cancel()
            while self.windows:
                self.windows.popitem()[1].close()

    async def _leave_pages(self) -> None:
        for frame in self._frames.values():
            if frame.watch:
                frame.watch.cancel()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(0.3):
                await asyncio.gather(*(document.leave() for document in self.documents()))

    async def _call_browser(self, method: str, params: Json | None = None) -> Json:
        try:
            async with asyncio.timeout(SILENCE):
                return await self._connection.call(method, params)
        except TimeoutError:
            raise Disconnected("the connection went silent") from None

    def documents(self) -> list[Document]:
        return [document for window in self.windows.values() for document in window.documents.values()]

    async def settled(self) -> None:
        """Waits for each session and document, and for those that they bring up in turn."""
        while True:
            events = [s.settled for s in self._sessions.values()] + [d.settled for d in self.documents()]
            unsettled = next((event for event in events if not event.is_set()), None)
            if unsettled is None:
                return
            await unsettled.wait()

    async def raise_window(self, window_id: str) -> bool:
        # Electron lacks the calls for window bounds.
        with contextlib.suppress(CdpError):
            found = await self._call_browser("Browser.getWindowForTarget", {"targetId": window_id})
            if found["bounds"].get("windowState") == "minimized":
                restored = {"windowId": found["windowId"], "bounds": {"windowState": "normal"}}
                await self._call_browser("Browser.setWindowBounds", restored)
        try:
            await self._call_browser("Target.activateTarget", {"targetId": window_id})
        except CdpError:
            return False
        return True

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.info("Ended with %s: %s", type(error).__name__, error)

    def _on_event(self, method: str, params: Json, session_id: str) -> None:
        session = self._sessions.get(session_id)
        if method == "Target.attachedToTarget":
            self._attach(params["sessionId"], params["targetInfo"], session)
        elif method == "Target.detachedFromTarget":
            self._detach(params["sessionId"])
        elif session is None:
            return
        elif method == "Runtime.bindingCalled":
            for document in list(session.window.documents.values()):
                if document.binding == params["name"]:
                    document.receive(params["payload"])
        elif method in ("Page.frameNavigated", "Page.documentOpened"):
            # VS Code fills a webview with `document.open`, which announces no new context.
            self._enter_frame(session, params["frame"])
            if params.get("type") == "BackForwardCacheRestore":
                self._spawn(self._read_frames(session))
        elif method == "Page.frameDetached":
            frame = self._frames.get(params["frameId"])
            if frame and frame.session is session:
                self._drop_frame(frame.id)
                session.window.publish()
        elif method == "Inspector.targetCrashed":
            session.window.crashed = True
            self._clear(session)

    def _attach(self, session_id: str, info: Json, parent: Session | None) -> None:
        if info["type"] not in DOCUMENT_TYPES:
            return
        if parent and info["type"] == "iframe":
            window = parent.window
        elif info["type"] == "iframe" or info["targetId"] in self.windows:
            return
        else:
            window = self.windows[info["targetId"]] = Window(info["targetId"], self._endpoint, self._listener)
        session = Session(session_id, info["targetId"], parent.id if parent else "", window)
        self._sessions[session_id] = session
        self._spawn(self._set_up(session, info))

    async def _set_up(self, session: Session, info: Json) -> None:
        """On its own, since a hung window answers only when it wakes."""
        window = session.window

        def report_silence() -> None:
            session.settled.set()
            if session.id in self._sessions and place_of([info["url"]]):
                # A page without a title is given its URL as one.
                window.silent_title = info["title"] if "Antigravity" in info["title"] else ""
                window.publish()

        slow = asyncio.get_running_loop().call_later(PATIENCE, report_silence)
        try:
            await self._connection.call("Page.enable", session=session.id)
            await self._read_frames(session)
            await self._connection.call("Target.setAutoAttach", AUTO_ATTACH, session.id)
        finally:
            slow.cancel()
            if session.settled.is_set() and session.id in self._sessions:
                window.silent_title = None
                window.publish()
            session.settled.set()

    async def _read_frames(self, session: Session) -> None:
        trees = [(await self._connection.call("Page.getFrameTree", session=session.id))["frameTree"]]
        for tree in trees:
            known = self._frames.get(tree["frame"]["id"])
            # An event may have told of it already, and is never older than this reply.
            if session.id in self._sessions and not (known and known.session is session):
                self._enter_frame(session, tree["frame"])
            trees.extend(tree.get("childFrames", ()))

    def _enter_frame(self, session: Session, described: Json) -> None:
        window = session.window
        frame = Frame(described["id"], described.get("parentId", ""), described["url"], session)
        if known := self._frames.get(frame.id):
            frame.parent = frame.parent or known.parent
            self._drop_frame(frame.id)
        self._frames[frame.id] = frame
        if frame.id == session.target_id:
            window.crashed = False
        urls = self._urls_down_to(frame)
        if urls and (place := place_of(urls)):
            on_change = functools.partial(self._document_changed, window, frame.id)
            document = Document(self._connection, session.id, frame.id, place, self._watching, on_change)
            window.documents[frame.id] = document
            frame.watch = self._spawn(document.watch())
        window.publish()

    def _document_changed(self, window: Window, frame_id: str, document: Document) -> None:
        if window.documents.get(frame_id) is document and window.id in self.windows:
            if document.responding:
                self._watching.note_selectors(document.facts.bad_selectors, self._listener)
            window.publish()

    def _urls_down_to(self, frame: Frame) -> list[str] | None:
        urls = [frame.url]
        while frame.id != frame.session.window.id:
            if frame.parent not in self._frames or len(urls) > len(self._frames):
                return None
            frame = self._frames[frame.parent]
            urls.insert(0, frame.url)
        return urls

    def _drop_frame(self, frame_id: str) -> None:
        frame = self._frames.pop(frame_id, None)
        if frame is None:
            return
        if frame.watch:
            frame.watch.cancel()
        if document := frame.session.window.documents.pop(frame_id, None):
            document.settled.set()
        for child in [child for child in self._frames.values() if child.parent == frame_id]:
            self._drop_frame(child.id)

    def _clear(self, session: Session) -> None:
        for frame in [frame for frame in self._frames.values() if frame.session is session]:
            self._drop_frame(frame.id)
        self._connection.abandon_calls(session.id)
        session.settled.set()
        session.window.publish()

    def _detach(self, session_id: str) -> None:
        session = self._sessions.pop(session_id, None)
        if session is None:
            return
        for child in [child for child in self._sessions.values() if child.parent == session_id]:
            self._detach(child.id)
        self._clear(session)
        if session.target_id == session.window.id:
            self.windows.pop(session.target_id).close()
