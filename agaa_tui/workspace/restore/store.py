"""The restore points of one workspace, in one SQLite file.

`files` has the latest state that was seen, and `changes` every difference that was found on the way there.
A change belongs to the step that last covered its path: the one that has claimed the path, as an edit does,
or else the latest step for the whole workspace. Paths are kept as bytes, since a name need not be text.
"""

import contextlib
import hashlib
import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from os import fsdecode, fsencode
from pathlib import Path
from typing import Any

from agaa_tui.model import Refused
from agaa_tui.store.paths import private_file, private_folder
from agaa_tui.workspace.restore.entries import ABSENT, Entry, decode, encode, joined

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"agrp")
LOCK_WAIT = 120.0  # Seconds. A large undo keeps the lock from its first file to its last.
TURN = 0.02  # Seconds after which a long point lets others write.

_SCHEMA = (
    "CREATE TABLE workspace (root BLOB NOT NULL, last_point REAL NOT NULL, last_whole REAL NOT NULL)",
    """CREATE TABLE files (folder BLOB, name BLOB, stamp INTEGER NOT NULL, entry BLOB NOT NULL, no_copy TEXT,
        PRIMARY KEY (folder, name)) WITHOUT ROWID""",
    "CREATE INDEX gaps ON files (no_copy) WHERE no_copy IS NOT NULL",
    # The covered folders. Until one is listed, a name that `files` lacks may be old rather than new.
    # `touched` is the folder's time stamp before the first edit in it since the last whole point.
    """CREATE TABLE folders (path BLOB PRIMARY KEY, is_listed INTEGER NOT NULL, stamp INTEGER, touched REAL)
        WITHOUT ROWID""",
    """CREATE TABLE steps (id INTEGER PRIMARY KEY, opened REAL NOT NULL, scope TEXT NOT NULL,
        subject TEXT NOT NULL, history_row INTEGER NOT NULL)""",
    "CREATE INDEX scopes ON steps (scope)",
    "CREATE TABLE claims (path BLOB PRIMARY KEY, step INTEGER NOT NULL) WITHOUT ROWID",
    """CREATE TABLE changes (id INTEGER PRIMARY KEY, step INTEGER NOT NULL, path BLOB NOT NULL,
        time REAL NOT NULL, old BLOB NOT NULL, new BLOB NOT NULL)""",
    "CREATE INDEX changes_of_step ON changes (step)",
    "CREATE TABLE copies (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, packed BLOB NOT NULL)",
    "CREATE TABLE repositories (path BLOB PRIMARY KEY, stamp INTEGER NOT NULL, tracked BLOB NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


def file_for(folder: Path, root: str) -> Path:
    return folder / f"{hashlib.sha256(fsencode(os.path.normcase(root))).hexdigest()[:16]}.db"


class Store:
    """One connection, for one thread at a time. Raises sqlite3.Error, OSError or Refused."""

    def __init__(self, file: Path, root: str = "") -> None:
        """With `root`, the file is created if need be."""
        private_folder(file.parent)
        self.file = private_file(file) if root else file
        self._inode = file.stat().st_ino
        self._db = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        self.run = self._db.execute
        try:
            if root and not self.value("PRAGMA user_version"):
                self._create(root)
            found = self.run("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
            if found != (APPLICATION_ID, FORMAT):
                raise Refused(
                    f"{file} has format {found[1]}, and this release reads restore points of format "
                    f"{FORMAT}. Upgrade agaa-tui, or delete the file."
                )
            for setting in (
                "synchronous = NORMAL",
                "wal_autocheckpoint = 256",
                "journal_size_limit = 1048576",
            ):
                self.run(f"PRAGMA {setting}")
            self.root = fsdecode(self.value("SELECT root FROM workspace"))
        except BaseException:
            self.close()
            raise

    def _create(self, root: str) -> None:
        self._insist("PRAGMA auto_vacuum = FULL")
        self._insist("PRAGMA journal_mode = WAL")
        with self.writing():
            if not self.value("PRAGMA user_version"):
                for statement in _SCHEMA:
                    self.run(statement)
                self.run("INSERT INTO workspace VALUES (?, ?, 0)", (fsencode(root), time.time()))

    def close(self) -> None:
        self._db.close()

    def is_deleted(self) -> bool:
        """The user may delete the copies at any time, and SQLite would go on writing into the void."""
        return not self.file.exists() or self.file.stat().st_ino != self._inode

    def value(self, query: str, *values: object) -> Any:
        return (self.run(query, values).fetchone() or (None,))[0]

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        self._begin()
        try:
            yield
            self._db.commit()
        finally:
            self._db.rollback()

    def give_way(self) -> None:
        """Within `writing`, commits now and then, so that an edit need not wait for a long point."""
        if time.monotonic() > self._turn_ends:
            self._db.commit()
            time.sleep(0.002)
            self._begin()

    def _begin(self) -> None:
        self._insist("BEGIN IMMEDIATE")
        self._turn_ends = time.monotonic() + TURN

    def _insist(self, statement: str) -> None:
        """SQLite's own waiting backs off so far that it would miss the moments in which others give way."""
        deadline = time.monotonic() + LOCK_WAIT
        self.run("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    self.run(statement).fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                        raise
                time.sleep(0.001)
        finally:
            self.run("PRAGMA busy_timeout = 5000")

    def seen(self, path: str) -> tuple[Entry, int | None]:
        """The latest entry and its stamp."""
        row = self.run("SELECT entry, stamp FROM files WHERE folder = ? AND name = ?", _key(path)).fetchone()
        return (decode(row[0]), row[1]) if row else (ABSENT, None)

    def stamps_in(self, folder: str) -> dict[bytes, int]:
        return dict(self.run("SELECT name, stamp FROM files WHERE folder = ?", (fsencode(folder),)))

    def paths_in(self, folder: str) -> list[str]:
        return [joined(folder, fsdecode(name)) for name in self.stamps_in(folder)]

    def note(self, path: str, entry: Entry, stamp: int) -> None:
        folder, name = _key(path)
        if entry.kind == "absent":
            self.run("DELETE FROM files WHERE folder = ? AND name = ?", (folder, name))
        else:
            row = (folder, name, stamp, encode(entry), entry.no_copy or None)
            self.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", row)
        self.run("UPDATE folders SET stamp = NULL WHERE path = ? AND stamp IS NOT NULL", (folder,))

    def keep_copy(self, digest: bytes, content: bytes) -> None:
        if not self.value("SELECT 1 FROM copies WHERE digest = ?", digest):
            # Pictures and archives do not shrink, and trying takes ten times as long as the rest.
            shrinks = len(content) < 65_536 or len(zlib.compress(content[:16_384], 1)) < 15_000
            self.run("INSERT INTO copies VALUES (NULL, ?, ?)", (digest, zlib.compress(content, shrinks)))

    def copy_of(self, entry: Entry) -> bytes | None:
        """None if it is gone or damaged. Whatever is not a file is empty."""
        if entry.as_file is ABSENT:
            return b""
        with contextlib.suppress(zlib.error):
            content = zlib.decompress(
                self.value("SELECT packed FROM copies WHERE digest = ?", entry.digest) or b""
            )
            if hashlib.sha256(content).digest() == entry.digest:
                return content
        return None

    def open_step(self, scope: str, subject: str = "", row: int = 0) -> int:
        """`scope` is whole, paths or undo."""
        # One byte for each step of any workspace makes ids unique among them, without a shared lock.
        with open(private_file(self.file.with_name("step-count")), "ab", buffering=0) as count:
            count.write(b".")
            step: int = max(count.tell(), (self.value("SELECT max(id) FROM steps") or 0) + 1)
        text = subject.encode(errors="replace").decode()
        self.run("INSERT INTO steps VALUES (?, ?, ?, ?, ?)", (step, time.time(), scope, text, row))
        return step

    def drop_empty_steps(self, first: int = 0) -> None:
        """Those that are closed and have no change."""
        self.run(
            """DELETE FROM steps WHERE id >= ? AND id < (SELECT max(id) FROM steps WHERE scope = 'whole')
            AND NOT EXISTS (SELECT 1 FROM changes WHERE step = steps.id)
            AND id NOT IN (SELECT step FROM claims)""",
            (first,),
        )

    def whole_step(self) -> int:
        return self.value("SELECT max(id) FROM steps WHERE scope = 'whole'") or self.open_step("whole")

    def moves(self, *steps: int) -> dict[str, tuple[Entry, Entry]]:
        """For each path that these steps changed, what it was at first and at last."""
        moves: dict[str, tuple[Entry, Entry]] = {}
        for name, old, new in self.run(
            "SELECT path, old, new FROM changes WHERE step IN (SELECT value FROM json_each(?)) ORDER BY id",
            (json.dumps(steps),),
        ):
            path = fsdecode(name)
            moves[path] = (moves[path][0] if path in moves else decode(old), decode(new))
        return dict(sorted(moves.items()))


def _key(path: str) -> tuple[bytes, bytes]:
    folder, _, name = fsencode(path).rpartition(b"/")
    return folder, name
