"""Tells keys that are meant for us from text that was meant for another window.

Text gives itself away within a few characters by a stray key: one that means nothing where it lands, or
that follows another action sooner than anyone could mean both. From then on, keys are ignored until the
typing stops. That leaves the characters before it. A setting that they changed is taken back. What cannot
be taken back first waits to see whether more text follows, but only if its key may well be part of a word.
"""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from textual.events import Key

from agaa_tui.model import Refused
from agaa_tui.ui.key_guard import now

# Seconds from one key to the next.
FAST = 0.25  # A key that comes sooner is no reaction to what the last one showed.
SLOW = 0.7  # A slow typist.
QUIET = 1.5  # Typing has stopped.
AWAY = 10.0  # The user may have forgotten that a dialog is open.
LOOK_AHEAD = 0.3

_REMEMBERED = 12  # Keys. A stray key says nothing about one before these.
_ALSO_IN_TEXT = ("enter", "ctrl+j", "tab", "backspace", "delete")
_MOVES = ("down", "up", "first", "last", "scroll_down", "scroll_up", "next_pane", "previous_pane")
_HARMLESS = (*_MOVES, "pending", "targets", "history", "rules", "mark", "open")

IGNORED = "Ignored: that looks like typing for another window. Wait a moment, or press esc."

Place = Literal["main", "dialog", "text box"]


class _Stroke(NamedTuple):
    key: str
    gap: float  # Since the key before.
    action: str | None
    place: Place
    ways_back: list[Callable[[], object]]

    @property
    def acts(self) -> bool:
        return self.place == "main" and self.action not in _HARMLESS


class TypingGuard:
    """Hears every key in turn. `on_stray` gets whether it is surely typing, and the key's action."""

    def __init__(
        self, on_stray: Callable[[bool, str | None], None], keys_handled: Callable[[], Awaitable[None]]
    ) -> None:
        self._on_stray, self._keys_handled = on_stray, keys_handled
        self._run: deque[_Stroke] = deque(maxlen=_REMEMBERED)  # The keys since the last silence.
        self._last_at = -math.inf
        self._strays = 0
        self._waiting = 0  # Keys that wait to see whether text follows.

    def start_afresh(self) -> None:
        """After a silence, or after something that no text contains, such as a click."""
        self._run.clear()
        self._strays = 0

    def admits(self, event: Key, action: str | None, place: Place) -> bool:
        """Whether the key may act. A dialog that then has no use for it calls `unused`."""
        gap, is_text = event.time - self._last_at, event.is_printable or event.key in _ALSO_IN_TEXT
        if gap >= self._silence() or event.key == "escape" or not (is_text or self._strays):
            self.start_afresh()
        if self._strays and (not is_text or (self._strays == 1 and action in (*_MOVES, "pause"))):
            return True  # One stray key may be a slip.
        self._last_at = event.time
        if is_text:
            key = event.character if event.character and event.is_printable else event.key
            self._run.append(_Stroke(key, gap, action, place, []))
            if self._strays or (place == "main" and self._gives_text_away()):
                self.stray()
        return not self._strays

    def _silence(self) -> float:
        """The slower the typist, the longer it takes to know that they have stopped."""
        is_typing = self._strays and len(self._run) > 1
        return max(QUIET, min(3 * self._run[-1].gap, AWAY / 2)) if is_typing else QUIET

    def _gives_text_away(self) -> bool:
        *earlier, last = self._run
        if last.action in (None, "confirm"):
            return True
        if not earlier or last.key == earlier[-1].key:
            return False
        before = earlier[-1]
        follows_letter = len(before.key) == 1 and before.key.isalpha() and before.action not in _HARMLESS
        if last.key in (" ", "enter", "tab") and follows_letter and last.gap < SLOW:
            return before.place != "text box"
        if not last.acts and last.key != " ":
            return False
        first, *rest = _since_action(earlier)
        is_hurried = all(each.gap < FAST and each.place == "main" for each in (*rest, last))
        return self._waiting > 0 or (first.acts and first.key != last.key and is_hurried)

    def unused(self) -> None:
        """A dialog has no use for the last key. People hold keys down, and try Enter in any dialog."""
        if self._run:
            last = self._run[-1]
            is_repeated = len(self._run) > 1 and self._run[-2].key == last.key
            if not is_repeated and not (last.key == "enter" and last.gap > SLOW):
                self.stray()

    def goes_on_with_a_word(self) -> bool:
        """Whether the last key, a text box's first, closely followed the one that opened the box."""
        return len(self._run) > 1 and self._run[-2].place != "text box"

    def pasted(self, at: float) -> None:
        self._last_at = at
        self._strays += 1
        self.stray()

    def stray(self) -> None:
        self._strays += 1
        self._on_stray(len(self._run) > 1 or self._strays > 1, self._run[-1].action if self._run else None)
        for stroke in reversed(self._run):
            while stroke.ways_back:
                stroke.ways_back.pop()()

    def if_typed(self, take_back: Callable[[], object]) -> None:
        """Calls this if the last key turns out to be part of a text."""
        if self._run and len(self._run[-1].key) == 1:
            self._run[-1].ways_back.append(take_back)

    async def meant(self, *, look_ahead: bool = False, patience: float = 0) -> None:
        """Returns if the last key may approve what is held, make a rule or raise the mode. Raises Refused."""
        if not self._run:
            return
        wait = max(patience, self._time_to_tell() or LOOK_AHEAD * look_ahead)
        self._waiting += 1
        try:
            while wait and not self._strays:
                is_over = now() - self._last_at >= wait
                await self._keys_handled()  # On a busy machine, the next key may be here and not yet heard.
                if is_over and now() - self._last_at >= wait:
                    break
                await asyncio.sleep(0.01)
        finally:
            self._waiting -= 1
        if self._strays:
            raise Refused(IGNORED)

    def _time_to_tell(self) -> float:
        """How long to wait for more text: 0 if the keys do not look like the start of a word."""
        word = _since_action(list(self._run))
        last, earlier = word[-1], list(self._run)[: -len(word)]
        # "pay" is pause, approve and confirm, and "All" with Enter would save a rule.
        lead = earlier[-1] if earlier and word[0].key.islower() and len(last.key) == 1 else None
        is_mid_word = (
            lead and lead.acts and lead.key != word[0].key and lead.action not in ("approve", "reject")
        )
        is_whole_line = last.key == "enter" and len(word) > 2 and all(each.gap < FAST for each in word[1:])
        if (is_mid_word and word[0].gap < SLOW) or (is_whole_line and last.place == "dialog"):
            self.stray()
        if last.place != "dialog":
            return 0
        if is_mid_word:
            return 1.5 * word[0].gap
        return min(LOOK_AHEAD, 0.1 + 2 * last.gap) if last.gap < FAST else LOOK_AHEAD * (last.gap > AWAY)


def _since_action(strokes: list[_Stroke]) -> list[_Stroke]:
    """The last key that acted on the main screen and those after it, or all of them if none did."""
    return strokes[max((at for at, stroke in enumerate(strokes) if stroke.acts), default=0) :]
