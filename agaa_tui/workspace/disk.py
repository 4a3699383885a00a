"""Looks at files and folders. It opens only plain files on this computer, so no pipe can block it."""

import errno
import fnmatch
import glob
import os
import stat
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice

from agaa_tui.files import text_of
from agaa_tui.model.facts import Entry, File, Files, FilesIn, Text, TextOf, Unseen, WhatIs

MAX_FILES = 5000
MAX_SCRIPT_BYTES = 1_000_000

# Reading a file with one of these marks would download it, as from OneDrive or iCloud.
_WINDOWS_PLACEHOLDER = 0x1000 | 0x40000 | 0x400000
_MACOS_PLACEHOLDER = 0x40000000
_JUNCTION = 0xA0000003
_COMPILED = (b"\x7fELF", b"MZ\x90", b"MZx", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def read_bytes(path: str | os.PathLike[str], limit: int) -> bytes:
    """The start of a plain file, at most one byte past the limit. Raises OSError."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is not a plain file")
    if (
        getattr(status, "st_file_attributes", 0) & _WINDOWS_PLACEHOLDER
        or getattr(status, "st_flags", 0) & _MACOS_PLACEHOLDER
    ):
        raise OSError(errno.EINVAL, "it is kept in the cloud")
    no_waiting = getattr(os, "O_NONBLOCK", 0)  # In case that it has just been swapped for a pipe.
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | no_waiting)) as file:
        return file.read(min(limit, status.st_size) + 1) or b""


def _is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def _entry(path: str) -> Entry:
    real, is_link = os.path.realpath(path), False
    try:
        is_link = _is_link(os.lstat(path))
        status = os.stat(path)
    except OSError:
        return Entry(path, real, "missing", is_link=is_link)
    if stat.S_ISREG(status.st_mode):
        return Entry(path, real, "file", status.st_size, is_link)
    return Entry(path, real, "folder" if stat.S_ISDIR(status.st_mode) else "other", is_link=is_link)


def what_is(question: WhatIs) -> tuple[Entry, ...] | Unseen:
    if not question.pattern:
        return (_entry(question.path),)
    # cmd and PowerShell also match the names that start with a dot.
    matches = glob.iglob(question.pattern, root_dir=question.path, include_hidden=os.name == "nt")
    names = sorted(islice(matches, MAX_FILES + 1))
    if len(names) > MAX_FILES:
        return Unseen(f"More than {MAX_FILES:,} files match.")
    return tuple(_entry(os.path.join(question.path, name)) for name in names)


def script_text(question: TextOf) -> Text | Unseen:
    if not os.path.exists(question.path) or os.path.isdir(question.path):
        return Text(None)
    content = read_bytes(question.path, MAX_SCRIPT_BYTES)
    if content.startswith(_COMPILED):
        return Text(None)
    return Unseen("it is too long") if len(content) > MAX_SCRIPT_BYTES else Text(text_of(content, "replace"))


def files_in(question: FilesIn, deadline: float) -> Files:
    """Nearer files come first, so that a cut leaves out what is buried, such as installed packages."""
    files: list[File] = []
    for file in _walk(question):
        if len(files) >= MAX_FILES or time.monotonic() > deadline:
            return Files(tuple(files), is_cut=True)
        if file:
            files.append(file)
    return Files(tuple(files))


def _walk(question: FilesIn) -> Iterator[File | None]:
    """Gives None for each folder, so that the caller can also stop in a tree without files."""
    folders: deque[tuple[str, bool]] = deque()
    matching = tuple(pattern.lower() for pattern in question.matching)  # As `find -iname` and PowerShell do.

    def visit(path: str, status: os.stat_result, is_wanted: bool) -> File | None:
        if stat.S_ISDIR(status.st_mode) and not _is_link(status):
            folders.append((path, is_wanted))
        elif is_wanted:
            return (
                File(path, leads_to=os.path.realpath(path))
                if _is_link(status)
                else File(path, status.st_size)
            )
        return None

    yield from (
        visit(path, os.lstat(path), not question.matching) for path in question.paths if os.path.lexists(path)
    )
    while folders:
        folder, is_wanted = folders.popleft()
        try:
            with os.scandir(folder) as entries:
                for entry in (each for each in entries if not _fits(each.name, question.skipping)):
                    fits = is_wanted or _fits(entry.name.lower(), matching)
                    yield visit(entry.path, entry.stat(follow_symlinks=False), fits)
        except (PermissionError, FileNotFoundError):
            continue  # The command cannot get at these files either.


def _fits(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch.fnmatch(name, pattern) for pattern in patterns)
