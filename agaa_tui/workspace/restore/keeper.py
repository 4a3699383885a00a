"""Decides when the engine's workspaces get a point, and takes it off the engine's loop."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import nullcontext, suppress
from typing import Any

from agaa_tui import tasks
from agaa_tui.config.schema import Restore
from agaa_tui.model import Refused, Request, Verdict
from agaa_tui.model.restore import Cover
from agaa_tui.store.paths import Paths
from agaa_tui.text import visible
from agaa_tui.workspace.restore.points import SWITCHED_OFF, RestorePoints, folders_of, subject_of

INTERVAL = 60.0
RETRY = 10.0  # Seconds until a point that failed is tried again.
HEAD_START = 2.0  # Seconds for a request that was just let through, before a timed point may close its step.
SHOW_AFTER = 0.3  # Seconds of copying after which its progress is shown, and shown again.
_COPYING = "The files are being copied."


class _Workspace:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.cover = Cover("copying", _COPYING)
        self.progress: tuple[int, int] | None = None
        self.turn = asyncio.Lock()  # For points of the whole workspace. An edit does not wait for these.
        self.is_stirred = False  # Its files may have changed since the last point.
        self.last_request = float("-inf")
        self.timed_points: asyncio.Task[None] | None = None
        self.steps: dict[tuple[str, str], int] = {}  # By the request, until its history row is known.


class Keeper:
    """Lives on the engine's loop. `on_change` is called when a workspace's cover changes."""

    def __init__(
        self,
        paths: Paths,
        settings: Callable[[], Restore],
        on_change: Callable[[], None],
        on_notice: Callable[[str], None],
    ) -> None:
        self._points = RestorePoints(paths, settings())
        self._settings, self._on_change, self._on_notice = settings, on_change, on_notice
        self._workspaces: dict[str, _Workspace] = {}
        self._targets: dict[str, tuple[str, bool]] = {}  # The folder of each, and whether its agent works.
        self._tasks: set[asyncio.Task[Any]] = set()

    def saw(self, target_id: str, workspace: str, remote: str = "", working: bool = False) -> None:
        """To be called whenever a target changes."""
        self.gone(target_id)
        if workspace and not remote:
            self._targets[target_id] = (workspace, working)
            self._stir(workspace)

    def gone(self, target_id: str) -> None:
        self._targets.pop(target_id, None)

    def cover(self, workspace: str, remote: str = "") -> Cover:
        if not self._settings().enabled:
            return Cover("none", SWITCHED_OFF)
        if remote:
            return Cover("none", f"The workspace is on a remote ({remote}).")
        if not (known := self._workspaces.get(workspace)):
            return Cover("none", "The folder of this workspace is not known.")
        if not known.timed_points:  # Restore points have just been switched on.
            self._stir(workspace)
        return Cover("copying", _COPYING, *known.progress) if known.progress else known.cover

    async def before(self, request: Request, verdict: Verdict) -> None:
        """Returns once the request has the points that it needs. Raises Refused if one failed."""
        failures = []  # The request may still go ahead, so each other folder needs its point.
        for folder in folders_of(request, verdict) if self._settings().enabled else ():
            workspace = self._stir(folder)
            workspace.last_request = asyncio.get_running_loop().time()
            try:
                async with nullcontext() if verdict.changes_only else workspace.turn:
                    step = await self._take(workspace, request, verdict.changes_only)
                workspace.steps[request.target, request.id] = step
            except Refused as failure:
                failures.append(failure)
            self._stir(folder).last_request = asyncio.get_running_loop().time()
        if failures:
            raise failures[0]

    def let_through(self, request: Request, row: int) -> None:
        for workspace in self._workspaces.values():
            if step := workspace.steps.pop((request.target, request.id), 0):
                self._start(self._note_row(workspace.folder, step, row))

    async def close(self) -> None:
        await tasks.stop(*self._tasks)
        self._points.close()

    async def _note_row(self, folder: str, step: int, row: int) -> None:
        with suppress(Refused):  # The step can still be undone, and the next point shows the fault.
            await tasks.in_thread(lambda: self._points.note_row(folder, step, row))

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = tasks.start(work, "keeping restore points")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _stir(self, folder: str) -> _Workspace:
        workspace = self._workspaces.get(folder) or self._workspaces.setdefault(folder, _Workspace(folder))
        workspace.is_stirred = True
        if self._settings().enabled and (not workspace.timed_points or workspace.timed_points.done()):
            workspace.timed_points = self._start(self._take_timed_points(workspace))
        return workspace

    async def _take_timed_points(self, workspace: _Workspace) -> None:
        """One at once and then one each minute, until nothing goes on in the workspace."""
        folder, now = workspace.folder, asyncio.get_running_loop().time
        while workspace.is_stirred or workspace.cover.state == "failed":
            latest = now() + RETRY
            while (wait := min(workspace.last_request + HEAD_START, latest) - now()) > 0:
                await asyncio.sleep(wait)
            if not workspace.turn.locked():  # Or else a request is having this very point taken.
                workspace.is_stirred = False
                with suppress(Refused):
                    async with workspace.turn:
                        await self._take(workspace)
            await tasks.in_thread(lambda: self._points.prune(list(self._workspaces)))
            due = now() + INTERVAL
            while now() < due:
                await asyncio.sleep(min(RETRY, due - now()))
                if workspace.cover.state == "failed":
                    break
            workspace.is_stirred |= (folder, True) in self._targets.values()
        workspace.steps.clear()
        await tasks.in_thread(self._points.close)

    async def _take(
        self, workspace: _Workspace, request: Request | None = None, only: Sequence[str] = ()
    ) -> int:
        points, folder, loop = self._points, workspace.folder, asyncio.get_running_loop()
        points.settings = self._settings()
        next_report = time.monotonic() + SHOW_AFTER

        def on_progress(done: int, total: int) -> None:
            nonlocal next_report
            if time.monotonic() > next_report:
                next_report = time.monotonic() + SHOW_AFTER
                loop.call_soon_threadsafe(self._show, workspace, workspace.cover, (done, total))

        def work() -> tuple[int, Cover | None, str]:
            if why := points.why_no_points(folder):
                return 0, Cover("none", why), ""
            step = points.take(folder, subject_of(request) if request else "", only, on_progress=on_progress)
            return step, None if only else points.cover(folder), points.first_notice()

        try:
            step, cover, notice = await tasks.in_thread(work)
        except Exception as error:
            if not isinstance(error, Refused):
                tasks.report_failure("taking a restore point", error)
            self._show(workspace, Cover("failed", visible(str(error))))
            raise Refused(workspace.cover.why) from None
        self._show(workspace, cover or workspace.cover)
        if notice:
            self._on_notice(notice)
        return step

    def _show(self, workspace: _Workspace, cover: Cover, progress: tuple[int, int] | None = None) -> None:
        if (workspace.cover, workspace.progress) != (cover, progress):
            workspace.cover, workspace.progress = cover, progress
            self._on_change()
