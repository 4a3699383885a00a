"""The SQLite file behind the history: its schema, how it is opened, and what its faults mean."""

import sqlite3
from contextlib import closing
from pathlib import Path

from agaa_tui.store.paths import private_file

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"agaa")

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
    db = _connect(private_file(path), "mode=rw")
    try:
        # Nothing is written before the file is known to be ours.
        is_new = not _has_schema(db, path)
        _use_write_ahead_log(db)
        # A commit outlives our process without waiting for the disk, and a power cut damages nothing.
        db.execute("PRAGMA synchronous = NORMAL")
        if is_new:
            db.executescript(_SCHEMA)
    except BaseException:
        db.close()
        raise
    return db


def open_for_reading(path: Path) -> sqlite3.Connection | None:
    """None while there is no history."""
    if not path.exists():
        return None
    try:
        return _reader(path, "mode=ro")
    except sqlite3.OperationalError:
        if Path(f"{path}-wal").exists():
            raise
        # On a read-only or full disk SQLite cannot make its side files. With no log, it needs none.
        return _reader(path, "immutable=1")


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
    return sqlite3.connect(address, uri=True, timeout=1.0, isolation_level=None, check_same_thread=False)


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
    # Reads both ends of the table, where we write. Checking all of it would slow the start as it grows.
    db.execute("SELECT (SELECT min(id) FROM decisions), (SELECT max(id) FROM decisions)").fetchone()
    return True
