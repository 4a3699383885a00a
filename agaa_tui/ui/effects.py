"""Draws what a request would lose, send or run, as the disk tells it."""

from functools import lru_cache

from textual.content import Content

from agaa_tui.model import Excerpt, Verdict
from agaa_tui.ui.drawing import BAD, MUTED, counted, lines, one_line, paragraphs, plain

MAX_LINES = 2000
_AT_A_GLANCE = 4  # Lines of a script that are in view anyway.


def effects(verdict: Verdict) -> Content:
    """What decides the answer comes first: the sentences, and the marked lines of a long script."""
    glimpses = (_glimpse(each) for each in verdict.excerpts if each.numbered)
    listed = sorted(verdict.excerpts, key=lambda each: not each.marked)
    return paragraphs(lines(*map(plain, verdict.effects), *glimpses), *map(_whole, listed))


def _glimpse(script: Excerpt) -> Content | None:
    if max(script.marked, default=0) < _AT_A_GLANCE:
        return None
    return lines(plain(script.title, MUTED), *(_line(script, at) for at in sorted(script.marked)))


@lru_cache(maxsize=8)
def _whole(excerpt: Excerpt) -> Content:
    left_out = len(excerpt.lines) - MAX_LINES
    return lines(
        plain(excerpt.title, "bold"),
        *(_line(excerpt, at) for at in range(min(len(excerpt.lines), MAX_LINES))),
        plain(f"… and {counted(left_out, 'more line')}", MUTED) if left_out > 0 else None,
    )


def _line(excerpt: Excerpt, at: int) -> Content:
    is_marked = at in excerpt.marked
    number = f"{at + 1:>{len(str(len(excerpt.lines)))}} " if excerpt.numbered else ""
    text = excerpt.lines[at].expandtabs(4)
    shown = plain(text, f"bold {BAD}" if excerpt.numbered else "") if is_marked else one_line(text)
    return plain("▲ " if is_marked else "  ", BAD) + plain(number, MUTED) + shown
