"""What is at one path of a workspace, and how it is read without following a link."""

import errno
import hashlib
import os
import re
import stat
import sys
import time
from operator import attrgetter
from typing import Literal

import msgspec

from agaa_tui.config.schema import MEGABYTE
from agaa_tui.workspace.disk import read_bytes

# A file's stamp is the hash of its marks, and changes when the file does. A folder's is only the fourth mark,
# which has its permissions.
_MARKS = {"win32": ["st_file_attributes"], "darwin": ["st_mode", "st_ino", "st_flags"]}
marks_of = attrgetter(
    "st_size", "st_mtime_ns", "st_ctime_ns", *_MARKS.get(sys.platform, ["st_mode", "st_ino"])
)
NO_STAMP = 0  # The path is looked at again at the next point.
DRAFT = re.compile(r"\.agaa-draft-[0-9a-f]{12}")  # What `write_atomically` leaves behind if it is killed.
LEADS_ELSEWHERE = 0x20000000  # In the tag of a junction on Windows.
_TRIES = 3


class Entry(msgspec.Struct, frozen=True, array_like=True):
    """Part of the store's format. `other` is what we never copy or touch, such as a pipe or node_modules."""

    kind: Literal["absent", "file", "link", "folder", "other"]
    mode: int = 0
    digest: bytes = b""  # Of the contents, or of where a link leads.
    size_and_time: tuple[int, int] = (0, 0)
    no_copy: str = ""  # Why a file or a whole folder is left out.

    @property
    def as_file(self) -> "Entry":
        return self if self.kind in ("file", "link") else ABSENT

    @property
    def is_covered_folder(self) -> bool:
        return self.kind == "folder" and not self.no_copy

    def is_like(self, other: "Entry") -> bool:
        if self.kind != other.kind:
            return False
        if self.no_copy or other.no_copy:
            return self.size_and_time == other.size_and_time
        return self.kind == "folder" or (self.mode, self.digest) == (other.mode, other.digest)


ABSENT, OTHER = Entry("absent"), Entry("other")
encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Entry).decode


def place(root: str, path: str) -> str:
    """Where a path of the workspace is, in a form that also reaches `nul` and long names on Windows."""
    if sys.platform == "win32":
        root = "\\\\?\\UNC" + root[1:] if root.startswith("\\\\") else "\\\\?\\" + root
    return root + os.sep + path.replace("/", os.sep) if path else root


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def ancestors(path: str) -> list[str]:
    """For a/b/c, a and a/b."""
    return [path[:at] for at, char in enumerate(path) if char == "/"]


def is_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0) & LEADS_ELSEWHERE


def reason_of(error: OSError) -> str:
    return (error.strerror or str(error)).rstrip(".")


def read_entry(file: str, largest: int, left_out: str = "") -> tuple[Entry, int, bytes]:
    """What is there, its stamp and its contents. Raises OSError if not even its kind can be told."""
    for _ in range(_TRIES):
        started = time.time_ns()
        try:
            status = os.lstat(file)
        except (FileNotFoundError, NotADirectoryError):
            return ABSENT, NO_STAMP, b""
        mode, leads_on = status.st_mode & 0o777, stat.S_ISLNK(status.st_mode)
        if is_folder(status):
            return Entry("folder", mode), marks_of(status)[3], b""
        stamp = hash(marks_of(status))
        if not (leads_on or stat.S_ISREG(status.st_mode)) or DRAFT.fullmatch(os.path.basename(file)):
            return OTHER, stamp, b""
        entry = Entry("link" if leads_on else "file", mode, b"", (status.st_size, status.st_mtime_ns))
        if left_out:
            return msgspec.structs.replace(entry, no_copy=left_out), ~stamp, b""
        why = f"it is larger than {round(largest / MEGABYTE, 3):g} MB"
        if status.st_size > largest:
            break
        try:
            content = os.fsencode(os.readlink(file)) if leads_on else read_bytes(file, largest)
            if hash(marks_of(os.lstat(file))) == stamp:
                entry = msgspec.structs.replace(entry, digest=hashlib.sha256(content).digest())
                return entry, stamp if _has_settled(status, started) else NO_STAMP, content
            why = "it changed while it was read"
        except OSError as error:
            if error.errno == errno.EINVAL:  # A cloud placeholder, whose stamp changes when it is downloaded.
                return msgspec.structs.replace(entry, no_copy=reason_of(error)), stamp, b""
            why = f"it cannot be read ({reason_of(error)})"
    return msgspec.structs.replace(entry, no_copy=why), NO_STAMP, b""


def _has_settled(status: os.stat_result, now: int) -> bool:
    """Whether another write would give another stamp. Within one tick of the disk's clock it would not."""
    is_coarse = sys.platform == "win32" or status.st_mtime_ns % 10**9 == 0
    tick = 2_100_000_000 if is_coarse else 30_000_000
    return min(abs(now - status.st_mtime_ns), abs(now - status.st_ctime_ns)) > tick
