"""One websocket to a browser: calls, replies and events."""

import asyncio
import contextlib
import itertools
import json
import logging
from collections.abc import AsyncIterator, Callable
from typing import Any, NoReturn

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from agaa_tui import tasks

log = logging.getLogger(__name__)

LARGEST_MESSAGE = 64 * 1024 * 1024
OPEN_TIMEOUT = 5.0

Json = dict[str, Any]
EventHandler = Callable[[str, Json, str], None]


class CdpError(Exception):
    """The browser refused a call."""


class Disconnected(CdpError):
    """The socket or the session ended, so a call under way may or may not have run."""


class Connection:
    """Matches replies to calls, and hands on events, in the order in which the browser sent them."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._ids = itertools.count(1)
        self._calls: dict[int, tuple[str, asyncio.Future[Json]]] = {}

    async def call(self, method: str, params: Json | None = None, session: str = "") -> Json:
        """Waits for as long as the page takes; callers choose their own timeout."""
        call_id = next(self._ids)
        message = {"id": call_id, "method": method, "params": params or {}}
        if session:
            message["sessionId"] = session
        reply: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._calls[call_id] = (session, reply)
        try:
            await self._socket.send(json.dumps(message))
            return await reply
        except (WebSocketException, OSError) as error:
            raise Disconnected("the connection closed") from error
        finally:
            del self._calls[call_id]
            if not reply.cancel() and not reply.cancelled():
                reply.exception()

    async def read(self, on_event: EventHandler) -> NoReturn:
        """Dispatches messages until the socket ends, and then raises `Disconnected`."""
        try:
            async for message in self._socket:
                await self._dispatch(message, on_event)
        except (WebSocketException, OSError) as error:
            raise Disconnected(f"the connection broke: {error}") from error
        finally:
            self.abandon_calls()
        raise Disconnected("the connection closed")

    async def read_to_end(self, on_event: EventHandler) -> Disconnected:
        """The same for a background task: returns why the socket ended, which is no failure of ours."""
        try:
            await self.read(on_event)
        except Disconnected as ending:
            return ending

    async def _dispatch(self, text: str | bytes, on_event: EventHandler) -> None:
        try:
            # msgspec refuses the lone surrogates that a page's title can hold.
            message = json.loads(text)
        except (ValueError, RecursionError):
            message = None
        match message:
            case {"id": int(call_id)}:
                self._take_reply(call_id, message)
                # The caller runs now, or it would apply its reply on top of events that are newer.
                await asyncio.sleep(0)
            case {"method": str(method)} if isinstance(params := message.get("params", {}), dict):
                try:
                    on_event(method, params, str(message.get("sessionId", "")))
                except Exception as error:
                    tasks.report_failure("following the IDE's windows", error)
                    # The event is lost, and only a new connection learns everything afresh.
                    raise Disconnected("an event could not be handled") from error
            case _:
                log.warning("Ignored a malformed message")

    def _take_reply(self, call_id: int, message: Json) -> None:
        _, reply = self._calls.get(call_id, ("", None))
        if reply is None or reply.done():
            return
        if isinstance(message.get("result"), dict):
            reply.set_result(message["result"])
        else:
            reply.set_exception(CdpError(str(message.get("error"))[:200]))

    def abandon_calls(self, session: str | None = None) -> None:
        """Ends the calls of one session, or of all, whose replies will never come."""
        for owner, reply in self._calls.values():
            if session in (None, owner) and not reply.done():
                reply.set_exception(Disconnected("the window or the connection went away"))


@contextlib.asynccontextmanager
async def open_connection(url: str) -> AsyncIterator[Connection]:
    opening = _LoopbackOnly(
        url,
        proxy=None,
        compression=None,
        ping_interval=None,
        max_size=LARGEST_MESSAGE,
        open_timeout=OPEN_TIMEOUT,
    )
    try:
        socket = await opening
    except (WebSocketException, OSError, EOFError) as error:
        raise Disconnected(f"could not open the debug socket: {error or 'timed out'}") from error
    try:
        yield Connection(socket)
    finally:
        # A closing handshake would wait for a peer that may be silent.
        socket.transport.abort()


class _LoopbackOnly(connect):
    def process_redirect(self, exc: Exception) -> Exception | str:
        """A redirect could lead off this machine, so none is followed."""
        return exc
