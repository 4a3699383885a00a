"""Stands between the pages and the engine, and adds to each card what its conversation's transcript says."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from agaa_tui.ide.calls.card_calls import calls_of, with_calls
from agaa_tui.ide.calls.transcripts import Transcript
from agaa_tui.model import ClickResult, Endpoint, Listener, Request, Target

# A transcript can be written a moment after its card, so it is checked more often while a card is new.
NEW_SECONDS, NEW_INTERVAL, INTERVAL = 3.0, 0.1, 1.0


def _judged(request: Request) -> tuple[object, ...]:
    return request.kind, request.subject, request.folder, request.arguments, request.causes, request.doubt


class Card:
    """A request of a page, and the calls that it was last found to stand for."""

    def __init__(self, shown: Request) -> None:
        self.shown = shown
        self.since = time.monotonic()
        self.answered = False  # From then on, a new id would pass for the answer's effect.
        self._transcript = Transcript(shown.conversation)
        self._calls = calls_of(shown, self._transcript.last_calls())
        self._revision = 0

    def read_transcript(self) -> bool:
        """True if it tells something new. What it told stays when it moves on or becomes unreadable."""
        if self._transcript.conversation_id != self.shown.conversation:
            self._transcript = Transcript(self.shown.conversation)
        calls = calls_of(self.shown, self._transcript.last_calls())
        if not calls or calls == self._calls:
            return False
        before, self._calls = self.request(), calls
        # A new id, so that neither a verdict nor a key for the old text can answer the new one.
        self._revision += _judged(before) != _judged(self.request())
        return True

    def request(self) -> Request:
        request = with_calls(self.shown, self._calls)
        return replace(request, id=f"{request.id}+{self._revision}") if self._revision else request


class TranscriptListener:
    """Passes on all that the pages report, with each request made whole. It never adds a request."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._targets: dict[str, tuple[Target, dict[str, Card]]] = {}  # Only those that show a card.
        self._new_card = asyncio.Event()

    def endpoints_changed(self, endpoints: tuple[Endpoint, ...]) -> None:
        self._listener.endpoints_changed(endpoints)

    def problem(self, message: str) -> None:
        self._listener.problem(message)

    def warning(self, message: str) -> None:
        self._listener.warning(message)

    def target_gone(self, target_id: str) -> None:
        self._targets.pop(target_id, None)
        self._listener.target_gone(target_id)

    def target_changed(self, target: Target, requests: tuple[Request, ...]) -> None:
        _, known = self._targets.pop(target.id, (target, {}))
        cards = {}
        for request in requests:
            card = cards[request.id] = known.get(request.id) or Card(request)
            card.shown = request
        if cards:
            self._targets[target.id] = (target, cards)
        if cards.keys() - known.keys():
            self._new_card.set()
        self._publish(target, cards)

    def _publish(self, target: Target, cards: dict[str, Card]) -> None:
        self._listener.target_changed(target, tuple(card.request() for card in cards.values()))

    async def follow(self) -> None:
        """Rereads the transcripts of the cards that wait, and sleeps while none does."""
        while True:
            ages = [
                time.monotonic() - card.since
                for _, cards in self._targets.values()
                for card in cards.values()
            ]
            interval = None if not ages else NEW_INTERVAL if min(ages) < NEW_SECONDS else INTERVAL
            self._new_card.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(interval):
                    await self._new_card.wait()
                continue
            for target, cards in list(self._targets.values()):
                changed = [card.read_transcript() for card in cards.values() if not card.answered]
                if any(changed):
                    self._publish(target, cards)

    async def answer(
        self, request: Request, click: Callable[[Request], Awaitable[ClickResult]]
    ) -> ClickResult:
        """Clicks the page's own request, unless the transcript now tells more than was judged."""
        target, cards = self._targets.get(request.target, (None, {}))
        card = next((card for card in cards.values() if card.request().id == request.id), None)
        if target is None or card is None:
            return ClickResult("stale", "the prompt has gone or changed")
        if card.read_transcript():
            self._publish(target, cards)
            if card.request().id != request.id:
                return ClickResult("stale", "the transcript shows more of the call than was judged")
        card.answered = True
        # With the doubt that was judged, so that the page can tell whether a new one has come since.
        result = await click(replace(card.shown, doubt=request.doubt))
        card.answered = result.state in ("clicked", "lost")
        return result
