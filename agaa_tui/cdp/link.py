"""One endpoint: its sessions and frames, and a watcher in each frame where one may run."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from agaa_tui import tasks
from agaa_tui.cdp.connection import CdpError, Connection, Disconnected, Json
from agaa_tui.cdp.document import PATIENCE, RETRY_INTERVAL, Document, Watching
from agaa_tui.cdp.places import Place, place_of
from agaa_tui.cdp.raising import bring_to_front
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


@dataclass(eq=False)
class Session:
    """Our line to a window, or to a frame that has a process of its own."""

    id: str
    target_id: str
    parent: str
    window: Window
    # What this session has told us. Two sessions can tell of one frame, in either order.
    frames: dict[str, "Frame"] = field(default_factory=dict)
    settled: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(eq=False)
class Frame:
    """One document of a frame. A navigation makes a new one."""

    id: str
    parent: str
    url: str
    session: Session

    def forget(self) -> None:
        del self.session.frames[self.id]
        for child in [each for each in self.session.frames.values() if each.parent == self.id]:
            child.forget()

    def place_among(self, frames: dict[str, "Frame"]) -> Place | None:
        """None where no script may run, and until we have heard of every ancestor."""
        frame, urls = self, [self.url]
        while frame.id != self.session.window.id:
            if frame.parent not in frames or len(urls) > len(frames):
                return None
            frame = frames[frame.parent]
            urls.insert(0, frame.url)
        return place_of(urls)


class Link:
    """Follows the windows and frames of one browser, for as long as one connection lasts."""

    def __init__(self, connection: Connection, endpoint: str, watching: Watching, listener: Listener) -> None:
        self.windows: dict[str, Window] = {}
        self._connection, self._endpoint = connection, endpoint
        self._watching, self._listener = watching, listener
        self._sessions: dict[str, Session] = {}
        self._watches: dict[tuple[Frame, Place], asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    async def run(self, on_connected: Callable[[], None]) -> None:
        """Raises `CdpError` when the connection ends."""
        reading = self._spawn(self._connection.read_to_end(self._on_event), "reading from the IDE")
        try:
            await self._call_browser("Target.setAutoAttach", AUTO_ATTACH)
            on_connected()
            while not (await asyncio.wait([reading], timeout=self._watching.timings.poll))[0]:
                await self._call_browser("Browser.getVersion")
            raise reading.result()
        except asyncio.CancelledError:
            await self._leave_pages()
            raise
        finally:
            for task in self._tasks:
                task.cancel()
            while self.windows:
                self.windows.popitem()[1].close()

    async def _leave_pages(self) -> None:
        for watch in self._watches.values():
            watch.cancel()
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
            events += (window.question.settled for window in self.windows.values() if window.question)
            unsettled = next((event for event in events if not event.is_set()), None)
            if unsettled is None:
                return
            await unsettled.wait()

    async def raise_window(self, window_id: str) -> bool:
        """False if the window did not come to the front."""
        top = next((each for each in self._sessions.values() if window_id in each.frames), None)
        return top is not None and await bring_to_front(self._connection, window_id, top.id)

    def _spawn(self, work: Coroutine[Any, Any, tasks.Result], doing: str) -> asyncio.Task[tasks.Result]:
        task = tasks.start(work, doing)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _on_event(self, method: str, params: Json, session_id: str) -> None:
        session = self._sessions.get(session_id)
        match method, params:
            case "Target.attachedToTarget", {
                "sessionId": str(new),
                "targetInfo": {"targetId": str()} as info,
            }:
                self._attach(new, info, session)
            case "Target.detachedFromTarget", {"sessionId": str(ended)}:
                self._detach(ended)
            case _ if session:
                self._on_page_event(session, method, params)

    def _on_page_event(self, session: Session, method: str, params: Json) -> None:
        match method, params:
            case "Runtime.bindingCalled", {"name": str(binding), "payload": str(payload)}:
                for document in list(session.window.documents.values()):
                    if document.binding == binding:
                        document.receive(payload)
            # VS Code fills a webview with `document.open`, which announces no new context.
            case "Page.frameNavigated" | "Page.documentOpened", {"frame": {"id": str(), "url": str()} as new}:
                self._enter_frame(session, new)
                self._place_frames(session.window)
                if params.get("type") == "BackForwardCacheRestore":
                    self._spawn(self._set_up(session, new["url"], ""), "attaching to a window")
            case "Page.frameDetached", {"frameId": str(frame_id)}:
                if frame := session.frames.get(frame_id):
                    frame.forget()
                    self._place_frames(session.window)
            case "Inspector.targetCrashed", _:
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
        self._spawn(self._set_up(session, info["url"], info["title"]), "attaching to a window")

    async def _set_up(self, session: Session, url: str, title: str) -> None:
        """Tries until it works, in a task of its own, since a hung window answers only when it wakes."""
        window = session.window

        def report_silence() -> None:
            session.settled.set()
            if session.id in self._sessions and place_of([url]):
                window.silent_title = title
                window.publish()

        slow = tasks.later(PATIENCE, report_silence, "reporting a silent window")
        reported = False
        try:
            while session.id in self._sessions:
                try:
                    await self._connection.call("Page.enable", session=session.id)
                    await self._read_frames(session)
                    await self._connection.call("Target.setAutoAttach", AUTO_ATTACH, session.id)
                    break
                except CdpError as error:
                    log.info("Could not attach to a window: %s", error)
                except Exception as error:
                    if not reported:
                        tasks.report_failure("attaching to a window", error)
                    reported = True
                await asyncio.sleep(RETRY_INTERVAL)
        finally:
            slow.cancel()
            if session.settled.is_set():
                window.silent_title = None
                window.publish()
            session.settled.set()

    async def _read_frames(self, session: Session) -> None:
        trees = [(await self._connection.call("Page.getFrameTree", session=session.id))["frameTree"]]
        for tree in trees:
            # An event may have told of it already.
            if tree["frame"]["id"] not in session.frames:
                self._enter_frame(session, tree["frame"])
            trees.extend(tree.get("childFrames", ()))
        self._place_frames(session.window)

    def _enter_frame(self, session: Session, described: Json) -> None:
        frame = Frame(described["id"], described.get("parentId", ""), described["url"], session)
        if known := session.frames.get(frame.id):
            known.forget()
        session.frames[frame.id] = frame
        if frame.id == session.target_id:
            session.window.crashed = False

    def _place_frames(self, window: Window) -> None:
        """Gives each frame the watcher that suits its place, which changes whenever an ancestor does."""
        # A frame's own session is newer than its parent's, so its word counts.
        sessions = (each for each in self._sessions.values() if each.window is window)
        frames = {frame.id: frame for session in sessions for frame in session.frames.values()}
        placed = [(frame, place) for frame in frames.values() if (place := frame.place_among(frames))]
        for frame, place in list(self._watches):
            if frame.session.window is window and (frame, place) not in placed:
                self._watches.pop((frame, place)).cancel()
                if document := window.documents.pop(frame.id, None):
                    document.settled.set()
        for frame, place in placed:
            if (frame, place) not in self._watches:
                on_change = functools.partial(self._document_changed, window, frame.id)
                document = window.documents[frame.id] = Document(
                    self._connection, frame.session.id, frame.id, place, self._watching, on_change
                )
                self._watches[frame, place] = self._spawn(self._watch(frame, document), "watching a window")
        window.publish()

    async def _watch(self, frame: Frame, document: Document) -> None:
        await document.watch()
        # The frame is not ours to watch, so nothing may wait for it.
        del frame.session.window.documents[frame.id]
        document.settled.set()
        frame.session.window.publish()

    def _document_changed(self, window: Window, frame_id: str, document: Document) -> None:
        if window.documents.get(frame_id) is document and window.id in self.windows:
            window.publish()
            if document.responding:
                self._watching.note_selectors(document.facts.bad_selectors, self._listener)

    def _clear(self, session: Session) -> None:
        session.frames.clear()
        self._connection.abandon_calls(session.id)
        session.settled.set()
        self._place_frames(session.window)

    def _detach(self, session_id: str) -> None:
        session = self._sessions.pop(session_id, None)
        if session is None:
            return
        for child in [child for child in self._sessions.values() if child.parent == session_id]:
            self._detach(child.id)
        self._clear(session)
        if session.target_id == session.window.id:
            self.windows.pop(session.target_id).close()
