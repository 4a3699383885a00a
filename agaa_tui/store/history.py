"""The record of decisions: a row is committed before each click and completed with its outcome."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, structs

from agaa_tui.model import Action, Decider, Decision, Kind, Outcome
from agaa_tui.store.history_file import (
    FORMAT,
    HistoryError,
    check_header,
    fault,
    open_for_reading,
    open_for_writing,
)
from agaa_tui.text import mask_secrets, shorten

__all__ = ["Filter", "History", "HistoryError", "Tally", "decision_json"]

MAX_TEXT = 10_000  # As long as any command that the guard reads.
_PRUNE_BATCH = 500  # A lowered limit is reached in steps, so that no one write takes long.

_FIELDS = Decision.__struct_fields__[:-2]
_TEXTS = ("window", "workspace", "label", "subject", "rule", "choice", "reason")
_COLUMNS = ", ".join(f'"{name}"' for name in _FIELDS)
_INSERT = f"INSERT INTO decisions ({_COLUMNS}) VALUES (NULL{', ?' * (len(_FIELDS) - 1)})"
_SEARCHED = " || ' ' || ".join(f'"{name}"' for name in (*_TEXTS, "kind", "by", "outcome"))


class Filter(Struct, frozen=True):
    """`text` is words that a row must all contain, anywhere and in any letter case."""

    text: str = ""
    kind: Kind | None = None
    by: Decider | None = None
    outcome: Outcome | None = None
    window: str = ""
    since: float | None = None


class Tally(Struct, frozen=True):
    """The decisions that agree in these five fields."""

    kind: Kind
    by: Decider
    role: str
    outcome: Outcome
    verdict: Action
    count: int
    total_wait: float
    longest_wait: float


class _Stamp(Struct):
    inode: int = -1
    modified: int = 0
    size: int = 0


Row = TypeVar("Row", bound=Struct)


class History:
    """Every method raises HistoryError. After a fault the next call opens the file afresh."""

    def __init__(
        self, path: Path, max_rows: int = 100_000, *, writable: bool = True, open_now: bool = True
    ) -> None:
        self.path = path
        self.max_rows = max_rows
        self._writable = writable
        self._db: sqlite3.Connection | None = None
        self._stamp = _Stamp()
        if open_now:
            with self._reporting_faults():
                self._reader()

    @classmethod
    def read_only(cls, path: Path) -> "History":
        return cls(path, writable=False)

    def record(self, decision: Decision) -> Decision:
        """Commits the decision, and returns it as stored: masked, and with its id."""
        stored = structs.replace(decision, **{name: _storable(getattr(decision, name)) for name in _TEXTS})
        with self._reporting_faults():
            row_id = self._writer().execute(_INSERT, structs.astuple(stored)[1:-2]).lastrowid or 0
        # A row that already has its outcome may never be completed, and no click waits for it.
        if decision.outcome != "unconfirmed":
            self._prune()
        return structs.replace(stored, id=row_id)

    def complete(self, id: int, outcome: Outcome, reason: str = "") -> None:
        """Sets the outcome, and the reason if one is given."""
        with self._reporting_faults():
            self._writer().execute(
                "UPDATE decisions SET outcome = ?, reason = coalesce(?, reason) WHERE id = ?",
                (outcome, _storable(reason) or None, id),
            )
        self._prune()

    def check_writable(self) -> None:
        """Commits a write that changes nothing."""
        with self._reporting_faults():
            self._writer().execute(f"PRAGMA user_version = {FORMAT}")

    def page(self, wanted: Filter, before: int | None = None, limit: int = 100) -> list[Decision]:
        """The newest matches with an id below `before`, newest first."""
        where, values = _conditions(wanted, before)
        return self._decisions(f"{where} ORDER BY id DESC LIMIT ?", *values, limit)

    def in_order(self, wanted: Filter) -> Iterator[Decision]:
        """Every match, oldest first. Read in pages, so that a slow consumer holds no transaction open."""
        where, values = _conditions(wanted)
        after = 0
        while decisions := self._decisions(f"{where} AND id > ? ORDER BY id LIMIT 1000", *values, after):
            yield from decisions
            after = decisions[-1].id

    def tally(self, wanted: Filter) -> list[Tally]:
        where, values = _conditions(wanted)
        groups = 'kind, "by", role, outcome, verdict'
        query = f"SELECT {groups}, count(*), total(waited), max(waited) FROM decisions WHERE {where}"
        return self._select(Tally, f"{query} GROUP BY {groups}", values)

    def approved_by_hand(self, wanted: Filter, limit: int) -> list[tuple[Decision, int]]:
        """What the user approved for want of a rule, each with how often, the most frequent first."""
        where, values = _conditions(wanted)
        query = (
            f"SELECT max(id), count(*) FROM decisions WHERE {where} AND verdict = 'ask' "
            """AND "by" = 'user' AND outcome = 'confirmed' AND role IN ('once', 'wider') """
            'GROUP BY kind, label, subject, workspace, "window" ORDER BY 2 DESC, 1 DESC LIMIT ?'
        )
        with self._reporting_faults():
            counts = self._rows(query, [*values, limit])
        return [(decision, count) for id, count in counts for decision in self._decisions("id = ?", id)]

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _decisions(self, clauses: str, *values: Any) -> list[Decision]:
        return self._select(Decision, f"SELECT {_COLUMNS} FROM decisions WHERE {clauses}", values)

    def _select(self, shape: type[Row], query: str, values: Sequence[Any]) -> list[Row]:
        fields = shape.__struct_fields__
        with self._reporting_faults():
            rows = self._rows(query, values)
            return [msgspec.convert(dict(zip(fields, row, strict=True)), shape) for row in rows]

    def _rows(self, query: str, values: Sequence[Any]) -> list[Any]:
        db = self._reader()
        return db.execute(query, values).fetchall() if db else []

    def _prune(self) -> None:
        with self._reporting_faults():
            self._writer().execute(
                "DELETE FROM decisions WHERE id <= "
                "min((SELECT max(id) FROM decisions) - ?, (SELECT min(id) FROM decisions) + ?)",
                (self.max_rows, _PRUNE_BATCH),
            )

    def _reader(self) -> sqlite3.Connection | None:
        if self._writable:
            return self._writer()
        if self._db is None:
            self._db = open_for_reading(self.path)
        return self._db

    def _writer(self) -> sqlite3.Connection:
        if not self._writable:
            raise HistoryError(f"The history file {self.path} is open for reading only.")
        # SQLite would go on writing to a file that was deleted or overwritten, and lose those rows.
        if self._db and (stamp := _stamp(self.path)) != self._stamp:
            if stamp.inode == self._stamp.inode:
                check_header(self.path, may_be_empty=False)
                self._stamp = stamp
            else:
                # The last rows follow the file to wherever it went, and stay out of the one in its place.
                self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                self.close()
        if self._db is None:
            self._db = open_for_writing(self.path)
            self._stamp = _stamp(self.path)
        return self._db

    @contextlib.contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, msgspec.ValidationError) as error:
            self.close()
            raise fault(self.path, error) from error


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except FileNotFoundError:
        return _Stamp()
    return _Stamp(status.st_ino, status.st_mtime_ns, status.st_size)


def _encodable(text: str) -> str:
    """SQLite takes no lone surrogate, and its text functions stop at a NUL."""
    return text.encode("utf-8", "backslashreplace").decode().replace("\0", "\\x00")


def _storable(text: str) -> str:
    if not text:
        return text
    # Masked before the cut, which could leave half a secret that no pattern knows.
    masked = mask_secrets(shorten(text, 2 * MAX_TEXT))
    return shorten(_encodable(masked), MAX_TEXT)


def _conditions(wanted: Filter, before: int | None = None) -> tuple[str, list[Any]]:
    comparisons = {
        "id < ?": before,
        "time >= ?": wanted.since,
        "kind = ?": wanted.kind,
        '"by" = ?': wanted.by,
        "outcome = ?": wanted.outcome,
    }
    tests: list[tuple[str, Any]] = [(sql, value) for sql, value in comparisons.items() if value is not None]
    if wanted.window:
        tests.append(_contains('"window"', wanted.window))
    tests += (_contains(_SEARCHED, word) for word in wanted.text.split(maxsplit=50))
    return " AND ".join(sql for sql, _ in tests) or "1", [value for _, value in tests]


def _contains(expression: str, text: str) -> tuple[str, str]:
    # SQLite's own lower() is the quicker, but knows ASCII only.
    fold = "lower" if text.isascii() else "casefold"
    return f"instr({fold}({expression}), ?)", _encodable(text).casefold()


def decision_json(decision: Decision) -> dict[str, Any]:
    """The public form of a row. `time` is ISO 8601, in local time with its offset."""
    moment = datetime.fromtimestamp(decision.time).astimezone()
    return structs.asdict(decision) | {
        "time": moment.isoformat(timespec="milliseconds"),
        "waited": round(decision.waited, 3),
    }
