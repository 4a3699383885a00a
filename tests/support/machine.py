"""A machine on which the product sees only the programs and processes of one test."""

import contextlib
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from agaa_tui.cli.main import cli
from agaa_tui.ide.launch import installs

UNDER_WINE = sys.platform == "win32" and "WINEPREFIX" in os.environ
ANTIGRAVITY = "Mozilla/5.0 Antigravity/2.35.2 Chrome/140.0 Electron/39.1 Safari/537.36"
ELECTRON = "Mozilla/5.0 Notes/4.1 Chrome/140.0 Electron/39.1 Safari/537.36"


def python_program(file, code):
    """A program that runs Python code. On Windows it is `file` with .cmd added."""
    file.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        file.with_name(f"{file.name}.py").write_text(code, "utf-8")
        file = file.with_name(f"{file.name}.cmd")
        file.write_text(f'@"{sys.executable}" "%~dpn0.py" %*\n', "utf-8")
    else:
        file.write_text(f"#!{sys.executable}\n{code}", "utf-8")
        file.chmod(0o755)
    return file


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
    usual_places = installs._usual_places

    def at_home(*arguments):
        return [place for place in usual_places(*arguments) if place.is_relative_to(Path.home())]

    set_attribute(psutil, "pids", lambda: [process.pid for process in own_processes()])
    set_attribute(installs, "_usual_places", at_home)
    if sys.platform == "win32":
        set_attribute("agaa_tui.ide.setup.windows.known_folder", lambda number: "")


class Machine:
    def __init__(self):
        self.home = Path.home()
        self._started = []

    def script(self, name, body):
        """A program on PATH, which notes its process id and its arguments."""
        if sys.platform != "linux":
            pytest.skip("the stand-in for the program is a shell script, found in the process list of Linux")
        file = self.home / "bin" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'#!/bin/sh\necho $$ >> ~/pids\nprintf "%s\\n" "$@" >> ~/arguments\n{body}\n')
        file.chmod(0o755)
        return file

    def install(self, name="antigravity", agent=ANTIGRAVITY, data="Antigravity", port=None):
        """A wrapper around Chromium. It takes the port flag, its first argument, unless `port` is given."""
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
        flag = "$1" if port is None else f"--remote-debugging-port={port}"
        return self.script(name, f"{shlex.join(command)} {flag} about:blank")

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
        """`agaa-tui` on this machine. In a thread, since the test may have an event loop of its own."""
        with ThreadPoolExecutor() as thread:
            words = list(map(str, arguments))
            result = thread.submit(CliRunner().invoke, cli, words, answer, catch_exceptions=False).result()
        assert result.exit_code == code, result.output
        return result.output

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
