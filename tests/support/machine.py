"""A machine on which the product sees only the programs and processes of one test.

Run as a script, this is `agaa-tui` on that machine.
"""

import contextlib
import os
import shlex
import subprocess
import sys
from pathlib import Path

import psutil

from agaa_tui.ide import products

ANTIGRAVITY = "Mozilla/5.0 Antigravity/2.35.2 Chrome/140.0 Electron/39.1 Safari/537.36"
ELECTRON = "Mozilla/5.0 Notes/4.1 Chrome/140.0 Electron/39.1 Safari/537.36"


def own_processes():
    roots = Path.home() / "pids"
    found = []
    for line in roots.read_text().split() if roots.exists() else ():
        with contextlib.suppress(psutil.Error):
            root = psutil.Process(int(line))
            if root.create_time() <= roots.stat().st_mtime + 2 and root.status() != psutil.STATUS_ZOMBIE:
                found += [root, *root.children(recursive=True)]
    return found


def narrow(set_attribute):
    usual_places = products._usual_places

    def at_home(*arguments):
        return [place for place in usual_places(*arguments) if place.is_relative_to(Path.home())]

    set_attribute(psutil, "pids", lambda: [process.pid for process in own_processes()])
    set_attribute(products, "_usual_places", at_home)


class Machine:
    def __init__(self):
        self.home = Path.home()
        self._started = []

    def script(self, name, body):
        """A program on PATH, which notes its process id and its arguments."""
        file = self.home / "bin" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'#!/bin/sh\necho $$ >> ~/pids\nprintf "%s\\n" "$@" >> ~/arguments\n{body}\n')
        file.chmod(0o755)
        return file

    def install(self, name="antigravity", agent=ANTIGRAVITY, data="Antigravity"):
        """A wrapper around Chromium. Of its arguments only the first, the port flag, is passed on."""
        from tests.support.browser import OFFLINE, browser_program

        folder = self.home / ".config" / data
        flags = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-quic",
            "--no-proxy-server",
            OFFLINE,
        ]
        command = [browser_program(), *flags, f"--user-agent={agent}", f"--user-data-dir={folder}"]
        return self.script(name, f"{shlex.join(command)} $1 about:blank")

    def arguments(self):
        file = self.home / "arguments"
        return file.read_text().splitlines() if file.exists() else []

    def start(self, program, *arguments):
        from tests.support.waiting import wait_until

        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([program, *arguments], **quiet)
        self._started.append(process)
        wait_until(lambda: process.pid in psutil.pids())
        return process

    def run(self, *arguments, code=0, answer=""):
        command = [sys.executable, "-P", __file__, *map(str, arguments)]
        result = subprocess.run(command, input=answer, capture_output=True, encoding="utf-8", timeout=150)
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == code, (result.stdout, result.stderr)
        return result.stdout + result.stderr

    def stop_all(self):
        for process in own_processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        while self._started:
            self._started.pop().wait()
        (self.home / "pids").unlink(missing_ok=True)


@contextlib.contextmanager
def narrowed_machine(monkeypatch):
    narrow(monkeypatch.setattr)
    machine = Machine()
    monkeypatch.setenv("PATH", f"{machine.home / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_DATA_DIRS", str(machine.home / "usr" / "share"))
    monkeypatch.setenv("LOCALAPPDATA", str(machine.home / "AppData" / "Local"))
    try:
        yield machine
    finally:
        machine.stop_all()


if __name__ == "__main__":
    from agaa_tui.cli.main import main

    narrow(setattr)
    main()
