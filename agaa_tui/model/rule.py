"""The user's rules, and what the policy makes of a request."""

from typing import Literal

from msgspec import Struct

from agaa_tui.model.request import Access, Choice, Kind

Shell = Literal["bash", "powershell", "cmd"]
Mode = Literal["manual", "safe", "auto"]
Action = Literal["auto", "ask", "hold", "muted"]
Lifetime = Literal["15 minutes", "session", "saved"]


class Rule(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """An action for the requests that match every field that is set."""

    action: Literal["allow", "hold", "mute"]
    label: str | None = None
    kind: Kind | None = None
    command: str | None = None
    path: str | None = None
    host: str | None = None
    tool: str | None = None
    workspace: str | None = None  # A workspace's folder, or its name as the window shows it.


class Finding(Struct, frozen=True):
    """An objection of the guard. `span` marks the offending characters of the subject."""

    check: str
    reason: str
    span: tuple[int, int] | None = None


class Verdict(Struct, frozen=True):
    action: Action
    reason: str
    rules: tuple[Rule, ...] = ()  # The rules that decided; a chained command can need several.
    choice: Choice | None = None  # What an `auto` verdict presses.
    findings: tuple[Finding, ...] = ()
    mode: Mode | None = None  # The mode that allowed it, if it took one.
    access: Access | None = None  # Whether the request only reads, where that is known.

    @property
    def finding(self) -> Finding | None:
        return self.findings[0] if self.findings else None
