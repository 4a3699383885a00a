"""What the panes draw: the engine's state at one moment."""

import time
from typing import TYPE_CHECKING

from msgspec import Struct
from textual.message import Message

from agaa_tui.engine.views import ActiveRule, Pending, Status
from agaa_tui.ide.artifacts import read_progress
from agaa_tui.model import Endpoint, Progress, Target

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine

PROGRESS_POLL = 5.0
SLOW_TICK = 20.0


class EngineChanged(Message, bubble=False):
    """Tells an open dialog that there is a new snapshot."""


class Snapshot(Struct, frozen=True):
    status: Status
    pending: list[Pending]
    targets: list[Target]
    endpoints: tuple[Endpoint, ...]
    rules: list[ActiveRule]
    progress: dict[str, Progress | None]  # By conversation.
    launch_line: str  # Empty while connected.
    looks_nowhere: bool

    def next_tick(self) -> float | None:
        """In how many seconds a clock on the screen moves; None while there is none."""
        if any(item.due for item in self.pending):
            return 1.0
        if self.progress or any(rule.expires for rule in self.rules):
            return PROGRESS_POLL
        return SLOW_TICK if self.pending else None


class Snapshots:
    """Takes snapshots, and reads each task list no more often than PROGRESS_POLL."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._progress: dict[str, Progress | None] = {}
        self._read_at = 0.0
        self._line: tuple[tuple[Endpoint, ...] | None, str] = None, ""

    def take(self) -> Snapshot:
        engine = self._engine
        targets = engine.targets()
        conversations = {target.conversation for target in targets if target.conversation}
        if conversations != self._progress.keys() or time.monotonic() - self._read_at >= PROGRESS_POLL - 0.5:
            self._progress = {conversation: read_progress(conversation) for conversation in conversations}
            self._read_at = time.monotonic()
        status = engine.status()
        line = "" if status.connection == "connected" else self._launch_line()
        nowhere = not (engine.options.ports or engine.config.ports or engine.config.discover)
        return Snapshot(
            status,
            engine.pending(),
            targets,
            engine.endpoints(),
            engine.rules(),
            self._progress,
            line,
            nowhere,
        )

    def _launch_line(self) -> str:
        from agaa_tui.ide.launch import launch_line
        from agaa_tui.ide.launching import launch_port

        # Finding the program looks through the disk, so the line is kept while nothing changes.
        engine = self._engine
        if self._line[0] != engine.endpoints():
            self._line = engine.endpoints(), launch_line(launch_port(engine.config, engine.options.ports))
        return self._line[1]
