"""A local Chrome, Chromium or Edge with a throw-away profile, for the demo and for replays."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from agaa_tui.programs import find_program, start_options

START_TIMEOUT = 60.0

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "chrome")
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_QUIET = (
    # From an administrator's terminal, Chrome would start a copy of itself without those rights and exit.
    "--do-not-de-elevate",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    # Each window would otherwise load two pages for its address bar.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--no-proxy-server",
    "--password-store=basic",
    "--use-mock-keychain",
)


class BrowserError(Exception):
    """The browser did not start. The message says why, for the user."""


def find_browser() -> str | None:
    """AGAA_BROWSER, where it is set, is the only candidate."""
    chosen = os.environ.get("AGAA_BROWSER")
    found = filter(None, map(find_program, [chosen] if chosen else _candidates()))
    return next(map(str, found), None)


def _candidates() -> Iterator[str]:
    yield from _NAMES
    for app in _MAC_APPS:
        for folder in ("/Applications", os.path.expanduser("~/Applications")):
            yield f"{folder}/{app}.app/Contents/MacOS/{app}"
    for program in _WINDOWS_PROGRAMS:
        yield from (
            os.path.join(os.environ[name], program) for name in _WINDOWS_FOLDERS if name in os.environ
        )


class LocalBrowser:
    """Returns once the debug port is open. Port 0 lets the browser choose."""

    def __init__(
        self, program: str, url: str, *, headless: bool = True, port: int = 0, extra_args: Iterable[str] = ()
    ) -> None:
        self._profile = Path(tempfile.mkdtemp(prefix="agaa-browser-"))
        arguments = [program, f"--remote-debugging-port={port}", f"--user-data-dir={self._profile}", *_QUIET]
        if headless:
            arguments += ["--headless", "--disable-gpu"]
        if sys.platform != "win32" and os.geteuid() == 0:
            arguments.append("--no-sandbox")  # Chromium refuses to start as root without it.
        try:
            with (self._profile / "output").open("wb") as output:
                self.process = subprocess.Popen(
                    **start_options([*arguments, *extra_args, url]),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                )
        except OSError as error:
            shutil.rmtree(self._profile, ignore_errors=True)
            raise BrowserError(f"{program} could not be started: {error.strerror}") from None
        try:
            self.port = self._await_port(program)
        except BaseException:
            self.close()
            raise

    def _await_port(self, program: str) -> int:
        deadline = time.monotonic() + START_TIMEOUT
        while True:
            output = (self._profile / "output").read_text(encoding="utf-8", errors="replace")
            address = output.partition("DevTools listening on ws://")[2].partition("/devtools")
            if address[1]:
                return int(address[0].rpartition(":")[2])
            # On Windows the line above may go to no file at all.
            with contextlib.suppress(OSError, ValueError):
                port, _ = (self._profile / "DevToolsActivePort").read_text(encoding="utf-8").split()
                return int(port)
            if self.process.poll() or time.monotonic() > deadline:
                last_words = output.strip().rpartition("\n")[2] or "it printed nothing"
                raise BrowserError(f"{program} did not open its debug port: {last_words}")
            time.sleep(0.02)

    def close(self) -> None:
        import psutil

        family = []
        if self.process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = psutil.Process(self.process.pid).children(recursive=True)
        # The profile is thrown away, so nothing is gained by a slow and orderly end.
        self.process.kill()
        for process in family:
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.process.wait()
        shutil.rmtree(self._profile, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
