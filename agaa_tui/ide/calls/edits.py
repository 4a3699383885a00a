"""Shows an edit as a unified diff, with all that it would take out of the file."""

import io
import os
from collections.abc import Iterator

from agaa_tui.diffs import hunks, lines_of
from agaa_tui.files import text_of
from agaa_tui.ide.calls.tool_calls import ToolCall

LONGEST_DIFF = 200_000  # Characters.
LONGEST_TEXT = 2 * LONGEST_DIFF  # Of a longer text, only so much is compared.
MOST_SEARCHES = 20  # Parts of one edit whose every occurrence is looked up in the file.
EVERYWHERE = "… and likewise wherever else this text occurs in the file."
GOES_ON = "… The file is longer than what is shown, and all of it would be replaced."


def diff_of(call: ToolCall, path: str) -> str:
    """Reads the file if the call alone does not tell what goes."""
    lines, size = [], 0
    for line in _changes(call, path):
        lines.append(line)
        if (size := size + len(line) + 1) > LONGEST_DIFF:
            break
    if lines and _is_local(path) and os.path.islink(path):
        path = os.path.realpath(path)  # Its name says whether the lines are secret.
    diff = "\n".join([f"--- {path}", f"+++ {path}", *lines]) if lines else ""
    if size > LONGEST_DIFF:
        return f"{diff[:LONGEST_DIFF]}\n… cut at {LONGEST_DIFF:,} characters. The edit goes on."
    return diff


def overwrites(call: ToolCall) -> bool:
    return call.takes("content") and call.argument("appends") is not True


def _changes(call: ToolCall, path: str) -> Iterator[str]:
    if call.takes("content"):
        before, after = _current_text(path) if overwrites(call) else "", call.text("content")
        # A card for review appears when the file has already been written.
        yield from _compared("" if before == after else before, after)
        if max(len(before), len(after)) > LONGEST_TEXT and overwrites(call):
            yield GOES_ON
        return
    parts, searches = [call, *call.chunks()], 0
    for part in parts:
        old, new = part.text("old_text"), part.text("new_text")
        if old and part.is_set("everywhere"):
            searches += 1
            yield from _everywhere(part, _current_text(path) if searches <= MOST_SEARCHES else "", old, new)
        elif old != new:
            yield from _compared(old, new)


def _everywhere(part: ToolCall, text: str, old: str, new: str) -> Iterator[str]:
    """Antigravity replaces each occurrence between the two lines that the call names."""
    lines = io.StringIO(text, newline=None).readlines()
    first, last = part.argument("first_line"), part.argument("last_line")
    has_range = type(first) is int and type(last) is int and 1 <= first <= last
    start, end = (first - 1, last) if has_range else (0, len(lines))
    head, searched, tail = ("".join(each) for each in (lines[:start], lines[start:end], lines[end:]))
    if old not in searched or len(text) > LONGEST_TEXT or searched.count(old) * len(new) > LONGEST_TEXT:
        yield from (*_compared(old, new), EVERYWHERE)
    else:
        yield from hunks(lines_of(text), lines_of(head + searched.replace(old, new) + tail))


def _compared(before: str, after: str) -> Iterator[str]:
    return hunks(lines_of(before[:LONGEST_TEXT]), lines_of(after[:LONGEST_TEXT]))


def _is_local(path: str) -> bool:
    """To open a network path on Windows is to log in to that server."""
    return os.path.isabs(path) and not path.replace("\\", "/").startswith("//")


def _current_text(path: str) -> str:
    """Empty for what is not a plain file on this machine."""
    path = os.path.expanduser(path)
    try:
        if not _is_local(path) or not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return text_of(file.read(4 * LONGEST_TEXT + 4), "replace")
    except OSError:
        return ""
