"""One line of what `doctor` reports."""

from typing import Literal

from msgspec import Struct

Status = Literal["ok", "note", "fail"]


class Check(Struct, frozen=True):
    """Only `fail` is a problem. A `note` is worth knowing, and stops nothing."""

    check: Literal["config", "hook", "installed", "running", "port", "panel", "prompt", "outlook", "alert"]
    status: Status
    detail: str
    fix: str = ""
    port: int | None = None
    surface: str | None = None
