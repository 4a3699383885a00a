"""The record of decisions: a row is committed before each click and completed with its outcome."""

import contextlib
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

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
from agaa_tui.store.history_filter import Filter, add_functions, conditions, encodable, project_name
from agaa_tui.text import mask_secrets, shorten

__all__ = ["Filter", "History", "HistoryError", "Repeated", "Tally", "decision_json", "project_name"]

MAX_TEXT = 10_000  # As long as any command that the guard reads.
_PRUNE_BATCH = 500  # A lowered limit is reached in steps, so that no one write takes long.

_FIELDS = Decision.__struct_fields__
_TEXTS = ("window", "workspace", "label", "subject", "rule", "choice", "reason")
_COLUMNS = ", ".join(f'"{name}"' for name in _FIELDS)
_INSERT = f"INSERT INTO decisions ({_COLUMNS}) VALUES (NULL{', ?' * (len(_FIELDS) - 1)})"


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


class Repeated(Struct, frozen=True):
    """The newest of `count` decisions that answered the same request in the same way."""

    decision: Decision
    count: int


class _Stamp(Struct):
    inode: int = -1
    modified: int = 0
    size: int = 0


class History:
    """Writes and searches the history file.

    Every method raises HistoryError, and after a fault the next call opens the file afresh. A read-only
    History opens the file for each query, so any thread may use it and it follows a file that is replaced.
    """

    def __init__(
        self, path: Path, max_rows: int = 100_000, *, writable: bool = True, open_now: bool = True
    ) -> None:
        self.path = path
        self.max_rows = max_rows
        self._writable = writable
        self._db: sqlite3.Connection | None = None
        self._stamp = _Stamp()
        if open_now:
            self._rows("SELECT 1", ())

    @classmethod
    def read_only(cls, path: Path) -> "History":
        return cls(path, writable=False)

    def record(self, decision: Decision) -> Decision:
        """Commits the decision, and returns it as stored: masked, and with its id."""
        stored = structs.replace(decision, **{name: _storable(getattr(decision, name)) for name in _TEXTS})
        with self._reporting_faults():
            row_id = self._writer().execute(_INSERT, structs.astuple(stored)[1:]).lastrowid or 0
        # A row that already has its outcome may never be completed, and no click waits for it.
        if decision.outcome != "unconfirmed":
            self._prune()
        return structs.replace(stored, id=row_id)

    def complete(self, id: int, outcome: Outcome, reason: str = "") -> None:
        """Sets the outcome, whatever it was before, and the reason if one is given."""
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
        where, values = conditions(wanted, before)
        return self._decisions(f"{where} ORDER BY id DESC LIMIT ?", *values, limit)

    def in_order(self, wanted: Filter) -> Iterator[Decision]:
        """Every match, oldest first. Read in pages, so that a slow consumer holds no transaction open."""
        where, values = conditions(wanted)
        after = 0
        while decisions := self._decisions(f"{where} AND id > ? ORDER BY id LIMIT 1000", *values, after):
            yield from decisions
            after = decisions[-1].id

    def tally(self, wanted: Filter) -> list[Tally]:
        where, values = conditions(wanted)
        groups = 'kind, "by", role, outcome, verdict'
        sums = "count(*) AS count, total(waited) AS total_wait, max(waited) AS longest_wait"
        rows = self._rows(f"SELECT {groups}, {sums} FROM decisions WHERE {where} GROUP BY {groups}", values)
        with self._reporting_faults():
            return msgspec.convert(rows, list[Tally])

    def count_by_project(self, wanted: Filter) -> Counter[str]:
        where, values = conditions(wanted)
        query = f'SELECT "window", workspace, count(*) AS count FROM decisions WHERE {where} GROUP BY 1, 2'
        counts: Counter[str] = Counter()
        for row in self._rows(query, values):
            counts[project_name(row["window"], row["workspace"])] += row["count"]
        return counts

    def approved_by_hand(self, wanted: Filter, limit: int) -> list[Repeated]:
        """What the user approved for want of a rule, the most frequent first."""
        only = """verdict = 'ask' AND "by" = 'user' AND outcome = 'confirmed' AND role IN ('once', 'wider')"""
        return self._repeated(wanted, only, "repeats DESC, newest DESC", limit)

    def approved_by_rule(self, wanted: Filter, limit: int) -> list[Repeated]:
        """What ran with nobody asked, the newest first. An unconfirmed click may have worked too."""
        only = """"by" = 'rule' AND outcome IN ('confirmed', 'unconfirmed') AND role IN ('once', 'wider')"""
        left_to_antigravity = "source = 'hook' AND outcome = 'external' AND verdict != 'hold'"
        has_source = self._rows("SELECT 1 FROM pragma_table_info('decisions') WHERE name = 'source'", ())
        only = f"({only} OR {left_to_antigravity})" if has_source else only
        return self._repeated(wanted, only, "newest DESC", limit)

    def held_or_rejected(self, wanted: Filter, limit: int) -> list[Repeated]:
        """The newest first."""
        only = "(verdict = 'hold' OR role = 'reject') AND outcome != 'stale'"
        return self._repeated(wanted, only, "newest DESC", limit, alike=', "by", role, outcome, verdict')

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _repeated(self, wanted: Filter, only: str, order: str, limit: int, alike: str = "") -> list[Repeated]:
        where, values = conditions(wanted)
        groups = (
            f"SELECT max(id) AS newest, count(*) AS repeats FROM decisions WHERE {where} AND {only} "
            f'GROUP BY kind, label, subject, workspace, "window"{alike} ORDER BY {order} LIMIT ?'
        )
        query = f"SELECT * FROM ({groups}) JOIN decisions ON id = newest ORDER BY {order}"
        rows = self._rows(query, [*values, limit])
        with self._reporting_faults():
            return [Repeated(msgspec.convert(row, Decision), row["repeats"]) for row in rows]

    def _decisions(self, clauses: str, *values: Any) -> list[Decision]:
        # A file that no newer release has written lacks some columns, and those fields get their defaults.
        rows = self._rows(f"SELECT * FROM decisions WHERE {clauses}", values)
        with self._reporting_faults():
            return msgspec.convert(rows, list[Decision])

    def _rows(self, query: str, values: Sequence[Any]) -> list[dict[str, Any]]:
        with self._reporting_faults(), contextlib.ExitStack() as afterwards:
            db = self._writer() if self._writable else open_for_reading(self.path)
            if db is None:
                return []
            if not self._writable:
                afterwards.callback(db.close)
            add_functions(db)
            cursor = db.execute(query, values)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def _prune(self) -> None:
        with self._reporting_faults():
            self._writer().execute(
                "DELETE FROM decisions WHERE id <= "
                "min((SELECT max(id) FROM decisions) - ?, (SELECT min(id) FROM decisions) + ?)",
                (self.max_rows, _PRUNE_BATCH),
            )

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


def _storable(text: str) -> str:
    if not text:
        return text
    # Masked before the cut, which could leave half a secret that no pattern knows.
    masked = mask_secrets(shorten(text, 2 * MAX_TEXT))
    return shorten(encodable(masked), MAX_TEXT)


def decision_json(decision: Decision) -> dict[str, Any]:
    """The public form of a row. `time` is ISO 8601, in local time with its offset."""
    moment = datetime.fromtimestamp(decision.time).astimezone()
    return structs.asdict(decision) | {
        "time": moment.isoformat(timespec="milliseconds"),
        "waited": round(decision.waited, 3),
    }
