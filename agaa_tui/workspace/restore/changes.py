"""Tells what the steps changed: their files, their lines and their diffs."""

import hashlib
import os
import time
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from agaa_tui.diffs import hunks, lines_of
from agaa_tui.files import text_of
from agaa_tui.masking import mask_diff
from agaa_tui.model.restore import Change, FileChange, Step
from agaa_tui.text import visible
from agaa_tui.workspace.git import Git, NoAnswer, Staged, is_blob
from agaa_tui.workspace.restore.entries import ABSENT, Entry, decode
from agaa_tui.workspace.restore.store import Store
from agaa_tui.workspace.restore.survey import GIT_WAIT, repository_of

BLAME_FOR = 1800  # Seconds. A change that begins later than this is not put down to the last request.
_STEPS = f"""
SELECT steps.id, max(time) AS latest, min(time) < opened + {BLAME_FOR}, subject, history_row, scope
FROM changes JOIN steps ON steps.id = step WHERE ?2 IN (0, steps.id) AND ?3 IN (0, history_row)
GROUP BY steps.id HAVING latest >= ?1 ORDER BY latest DESC, steps.id DESC
"""
# The edits of a file before a step. A change long after its request may be the user's.
_EDITS = """
SELECT old, new FROM changes JOIN steps ON steps.id = step
WHERE path = ? AND step < ? AND scope = 'paths' AND time < opened + 10 ORDER BY step DESC LIMIT 50
"""
Counts = tuple[int, int, int, int]  # Lines added, removed, lost and reworked.
Counted = dict[tuple[object, ...], Counts]
MOST_SEARCHED = 100  # Untracked files of a step that are looked for in git, at one run of git each.


def bare_steps(store: Store, since: float = 0, step: int = 0, row: int = 0) -> list[Step]:
    """Newest first, without their files."""
    return [
        Step(
            id=id,
            time=latest,
            workspace=store.root,
            subject=subject if is_soon else "",
            row=its_row if is_soon else 0,
            is_undo=is_soon and scope == "undo",
        )
        for id, latest, is_soon, subject, its_row, scope in store.run(_STEPS, (since, step, row))
    ]


class Reader:
    def __init__(self, store: Store, counted: Counted | None = None) -> None:
        self._store, self._counted = store, {} if counted is None else counted
        self._index_of, self._written = cache(self._read_index), cache(self._lines_written)
        self._searched = 0

    def files_of(self, step: int, count_lost: bool) -> tuple[FileChange, ...]:
        files, self._searched = [], 0
        for path, old, new in self._changed_files(step):
            if (key := (step, path, old.digest, new.digest, count_lost)) not in self._counted:
                self._counted[key] = self._count(step, path, old, new, count_lost)
            added, removed, lost, reworked = self._counted[key]
            change: Change = "added" if old is ABSENT else "deleted" if new is ABSENT else "changed"
            is_back = self._store.seen(path)[0].as_file.is_like(old)
            no_copy, digests = old.no_copy or new.no_copy, (old.digest, new.digest)
            files.append(FileChange(path, change, added, removed, lost, no_copy, is_back, reworked, *digests))
        return tuple(files)

    def _count(self, step: int, path: str, old: Entry, new: Entry, count_lost: bool) -> Counts:
        before, after = self._lines(old), self._lines(new)
        if before is None or after is None:
            return 0, 0, 0, 0
        marks = Counter(line[:1] for line in hunks(before, after)) if before and after else None
        added, removed = (len(after), len(before)) if marks is None else (marks["+"], marks["-"])
        if gone := set(filter(str.strip, before)).difference(after) if count_lost else set():
            gone -= self._lines_in_git(path, old)
        own: set[str] = set()
        if gone and self._store.value("SELECT scope FROM steps WHERE id = ?", step) == "paths":
            for edit in self._store.run(_EDITS, (os.fsencode(path), step)).fetchall():
                own |= gone & self._written(*edit)
        return added, removed, sum(line in gone for line in before), sum(line in own for line in before)

    def _lines_written(self, old: bytes, new: bytes) -> set[str]:
        return set(self._lines(decode(new)) or ()).difference(self._lines(decode(old)) or ())

    def diff_of(self, step: int, only: Collection[str] = ()) -> Iterator[str]:
        """One text for each file, with its secrets masked."""
        return (self.diff(*each) for each in self._changed_files(step) if not only or each[0] in only)

    def diff(self, path: str, old: Entry, new: Entry) -> str:
        before, after, name = self._lines(old), self._lines(new), visible(path)
        lines = [f"--- {'/dev/null' if old is ABSENT else f'a/{name}'}"]
        lines += [f"+++ {'/dev/null' if new is ABSENT else f'b/{name}'}"]
        notes = [f"There is no copy, as {why}." for why in (old.no_copy or new.no_copy,) if why]
        if before is None or after is None:
            notes = notes or [f"Binary file: {old.size_and_time[0]:,} → {new.size_and_time[0]:,} bytes."]
        elif old.digest and new.digest and old.digest != new.digest and before == after:
            notes.append("Only the line ends or the encoding differ.")
        if old.kind == new.kind == "file" and old.mode != new.mode:
            notes.append(f"Permissions: {old.mode:o} → {new.mode:o}.")
        body = hunks(before, after) if before is not None and after is not None else ()
        return "\n".join([mask_diff("\n".join([*lines, *body])), *(f"\\ {note}" for note in notes)])

    def _changed_files(self, step: int) -> Iterator[tuple[str, Entry, Entry]]:
        for path, (old, new) in self._store.moves(step).items():
            if not old.as_file.is_like(new.as_file):
                yield path, old.as_file, new.as_file

    def _lines(self, entry: Entry) -> list[str] | None:
        """None if it is not text, or there is no copy."""
        content = self._store.copy_of(entry)
        if content is None or "\0" in text_of(content[:8192], "replace"):
            return None
        text = text_of(content, "backslashreplace")
        return [f"a link to {text}"] if entry.kind == "link" else lines_of(text)

    def _lines_in_git(self, path: str, old: Entry) -> set[str]:
        """Those of the file in git's index, or all of `old` if git has ever been given that very version."""
        content = self._store.copy_of(old) or b""
        if not (repository := repository_of(self._store.root, path)):
            return set()
        top = repository[0]
        staged = self._index_of(top).get(path.removeprefix(f"{top}/"))
        self._searched += not staged
        if not staged and self._searched > MOST_SEARCHED:
            return set()
        known = [content]
        if not (staged and is_blob(content, staged.blob)):
            forms = {content, content.replace(b"\r\n", b"\n")}
            ids = [hashlib.sha1(b"blob %d\0%b" % (len(form), form)).hexdigest() for form in forms]
            known = []
            with suppress(NoAnswer):
                known += self._git(top).blobs([*ids, staged.blob] if staged else ids).values()
        return {line for each in known for line in lines_of(text_of(each, "backslashreplace"))}

    def _read_index(self, top: str) -> dict[str, Staged]:
        with suppress(NoAnswer):
            return self._git(top).index()
        return {}

    def _git(self, top: str) -> Git:
        return Git(Path(self._store.root, top), time.monotonic() + GIT_WAIT)
