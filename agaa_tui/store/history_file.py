"""The SQLite file behind the history: its schema, how it is opened, and what its faults mean."""

import os
import sqlite3
from contextlib import ExitStack, closing, suppress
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
# Added after the first release, which names its columns and so goes on working with a file that has these.
_ADDED_COLUMNS = {"source": "TEXT NOT NULL DEFAULT 'page'", "via": "TEXT NOT NULL DEFAULT ''"}
# How the write-ahead log fails where files cannot share memory, as on a network drive.
_NO_SHARED_MEMORY = ("SQLITE_IOERR_SHMOPEN", "SQLITE_IOERR_SHMMAP", "SQLITE_IOERR_SHMLOCK")
_MOVE_AWAY = "It has been left as it is; move it away to start a new one."
_DAMAGED = f"is damaged. {_MOVE_AWAY}"
_FAULTS = {
    "CORRUPT": _DAMAGED,
    "NOTADB": _DAMAGED,
    "FULL": "cannot be written: the disk is full.",
    "READONLY": "cannot be written: the file, its folder or the disk is read-only.",
    "CANTOPEN": "cannot be opened: check that its folder is yours and that the disk is not read-only.",
    "IOERR": "cannot be used: the disk is full or failing, or its network drive is out of reach.",
    "BUSY": "is locked by another program.",
}


class HistoryError(Exception):
    """The history cannot be read or written. The message says why, for the user."""


def fault(path: Path, error: Exception) -> HistoryError:
    if isinstance(error, OSError):
        return HistoryError(f"The history file {path} cannot be used: {error.strerror or error}.")
    family = _name_of(error).removeprefix("SQLITE_").partition("_")[0]
    problem = _FAULTS.get(family, f"cannot be used ({error}). {_MOVE_AWAY}")
    if _name_of(error) in _NO_SHARED_MEMORY or family == "PROTOCOL" or _name_of(error).endswith("_LOCK"):
        problem = (
            "is on a drive whose files cannot be locked or shared, such as a network drive. "
            "Set AGAA_HOME to a folder on a local disk."
        )
    return HistoryError(f"The history file {path} {problem}")


def _name_of(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", "")


def open_for_writing(path: Path) -> sqlite3.Connection:
    check_header(private_file(path), may_be_empty=True)
    if not _is_writable(path):
        raise HistoryError(f"The history file {path} {_FAULTS['READONLY']}")
    try:
        return _writer(path)
    except sqlite3.OperationalError as error:
        if _name_of(error) not in _NO_SHARED_MEMORY:
            raise
    # Under an exclusive lock the log needs no shared memory, so its rows can be moved into the file.
    with closing(_connect(path, "mode=rw")) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        has_schema = _has_schema(db, path)
        db.execute("PRAGMA journal_mode = DELETE")
        if not has_schema:
            db.executescript(_SCHEMA)
    return _writer(path)


def _writer(path: Path) -> sqlite3.Connection:
    db = _connect(path, "mode=rw")
    try:
        # Nothing is written before the file is known to be ours.
        is_new = not _has_schema(db, path)
        if path.stat().st_size <= _CHECKED_WHOLE and db.execute("PRAGMA quick_check(1)").fetchone() != (
            "ok",
        ):
            raise HistoryError(f"The history file {path} {_DAMAGED}")
        if is_new:
            _use_write_ahead_log(db)
            db.executescript(_SCHEMA)
        # A commit outlives our process without waiting for the disk, and a power cut damages nothing.
        db.execute("PRAGMA synchronous = NORMAL")
        _add_columns(db)
        db.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT_MS}")
    except BaseException:
        db.close()
        raise
    return db


def _add_columns(db: sqlite3.Connection) -> None:
    def missing() -> list[str]:
        present = {name for (name,) in db.execute("SELECT name FROM pragma_table_info('decisions')")}
        return [name for name in _ADDED_COLUMNS if name not in present]

    if missing():
        db.execute("BEGIN IMMEDIATE")
        for name in missing():  # Another instance may have added them before we got the lock.
            db.execute(f"ALTER TABLE decisions ADD COLUMN {name} {_ADDED_COLUMNS[name]}")
        db.execute("COMMIT")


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
    has_log = False
    with suppress(FileNotFoundError):
        has_log = Path(f"{path}-wal").stat().st_size > 0
    try:
        return _reader(path, "mode=ro" if has_log or _is_writable(path) else "immutable=1")
    except sqlite3.OperationalError as error:
        if has_log or _name_of(error).startswith("SQLITE_BUSY"):
            raise
        return _reader(path, "immutable=1")


def _is_writable(path: Path) -> bool:
    """SQLite opens a read-only file all the same, and leaves read-only side files that outlast the fault."""
    return os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


def _reader(path: Path, mode: str) -> sqlite3.Connection | None:
    with ExitStack() as unless_returned:
        db = unless_returned.enter_context(closing(_connect(path, mode)))
        if not _has_schema(db, path):
            return None
        unless_returned.pop_all()
    return db


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?{mode}"
    if path.drive.startswith("\\\\"):
        # SQLite takes a Windows share's server as part of the path, never as the host of a URI.
        address = address.replace("file://", "file:////", 1)
    return sqlite3.connect(address, uri=True, timeout=2.0, isolation_level=None, check_same_thread=False)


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
