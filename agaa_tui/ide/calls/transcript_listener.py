"""Stands between the pages and the engine, and adds to each card what its conversation's transcript says."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from functools import partial

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.ide.calls.artifacts import ConversationFile
from agaa_tui.ide.calls.card_calls import calls_of, with_calls
from agaa_tui.ide.calls.transcripts import last_calls, transcript_of
from agaa_tui.model import ClickResult, Endpoint, Listener, Request, Target

# A transcript can be written a moment after its card, so it is checked more often while a card is new.
NEW_SECONDS, NEW_INTERVAL, INTERVAL = 3.0, 0.1, 1.0
PATIENCE = 1.0  # Seconds for which a new card, or a click, waits for the transcript to be read.


def _judged(request: Request) -> tuple[object, ...]:
    texts = request.subject, request.folder, request.arguments, request.causes, request.doubt
    return request.kind, request.overwrites, *texts


class Card:
    """A request of a page, and the calls that it was last found to stand for."""

    def __init__(self, shown: Request) -> None:
        self.shown = self.request = shown
        self.since = time.monotonic()
        self.answered = False  # From then on, a new id would pass for the answer's effect.
        self.is_new = True  # It is not reported before its transcript has had a moment to be read.
        self.read_from: ConversationFile | None = None
        self._calls: tuple[Request, ...] = ()
        self._revision = 0

    def show(self, shown: Request) -> None:
        if shown != self.shown:
            self.shown = shown
            self._join()

    def take(self, calls: tuple[Request, ...]) -> None:
        """What a transcript told stays when it moves on or becomes unreadable."""
        if calls and calls != self._calls:
            self._calls = calls
            # A new id, so that neither a verdict nor a key for the old text can answer the new one.
            has_grown = _judged(self.request) != _judged(with_calls(self.shown, calls))
            self._revision += has_grown and not self.is_new
            self._join()

    def _join(self) -> None:
        request = with_calls(self.shown, self._calls)
        self.request = replace(request, id=f"{request.id}+{self._revision}") if self._revision else request


def _calls_for(cards: list[Request], file: ConversationFile) -> list[tuple[Request, ...]]:
    calls = last_calls(file)
    return [calls_of(card, calls) for card in cards]


class TranscriptListener:
    """Passes on all that the pages report, with each request made whole. It never adds a request.

    Transcripts are read in threads, one for each target, so that a large one delays nothing else.
    """

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._targets: dict[str, tuple[Target, dict[str, Card]]] = {}  # Only those that show a card.
        self._readings: dict[str, asyncio.Task[None]] = {}  # By the target's id.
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
        if not requests:
            self._listener.target_changed(target, ())
            return
        cards = {request.id: known.get(request.id) or Card(request) for request in requests}
        for request in requests:
            cards[request.id].show(request)
        self._targets[target.id] = (target, cards)
        if new := [card for card in cards.values() if card.shown.id not in known]:
            self._new_card.set()
            if self._start_reading(target.id):
                tasks.later(PATIENCE, partial(self._release, target.id, new), "reporting a prompt")
                return
        self._release(target.id, new)

    def _cards(self, target_id: str) -> list[Card]:
        return list(self._targets[target_id][1].values()) if target_id in self._targets else []

    def _release(self, target_id: str, new: list[Card]) -> None:
        """Reports the target, unless other cards than these are still new."""
        for card in new:
            card.is_new = False
        cards = self._cards(target_id)
        if cards and not any(card.is_new for card in cards):
            self._listener.target_changed(self._targets[target_id][0], tuple(card.request for card in cards))

    def _unread(self, target_id: str) -> tuple[ConversationFile, list[Card]] | None:
        """A transcript that has changed, and the cards that have not seen this version."""
        cards = [card for card in self._cards(target_id) if not card.answered]
        for conversation in {card.shown.conversation for card in cards}:
            file = transcript_of(conversation)
            behind = [c for c in cards if c.shown.conversation == conversation and c.read_from != file]
            if file and behind:
                return file, behind
        return None

    def _start_reading(self, target_id: str) -> asyncio.Task[None] | None:
        """None if there is nothing new to read."""
        if target_id not in self._readings and self._unread(target_id):
            self._readings[target_id] = tasks.start(self._read(target_id), "reading a transcript")
        return self._readings.get(target_id)

    async def _read(self, target_id: str) -> None:
        try:
            while unread := self._unread(target_id):
                file, cards = unread
                found = await tasks.in_thread(partial(_calls_for, [card.shown for card in cards], file))
                for card, calls in zip(cards, found, strict=True):
                    card.read_from = file
                    card.take(() if card.answered else calls)
                self._release(target_id, cards)
        finally:
            del self._readings[target_id]
        if new := [card for card in self._cards(target_id) if card.is_new]:  # These have no transcript.
            self._release(target_id, new)

    async def settled(self) -> None:
        if self._readings:
            await asyncio.wait(self._readings.values(), timeout=5 * PATIENCE)

    async def follow(self) -> None:
        """Rereads the transcripts of the cards that wait, and sleeps while none does."""
        try:
            while True:
                ages = [time.monotonic() - card.since for each in self._targets for card in self._cards(each)]
                interval = None if not ages else NEW_INTERVAL if min(ages) < NEW_SECONDS else INTERVAL
                self._new_card.clear()
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(interval):
                        await self._new_card.wait()
                    continue
                for target_id in self._targets:
                    self._start_reading(target_id)
        finally:
            self._targets.clear()
            await tasks.stop(*self._readings.values())

    async def answer(
        self, request: Request, click: Callable[[Request], Awaitable[ClickResult]]
    ) -> ClickResult:
        """Clicks the page's own request, unless the transcript now tells more than was judged."""
        card = next((card for card in self._cards(request.target) if card.request.id == request.id), None)
        if card is None:
            return ClickResult("stale", "the prompt has gone or changed")
        card.answered = False
        if reading := self._start_reading(request.target):
            await asyncio.wait([reading], timeout=PATIENCE)
            if not reading.done() or reading.cancelled() or reading.exception():
                return ClickResult("late", "its transcript could not be read in time")
        if card.request.id != request.id:
            return ClickResult("stale", "the transcript shows more of the call than was judged")
        card.answered = True
        # With the doubt that was judged, so that the page can tell whether a new one has come since.
        result = await click(replace(card.shown, doubt=request.doubt))
        card.answered = result.state in ("clicked", "lost")
        return result
