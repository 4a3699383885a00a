"""A real VS Code workbench, offline, with the extension that stands in for Antigravity."""

import contextlib
import http.client
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from agaa_tui.demo.server import REPLICA, replica_script
from tests.support.browser import free_port
from tests.support.waiting import wait_until

SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "debug.openDebug": "neverOpen",
    "debug.internalConsoleOptions": "neverOpen",
    "editor.quickSuggestions": {"other": "off"},
    "files.autoSave": "afterDelay",
    "files.autoSaveDelay": 100,
}
FLAGS = (
    "--auth=none",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-workspace-trust",
    "--disable-proxy",
    "--ignore-last-opened",
)


class CodeServer:
    """Keeps everything in `home`. `command_line` is what the `antigravity` script is to the real IDE."""

    def __init__(self, home):
        program = os.environ.get("AGAA_CODE_SERVER")
        if not program:
            pytest.fail("No code-server. `python tests/run.py --all` gets one, or set AGAA_CODE_SERVER.")
        self.home, self.runtime, self.port = home, home / "run", free_port()
        extension = home / "extensions" / "tests.stand-in-1.0.0"
        shutil.copytree(Path(__file__).with_name("extension"), extension)
        (extension / "replica.js").write_text(replica_script(), "utf-8")
        (extension / "replica.css").write_bytes((REPLICA / "replica.css").read_bytes())
        (home / "data" / "User").mkdir(parents=True)
        (home / "data" / "User" / "settings.json").write_text(json.dumps(SETTINGS), "utf-8")
        environment = {
            "PATH": os.pathsep.join((str(Path(program).parent), os.defpath)),
            "HOME": home,
            "AGAA_RUNTIME_DIR": self.runtime,
            "EXTENSIONS_GALLERY": "{}",
        }
        command = ["env", "-i", *(f"{name}={value}" for name, value in environment.items()), program]
        command += [f"--user-data-dir={home / 'data'}", f"--extensions-dir={extension.parent}"]
        self.command_line = home / "ide"
        self.command_line.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', "utf-8")
        self.command_line.chmod(0o755)

    @contextlib.contextmanager
    def running(self):
        with (self.home / "output").open("wb") as output:
            command = [self.command_line, f"--bind-addr=127.0.0.1:{self.port}", *FLAGS]
            process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            wait_until(lambda: process.poll() is not None or self._is_healthy(), timeout=90)
            assert process.poll() is None, (self.home / "output").read_text("utf-8")
            yield self
        finally:
            with contextlib.suppress(psutil.Error):
                for each in (process, *process.children(recursive=True)):
                    with contextlib.suppress(psutil.Error):
                        each.kill()
            process.wait()

    def _is_healthy(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=5)
        with contextlib.closing(connection), contextlib.suppress(OSError):
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
