"""One window's documents, as the targets and requests that the engine sees."""

import asyncio
import logging
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.cdp.connection import CdpError
from agaa_tui.cdp.document import PATIENCE, RETRY_INTERVAL, Document, Pane
from agaa_tui.cdp.projects import folder_of_project
from agaa_tui.cdp.titles import UNNAMED, workspace_in_title
from agaa_tui.cdp.workspace import READ_CONFIGURATION, Workspace, workspace_in_configuration
from agaa_tui.model import Listener, Request, Target

log = logging.getLogger(__name__)

UNKNOWN_WORKSPACE = "its window has not said which workspace it has open"

Shown = tuple[Target, tuple[Request, ...]]


class WorkspaceQuestion:
    """Asks a window's top document for its workspace. Rules depend on it, so its panels wait for it."""

    def __init__(self, top: Document, on_change: Callable[[], None]) -> None:
        self.top = top
        self.answer: Workspace | None = None
        self.settled = asyncio.Event()  # Answered, or overdue.
        self._on_change = on_change
        self._overdue = tasks.later(PATIENCE, lambda: self._settle(None), "reporting a silent window")
        self._asking = tasks.start(self._ask(), "asking a window for its workspace")

    async def _ask(self) -> None:
        # Its first report has the title.
        await self.top.settled.wait()
        while not self.top.responding:
            await asyncio.sleep(RETRY_INTERVAL)
        interval = RETRY_INTERVAL
        try:
            # A window that is still starting has no configuration yet, and the desktop app never has one.
            while (reply := await self.top.read_from_page(READ_CONFIGURATION)) is None:
                self._settle(Workspace())
                await asyncio.sleep(interval)
                interval *= 2
            self._settle(workspace_in_configuration(reply))
        except (CdpError, msgspec.ValidationError) as error:
            log.info("A window's configuration could not be read, so its title must do: %s", error)
            self._settle(Workspace())

    def _settle(self, answer: Workspace | None) -> None:
        self._overdue.cancel()
        self.answer = answer
        self.settled.set()
        self._on_change()

    def withdraw(self) -> None:
        self._overdue.cancel()
        self._asking.cancel()
        self.settled.set()


class Window:
    """Joins the reports of a window's documents with its workspace, and tells the listener what changed."""

    def __init__(self, window_id: str, endpoint: str, listener: Listener) -> None:
        self.id = window_id
        self.documents: dict[str, Document] = {}
        self.crashed = False
        # The title that the browser gave, while a page that may be ours has yet to answer at all.
        self.silent_title: str | None = None
        self.question: WorkspaceQuestion | None = None
        self._endpoint, self._listener = endpoint, listener
        self._name = UNNAMED
        self._had_panel = False
        self._closed = False
        self._shown: dict[str, Shown] = {}
        self._undelivered: set[str] = set()
        self._redelivery: asyncio.TimerHandle | None = None
        self._placed: dict[str, tuple[Request, tuple[Workspace, bool], Request]] = {}

    def publish(self) -> None:
        """Tells the listener of every target that changed, and again later if the listener failed."""
        current = {} if self._closed else self._targets()
        failed_before, self._undelivered = self._undelivered, set()
        for target_id in [*(gone for gone in self._shown if gone not in current), *current]:
            try:
                self._deliver(target_id, current.get(target_id), again=target_id in failed_before)
            except Exception as error:
                self._undelivered.add(target_id)
                if target_id not in failed_before:
                    tasks.report_failure(f"taking in the requests of {self._name}", error)
        if self._redelivery:
            self._redelivery.cancel()
        # After a reconnection the same ids belong to a new Window, which a closed one must not contradict.
        if self._undelivered and not self._closed:
            self._redelivery = tasks.later(RETRY_INTERVAL, self.publish, "reporting a window again")

    def _deliver(self, target_id: str, state: Shown | None, *, again: bool) -> None:
        shown = self._shown.get(target_id)
        # A panel that closes has not had its requests answered.
        if shown and (state is None or (shown[0].surface and not state[0].surface)):
            self._listener.target_gone(target_id)
            del self._shown[target_id]
        if state and (again or state != shown):
            self._shown[target_id] = state
            self._listener.target_changed(*state)

    def close(self) -> None:
        self._closed = True
        if self.question:
            self.question.withdraw()
        self.publish()

    def _targets(self) -> dict[str, Shown]:
        top, title = self.documents.get(self.id), self._title()
        panels = {frame: document for frame, document in self.documents.items() if document.facts.surface}
        if self.question and self.question.top is not top:
            self.question.withdraw()
            self.question = None
        if panels and top and not self.question:
            self.question = WorkspaceQuestion(top, self.publish)
        if self.question and not self.question.settled.is_set():
            return dict(self._shown)
        placed, self._placed = self._placed, {}
        targets = {}
        for frame_id, document in panels.items():
            self._name, self._had_panel = self._workspace_of(document).name, True
            for pane in document.facts.panes:
                target, workspace = (
                    self.target_of(frame_id, document, pane),
                    self._workspace_of(document, pane),
                )
                # A panel in a process of its own goes on asking while its window hangs.
                doubted = not workspace.folder and not (self.question and self.question.answer is not None)
                requests = (
                    self._place(request, target, (workspace, doubted), placed)
                    for request in document.requests.values()
                    if request.target == pane.suffix
                )
                targets[target.id] = (target, tuple(requests))
        silent = self.silent_title is not None or not all(d.responding for d in self.documents.values())
        # The agent's dev servers are windows too, but no panel is missing from them.
        is_ide = top is not None and (top.place.is_ide or "Antigravity" in title) and title != "Settings"
        is_ide |= top is not None and bool(top.facts.waiting)
        if not panels and (is_ide or silent or (self._had_panel and (top or self.crashed))):
            target = Target(
                id=self.id,
                endpoint=self._endpoint,
                window_id=self.id,
                window=workspace_in_title(title, "", self._configured().name).name or self._name,
                surface="",
                state="crashed" if self.crashed else "not responding" if silent else "no panel",
                waiting=top.facts.waiting if top else (),
            )
            targets[self.id] = (target, ())
        return targets

    def _title(self) -> str:
        top = self.documents.get(self.id)
        return (top.facts.title if top else self.silent_title) or ""

    def _configured(self) -> Workspace:
        return (self.question and self.question.answer) or Workspace()

    def _workspace_of(self, document: Document, pane: Pane | None = None) -> Workspace:
        known = document.place.workspace.completed_by(self._configured())
        title = (self._title() or document.facts.title) if pane is None or pane.is_titled else ""
        titled = workspace_in_title(title, _surface_of(document), known.name)
        return Workspace(titled.name or UNNAMED).completed_by(known).completed_by(titled)

    def target_of(self, frame_id: str, document: Document, pane: Pane) -> Target:
        facts, workspace, surface = document.facts, self._workspace_of(document, pane), _surface_of(document)
        is_project = surface == "app" and not workspace.remote and workspace.name != UNNAMED
        return Target(
            id=frame_id + pane.suffix,
            endpoint=self._endpoint,
            window_id=self.id,
            window=workspace.name,
            surface=surface,
            state="watching" if document.responding else "not responding",
            workspace=workspace.folder or (folder_of_project(workspace.name) if is_project else ""),
            remote=workspace.remote,
            multi_root=workspace.multi_root,
            conversation=pane.conversation,
            activity=pane.activity,
            is_lively=facts.is_lively,
            # The sidebar is shown once, and a visit could open its conversation in any pane.
            can_return=facts.can_return and len(facts.panes) == 1,
            waiting=() if pane.suffix else facts.waiting,
            unlisted=0 if pane.suffix else document.unlisted,
        )

    def _place(
        self,
        request: Request,
        target: Target,
        where: tuple[Workspace, bool],
        known: dict[str, tuple[Request, tuple[Workspace, bool], Request]],
    ) -> Request:
        """The request with its window filled in; the same object as last time if nothing changed."""
        entry = known.get(request.id)
        project = "" if where[0].folder else target.workspace
        if (
            entry is None
            or entry[0] is not request
            or entry[1] != where
            or entry[2].project_folder != project
        ):
            workspace, doubted = where
            placed = replace(
                request,
                target=target.id,
                window=workspace.name,
                workspace=workspace.folder,
                project_folder=project,
                multi_root=workspace.multi_root,
                remote=workspace.remote,
                doubt=request.doubt or (UNKNOWN_WORKSPACE if doubted else ""),
            )
            entry = (request, where, placed)
        self._placed[request.id] = entry
        return entry[2]


def frame_of(target_id: str) -> str:
    """Each pane of a split view is a target of its own, in the same frame."""
    return target_id.partition("/")[0]


def _surface_of(document: Document) -> str:
    surface = document.facts.surface
    return "nested" if surface == "app" and document.place.nested else surface
