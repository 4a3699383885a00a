"""Sets the demo up: a home of its own, and the story in a browser or without one."""

import contextlib
import functools
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from agaa_tui.cdp.browser import BrowserError, LocalBrowser, find_browser
from agaa_tui.config.validate import read_config
from agaa_tui.demo.hook_agents import HookWithAgents
from agaa_tui.demo.server import ReplicaServer, replica_page
from agaa_tui.demo.story import Story, write_artifacts
from agaa_tui.demo.story_source import StorySource
from agaa_tui.files import write_atomically
from agaa_tui.ide.cdp_source import CdpSource
from agaa_tui.source import Source
from agaa_tui.store.paths import Paths

CONFIG = """\
ports = []
discover = false
shell = "bash"

[notify]
desktop = false
"""
HARMLESS = "Nothing is executed."


class Stage(Struct, frozen=True):
    """What an engine needs to play the demo."""

    paths: Paths
    note: str
    sources: tuple[Source, Source]  # The pages, and the hook.


def has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


@contextlib.contextmanager
def staged(
    story: Story, *, window: bool, browser: bool = True, on_closed: Callable[[], None] = lambda: None
) -> Iterator[Stage]:
    """`on_closed` is called, in another thread, if the browser ends before the demo does."""
    with contextlib.ExitStack() as stack:
        folder = tempfile.TemporaryDirectory(prefix="agaa-demo-", ignore_cleanup_errors=True)
        home = Path(stack.enter_context(folder))
        paths = Paths.under(home / "agaa")
        paths.config.parent.mkdir()
        paths.config.write_text(CONFIG, encoding="utf-8")
        write_atomically(paths.state / "restore" / "told", b"", durable=False)  # These copies need no notice.

        pages: Source = StorySource(story, home)
        note = f"This demo runs without a browser. {HARMLESS}"
        if browser:
            try:
                running, where = stack.enter_context(_in_browser(story, home, window))
                stack.callback(_call_when_ended(running, on_closed))
                pages, note = (
                    CdpSource((running.port,), read_config(paths)),
                    f"The pretend IDE is {where}. {HARMLESS}",
                )
            except BrowserError as error:
                note = f"{error}. The demo plays without a browser."
        # Only now, since the browser needs the real home to reach the display.
        stack.enter_context(_as_home(home))
        yield Stage(paths, note, (pages, HookWithAgents(paths, home, story.hook_agents)))


@contextlib.contextmanager
def _in_browser(story: Story, home: Path, window: bool) -> Iterator[tuple[LocalBrowser, str]]:
    program = find_browser()
    if program is None:
        raise BrowserError("No browser was found (Chrome, Chromium or Edge)")
    with ReplicaServer() as server:
        url, started = _publish(story, home, server), None
        if window:
            # A display that is named may still be out of reach.
            with contextlib.suppress(BrowserError):
                started = LocalBrowser(
                    program, f"--app={url}", headless=False, extra_args=["--window-size=860,720"]
                )
        where = "in the browser window" if started else "in a headless browser"
        with started or LocalBrowser(program, url) as running:
            yield running, where


def _call_when_ended(browser: LocalBrowser, callback: Callable[[], None]) -> Callable[[], None]:
    """Gives the function that calls it off."""
    called_off = threading.Event()

    def wait() -> None:
        browser.process.wait()
        if not called_off.is_set():
            callback()

    threading.Thread(target=wait, daemon=True).start()
    return called_off.set


def _publish(story: Story, home: Path, server: ReplicaServer) -> str:
    """Puts the story on the server, and gives its URL."""
    path = f"/c/{story.conversations[0].id}"
    script = f"replica.play({msgspec.json.encode(story).decode()})"
    server.pages[path] = replica_page(f"Demo - {story.project} - Antigravity", script)
    for thread in story.conversations:
        for done in range(len(thread.tasks) + 1):
            server.actions[f"/progress/{thread.id}/{done}"] = functools.partial(
                write_artifacts, home, thread, done
            )
    return server.url(f"{path}?{urlencode({'workspaceUri': f'file://{story.workspace}'})}")


@contextlib.contextmanager
def _as_home(home: Path) -> Iterator[None]:
    """Plans and task lists are read from the home folder, and the demo must not read the user's."""
    before = {name: os.environ.get(name) for name in ("HOME", "USERPROFILE")}
    os.environ.update(dict.fromkeys(before, str(home)))
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
