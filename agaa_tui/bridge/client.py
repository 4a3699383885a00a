"""A connection to one bridge: a JSON object a line, each way. extension/server.js is the other end."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

import msgspec
from msgspec import Struct

from agaa_tui import tasks
from agaa_tui.bridge.addresses import Address

PROTOCOL = 1
TIMEOUT = 3.0
# A bridge that reads an order later than this drops it: the window may show something else by then.
DEADLINE = 0.5
_MAX_UNSENT = 256 * 1024


class BridgeError(Exception):
    """The message says why, for the user."""


class NoAnswer(BridgeError):
    """It may or may not have done what we asked."""


class Gone(BridgeError):
    """Nothing listens at the address, or something that is not this bridge."""


class Message(Struct, frozen=True):
    """A reply, with the id of its call; or a switch in the status bar that was set."""

    id: int = 0
    error: str = ""
    proof: str = ""
    version: str = ""
    commands: tuple[str, ...] = ()
    switch: str = ""
    on: bool = False


class Client:
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self.version = ""
        self.closed = asyncio.Event()
        self._writer = writer
        self._ids = itertools.count(1)
        self._calls: dict[int, asyncio.Future[Message]] = {}

    async def commands(self) -> tuple[str, ...]:
        """Those of the bridge's accept commands that exist in its window."""
        return (await self.call("commands")).commands

    async def claim(self, *, portless: bool) -> None:
        """Become the one instance that sends blind commands there, for as long as we keep asking."""
        await self.call("claim", portless=portless)

    async def accept(self, *, blind: bool) -> tuple[str, ...]:
        """Runs the accept commands once, and returns those that ran."""
        return (await self.call("accept", blind=blind, deadline=(time.time() + DEADLINE) * 1000)).commands

    def tell(self, op: str, **fields: Any) -> bool:
        """Never waits. False if the message was dropped, as the bridge is gone or does not read."""
        transport = self._writer.transport
        if transport.is_closing() or transport.get_write_buffer_size() > _MAX_UNSENT:
            return False
        self._writer.write(msgspec.json.encode({"op": op, **fields}) + b"\n")
        return True

    async def call(self, op: str, **fields: Any) -> Message:
        call_id = next(self._ids)
        if self.closed.is_set() or not self.tell(op, id=call_id, **fields):
            raise BridgeError("the bridge is out of reach")
        future = self._calls[call_id] = asyncio.Future[Message]()
        try:
            async with asyncio.timeout(TIMEOUT):
                reply = await future
        except TimeoutError:
            raise NoAnswer(f"the bridge did not answer within {TIMEOUT:g} s") from None
        finally:
            del self._calls[call_id]
        if reply.error:
            raise BridgeError(reply.error)
        return reply

    async def listen(self, reader: asyncio.StreamReader, on_switch: Callable[[str, bool], None]) -> None:
        try:
            while message := await _next_message(reader):
                if (future := self._calls.get(message.id)) and not future.done():
                    future.set_result(message)
                elif message.switch and self.version:
                    on_switch(message.switch, message.on)
        finally:
            self.closed.set()
            for future in self._calls.values():
                if not future.done():
                    future.set_exception(NoAnswer("the bridge closed the connection"))


async def _next_message(reader: asyncio.StreamReader) -> Message | None:
    try:
        return msgspec.json.decode(await reader.readline(), type=Message)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


@contextlib.asynccontextmanager
async def connect(
    address: Address, on_switch: Callable[[str, bool], None] = lambda switch, on: None
) -> AsyncIterator[Client]:
    """Raises BridgeError."""
    if address.protocol != PROTOCOL:
        raise BridgeError(
            "the bridge is of another version: run agaa-tui bridge install and reload the window"
        )
    try:
        async with asyncio.timeout(TIMEOUT):
            reader, writer = await asyncio.open_connection("127.0.0.1", address.port)
    except OSError:
        raise Gone("nothing listens on the bridge's port") from None
    client = Client(writer)
    listening = tasks.start(client.listen(reader, on_switch), "listening to the bridge")
    try:
        try:
            hello = await client.call("hello", token=address.token)
        except NoAnswer:
            if client.closed.is_set():
                raise Gone("another program has the bridge's port") from None
            raise
        if hello.proof != address.proof:
            raise Gone("another program has the bridge's port")
        client.version = hello.version
        yield client
    finally:
        listening.cancel()
        writer.transport.abort()
