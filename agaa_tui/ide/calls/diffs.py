"""Shows an edit as a unified diff."""

import difflib
from collections.abc import Iterable

LONGEST_DIFF = 200_000  # Characters.
MOST_LINES_COMPARED = 2_000  # Comparing takes quadratic time. Past this, all is shown as removed and added.


def unified_diff(path: str, changes: Iterable[tuple[str, str]]) -> str:
    """Each change is an old and a new text. Line numbers count from the start of each change."""
    lines: list[str] = []
    allowance = MOST_LINES_COMPARED
    for before, after in changes:
        old, new = _lines(before), _lines(after)
        allowance -= len(old) + len(new)
        if allowance >= 0:
            lines += list(difflib.unified_diff(old, new, lineterm=""))[2:]
        else:
            lines.append(f"@@ -1,{len(old)} +1,{len(new)} @@")
            lines += [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    diff = "\n".join([f"--- {path}", f"+++ {path}", *lines]) if lines else ""
    if len(diff) > LONGEST_DIFF:
        return f"{diff[:LONGEST_DIFF]}\n… cut at {LONGEST_DIFF:,} characters. The edit goes on."
    return diff


def _lines(text: str) -> list[str]:
    # Not `splitlines`, which would hide a form feed or a lone carriage return.
    return text[: 2 * LONGEST_DIFF].replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
