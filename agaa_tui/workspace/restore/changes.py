"""Tells what the steps changed: their files, their lines and their diffs."""

import hashlib
import os
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from agaa_tui.diffs import hunks, lines_of
from agaa_tui.files import text_of
from agaa_tui.masking import mask_diff
from agaa_tui.model.restore import Change, FileChange, Step
from agaa_tui.text import visible
from agaa_tui.workspace.git import Git, NoAnswer, Staged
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
Counted = dict[tuple[int, bool], dict[tuple[str, Entry, Entry], FileChange]]  # By step, to be read only once.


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

    def files_of(self, step: int, count_lost: bool) -> tuple[FileChange, ...]:
        changed, counted = list(self._changed_files(step)), self._counted.setdefault((step, count_lost), {})
        unread = [each for each in changed if each not in counted]
        in_git = self._known_to_git({path: old for path, old, _ in unread if count_lost and old.digest})
        for path, old, new in unread:
            file = self._count(step, path, old, new, count_lost and path not in in_git)
            counted[path, old, new] = replace(file, in_git=path in in_git)
        return tuple(
            replace(counted[path, old, new], is_back=self._store.seen(path)[0].as_file.is_like(old))
            for path, old, new in changed
        )

    def _count(self, step: int, path: str, old: Entry, new: Entry, count_lost: bool) -> FileChange:
        change: Change = "added" if old is ABSENT else "deleted" if new is ABSENT else "changed"
        file = FileChange(
            path, change, no_copy=old.no_copy or new.no_copy, before=old.digest, after=new.digest
        )
        before, after = self._lines(old), self._lines(new)
        if before is None and old.digest and new.digest not in (b"", old.digest):
            return replace(file, sizes=(self._bytes_in_use(old), self._bytes_in_use(new)))
        if after is None and new.digest:
            after = []  # Binary data has replaced the text.
        if before is None or after is None:
            return file
        marks = Counter(line[:1] for line in hunks(before, after)) if before and after else None
        added, removed = (len(after), len(before)) if marks is None else (marks["+"], marks["-"])
        if gone := set(filter(str.strip, before)).difference(after) if count_lost else set():
            gone -= self._staged_lines(path)
        own: set[str] = set()
        if gone and self._store.value("SELECT scope FROM steps WHERE id = ?", step) == "paths":
            for edit in self._store.run(_EDITS, (os.fsencode(path), step)).fetchall():
                own |= gone & self._written(*edit)
        lost, reworked = (sum(line in lines for line in before) for lines in (gone, own))
        return replace(
            file, lines_added=added, lines_removed=removed, lines_lost=lost, lines_reworked=reworked
        )

    def _bytes_in_use(self, entry: Entry) -> int:
        """A SQLite file keeps its size when rows are deleted, and counts the free pages in its header."""
        content = self._store.copy_of(entry) or b""
        page_size, free_pages = int.from_bytes(content[16:18]), int.from_bytes(content[36:40])
        return len(content) - page_size * free_pages * content.startswith(b"SQLite format 3\0")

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

    def _known_to_git(self, versions: dict[str, Entry]) -> set[str]:
        """The paths of which git has been given that very version, on any branch."""
        asked: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for path, entry in versions.items():
            if (repository := repository_of(self._store.root, path)) and (
                content := self._store.copy_of(entry)
            ):
                for form in {content, content.replace(b"\r\n", b"\n")}:
                    blob = hashlib.sha1(b"blob %d\0%b" % (len(form), form), usedforsecurity=False).hexdigest()
                    asked[repository[0]].append((path, blob))
        known = set()
        for top, pairs in asked.items():
            with suppress(NoAnswer):
                question = "".join(f"{blob}\n" for _, blob in pairs).encode()
                answers = self._git(top).run("cat-file", "--batch-check", given=question).splitlines()
                known |= {
                    path for (path, _), answer in zip(pairs, answers, strict=False) if b" blob " in answer
                }
        return known

    def _staged_lines(self, path: str) -> set[str]:
        if repository := repository_of(self._store.root, path):
            top = repository[0]
            if staged := self._index_of(top).get(path.removeprefix(f"{top}/")):
                with suppress(NoAnswer):
                    content = self._git(top).blobs([staged.blob]).get(staged.blob, b"")
                    return set(lines_of(text_of(content, "backslashreplace")))
        return set()

    def _read_index(self, top: str) -> dict[str, Staged]:
        with suppress(NoAnswer):
            return self._git(top).index()
        return {}

    def _git(self, top: str) -> Git:
        return Git(Path(self._store.root, top), time.monotonic() + GIT_WAIT)
