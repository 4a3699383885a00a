"""Draws what a request would lose, send or run, as the disk tells it."""

from functools import lru_cache
from itertools import islice

from textual.content import Content

from agaa_tui.model import Excerpt, Verdict
from agaa_tui.text import shorten
from agaa_tui.ui.drawing import BAD, MOST_LINES, MUTED, counted, lines, one_line, paragraphs, plain

_QUOTED = 3  # More would push what is lost off a small screen.
_FINDING = f"bold {BAD}"
_LONGEST_LINE = 2000


def effects(verdict: Verdict) -> Content:
    """What decides the answer comes first: a script's marked lines, the sentences, and then the lists."""
    scripts = (each for each in verdict.excerpts if each.numbered or each.are_commands)
    marked = (_quoted(script, at) for script in scripts for at in sorted(script.marked))
    listed = sorted(verdict.excerpts, key=lambda each: not each.marked)
    return paragraphs(lines(*islice(marked, _QUOTED), *map(plain, verdict.effects)), *map(_whole, listed))


def _quoted(script: Excerpt, at: int) -> Content:
    number, line = (at + 1, script.lines[at]) if script.numbered else script.lines[at].split(": ", 1)
    return plain(f"{script.title}:{number} ", MUTED) + one_line(line.strip(), _FINDING)


@lru_cache(maxsize=8)
def _whole(excerpt: Excerpt) -> Content:
    rows, left_out = [plain(excerpt.title, "bold")], len(excerpt.lines) - MOST_LINES
    is_code = excerpt.numbered or excerpt.are_commands
    digits = len(str(len(excerpt.lines)))
    for at, line in enumerate(excerpt.lines[:MOST_LINES]):
        is_marked = at in excerpt.marked
        number = plain(f"{at + 1:>{digits}} " * excerpt.numbered, MUTED)
        text = plain(shorten(line.expandtabs(4), _LONGEST_LINE), _FINDING * (is_marked and is_code))
        rows.append(plain("▲ " if is_marked else "  ", BAD) + number + text)
    return lines(*rows, plain(f"… and {counted(left_out, 'more line')}", MUTED) if left_out > 0 else None)
