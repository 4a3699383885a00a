"""The SQLite file behind the history: its schema, how it is opened, and what its faults mean."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from agaa_tui.store.paths import private_file

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"agaa")
_LOCK_WAIT_MS = 250  # Once open. A click waits no longer for another program's lock.
_CHECKED_WHOLE = 2_000_000  # Bytes. Checking all of a larger file would slow the start as it grows.

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS decisions (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    "window" TEXT NOT NULL,
    workspace TEXT NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    subject TEXT NOT NULL,
    "by" TEXT NOT NULL,
    rule TEXT NOT NULL,
    choice TEXT NOT NULL,
    role TEXT NOT NULL,
    outcome TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    waited REAL NOT NULL
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_MOVE_AWAY = "It has been left as it is; move it away to start a new one."
_DAMAGED = f"is damaged. {_MOVE_AWAY}"
_FAULTS = {
    "CORRUPT": _DAMAGED,
    "NOTADB": _DAMAGED,
    "FULL": "cannot be written: the disk is full.",
    "READONLY": "cannot be written: the file, its folder or the disk is read-only.",
    "CANTOPEN": "cannot be opened: check that its folder is yours and that the disk is not read-only.",
    "IOERR": "cannot be written: the disk is full or failing.",
    "BUSY": "is locked by another program.",
}


class HistoryError(Exception):
    """The history cannot be read or written. The message says why, for the user."""


def fault(path: Path, error: Exception) -> HistoryError:
    if isinstance(error, OSError):
        return HistoryError(f"The history file {path} cannot be used: {error.strerror or error}.")
    family = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").partition("_")[0]
    problem = _FAULTS.get(family, f"cannot be used ({error}). {_MOVE_AWAY}")
    return HistoryError(f"The history file {path} {problem}")


def open_for_writing(path: Path) -> sqlite3.Connection:
    check_header(private_file(path), may_be_empty=True)
    if not _is_writable(path):
        raise HistoryError(f"The history file {path} {_FAULTS['READONLY']}")
    db = _connect(path, "mode=rw")
    try:
        # Nothing is written before the file is known to be ours.
        is_new = not _has_schema(db, path)
        if path.stat().st_size <= _CHECKED_WHOLE and db.execute("PRAGMA quick_check(1)").fetchone() != (
            "ok",
        ):
            raise HistoryError(f"The history file {path} {_DAMAGED}")
        _use_write_ahead_log(db)
        # A commit outlives our process without waiting for the disk, and a power cut damages nothing.
        db.execute("PRAGMA synchronous = NORMAL")
        if is_new:
            db.executescript(_SCHEMA)
        db.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT_MS}")
    except BaseException:
        db.close()
        raise
    return db


def check_header(path: Path, *, may_be_empty: bool) -> None:
    """Looks at the file itself, which SQLite's cache and log would otherwise stand in for."""
    is_whole = may_be_empty or path.stat().st_size > 0
    try:
        with closing(_connect(path, "immutable=1")) as db:
            db.execute("PRAGMA user_version")
    except sqlite3.DatabaseError as error:
        # Read without a lock, a file that another instance is writing can show other faults in passing.
        is_whole = is_whole and error.sqlite_errorcode != sqlite3.SQLITE_NOTADB
    if not is_whole:
        raise HistoryError(f"The history file {path} {_DAMAGED}")


def open_for_reading(path: Path) -> sqlite3.Connection | None:
    """None while there is no history."""
    if not path.exists():
        return None
    # Without a log the file is all there is, so it can be read where SQLite's side files cannot be made.
    has_log = Path(f"{path}-wal").exists()
    try:
        return _reader(path, "mode=ro" if has_log or _is_writable(path) else "immutable=1")
    except sqlite3.OperationalError:
        if has_log:
            raise
        return _reader(path, "immutable=1")


def _is_writable(path: Path) -> bool:
    """SQLite opens a read-only file all the same, and leaves read-only side files that outlast the fault."""
    return os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


def _reader(path: Path, mode: str) -> sqlite3.Connection | None:
    with closing(_connect(path, mode)) as db:
        if not _has_schema(db, path):
            return None
    return _connect(path, mode)


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?{mode}"
    if path.drive.startswith("\\\\"):
        # SQLite takes a Windows share's server as part of the path, never as the host of a URI.
        address = address.replace("file://", "file:////", 1)
    db = sqlite3.connect(address, uri=True, timeout=2.0, isolation_level=None, check_same_thread=False)
    db.create_function("casefold", 1, str.casefold, deterministic=True)
    return db


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    try:
        db.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        # Two instances that create the file at once do not wait for each other here, so wait for the other.
        db.executescript("BEGIN IMMEDIATE; COMMIT; PRAGMA journal_mode = WAL")


def _has_schema(db: sqlite3.Connection, path: Path) -> bool:
    owner, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if (owner, version, tables) == (0, 0, 0):
        return False
    if owner != APPLICATION_ID:
        raise HistoryError(f"The history file {path} is another program's database. {_MOVE_AWAY}")
    if version != FORMAT:
        raise HistoryError(
            f"The history file {path} has format {version}, and this release reads format {FORMAT}. "
            "Upgrade agaa-tui, or move the file away."
        )
    # Reads both ends of the table, where we write.
    db.execute("SELECT (SELECT min(id) FROM decisions), (SELECT max(id) FROM decisions)").fetchone()
    return True
