"""A scratch home, a browser with the replica, and the product in a process of its own."""

import asyncio
import contextlib
import fcntl
import os
import pty
import select
import struct
import subprocess
import tempfile
import termios
import threading
import time

from agaa_tui.demo.server import ReplicaServer
from tests.support.browser import drive, start_browser
from tests.support.pages import Replica
from tests.support.product import PROGRAM, run_json, write_config
from tests.support.waiting import until


@contextlib.contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory(prefix="agaa-") as home:
        # HOME too, since the hook is installed there.
        os.environ.update(HOME=home, AGAA_HOME=f"{home}/agaa", AGAA_RUNTIME_DIR=f"{home}/run")
        write_config()
        yield


@contextlib.asynccontextmanager
async def windows():
    """Gives `await open_window(turns, hidden)`."""
    with ReplicaServer() as site, start_browser() as browser:
        async with drive(browser.port) as driver:

            async def open_window(turns=10, hidden=False):
                replica = Replica(await driver.open(site.url()))
                await replica.call("fill", turns)
                await replica.js("document.body.offsetHeight")
                if hidden:
                    await replica.tab.minimise()
                return replica

            yield open_window


async def until_watching(panels):
    async def is_watching():
        return any(row["panels"] == panels for row in await asyncio.to_thread(run_json, "status", code=None))

    await until(is_watching)


@contextlib.asynccontextmanager
async def watching(tab):
    """`watch --auto`, with the guard and the history on."""
    command = [*PROGRAM, "watch", "--auto", "--port", str(tab.driver.port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            await until_watching(1)
            yield process
        finally:
            process.terminate()


@contextlib.asynccontextmanager
async def interface(tab, panels=1):
    """The same in the interface."""
    with Terminal(*PROGRAM, "--auto", "--port", str(tab.driver.port)) as terminal:
        threading.Thread(target=terminal.drain, daemon=True).start()
        await until_watching(panels)
        yield terminal.process


class Terminal:
    """A program in a pseudo-terminal of 120x35."""

    def __init__(self, *command):
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 35, 120, 0, 0))
        self._output, self.started = b"", time.perf_counter()
        variables = os.environ | {"TERM": "xterm-256color"}
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=variables)
        os.close(theirs)

    def seconds_until(self, text):
        """From the start of the program until it has drawn the text."""
        while text.encode() not in self._output:
            if not select.select([self._ours], [], [], 30)[0]:
                raise TimeoutError(f"{text!r} was never drawn")
            self._output += os.read(self._ours, 1 << 16)
        return time.perf_counter() - self.started

    def type(self, keys):
        self._output = b""
        os.write(self._ours, keys.encode())

    def drain(self):
        with contextlib.suppress(OSError):
            while os.read(self._ours, 1 << 16):
                pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)


def report(measure, figures, met):
    """`met` is None where there is no target."""
    print(f"{measure:<46} {figures:<58} { {True: 'met', False: 'MISSED', None: ''}[met] }", flush=True)
    return met is not False
