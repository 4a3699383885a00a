"""Where requests come from, and how a source reports them."""

from typing import Literal, Protocol

from msgspec import Struct

from agaa_tui.model.request import Request

# Empty where the source cannot tell. `stopped` is by the user, who needs no alert of it.
Activity = Literal["", "working", "waiting", "done", "failed", "stopped"]
Withdrawal = Literal["timeout", "quit", "hung up"]


class Endpoint(Struct, frozen=True):
    """One place that a source watches, such as a debug port or the hook."""

    id: str  # Such as `port-9333` or `hook`. It also names the lock of the instance that answers there.
    state: Literal["connected", "connecting", "closed", "silent", "foreign"]  # `foreign`: not Antigravity.
    name: str = ""  # Of the program that answers.
    detail: str = ""  # What a foreign program is, or what failed.
    port: int = 0  # Only a debug port has one.
    browser_id: str = ""  # The same through any forwarded port, and new after a restart.
    needs_lock: bool = True  # False if the source itself makes sure that only one instance is asked.

    @staticmethod
    def id_of_port(port: int) -> str:
        return f"port-{port}"


class HookState(Struct, frozen=True, kw_only=True):
    """What becomes of a tool call on this machine."""

    installed: bool = False  # And not switched off.
    works: bool = False
    required: bool = False  # It denies every call while no instance runs.
    outdated: bool = False  # It has no guard of its own for while no instance runs.
    answered_here: bool = False  # This instance is the one that it asks.


class Conversation(Struct, frozen=True):
    """A conversation that is not open and waits for input."""

    id: str
    title: str
    note: str = ""  # What we know to wait there.


class Target(Struct, frozen=True, kw_only=True):
    """An agent panel, a window that shows none, or a conversation that calls the hook."""

    id: str
    endpoint: str
    window_id: str
    window: str
    surface: str  # Empty without a panel.
    state: Literal["watching", "no panel", "not responding", "crashed"]
    workspace: str = ""  # Its folder, where the source can tell it.
    remote: str = ""  # The kind of remote (wsl, ssh-remote). If set, the folder is not on this machine.
    multi_root: bool = False  # It has several folders, and does not say which.
    conversation: str = ""
    activity: Activity = ""  # What the agent of the open conversation is doing.
    activity_note: str = ""  # Such as the error with which it failed.
    is_lively: bool = False  # Its panel has changed lately, or its sidebar shows an agent at work.
    can_return: bool = False  # The open conversation has a sidebar row to come back by.
    waiting: tuple[Conversation, ...] = ()
    unlisted: int = 0  # Prompts past the limit of one report.


class Progress(Struct, frozen=True):
    done: int
    total: int
    current: str


class Listener(Protocol):
    """Hears what one source sees. Called in the event loop, and must not block."""

    def endpoints_changed(self, endpoints: tuple[Endpoint, ...]) -> None: ...

    def target_changed(self, target: Target, requests: tuple[Request, ...]) -> None:
        """All that the target shows now. One that does not respond keeps the requests last seen."""

    def target_gone(self, target_id: str) -> None:
        """Closed, reloaded or out of reach: its requests were not seen to be answered."""

    def problem(self, message: str) -> None:
        """A standing fault that stops automatic answers, such as a bad selector; empty when it is mended."""

    def warning(self, message: str) -> None:
        """Standing faults that stop nothing, one a line; empty when they are mended."""


class CallListener(Listener, Protocol):
    """Also hears what only a source can tell that is asked before a call is made."""

    def hook_changed(self, state: HookState) -> None: ...

    def withdrawn(self, request: Request, why: Withdrawal) -> None:
        """The call ends without our answer, and is not made. Comes just before the report without it."""
