"""The user's rules, and what the policy makes of a request."""

from typing import Literal

from msgspec import Struct

from agaa_tui.model.request import Access, Choice, Kind

Shell = Literal["bash", "powershell", "cmd"]
Mode = Literal["manual", "safe", "auto"]
Action = Literal["auto", "ask", "hold", "muted"]
Lifetime = Literal["15 minutes", "session", "saved"]
Texts = str | tuple[str, ...] | None


class Rule(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """An action for the requests that match every field that is set. A list matches if any item does."""

    action: Literal["allow", "hold", "mute"]
    label: Texts = None
    kind: Kind | tuple[Kind, ...] | None = None
    command: Texts = None  # The first words of a command.
    path: Texts = None
    host: Texts = None
    tool: Texts = None
    workspace: Texts = None  # A workspace's folder, or its name as the window shows it.
    exact: Texts = None  # A whole command line, character for character.
    access: Access | None = None
    unless: Texts = None  # Flags or words that take a command out of an allow rule's `command`.
    outside_sandbox: bool = False  # Allows such commands too, or holds or mutes only those.


def listed(value: str | tuple[str, ...] | None) -> tuple[str, ...]:
    """The items of a rule's field, which holds one, several or none."""
    return () if value is None else (value,) if isinstance(value, str) else value


class Finding(Struct, frozen=True):
    """An objection of the guard. `span` marks the offending characters of the subject."""

    check: str
    reason: str
    span: tuple[int, int] | None = None


class Excerpt(Struct, frozen=True):
    """What the disk says about a request: the files that it would lose, its commits, or a script's text."""

    title: str
    lines: tuple[str, ...]
    marked: tuple[int, ...] = ()  # Indexes of the lines that matter most, such as a script's findings.
    numbered: bool = False  # The lines are a file's contents, from its first line on.
    are_commands: bool = False  # Of a package.json or a Makefile. Each starts with the number of its line.


class Verdict(Struct, frozen=True):
    action: Action
    reason: str
    rules: tuple[Rule, ...] = ()  # The rules that decided; a chained command can need several.
    choice: Choice | None = None  # What an `auto` verdict presses.
    findings: tuple[Finding, ...] = ()
    mode: Mode | None = None  # The mode that allowed it, if it took one.
    access: Access | None = None  # Whether the request only reads, where that is known.
    is_safe: bool = False  # Safe mode would run it, sandbox aside. A read of a site, for one, is not safe.
    stopped_by: Literal["sandbox", "safe mode", "no undo"] | None = None  # What kept it from being allowed.
    why_not_safe: str = ""  # If safe mode did.
    pushes_for_good: bool | None = None  # To the default branch or an unknown one. None without a push.
    may_change_files: bool = True  # So it needs a restore point before it runs.
    changes_only: tuple[str, ...] = ()  # Absolute paths, if it is known to change no other file.
    needs_facts: bool = False  # The disk has not been asked yet, so nothing may be answered on this verdict.
    leads_outside: bool = False  # A link takes a tool's path out of the workspace, or may do so.
    effects: tuple[str, ...] = ()  # What it would lose, send or run: a sentence each, without file contents.
    excerpts: tuple[Excerpt, ...] = ()
    scripts_read: str = ""  # A digest of the scripts that were judged, which changes when their text does.

    @property
    def finding(self) -> Finding | None:
        return self.findings[0] if self.findings else None

    @property
    def is_excepted(self) -> bool:
        """The guard objects, and the user has made an exception."""
        return self.action == "auto" and bool(self.findings)
