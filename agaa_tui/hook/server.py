"""The instance's end of the exchange that client.py describes."""

import asyncio
import contextlib
import hmac
import secrets
import selectors
from collections.abc import Awaitable, Callable
from pathlib import Path

from agaa_tui import tasks
from agaa_tui.files import write_atomically
from agaa_tui.hook import client
from agaa_tui.store.locks import Lock
from agaa_tui.store.paths import private_file, private_folder

HEARTBEAT = 1.0
# Neither needs a descriptor of its own, and `select` fails on Unix once many are open.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Caller:
    """One run of the hook's client, which waits for one answer."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self.is_answered = False

    def reply(self, answer: bytes) -> bool:
        """False if the caller has hung up or has its answer."""
        if self._writer.is_closing() or self._reader.at_eof() or self._has_just_hung_up():
            return False
        self.is_answered = True
        self._writer.write(answer + b"\n")
        self._writer.close()
        return True

    def _has_just_hung_up(self) -> bool:
        """The event loop may not have noticed yet. After the call, there is nothing to read but the end."""
        with _Selector() as selector:
            selector.register(self._writer.get_extra_info("socket"), selectors.EVENT_READ)
            return bool(selector.select(0))

    async def wait(self) -> None:
        """Shows the client that we are alive, until it has its answer or hangs up."""
        while True:
            try:
                async with asyncio.timeout(HEARTBEAT):
                    await self._reader.read(1)
                return
            except TimeoutError:
                if self._writer.is_closing():
                    return
                self._writer.write(b"\n")
            except OSError:
                return


class Server:
    """Takes the hook's calls while this instance holds the hook's lock.

    The port is on loopback, and a caller needs a secret from a file that only this user can read.
    """

    def __init__(self, folder: Path, take_call: Callable[[bytes, Caller], Awaitable[None]]) -> None:
        self._folder, self._take_call = folder, take_call
        self._address = folder / client.ADDRESS_FILE
        self._lock = Lock(folder / "hook.lock")
        self._server: asyncio.Server | None = None
        self._secrets = ("", "")  # The client's and ours.
        self._serving: set[asyncio.Task[None]] = set()

    async def hold(self) -> bool:
        """Listens, unless another instance does. Call it every second. Raises OSError."""
        private_folder(self._folder)
        if not self._lock.hold():
            self._stop_listening()
            (self._folder / client.STANDBY_FILE).touch(mode=0o600)
            return False
        if self._server is None:
            self._secrets = (secrets.token_hex(16), secrets.token_hex(16))
            self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, backlog=1024)
        address = " ".join((str(self._server.sockets[0].getsockname()[1]), *self._secrets)).encode()
        # A cleaner of temporary folders may have removed the file.
        if private_file(self._address).read_bytes() != address:
            write_atomically(self._address, address, durable=False)
        return True

    async def close(self) -> None:
        if self._server:
            with contextlib.suppress(OSError):  # A client copes with a stale file.
                self._address.unlink()
        self._stop_listening()
        self._lock.release()
        await tasks.stop(*self._serving)

    def _stop_listening(self) -> None:
        if self._server:
            self._server.close()
            self._server = None

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = tasks.start(self._serve(reader, writer), "taking a call from the hook")
        self._serving.add(task)
        task.add_done_callback(self._serving.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer):
            try:
                async with asyncio.timeout(client.SILENT_SECONDS):
                    call = await self._receive(reader, writer)
            except (OSError, ValueError, EOFError):
                return  # A stranger, or a client that gave up and has answered by itself.
            await self._take_call(call, Caller(reader, writer))

    async def _receive(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bytes:
        its_secret, our_secret = self._secrets
        if not hmac.compare_digest(await reader.readline(), f"{its_secret}\n".encode()):
            raise PermissionError
        writer.write(f"{our_secret}\n".encode())
        return await reader.readexactly(min(int(await reader.readline()), client.LARGEST_CALL + 1))
