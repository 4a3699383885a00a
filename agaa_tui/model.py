"""The values that every layer shares."""

from typing import Literal, Protocol, get_args

from msgspec import Struct

RoutineKind = Literal["command", "edit", "path", "url", "mcp", "retry", "continue", "expand"]
Kind = Literal[RoutineKind, "plan", "permission", "question", "quota", "unknown"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ROUTINE_KINDS: tuple[Kind, ...] = get_args(RoutineKind)
ALLOWABLE_KINDS: tuple[Kind, ...] = (*ROUTINE_KINDS, "plan")

Shell = Literal["bash", "powershell", "cmd"]
Outcome = Literal["confirmed", "stale", "external", "unconfirmed"]
Decider = Literal["user", "rule", "ide"]
Action = Literal["auto", "ask", "hold", "muted"]
Lifetime = Literal["15 minutes", "session", "saved"]


class Choice(Struct, frozen=True):
    """One answer that a prompt offers. `option` answers a question; `other` is a button we cannot place."""

    text: str
    role: Literal["once", "wider", "reject", "option", "write_in", "other"]
    takes_note: bool = False


class Request(Struct, frozen=True, kw_only=True):
    """One prompt. Its id changes whenever its element, kind or subject does. All text is raw page text."""

    id: str = ""
    target: str = ""
    window: str = ""
    workspace: str = ""  # The folder, where the page tells it.
    remote: str = ""  # The kind of remote (wsl, ssh-remote), if the workspace is on one.
    conversation: str = ""
    kind: Kind
    label: str
    subject: str  # For an edit, one file name a line.
    heading: str = ""
    detail: str = ""  # The rest of the card, such as a quota's refresh time.
    folder: str = ""  # The folder prefix that a command card shows.
    causes: tuple[str, ...] = ()  # The command that the card is for, with and without what may be a caption.
    doubt: str = ""  # Why the subject may not be all that would run; never automatic if set.
    choices: tuple[Choice, ...] = ()
    multi_select: bool = False
    page: str = ""  # "2 of 3" on a paged question.
    clicked: bool = False  # The page has already taken a click of ours for it.

    def choice(self, role: str) -> Choice | None:
        return next((choice for choice in self.choices if choice.role == role), None)


class Answer(Struct, frozen=True):
    """What to press: one choice, or several on a multi-select question, and any text to write in."""

    choices: tuple[Choice, ...]
    note: str = ""


class ClickResult(Struct, frozen=True):
    """`stale`, `late` and `no_choice` mean that no answer was given; `lost` that we never heard back."""

    state: Literal["clicked", "stale", "late", "no_choice", "lost"]
    reason: str = ""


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
    finding: Finding | None = None


class Conversation(Struct, frozen=True):
    """A conversation that is not open and waits for input."""

    id: str
    title: str
    note: str = ""  # What a background visit found that needs a person.


class Target(Struct, frozen=True, kw_only=True):
    """An agent panel, or a window that shows none."""

    id: str
    port: int
    window_id: str
    window: str
    surface: str  # Empty without a panel.
    state: Literal["watching", "no panel", "not responding", "crashed"]
    workspace: str = ""
    conversation: str = ""
    can_return: bool = False  # The open conversation has a sidebar row to come back by.
    waiting: tuple[Conversation, ...] = ()
    unlisted: int = 0  # Prompts past the limit of one report.


class Endpoint(Struct, frozen=True):
    """A debug port. `foreign` answers but is not Antigravity; `detail` says what it is, or what failed."""

    port: int
    state: Literal["connected", "connecting", "closed", "foreign"]
    name: str = ""
    detail: str = ""
    browser_id: str = ""  # The same through any forwarded port, and new after a restart.


class Progress(Struct, frozen=True):
    done: int
    total: int
    current: str


class Decision(Struct, frozen=True, kw_only=True):
    """One row of history."""

    id: int = 0
    time: float  # Seconds since the epoch.
    window: str
    workspace: str = ""
    kind: Kind
    label: str
    subject: str
    by: Decider
    rule: str = ""
    choice: str = ""
    role: str = ""  # The role of the choice.
    outcome: Outcome
    verdict: Action = "ask"
    reason: str = ""
    waited: float = 0.0  # Seconds for which the agent had waited.


class Listener(Protocol):
    """Hears what is on the pages. Called in the event loop, and must not block."""

    def endpoints_changed(self, endpoints: tuple[Endpoint, ...]) -> None: ...

    def target_changed(self, target: Target, requests: tuple[Request, ...]) -> None:
        """All that the target shows now. One that does not respond keeps the requests last seen."""

    def target_gone(self, target_id: str) -> None:
        """Closed, reloaded or out of reach: its requests were not seen to be answered."""

    def problem(self, message: str) -> None:
        """A standing fault of the profile, such as a bad selector; empty when it is mended."""
