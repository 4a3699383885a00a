"""`agaa-tui demo` in a terminal of the test's own."""

import contextlib
import os
import subprocess
import tempfile
import threading
from pathlib import Path

import psutil
import pytest

from tests.support.product import PROGRAM, run
from tests.support.waiting import wait_until

pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminal of this kind")
pytestmark = pytest.mark.browser


class Demo:
    def __init__(self, *arguments, **variables):
        self.keyboard, terminal = pty.openpty()
        self.printed = b""
        environment = os.environ | {"COLUMNS": "160", "LINES": "45", "TERM": "xterm-256color"} | variables
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        self.process = subprocess.Popen(
            [*PROGRAM, "demo", "--headless", *arguments], env=environment, **streams
        )
        os.close(terminal)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with contextlib.suppress(OSError):
            while chunk := os.read(self.keyboard, 65536):
                self.printed += chunk

    def shows(self, text):
        wait_until(lambda: text.encode() in self.printed, f"{text} on the screen", timeout=90)


@pytest.fixture
def start_demo(scratch_home, paths):
    """Checks at the end that the demo has left nothing behind, and has not touched the user's files."""
    paths.config.write_text("not a config")
    paths.pause_marker.touch()
    started = []
    with tempfile.TemporaryDirectory() as temporary:

        def start(*arguments, **variables):
            started.append(Demo(*arguments, TMPDIR=temporary, **variables))
            return started[0]

        yield start
        process = started[0].process
        process.terminate()
        assert process.wait(30) == 0
        os.close(started[0].keyboard)
        assert list(Path(temporary).glob("agaa-*")) == []
    assert sorted(paths.state.iterdir()) == [paths.config, paths.pause_marker]
    assert not (scratch_home / ".gemini").exists()
    assert not paths.runtime.exists()


def test_the_rule_flags_answer_the_story_and_q_ends_the_browser(start_demo):
    demo = start_demo("--allow-kind", "command")
    demo.shows("headless browser")
    demo.shows("login.test.ts")
    family = psutil.Process(demo.process.pid).children(recursive=True)
    os.write(demo.keyboard, b"q")
    demo.process.wait(30)
    assert family
    wait_until(lambda: not any(map(is_alive, family)))


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_without_a_browser_it_says_so_and_plays(start_demo):
    demo = start_demo("--auto", AGAA_BROWSER="no-such-browser")
    demo.shows("No browser was found")
    demo.shows("team-notes")


def test_it_ends_when_its_browser_does(start_demo):
    demo = start_demo()
    demo.shows("--short")
    [browser] = psutil.Process(demo.process.pid).children()
    browser.terminate()
    demo.shows("its browser was closed")
    demo.process.wait(30)


def test_without_a_terminal_it_is_a_usage_error():
    assert "needs a terminal" in run("demo", code=2).stderr
