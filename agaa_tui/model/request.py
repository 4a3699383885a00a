"""What an agent asks for, and how it is answered."""

from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.masking import mask_arguments, mask_diff, mask_typed

RoutineKind = Literal["command", "edit", "path", "url", "mcp", "retry", "continue", "expand"]
Kind = Literal[RoutineKind, "plan", "permission", "question", "quota", "unknown"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ROUTINE_KINDS: tuple[Kind, ...] = get_args(RoutineKind)
ALLOWABLE_KINDS: tuple[Kind, ...] = (*ROUTINE_KINDS, "plan")

Access = Literal["read", "write"]  # To act on a site counts as writing.
Origin = Literal["page", "hook"]


class Choice(Struct, frozen=True):
    """One answer that a prompt offers. `option` answers a question; `other` is a button we cannot place."""

    text: str
    role: Literal["once", "wider", "reject", "option", "write_in", "other"]
    takes_note: bool = False


class CardText(Struct, frozen=True):
    """One line or block of a card that was not recognised. The user can name it as the card's subject."""

    text: str
    is_block: bool = False  # Shown as code or in a text box, and so given exactly as written.
    parts: tuple[str, ...] = ()  # The pieces of a line that stand in elements of their own.
    doubt: str = ""  # Why it may not be all that would run, were it the subject.


class Request(Struct, frozen=True, kw_only=True):
    """One prompt or tool call. Its id changes whenever its kind or subject does. All text is untrusted."""

    id: str = ""
    source: Origin = "page"
    target: str = ""
    window: str = ""
    workspace: str = ""  # The folder, where the source can tell it.
    project_folder: str = ""  # Without `workspace`: that of the desktop app's project, going by its name.
    other_folders: tuple[str, ...] = ()  # Further folders of the same workspace.
    multi_root: bool = False  # The window has several folders open, and does not say which.
    remote: str = ""  # The kind of remote (wsl, ssh-remote), if the workspace is on one.
    conversation: str = ""
    kind: Kind
    label: str
    subject: str  # For an edit, one file a line.
    access: Access | None = None  # For a path or a site, where the request says.
    outside_sandbox: bool = False  # The kind is `permission`, and the subject is the command.
    maybe_command: bool = False  # A `permission` only because nothing shows that its subject is a command.
    is_typed: bool = False  # The subject is input for a running command, and so may be a password.
    heading: str = ""
    detail: str = ""  # The rest of the card, such as a quota's refresh time.
    folder: str = ""  # Where a command would run.
    causes: tuple[str, ...] = ()  # The command that the card is for, with and without what may be a caption.
    doubt: str = ""  # Why the subject may not be all that would run; never automatic if set.
    may_grow: bool = False  # Nothing says that the subject is complete, so it must stand still first.
    unrecognised: str = ""  # Why a card that looks like a prompt is `unknown`. Empty on a card for a person.
    texts: tuple[CardText, ...] = ()  # What an unrecognised card shows, if such cards can be taught.
    choices: tuple[Choice, ...] = ()
    multi_select: bool = False
    page: str = ""  # "2 of 3" on a paged question.
    clicked: bool = False  # The page has already taken a click of ours for it.
    may_hand_back: bool = False  # Its source can let Antigravity decide as it would have without us.
    only_looks: bool = False  # A tool that reads in the workspace or in the agent's own folders.
    housekeeping: bool = False  # A tool for the agent's own timers, progress, images or sub-agents.
    overwrites: bool = False  # An edit that writes the whole file, whatever it held.
    is_python: bool = False  # The subject is a workflow's script, which is judged like `python -c`.

    # These help a person to decide. Only `arguments` is judged.
    said: str = ""  # What the agent wrote just before it asked.
    summary: str = ""  # The agent's own summary of the call.
    arguments: str = ""  # A tool's arguments: JSON where the call is known, else the card's text.
    diff: str = ""  # An edit as a unified diff, where the call is known.

    def choice(self, role: str) -> Choice | None:
        return next((choice for choice in self.choices if choice.role == role), None)

    def for_the_record(self) -> "Request":
        """Masks the secrets that only the request gives away. Call it before any text is cut short."""
        subject, detail = (
            mask_typed(text) if self.is_typed else text for text in (self.subject, self.detail)
        )
        arguments = "" if self.is_typed else mask_arguments(self.arguments)
        return replace(self, subject=subject, detail=detail, arguments=arguments, diff=mask_diff(self.diff))


class Answer(Struct, frozen=True):
    """What to press: one choice, or several on a multi-select question, and any text to write in."""

    choices: tuple[Choice, ...]
    note: str = ""

    @property
    def rejects(self) -> bool:
        return bool(self.choices) and all(choice.role == "reject" for choice in self.choices)


HAND_BACK = Answer(())  # No opinion on a call, so that Antigravity decides.


class ClickResult(Struct, frozen=True):
    """`stale`, `late` and `no_choice` mean that no answer was given; `lost` that we never heard back."""

    state: Literal["clicked", "stale", "late", "no_choice", "lost"]
    reason: str = ""
