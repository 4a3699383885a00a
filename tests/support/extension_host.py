"""The real extension under node, with a stand-in for the IDE around it (extension_host.js)."""

import contextlib
import json
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from agaa_tui.bridge.package import SOURCE
from tests.support.waiting import wait_until

STEP = "antigravity.agent.acceptAgentStep"
TERMINAL = "antigravity.terminalCommand.accept"


class ExtensionHost:
    def __init__(self, name="project", folders=("/home/me/project",), commands=(STEP,), **behaviour):
        node = shutil.which("node") or pytest.fail("No node. `python tests/run.py` gets one.")
        window = {"name": name, "folders": folders, "commands": commands, **behaviour}
        self.events = []
        self.process = subprocess.Popen(
            [node, Path(__file__).with_suffix(".js"), str(SOURCE), json.dumps(window)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        wait_until(lambda: self.all("active"))

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.events.append(json.loads(line))

    def all(self, event):
        return [each for each in list(self.events) if each["event"] == event]

    @property
    def ran(self):
        return [each["command"] for each in self.all("ran")]

    @property
    def bar(self):
        """The text of each status bar item, None while it is hidden."""
        return {each["id"].removeprefix("agaa."): each["text"] for each in self.all("item")}

    @property
    def output(self):
        return "\n".join(each["line"] for each in self.all("output"))

    def order(self, **order):
        """`press` one of the extension's commands, or change the window's behaviour."""
        obeyed = len(self.all("obeyed"))
        print(json.dumps(order), file=self.process.stdin, flush=True)
        wait_until(lambda: len(self.all("obeyed")) > obeyed)

    def close(self):
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
            self._reader.join()


@pytest.fixture
def start_host():
    """`start_host(name="shop")` runs one until the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda **window: stack.enter_context(contextlib.closing(ExtensionHost(**window)))
