"""What the engine takes from, and shows to, the interface and the commands."""

from typing import Literal

from msgspec import Struct

from agaa_tui.model import Decision, Lifetime, Refused, Request, Rule, Verdict

__all__ = ["ActiveRule", "Event", "Options", "Pending", "Refused", "Status"]


class Options(Struct, frozen=True, kw_only=True):
    """The flags of one run."""

    ports: tuple[int, ...] = ()
    rules: tuple[Rule, ...] = ()
    auto: bool = False
    dry_run: bool = False
    background: bool = False
    blind_commands: bool = False


class Pending(Struct, frozen=True):
    request: Request
    verdict: Verdict
    state: Literal["waiting", "countdown", "clicking", "not responding"]
    since: float  # Seconds since the epoch, as is `due`.
    due: float | None = None  # When a countdown ends.


class ActiveRule(Struct, frozen=True):
    rule: Rule
    lasts: Lifetime
    hits: int = 0
    expires: float | None = None  # Seconds since the epoch.


class Status(Struct, frozen=True, kw_only=True):
    connection: Literal["connected", "connecting", "disconnected"]
    mode: Literal["manual", "rules", "auto"]
    paused: bool
    dry_run: bool
    read_only: bool  # Another instance clicks on at least one of our endpoints.
    background: bool
    auto_retry: bool
    ports: tuple[int, ...]  # The connected ones.
    panels: int
    waiting: int  # Requests, muted ones included, and conversations in the background.
    muted: int
    held: int
    all_clear: bool  # Nothing waits, and we can see enough to know it.
    stopped: str  # Why automatic clicks have stopped (config, history), or empty.
    warnings: tuple[str, ...]  # Standing ones: a hung window, read-only, blind commands.


class Event(Struct, frozen=True):
    """Something that happened. `message` is one line of raw text."""

    name: Literal[
        "connected",
        "disconnected",
        "panel",
        "pending",
        "decision",
        "conversation",
        "alert",
        "paused",
        "resumed",
        "config",
        "problem",
        "notice",
    ]
    message: str
    pending: Pending | None = None
    decision: Decision | None = None
