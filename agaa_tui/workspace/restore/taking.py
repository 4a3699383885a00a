"""Takes a point: brings the store up to date with the disk, and gives each difference to its step."""

import os
import sys
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache
from os import fsdecode, fsencode

from msgspec.structs import replace

from agaa_tui.config.schema import Restore
from agaa_tui.model import Refused
from agaa_tui.workspace.restore.entries import (
    ABSENT,
    NO_STAMP,
    OTHER,
    Entry,
    ancestors,
    encode,
    joined,
    parent_of,
    place,
    read_entry,
    reason_of,
)
from agaa_tui.workspace.restore.store import Store
from agaa_tui.workspace.restore.survey import PAST_THE_LIMIT, Listing, Survey

OnProgress = Callable[[int, int], None]  # Files done, and files in all.
_CLOCK_SLACK = 0.05  # Seconds by which the time of a file may lag behind the system's.


class Point:
    """Each path is settled in one transaction, so a point that is killed leaves a true store behind."""

    def __init__(self, store: Store, settings: Restore, own_folders: Collection[str]) -> None:
        self._store, self._largest = store, settings.largest_file
        self._survey = Survey(store, settings, own_folders)
        self._names_in = cache(self._read_names)
        self._found_changes = False

    def of_everything(self, subject: str, row: int, on_progress: OnProgress, closes: bool = True) -> int:
        """Gives the step that now begins. Without a subject, none begins unless a file has changed."""
        store, survey = self._store, self._survey
        with store.writing():
            self._begin()
            last_step = store.value("SELECT max(id) FROM steps")
        started, listings = time.time(), survey.changed_folders()
        done, total = 0, sum(len(listing.names) for listing in listings)
        with store.writing():
            for listing in listings:
                for count in self._update(listing):
                    store.give_way()
                    on_progress(done + count, total)
                done += len(listing.names)
            for folder in survey.left_out.keys() & survey.covered.keys():
                self._look(folder)
            if not store.value("SELECT 1 FROM folders"):
                raise Refused("Another process has deleted the restore points meanwhile, to make room.")
            store.run("UPDATE workspace SET last_whole = ?", (started,))
            store.run("UPDATE folders SET touched = NULL WHERE touched IS NOT NULL")
            step = earlier = store.whole_step()
            has_changes = self._found_changes or store.value("SELECT 1 FROM changes WHERE step >= ?", step)
            if closes and (subject or has_changes):
                # A later claim is that of an edit which was let through during this point.
                store.run("DELETE FROM claims WHERE step <= ?", (last_step,))
                step = store.open_step("whole", subject, row)
                store.drop_empty_steps(earlier)
        return step

    def of_open_steps(self) -> None:
        """Records what the latest requests have done so far. What they do later is still put down to them."""
        store = self._store
        if store.value("SELECT subject FROM steps WHERE scope = 'whole' ORDER BY id DESC"):
            self.of_everything("", 0, lambda done, total: None, closes=False)
            return
        with store.writing():
            for (path,) in store.run("SELECT path FROM claims ORDER BY path").fetchall():
                self._look(fsdecode(path))

    def _begin(self) -> None:
        self._store.run("UPDATE workspace SET last_point = ?", (time.time(),))
        self._store.run("INSERT OR IGNORE INTO folders VALUES (x'', 0, NULL, NULL)")
        self._store.whole_step()

    def _update(self, listing: Listing) -> Iterable[int]:
        """Looks at what differs from the listing, and says after each file how far it has come."""
        store, folder = self._store, listing.folder
        if folder and folder not in self._survey.covered:
            self._look(folder, NO_STAMP)
        version, known = store.value("PRAGMA data_version"), store.stamps_in(folder)
        is_as_listed = True
        for name in known.keys() - listing.names:
            is_as_listed &= self._look(joined(folder, fsdecode(name)))[0] is ABSENT
            yield 0
        for count, (name, stamp) in enumerate(zip(listing.names, listing.stamps, strict=True)):
            if known.get(name) != stamp:
                is_as_listed &= self._look(joined(folder, fsdecode(name)), stamp)[1] == stamp
                yield count
        is_as_listed &= version == store.value("PRAGMA data_version")  # Nobody else wrote meanwhile.
        row = (listing.stamp if is_as_listed else None, fsencode(folder))
        store.run("UPDATE folders SET is_listed = 1, stamp = ? WHERE path = ?", row)

    def of_paths(self, paths: Iterable[str], scope: str, subject: str, row: int) -> int:
        """Gives the step that now begins, and that has claimed these paths and their missing folders."""
        store, claims = self._store, set()
        with store.writing():
            self._begin()
            for path in paths:
                for folder in ancestors(path):
                    if folder not in claims and not self._look(folder)[0].is_covered_folder:
                        claims.add(folder)
                self._look(path)
                claims.add(path)
            step = store.open_step(scope, subject, row)
            for path in claims:
                store.run("REPLACE INTO claims VALUES (?, ?)", (fsencode(path), step))
            for folder in set(map(parent_of, claims)):
                values = (self._touched(folder), fsencode(folder))
                store.run("UPDATE folders SET touched = ? WHERE path = ? AND touched IS NULL", values)
        return step

    def is_spelled_otherwise(self, path: str) -> bool:
        """Whether the disk has this path under another case or form of its accents."""
        parts = (part for part in (*ancestors(path), path) if os.path.lexists(place(self._store.root, part)))
        return any(self._store.seen(part)[0] is ABSENT and self._is_only_alias(part) for part in parts)

    def _read_names(self, folder: str) -> Collection[str]:
        with suppress(FileNotFoundError, NotADirectoryError):
            return set(os.listdir(place(self._store.root, folder)))
        return ()

    def _look(self, path: str, listed: int | None = None) -> tuple[Entry, int]:
        """`listed` is the stamp under which its folder's listing has the path, if it has."""
        store, (folder, _, name) = self._store, path.rpartition("/")
        folder_is_listed = store.value("SELECT is_listed FROM folders WHERE path = ?", fsencode(folder))
        if folder_is_listed is None or name == ".git":
            return ABSENT, NO_STAMP
        old, old_stamp = store.seen(path)
        left_out = PAST_THE_LIMIT if path in self._survey.past_limit else ""
        try:
            new, stamp, content = read_entry(place(store.root, path), self._largest, left_out)
        except OSError as error:
            if old is ABSENT and listed is None:
                return ABSENT, NO_STAMP
            new = Entry("file") if old.kind in ("absent", "other") else old
            new, stamp = replace(new, digest=b"", no_copy=f"it cannot be read ({reason_of(error)})"), NO_STAMP
        else:
            if new is not ABSENT and listed is None and self._is_only_alias(path):
                new, stamp = ABSENT, NO_STAMP
        if new.is_covered_folder:
            is_never_copied = old.kind != "folder" and self._survey.is_never_copied(path)
            new = OTHER if is_never_copied else self._survey.left_out.get(path, new)
            stamp = NO_STAMP if new.no_copy else listed or stamp
        elif sys.platform == "win32" and stamp != NO_STAMP:
            stamp = listed or NO_STAMP  # Only a listing has all the marks there.
        if new.digest:
            store.keep_copy(new.digest, content)
        elif old.digest and not left_out and new.is_like(old):
            new = old  # It is only out of reach, as when it is locked or about to be deleted.
        if old != new or (old is not ABSENT and old_stamp != stamp):
            self._settle(path, old, new, stamp, folder_is_listed)
        return new, stamp

    def _is_only_alias(self, path: str) -> bool:
        """Whether the path opens a file of another name, as `a.txt` does `A.txt` on most Macs."""
        folder, _, name = path.rpartition("/")
        other_case = place(self._store.root, joined(folder, name.swapcase()))
        if (
            name.isascii()
            and not os.path.lexists(other_case)
            and os.path.lexists(place(self._store.root, path))
        ):
            return False
        return name not in self._names_in(folder) and name not in self._read_names(folder)

    def _settle(self, path: str, old: Entry, new: Entry, stamp: int, folder_is_listed: bool) -> None:
        """Notes what is there now, and records the change unless the path may be new only to us."""
        store, key = self._store, fsencode(path)
        claim = store.value("SELECT step FROM claims WHERE path = ?", key)
        is_change = bool(folder_is_listed or claim or old is not ABSENT)
        if old.kind == "folder" and new.kind != "folder":
            for child in store.paths_in(path):
                self._settle(child, store.seen(child)[0], ABSENT, NO_STAMP, folder_is_listed=True)
            store.run("DELETE FROM folders WHERE path = ?", (key,))
        elif new.is_covered_folder:
            is_new = is_change and old.kind not in ("folder", "other")
            store.run("INSERT OR IGNORE INTO folders VALUES (?, ?, NULL, NULL)", (key, is_new))
        store.note(path, new, stamp)
        is_about_folder = ABSENT in (old, new) and (old.is_covered_folder or new.is_covered_folder)
        if is_change and (is_about_folder or not old.as_file.is_like(new.as_file)):
            step = claim or store.whole_step()
            row = (step, key, self._time_of_change(path, step), encode(old), encode(new))
            store.run("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)", row)
            self._found_changes = True

    def _time_of_change(self, path: str, step: int) -> float:
        """By the time stamp of the file, or of its nearest folder if it was deleted or moved."""
        store, now = self._store, time.time()
        earliest: float = store.value(
            "SELECT max(opened, last_whole) FROM steps, workspace WHERE id = ?", step
        )
        for part in (path, *reversed(ancestors(path)), ""):
            before_edits = store.value("SELECT touched FROM folders WHERE path = ?", fsencode(part))
            for moment in (before_edits or 0, self._touched(part)):
                if earliest - _CLOCK_SLACK < moment <= now:
                    return max(earliest, moment)
        return now

    def _touched(self, path: str) -> float:
        with suppress(OSError):
            status = os.lstat(place(self._store.root, path))
            return max(status.st_mtime, status.st_ctime)
        return 0
