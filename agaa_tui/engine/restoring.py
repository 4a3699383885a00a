"""Has a restore point taken before anything that may change files is let through."""

from collections.abc import Callable

from agaa_tui.api import Event
from agaa_tui.config.schema import Config
from agaa_tui.engine import clock
from agaa_tui.engine.events import Events, Notices
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.queue import Entry, Queue
from agaa_tui.model import Refused, Request, Target, Verdict
from agaa_tui.model.restore import Cover
from agaa_tui.store.paths import Paths
from agaa_tui.workspace.restore.keeper import Keeper
from agaa_tui.workspace.restore.points import folders_of

NO_POINT = "No restore point could be taken, so this could not be undone."
IN_A_WORKTREE = "A conversation in a git worktree of its own has undo only through the hook."


class Restoring:
    """Tells the keeper of restore points what the engine sees. Only one that answers takes any."""

    def __init__(
        self,
        paths: Paths,
        queue: Queue,
        gate: Gate,
        notices: Notices,
        events: Events,
        config: Callable[[], Config],
        review: Callable[[Entry], None],
    ) -> None:
        self._queue, self._gate, self._notices = queue, gate, notices
        self._events, self._review = events, review
        self._keeper = Keeper(
            paths,
            lambda: config().restore,
            self._covers_changed,
            lambda text: events.emit(Event("notice", text)),
        )
        self._seen: set[str] = set()  # Targets.

    def saw(self, target: Target) -> None:
        if not (self._gate.dry_run or self._gate.is_closing or self._gate.follows(target)):
            self._seen.add(target.id)
            is_working = target.is_lively or target.activity in ("working", "waiting")
            self._keeper.saw(target.id, target.workspace, target.remote, is_working)

    def time_passed(self) -> None:
        """Catches up with targets that have gone or that we have taken over, and with the config."""
        for target_id in self._seen - self._queue.lanes.keys():
            self._seen.remove(target_id)
            self._keeper.gone(target_id)
        for target_id in self._queue.lanes.keys() - self._seen:
            self.saw(self._queue.lanes[target_id].panel.target)
        self._follow_covers()

    def covers(self) -> dict[str, Cover]:
        """By target."""
        targets = (lane.panel.target for lane in self._queue.lanes.values())
        return {each.id: self._cover_of(each) for each in targets if each.id in self._seen}

    def _cover_of(self, target: Target) -> Cover:
        cover = self._keeper.cover(target.workspace, target.remote)
        if target.surface == "app" and cover.has_worktrees:  # Its page does not say which one is in use.
            return Cover("partly", f"{IN_A_WORKTREE} {cover.why}".strip())
        return cover

    async def before(self, request: Request, verdict: Verdict, *, automatic: bool) -> str:
        """If the point fails, only a person may go on: it raises Refused, or returns what to tell them."""
        try:
            covers = [self._keeper.cover(folder) for folder in folders_of(request, verdict)]
            if automatic and (failed := next((each for each in covers if each.state == "failed"), None)):
                raise Refused(failed.why)
            await self._keeper.before(request, verdict)
        except Refused as failure:
            if automatic:
                raise Refused(f"{NO_POINT} {failure}") from None
            return f"{NO_POINT} {failure}"
        return ""

    async def before_answering(self, entry: Entry, *, automatic: bool) -> str:
        request, verdict = entry.in_its_workspace, entry.ticket.plan.verdict
        if not folders_of(request, verdict):
            return ""
        entry.awaits_restore_point_since = clock.now()
        self._events.changed()
        try:
            return await self.before(request, verdict, automatic=automatic)
        except Refused as failure:
            entry.no_restore_point = str(failure)
            raise
        finally:
            entry.awaits_restore_point_since = None

    def let_through(self, request: Request, row: int) -> None:
        self._keeper.let_through(request, row)

    async def close(self) -> None:
        await self._keeper.close()

    def _covers_changed(self) -> None:
        self._follow_covers()
        self._events.changed()

    def _follow_covers(self) -> None:
        windows = {self._queue.lanes[name].panel.target.window: each for name, each in self.covers().items()}
        faults = (
            f"{window}: a restore point has failed, so no rule approves a change there. {cover.why}"
            for window, cover in windows.items()
            if cover.state == "failed"
        )
        self._notices.warn("restore points", tuple(faults))
        for entry in [each for each in self._queue.entries.values() if each.no_restore_point]:
            folders = folders_of(entry.in_its_workspace, entry.ticket.plan.verdict)
            if not any(self._keeper.cover(folder).state in ("failed", "copying") for folder in folders):
                entry.no_restore_point = ""
                self._review(entry)
