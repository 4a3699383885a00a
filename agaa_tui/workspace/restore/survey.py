"""Decides which folders and files a point covers, and lists them. It reads no file."""

import os
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from heapq import heappop, heappush
from itertools import count
from operator import itemgetter
from os import fsdecode, fsencode
from pathlib import Path

from msgspec import Struct

from agaa_tui import policy
from agaa_tui.cached import cached_property
from agaa_tui.config.schema import MEGABYTE, Restore
from agaa_tui.workspace.disk import read_bytes
from agaa_tui.workspace.git import Git, NoAnswer
from agaa_tui.workspace.restore.entries import (
    OTHER,
    Entry,
    ancestors,
    joined,
    marks_of,
    parent_of,
    place,
    reason_of,
)
from agaa_tui.workspace.restore.listing import read_folder
from agaa_tui.workspace.restore.store import Store

GIT_WAIT = 10.0
MOST_NAMES = 200_000  # In one folder, unless the limit for a workspace is higher.
DEEPEST = 200  # Levels of folders. A script that copies a folder into itself makes more.
PAST_THE_LIMIT = "the workspace is past its limit"
_PROJECTS_AMONG_SYSTEM_FOLDERS = ("/usr/src", "/usr/local/src", "/var/tmp")


def why_no_project(root: str, home: str) -> str:
    """Empty unless the folder is a home, a drive or the system's."""
    folder, temporary = Path(root), Path(tempfile.gettempdir()).resolve()
    name = folder.as_posix().lower().rstrip("/")
    if folder.is_relative_to(Path(home).resolve()):
        name = Path("~", folder.relative_to(Path(home).resolve())).as_posix().lower()
    if (
        Path(home).resolve().is_relative_to(folder)
        or folder == folder.parent
        or policy.is_whole_home_or_drive(name)
    ):
        return "A home folder or a whole drive is never copied."
    is_users = any(
        Path(base).resolve() in folder.parents for base in (home, temporary, *_PROJECTS_AMONG_SYSTEM_FOLDERS)
    )
    if folder == temporary or policy.holds_all_settings(name) or (policy.is_system(name) and not is_users):
        return "A system folder is never copied."
    return ""


@cache
def why_not_covered(root: str, store_folder: Path, home: str) -> str:
    """Empty for a folder that may have restore points."""
    folder = Path(root)
    if why := why_no_project(root, home):
        return why
    if ".git" in folder.parts or store_folder.resolve() in (
        folder / store_folder.name,
        folder,
        *folder.parents,
    ):
        return "The folders of git and of agaa-tui are never copied."
    return ""


class Listing(Struct):
    folder: str
    names: list[bytes]
    stamps: list[int]
    sizes: list[int]
    subfolders: list[int]  # Their places in these lists.
    stamp: int  # Changes when any name or stamp does.


class Survey:
    def __init__(self, store: Store, settings: Restore, own_folders: Collection[str]) -> None:
        self._store, self._settings, self._own_folders = store, settings, own_folders
        self._tracked: dict[str, Collection[str]] = {}
        self.left_out: dict[str, Entry] = {}  # Folders.
        self.past_limit: set[str] = set()  # Files.

    def changed_folders(self) -> list[Listing]:
        """Those whose listing differs from the last point's, parents first."""
        changed, files, size = [], 0, 0
        largest, room = self._settings.largest_file, self._settings.workspace_megabytes * MEGABYTE
        for listing in self._walk(ignored=()):
            sizes = listing.sizes
            files += len(sizes) - len(listing.subfolders)
            size += total if (total := sum(sizes)) <= largest else sum(n for n in sizes if n <= largest)
            if files > self._settings.workspace_files or size > room:
                return self._within_limits()
            if listing.stamp != self.covered.get(listing.folder):
                changed.append(listing)
        return changed

    def _within_limits(self) -> list[Listing]:
        """Leaves out what git ignores first, then what has no copy yet, and large files before small ones."""
        ignored: set[str] = set()
        with suppress(NoAnswer):
            flags = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
            ignored = set(self._git("").names("ls-files", *flags))  # A folder ends in a slash.
        listings, files = list(self._walk(ignored)), []
        for listing in listings:
            with_copy = "SELECT name FROM files WHERE folder = ? AND no_copy IS NULL"
            copied = {name for (name,) in self._store.run(with_copy, (fsencode(listing.folder),))}
            in_ignored = any(f"{folder}/" in ignored for folder in ancestors(f"{listing.folder}/"))
            for at in sorted(set(range(len(listing.names))).difference(listing.subfolders)):
                name, size = listing.names[at], listing.sizes[at]
                if size <= self._settings.largest_file:
                    path = joined(listing.folder, fsdecode(name))
                    rank = (in_ignored or path in ignored, name not in copied, size > MEGABYTE)
                    files.append((rank, path, listing, at))
        most, room = self._settings.workspace_files, self._settings.workspace_megabytes * MEGABYTE
        for _, path, listing, at in sorted(files, key=itemgetter(0)):
            if most and listing.sizes[at] <= room:
                most, room = most - 1, room - listing.sizes[at]
            else:
                self.past_limit.add(path)
                listing.stamps[at] = ~listing.stamps[at]
                listing.stamp = hash((listing.stamp, at))
        return [listing for listing in listings if listing.stamp != self.covered.get(listing.folder)]

    @cached_property
    def covered(self) -> dict[str, int | None]:
        """The folders of the last point, and the stamps of their listings."""
        return {fsdecode(path): stamp for path, stamp in self._store.run("SELECT path, stamp FROM folders")}

    def _walk(self, ignored: Collection[str]) -> Iterator[Listing]:
        """Covered folders come before new ones, which are entered only while there is room for more files."""
        self.left_out.clear()
        waiting, order = [(False, False, 0, "")], count(1)
        root, most = self._store.root, max(self._settings.workspace_files, MOST_NAMES)
        files = ignored_files = 0
        ignored_in = Counter(parent_of(path) for path in ignored if not path.endswith("/"))
        while waiting:
            is_ignored, is_new, _, folder = heappop(waiting)
            is_full = files - (0 if is_ignored else ignored_files) > self._settings.workspace_files
            if is_new and (is_full or folder.count("/") >= DEEPEST):
                self.left_out[folder] = Entry("folder", no_copy=PAST_THE_LIMIT)
                continue
            try:
                names, marks, subfolders = read_folder(place(root, folder), most)
            except (FileNotFoundError, NotADirectoryError):
                names, marks, subfolders = [], [], []
            except OSError as error:
                if not folder:
                    raise
                self.left_out[folder] = Entry("folder", no_copy=f"it cannot be read ({reason_of(error)})")
                continue
            files += len(names) - len(subfolders)
            ignored_files += len(names) - len(subfolders) if is_ignored else ignored_in.get(folder, 0)
            stamps, sizes = list(map(hash, marks)), [mark[0] for mark in marks]
            for at in subfolders:
                stamps[at], sizes[at], path = marks[at][3], 0, joined(folder, fsdecode(names[at]))
                is_new = path not in self.covered
                if is_new and self.is_never_copied(path):
                    self.left_out[path] = OTHER
                else:
                    heappush(waiting, (is_ignored or f"{path}/" in ignored, is_new, next(order), path))
            stamp = hash((zlib.crc32(b"/".join(names)), *stamps))
            yield Listing(folder, names, stamps, sizes, subfolders, stamp)

    def is_never_copied(self, folder: str) -> bool:
        """Whether a folder is ours, or can be rebuilt and has no file that git tracks."""
        if os.path.normcase(os.path.join(self._store.root, folder)) in self._own_folders:
            return True
        if not _can_be_rebuilt(folder):
            return False
        repository = repository_of(self._store.root, folder)
        if repository and repository[0] not in self._tracked:
            self._tracked[repository[0]] = self._ask_what_is_tracked(*repository)
        return not repository or folder not in self._tracked[repository[0]]

    def _ask_what_is_tracked(self, top: str, index: Path) -> set[str]:
        """Of the folders that can be rebuilt. The answer is kept until git's index changes."""
        key = (fsencode(top), hash(marks_of(index.stat())))
        tracked = self._store.value("SELECT tracked FROM repositories WHERE path = ? AND stamp = ?", *key)
        if tracked is None:
            try:
                parents = {parent_of(joined(top, name)) for name in self._git(top).names("ls-files", "-z")}
            except NoAnswer:
                return set()
            folders = parents.union(*map(ancestors, parents))
            tracked = fsencode("\0".join(filter(_can_be_rebuilt, folders)))
            self._store.run("REPLACE INTO repositories VALUES (?, ?, ?)", (*key, tracked))
        return set(fsdecode(tracked).split("\0"))

    def _git(self, folder: str) -> Git:
        return Git(Path(self._store.root, folder), time.monotonic() + GIT_WAIT)


def _can_be_rebuilt(folder: str) -> bool:
    """Inside a tracked `build`, a folder is judged by its own name."""
    parent, _, name = folder.lower().rpartition("/")
    return policy.is_rebuildable(f"{name}/" if policy.is_rebuildable(f"{parent}/") else f"{folder.lower()}/")


def repository_of(root: str, path: str) -> tuple[str, Path] | None:
    """The folder of the workspace in which to ask git about a path, and the index of its repository."""
    tops = [(top, os.path.join(root, top)) for top in (*reversed(ancestors(path)), "")]
    for top, folder in (*tops, *(("", str(parent)) for parent in Path(root).parents)):
        if os.path.exists(git := os.path.join(folder, ".git")):
            with suppress(OSError):
                if os.path.isfile(git):  # A worktree or a submodule: "gitdir: ../.git/modules/x"
                    pointer = fsdecode(read_bytes(git, 4096))
                    git = os.path.join(folder, pointer.removeprefix("gitdir:").strip())
            return (top, index) if (index := Path(git, "index")).is_file() else None
    return None
