"""The terminal cannot stop the engine."""

import contextlib
import os
import subprocess
import threading

import pytest

from agaa_tui.control.instances import running_instances
from tests.faults.checks import answers_again
from tests.support.product import PROGRAM, run, run_json
from tests.support.waiting import until

pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminal of this kind")
termios = pytest.importorskip("termios")


class Terminal:
    def __init__(self, *arguments, kind="xterm-256color"):
        self.screen, self.line = pty.openpty()
        self.printed = b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.line)
        variables = os.environ | {"TERM": kind, "COLUMNS": "160", "LINES": "45"}
        self.process = subprocess.Popen([*PROGRAM, *map(str, arguments)], env=variables, **streams)
        self._is_open = True
        os.set_blocking(self.screen, False)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        while self._is_open:
            with contextlib.suppress(BlockingIOError):
                self.printed += os.read(self.screen, 65536)
            threading.Event().wait(0.01)

    def freeze(self):
        termios.tcflow(self.line, termios.TCOOFF)

    def close(self):
        if self._is_open:
            self._is_open = False
            self._reader.join()
            os.close(self.screen)
            os.close(self.line)


@pytest.fixture
def open_terminal():
    with contextlib.ExitStack() as stack:

        def start(*arguments, **options):
            terminal = stack.enter_context(contextlib.closing(Terminal(*arguments, **options)))
            stack.callback(terminal.process.wait)
            stack.callback(terminal.process.kill)
            return terminal

        yield start


@pytest.mark.parametrize("ending", ["closed", "SIGTERM"])
async def test_a_frozen_terminal_stops_nothing_and_its_end_frees_the_locks(
    replica, open_terminal, paths, ending
):
    terminal = open_terminal("--port", replica.port, "--auto")
    await answers_again(replica, "echo before")
    terminal.freeze()
    # Each repaint is a write, and the interface blocks once thirty of them wait.
    await replica.queue(*({"shape": "run", "subject": f"echo {n}", "delay": 60} for n in range(50)))
    await replica.answered(51)
    assert run_json("pause")[0]["paused"]
    terminal.close() if ending == "closed" else terminal.process.terminate()
    await until(lambda: terminal.process.poll() is not None)
    assert list(paths.runtime.glob("instance-*")) == running_instances(paths.runtime) == []


async def test_a_terminal_that_cannot_draw_gets_a_plain_error(open_terminal):
    terminal = open_terminal(kind="dumb")
    assert terminal.process.wait(30) == 2
    await until(lambda: b"agaa-tui watch" in terminal.printed)
    assert b"\x1b" not in terminal.printed


@pytest.mark.parametrize(("redirect", "cause"), [(">/dev/full", "No space left"), (">&-", "is closed")])
def test_watch_says_why_it_cannot_print(redirect, cause):
    if not os.path.exists("/dev/full"):
        pytest.skip("this system has no /dev/full")
    result = subprocess.run(
        ["sh", "-c", f'"$@" {redirect}', "sh", *PROGRAM, "watch"], capture_output=True, timeout=60
    )
    assert result.returncode == 1 and cause in result.stderr.decode() and b"Traceback" not in result.stderr
    assert "not running" in run("status", code=1).stdout
