"""How this user's running instances find and call each other: a file each, and a port on loopback."""

import asyncio
import contextlib
import hmac
import json
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from filelock import BaseFileLock, FileLock, Timeout
from msgspec import Struct

PATIENCE = 3.0
LONGEST_MESSAGE = 1_000_000

Message = dict[str, Any]


class Address(Struct, frozen=True):
    pid: int
    port: int
    token: str


def try_lock(path: Path) -> BaseFileLock | None:
    """None if another holds it. The system frees it when its holder dies. Raises OSError."""
    lock = FileLock(path, mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


class Reception:
    """Takes the calls of the others. Only one who can read its file has the token."""

    def __init__(self, folder: Path, pid: int, reply: Callable[[Message], Message]) -> None:
        self._file = folder / f"instance-{pid}-{secrets.token_hex(4)}.json"
        self._pid, self._reply, self._token = pid, reply, secrets.token_hex(16)
        self._server: asyncio.Server | None = None
        self._lock: BaseFileLock | None = None

    async def open(self) -> None:
        """Also puts back a file that a cleaner of temporary folders has removed. Raises OSError."""
        if self._file.exists():
            return
        self._server = self._server or await asyncio.start_server(self._serve, "127.0.0.1", 0)
        address = Address(self._pid, self._server.sockets[0].getsockname()[1], self._token)
        if self._lock:
            self._lock.release()
        self._lock = try_lock(self._file.with_suffix(".lock"))
        draft = self._file.with_suffix(".draft")
        draft.touch(mode=0o600)
        draft.write_bytes(msgspec.json.encode(address))
        draft.replace(self._file)

    def close(self) -> None:
        if self._server:
            self._server.close()
        if self._lock:
            self._lock.release()
        _remove_files(self._file)

    def others(self) -> list[Address]:
        return running_instances(self._file.parent, but=self._file)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, ValueError, asyncio.CancelledError):
            async with asyncio.timeout(PATIENCE):
                token, _, body = (await reader.readline()).partition(b" ")
                if hmac.compare_digest(token, self._token.encode()):
                    writer.write(json.dumps(self._reply(json.loads(body))).encode() + b"\n")
                    await writer.drain()


def running_instances(folder: Path, but: Path | None = None) -> list[Address]:
    """Clears away the files of the dead, whose ports may be another program's by now."""
    addresses = []
    for file in sorted(set(folder.glob("instance-*.json")) - {but or folder}):
        with contextlib.suppress(OSError, msgspec.DecodeError):
            if lock := try_lock(file.with_suffix(".lock")):
                lock.release()
                _remove_files(file)
            else:
                addresses.append(msgspec.json.decode(file.read_bytes(), type=Address))
    return addresses


def _remove_files(file: Path) -> None:
    for suffix in (".json", ".draft", ".lock"):
        with contextlib.suppress(OSError):
            file.with_suffix(suffix).unlink()


async def call(address: Address, message: Message) -> Message | None:
    """None if the instance does not answer."""
    with contextlib.suppress(OSError, ValueError):
        async with asyncio.timeout(PATIENCE):
            reader, writer = await asyncio.open_connection("127.0.0.1", address.port, limit=LONGEST_MESSAGE)
            with contextlib.closing(writer):
                writer.write(f"{address.token} {json.dumps(message)}\n".encode())
                reply: Message = json.loads(await reader.readline())
                return reply
    return None
