"""Makes text from a page or a user safe to show and to keep."""

import re
import time

from agaa_tui.masking import MASK, mask_secrets

__all__ = ["MASK", "duration", "mask_secrets", "shorten", "visible"]

# Python calls these printable, but they draw nothing: fillers, variation selectors, the blank Braille cell.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_NAMED_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def visible(text: str, *, keep_newlines: bool = False) -> str:
    """Spells out what a terminal would obey or hide, each character without regard to its neighbours."""
    if text.isprintable() and (text.isascii() or not _BLANK.search(text)):
        return text
    hidden = {char for char in set(text) if not char.isprintable() or _BLANK.match(char)}
    if keep_newlines:
        hidden.discard("\n")
    return text.translate({ord(char): _spelled_out(char) for char in hidden})


def _spelled_out(char: str) -> str:
    return _NAMED_ESCAPES.get(char) or char.encode("unicode_escape").decode("ascii")


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, the last of them a mark if any were cut."""
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…" if limit > 0 else ""


def clock_time(moment: float) -> str:
    """With the day, unless that is today."""
    then = time.localtime(moment)
    return time.strftime("%H:%M" if then[:3] == time.localtime()[:3] else "%b %d %H:%M", then)


def duration(seconds: float) -> str:
    minutes, rest = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24}d {hours % 24:02}h"
    if hours:
        return f"{hours}h {minutes:02}m"
    return f"{minutes}m" if minutes else f"{rest}s"


def words(text: str) -> frozenset[str]:
    """For a table of names that is written as running text."""
    return frozenset(text.split())
