"""Which rows of the history are wanted, and the SQL that selects them."""

import sqlite3
from typing import Any

from msgspec import Struct

from agaa_tui.model import Decider, Kind, Outcome

_SEARCHED = " || ' ' || ".join(
    f'"{name}"'
    for name in (
        "window",
        "workspace",
        "label",
        "subject",
        "rule",
        "choice",
        "reason",
        "kind",
        "by",
        "outcome",
    )
)


class Filter(Struct, frozen=True):
    """A row must match every field that is set."""

    text: str = ""  # Words that a row must all contain, anywhere and in any letter case.
    kind: Kind | None = None
    by: Decider | None = None
    outcome: Outcome | None = None
    window: str = ""  # Any part of the window's name.
    since: float | None = None
    project: str = ""  # A project's whole name or its folder, in any letter case.
    held: bool = False
    rejected: bool = False

    def has_words(self, *texts: str) -> bool:
        searched = " ".join(texts).casefold()
        return all(word in searched for word in self.text.casefold().split())


def project_name(window: str, workspace: str) -> str:
    """The name of the workspace's folder, or of the window where the folder is not known."""
    return _with_slashes(workspace).rpartition("/")[2] or window


def is_in_project(project: str, window: str, workspace: str) -> bool:
    wanted = _with_slashes(project.strip()).casefold()
    if "/" in wanted and workspace:
        return wanted == _with_slashes(workspace).casefold()
    return wanted.rpartition("/")[2] in (project_name(window, workspace).casefold(), window.casefold())


def _with_slashes(folder: str) -> str:
    return folder.replace("\\", "/").rstrip("/")


def encodable(text: str) -> str:
    """SQLite takes no lone surrogate, and its text functions stop at a NUL."""
    return text.encode("utf-8", "backslashreplace").decode().replace("\0", "\\x00")


def add_functions(db: sqlite3.Connection) -> None:
    """The functions that `conditions` calls."""
    db.create_function("casefold", 1, str.casefold, deterministic=True)
    db.create_function("is_in_project", 3, is_in_project, deterministic=True)


def conditions(wanted: Filter, before: int | None = None) -> tuple[str, list[Any]]:
    """A WHERE clause and its values."""
    comparisons = {
        "id < ?": before,
        "time >= ?": wanted.since,
        "kind = ?": wanted.kind,
        '"by" = ?': wanted.by,
        "outcome = ?": wanted.outcome,
        "verdict = ?": "hold" if wanted.held else None,
        "role = ? AND outcome = 'confirmed'": "reject" if wanted.rejected else None,
        'is_in_project(?, "window", workspace)': encodable(wanted.project) or None,
    }
    tests: list[tuple[str, Any]] = [(sql, value) for sql, value in comparisons.items() if value is not None]
    if wanted.window:
        tests.append(_contains('"window"', wanted.window))
    tests += (_contains(_SEARCHED, word) for word in wanted.text.split(maxsplit=50))
    return " AND ".join(sql for sql, _ in tests) or "1", [value for _, value in tests]


def _contains(expression: str, text: str) -> tuple[str, str]:
    # SQLite's own lower() is the quicker, but knows ASCII only.
    fold = "lower" if text.isascii() else "casefold"
    return f"instr({fold}({expression}), ?)", encodable(text).casefold()
