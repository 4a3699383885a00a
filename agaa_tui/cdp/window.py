"""One window's documents, as the targets and requests that the engine sees."""

from msgspec.structs import replace

from agaa_tui.cdp.document import Document
from agaa_tui.cdp.places import window_name
from agaa_tui.model import Listener, Request, Target


class Window:
    def __init__(self, window_id: str, endpoint: str, listener: Listener) -> None:
        self.id = window_id
        self.documents: dict[str, Document] = {}
        self.crashed = False
        # The title that the browser gave, while a page that may be ours has yet to answer at all.
        self.silent_title: str | None = None
        self._endpoint, self._listener = endpoint, listener
        self._name = window_name("", "", "")
        self._had_panel = False
        self._shown: dict[str, tuple[Target, tuple[Request, ...]]] = {}
        self._placed: dict[str, tuple[Request, Request]] = {}

    def publish(self) -> None:
        """Tells the listener of every target that changed."""
        current = self._targets()
        shown, self._shown = self._shown, current
        for target_id, (target, _) in shown.items():
            # A panel that closes has not had its requests answered.
            if target_id not in current or (target.surface and not current[target_id][0].surface):
                self._listener.target_gone(target_id)
        for target_id, state in current.items():
            if shown.get(target_id) != state:
                self._listener.target_changed(*state)

    def close(self) -> None:
        shown, self._shown = self._shown, {}
        for target_id in shown:
            self._listener.target_gone(target_id)

    def _targets(self) -> dict[str, tuple[Target, tuple[Request, ...]]]:
        top, title = self.documents.get(self.id), self._title()
        panels = {frame: document for frame, document in self.documents.items() if document.facts.surface}
        placed, self._placed = self._placed, {}
        targets = {}
        for frame_id, document in panels.items():
            target = self.target_of(frame_id, document)
            self._name, self._had_panel = target.window, True
            requests = tuple(self._place(r, document, target, placed) for r in document.requests.values())
            targets[frame_id] = (target, requests)
        silent = self.silent_title is not None or not all(d.responding for d in self.documents.values())
        # The agent's dev servers are windows too, but no panel is missing from them.
        is_ide = top is not None and (top.place.is_ide or "Antigravity" in title) and title != "Settings"
        if not panels and (is_ide or silent or (self._had_panel and (top or self.crashed))):
            target = Target(
                id=self.id,
                endpoint=self._endpoint,
                window_id=self.id,
                window=window_name(title, "", "") if title else self._name,
                surface="",
                state="crashed" if self.crashed else "not responding" if silent else "no panel",
            )
            targets[self.id] = (target, ())
        return targets

    def _title(self) -> str:
        top = self.documents.get(self.id)
        return (top.facts.title if top else self.silent_title) or ""

    def target_of(self, frame_id: str, document: Document) -> Target:
        facts, place = document.facts, document.place
        surface = "nested" if facts.surface == "app" and place.nested else facts.surface
        return Target(
            id=frame_id,
            endpoint=self._endpoint,
            window_id=self.id,
            window=window_name(self._title() or facts.title, surface, place.workspace),
            surface=surface,
            state="watching" if document.responding else "not responding",
            workspace=place.workspace,
            conversation=facts.conversation,
            activity=facts.activity,
            can_return=facts.can_return,
            waiting=facts.waiting,
            unlisted=document.unlisted,
        )

    def _place(
        self, request: Request, document: Document, target: Target, known: dict[str, tuple[Request, Request]]
    ) -> Request:
        """The request with its window filled in; the same object as last time if nothing changed."""
        reported, placed = known.get(request.id, (None, None))
        if reported is not request or placed is None or placed.window != target.window:
            place = document.place
            placed = replace(
                request,
                target=target.id,
                window=target.window,
                workspace=place.workspace,
                remote=place.remote,
            )
        self._placed[request.id] = (request, placed)
        return placed
