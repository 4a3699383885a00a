"""How this user's running instances are found and called: a file each, and a port on loopback."""

import asyncio
import contextlib
import hmac
import json
import secrets
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import msgspec
from msgspec import Struct

from agaa_tui import tasks
from agaa_tui.api import AnswerRequest
from agaa_tui.control.messages import Call, Reply
from agaa_tui.files import write_atomically
from agaa_tui.store.locks import Lock
from agaa_tui.store.paths import private_folder

PATIENCE = 3.0
COMMAND_PATIENCE = 8.0
ANSWER_PATIENCE = 300.0  # An answer may have to wait for a workspace's first restore point.
LONGEST_CALL, LONGEST_REPLY = 1_000_000, 256_000_000
LONGEST_NOTE = 20_000


class Address(Struct, frozen=True):
    pid: int
    port: int
    token: str


class Reception:
    """Takes the calls of other processes. Only one that can read its file has the token."""

    def __init__(self, folder: Path, pid: int, reply: Callable[[Call], Awaitable[Reply]]) -> None:
        self._file = folder / f"instance-{pid}-{secrets.token_hex(4)}.json"
        self._pid, self._reply, self._token = pid, reply, secrets.token_hex(16)
        self._server: asyncio.Server | None = None
        self._lock = Lock(self._file.with_suffix(".lock"))

    async def open(self) -> None:
        """Also puts back the files that a cleaner of temporary folders has removed. Raises OSError."""
        private_folder(self._file.parent)
        if not self._lock.hold() or self._file.exists():
            return
        self._server = self._server or await asyncio.start_server(
            self._serve, "127.0.0.1", 0, limit=LONGEST_CALL
        )
        address = Address(self._pid, self._server.sockets[0].getsockname()[1], self._token)
        write_atomically(self._file, msgspec.json.encode(address), durable=False)

    def close(self) -> None:
        if self._server:
            self._server.close()
        self._lock.release()
        _remove_files(self._file)

    def others(self) -> list[Address]:
        return running_instances(self._file.parent, but=self._file)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with (
            contextlib.closing(writer),
            tasks.reporting("answering another process"),
            contextlib.suppress(OSError, asyncio.CancelledError),
        ):
            if message := await self._read_call(reader):
                writer.write(_line(await self._reply(message)))
                async with asyncio.timeout(PATIENCE):
                    await writer.drain()

    async def _read_call(self, reader: asyncio.StreamReader) -> Call | None:
        with contextlib.suppress(ValueError, msgspec.ValidationError):
            async with asyncio.timeout(PATIENCE):
                token, _, body = (await reader.readline()).partition(b" ")
            if hmac.compare_digest(token, self._token.encode()):
                return msgspec.convert(json.loads(body), Call)
        return None


def _line(message: Call | Reply) -> bytes:
    # The standard library's JSON takes any text, half a surrogate pair included.
    return json.dumps(msgspec.to_builtins(message)).encode() + b"\n"


def running_instances(folder: Path, but: Path | None = None) -> list[Address]:
    """Clears away the files of the dead, whose ports may be another program's by now."""
    addresses = []
    for file in sorted(set(folder.glob("instance-*.json")) - {but or folder}):
        with contextlib.suppress(OSError, msgspec.DecodeError):
            if (lock := Lock(file.with_suffix(".lock"))).hold():
                lock.release()
                _remove_files(file)
            else:
                addresses.append(msgspec.json.decode(file.read_bytes(), type=Address))
    return addresses


def _remove_files(file: Path) -> None:
    for suffix in (".json", ".lock"):
        with contextlib.suppress(OSError):
            file.with_suffix(suffix).unlink()


async def call(address: Address, message: Call) -> Reply | None:
    """None if the instance does not reply."""
    patience = COMMAND_PATIENCE if message.command else PATIENCE
    message = msgspec.structs.replace(message, until=time.time() + patience - 1)
    with contextlib.suppress(OSError, ValueError, msgspec.ValidationError):
        async with asyncio.timeout(
            ANSWER_PATIENCE if isinstance(message.command, AnswerRequest) else patience
        ):
            reader, writer = await asyncio.open_connection("127.0.0.1", address.port, limit=LONGEST_REPLY)
            with contextlib.closing(writer):
                writer.write(f"{address.token} ".encode() + _line(message))
                return msgspec.convert(json.loads(await reader.readline()), Reply)
    return None


def call_all(folder: Path, message: Call) -> list[tuple[Address, Reply | None]]:
    """For a command without an event loop. Raises OSError if the instances cannot be looked up."""
    addresses = running_instances(private_folder(folder))

    async def gather() -> list[Reply | None]:
        return await asyncio.gather(*(call(address, message) for address in addresses))

    return list(zip(addresses, asyncio.run(gather()), strict=True))
