"""Draws an edit as a coloured diff, and asks git for one when the request names only the files."""

import re
import time
from collections.abc import Callable
from functools import lru_cache

from textual.content import Content

from agaa_tui import tasks
from agaa_tui.api import Pending
from agaa_tui.masking import mask_diff
from agaa_tui.masking.contents import values_in_diff
from agaa_tui.tasks import in_thread
from agaa_tui.ui.drawing import BAD, GOOD, MUTED, cut_note, lines, plain, start_of

_BRIEF_LABEL = "From git, all since the last commit:"  # One row of the narrowest screen.
FRESH = 10.0  # Seconds after which git is asked again, since the agent goes on editing.
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")


@lru_cache(maxsize=2)
def diff_text(diff: str, subject: str = "", *, has_headings: bool = True) -> Content:
    """The subject stands above the diff, so a first heading that only repeats it is left out."""
    text = start_of(diff)
    left_out = len(diff.rstrip("\n")) - len(text)
    # Ordinary code is shown as it is, to be reviewed.
    shown = (mask_diff(text) if any(values_in_diff(text)) else text).split("\n")
    rows: list[Content] = []
    old_name = ""
    old = new = 0  # Lines left in the hunk. Inside one, a line such as `--- x` is content and not a heading.
    for line in (each.removesuffix("\r") for each in shown):
        if old > 0 or new > 0:
            old, new = old - (line[:1] in "- "), new - (line[:1] in "+ ")
        elif hunk := _HUNK.match(line):
            old, new = (int(count or 1) for count in hunk.groups())
        elif line.startswith(("diff --git ", "index ")):
            continue
        elif line.startswith("--- "):
            old_name = line[4:].removeprefix("a/")
            continue
        elif line.startswith("+++ "):
            heading = _file_heading(old_name, line[4:].removeprefix("b/"))
            rows.append(plain(heading if has_headings and (rows or heading != subject) else "", "bold"))
            continue
        rows.append(plain(line.expandtabs(4), {"+": GOOD, "-": BAD, "@": "$accent"}.get(line[:1], MUTED)))
    return lines(*rows, cut_note(left_out))


def _file_heading(old: str, new: str) -> str:
    old, new = old.rstrip("\t"), new.rstrip("\t")
    if "/dev/null" in (old, new):
        return f"{new} (new)" if old == "/dev/null" else f"{old} (deleted)"
    return new if old in (new, "") else f"{old} → {new}"


class GitDiffs:
    """Keeps the diff of the selected edit. Git runs in a thread, for one request at a time."""

    def __init__(self, on_ready: Callable[[], None]) -> None:
        self._on_ready = on_ready
        self._last = "", 0.0, Content(), Content()
        self._is_asking = False

    def text_for(self, item: Pending, *, is_cramped: bool) -> Content:
        from agaa_tui.workspace.git_diff import LABEL

        id, asked_at, diff, note = self._last
        if not self._is_asking and (id != item.id or time.monotonic() - asked_at > FRESH):
            self._is_asking = True
            tasks.start(self._ask(item), "asking git for a diff")
        if id != item.id:
            return plain("Asking git what has changed…", MUTED)
        return lines(diff and plain(_BRIEF_LABEL if is_cramped else f"{LABEL}.", MUTED), diff, note)

    async def _ask(self, item: Pending) -> None:
        from agaa_tui.workspace.git_diff import diff_from_git

        text, note = Content(), plain("The diff could not be made.", BAD)
        try:
            diff = await in_thread(lambda: diff_from_git(item.request))
            text, note = diff_text(diff.text, item.request.subject), plain(diff.note, MUTED)
        finally:
            self._last, self._is_asking = (item.id, time.monotonic(), text, note), False
            self._on_ready()
