"""What the panes draw: the engine's snapshot, and what the interface looks up for itself."""

import time
from typing import TYPE_CHECKING

from msgspec import structs
from textual.message import Message

from agaa_tui.api import Snapshot
from agaa_tui.ide.calls.artifacts import read_progress
from agaa_tui.model import Endpoint, Progress

if TYPE_CHECKING:
    from agaa_tui.summary import FileNote

PROGRESS_POLL = 5.0
SLOW_TICK = 20.0


class View(Snapshot, frozen=True, kw_only=True):
    """A snapshot with each conversation's task progress and the command that starts the IDE."""

    progress: dict[str, Progress | None]  # By conversation.
    launch_line: str  # Empty while a port is connected, and in the demo.
    is_demo: bool
    losses: tuple["FileNote", ...] = ()

    @property
    def looks_nowhere(self) -> bool:
        return not (self.options.ports or self.config.ports or self.config.discover)

    @property
    def has_only_the_hook(self) -> bool:
        """Without a port, the hook is all that another instance can be answering."""
        status = self.status
        return (status.hook or status.read_only) and not status.ports and not self.is_demo

    def next_tick(self) -> float | None:
        """In how many seconds a clock on the screen moves; None while there is none."""
        if any(item.due for item in self.pending):
            return 1.0
        if self.progress or self.mode.ends or any(rule.expires for rule in self.rules):
            return PROGRESS_POLL
        return SLOW_TICK if self.pending else None


class EngineChanged(Message, bubble=False):
    """Tells an open dialog that there is a new view."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view


class Views:
    """Makes views, and reads each task list no more often than PROGRESS_POLL."""

    def __init__(self, *, is_demo: bool) -> None:
        self._is_demo = is_demo
        self._progress: dict[str, Progress | None] = {}
        self._read_at = 0.0
        self._line: tuple[tuple[Endpoint, ...] | None, str] = None, ""

    def of(self, snapshot: Snapshot, losses: tuple["FileNote", ...] = ()) -> View:
        conversations = {target.conversation for target in snapshot.targets if target.conversation}
        if conversations != self._progress.keys() or time.monotonic() - self._read_at >= PROGRESS_POLL - 0.5:
            self._progress = {conversation: read_progress(conversation) for conversation in conversations}
            self._read_at = time.monotonic()
        is_found = self._is_demo or snapshot.status.connection == "connected"
        line = "" if is_found else self._launch_line(snapshot)
        return View(
            **structs.asdict(snapshot),
            progress=self._progress,
            launch_line=line,
            is_demo=self._is_demo,
            losses=losses,
        )

    def _launch_line(self, snapshot: Snapshot) -> str:
        from agaa_tui.ide.launch.launching import launch_port
        from agaa_tui.ide.launch.starting import launch_line

        # Finding the program looks through the disk, so the line is kept while nothing changes.
        if self._line[0] != snapshot.endpoints:
            self._line = snapshot.endpoints, launch_line(launch_port(snapshot.config, snapshot.options.ports))
        return self._line[1]
