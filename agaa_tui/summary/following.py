"""Keeps the losses of a running instance up to date, for its screen and for `status` and `pending`."""

import asyncio
import time
from collections.abc import Callable, Collection

from agaa_tui import tasks
from agaa_tui.api import Api, NoteLostWork
from agaa_tui.store.paths import Paths
from agaa_tui.summary.files import FileNote
from agaa_tui.summary.losses import Follower, Recent, losses_in_brief
from agaa_tui.workspace.restore.points import RestorePoints

POLL = 1.5  # Seconds.


class Following:
    """Make it in an event loop. The store is read in threads."""

    def __init__(self, engine: Api, paths: Paths, on_change: Callable[[], None] = lambda: None) -> None:
        self._engine, self._on_change = engine, on_change
        self.points = RestorePoints(paths, engine.snapshot().config.restore)
        self._follower = Follower(self.points)
        self.recent = Recent()
        self._turn = asyncio.Lock()
        self._task = tasks.keep_running(self._follow, "following the changes to files")

    def close(self) -> None:
        self._task.cancel()
        self.points.close()

    async def _follow(self) -> None:
        while True:
            started = time.monotonic()
            await self.refresh()
            await asyncio.sleep(max(POLL, min(10, 5 * (time.monotonic() - started))))

    async def refresh(self) -> None:
        async with self._turn:
            state = self._engine.snapshot()
            self.points.settings = state.config.restore
            recent = await tasks.in_thread(lambda: self._follower.look(may_peek=not state.status.dry_run))
            if recent != self.recent:
                self.recent = recent
                self._on_change()
            if (lost_work := losses_in_brief(recent.losses)) != state.status.lost_work:
                await self._engine.do(NoteLostWork(lost_work))

    async def dismiss(self, shown: Collection[FileNote]) -> None:
        async with self._turn:
            await tasks.in_thread(lambda: self._follower.dismiss(shown))
        await self.refresh()
