"""All that a front end sees of the engine, and all that it may ask: one snapshot, events and commands."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal, Protocol

from msgspec import Struct

from agaa_tui.config.schema import Config
from agaa_tui.model import Answer, Decision, Endpoint, Lifetime, Mode, Request, Rule, Target, Verdict, Via
from agaa_tui.model.restore import Cover
from agaa_tui.policy import Context


class Options(Struct, frozen=True, kw_only=True):
    """The flags of one run."""

    ports: tuple[int, ...] = ()
    rules: tuple[Rule, ...] = ()
    mode: Mode | None = None  # None leaves it to the config.
    outside_sandbox: bool = False
    ask_all: bool = False
    dry_run: bool = False
    background: bool = False
    blind_commands: bool = False


# What a front end sees. Times are seconds since the epoch.


class Pending(Struct, frozen=True):
    """Something that an agent waits for. A conversation that shows only its dot is an `unknown` request."""

    request: Request
    verdict: Verdict
    state: Literal["waiting", "countdown", "clicking", "not responding"]
    since: float
    due: float | None = None  # When a countdown ends.
    id: str = ""  # Short enough to type. It changes if what is asked for changes.
    place: Literal["in view", "out of view", "background"] = "in view"
    title: str = ""  # Of its conversation, if that is in the background.
    rejects_at: float | None = None  # When a held request will be rejected for want of an answer.
    read_only: bool = False  # Another instance answers it.
    busy: str = ""  # What it waits for if that is our own work, such as "taking a restore point".
    may_except: bool = False  # It is held, and `MakeException` can allow it.


class ActiveRule(Struct, frozen=True):
    rule: Rule
    lasts: Lifetime
    hits: int = 0
    expires: float | None = None


class HoldException(Struct, frozen=True):
    """Lets exactly one held request run in one project until we quit, while its findings stay the same."""

    id: str
    request: Request  # The one that it was made for.
    reason: str  # Why that was held.
    hits: int = 0


class ActiveMode(Struct, frozen=True):
    name: Mode
    hits: int = 0
    ends: float | None = None
    then: Mode = "manual"  # The mode that follows when it ends.


class Status(Struct, frozen=True, kw_only=True):
    """The public JSON of `status`."""

    connection: Literal["connected", "connecting", "disconnected"]
    mode: Literal["manual", "rules", "safe", "auto"]  # `rules` is manual mode with allow rules.
    paused: bool
    dry_run: bool
    read_only: bool  # Another instance answers on at least one of our endpoints.
    background: bool
    auto_retry: bool
    ports: tuple[int, ...]  # The connected ones.
    panels: int
    waiting: int  # All that is pending, muted requests and conversations in the background included.
    muted: int
    held: int
    all_clear: bool  # Nothing is known or suspected to wait.
    stopped: str  # Why automatic answers have stopped (config, history), or empty.
    warnings: tuple[str, ...]  # Standing ones: a failure of ours, a hung window, read-only.
    hook: bool = False  # Antigravity's hook reaches this instance.
    outside_sandbox: bool = False
    mode_minutes_left: int | None = None
    failures: tuple[str, ...] = ()  # Those of the warnings that `DismissFailures` clears.
    outlook: str = ""  # What will happen to the agent's next request, in a short sentence or two.
    lost_work: str | None = ""  # The files that have lost work, in brief. None until they have been read.


class Snapshot(Struct, frozen=True, kw_only=True):
    """The engine's state at one moment. Nothing in it changes afterwards."""

    status: Status
    pending: tuple[Pending, ...]  # Oldest first.
    targets: tuple[Target, ...]
    covers: Mapping[str, Cover] = {}  # Whether each target has undo, by its id. Empty in a dry run.
    endpoints: tuple[Endpoint, ...]
    mode: ActiveMode
    rules: tuple[ActiveRule, ...]
    kept_rules: tuple[Rule, ...]  # Allow and mute rules of an earlier run, which `RestoreRules` brings back.
    exceptions: tuple[HoldException, ...] = ()
    config: Config
    context: Context  # With `rules`, all that the policy needs to judge a request or to offer a rule.
    options: Options


class Event(Struct, frozen=True):
    """Something that happened. `message` is one line of untrusted text."""

    name: Literal[
        "connected",
        "disconnected",
        "panel",
        "pending",
        "decision",
        "conversation",
        "finished",
        "alert",
        "paused",
        "resumed",
        "mode",
        "config",
        "problem",
        "notice",
    ]
    message: str
    pending: tuple[Pending, ...] = ()  # An alert can be about several.
    decision: Decision | None = None


# What a front end may ask


class Command(Struct, frozen=True, tag=True):
    pass


class AnswerRequest(Command, frozen=True):
    """Opens the request's conversation first, if that is in the background."""

    id: str  # `Pending.id`
    answer: Answer
    confirmed: bool = False  # Needed for any answer to a held request but a rejection.
    via: Via = "key"


class MakeException(Command, frozen=True):
    """Allows a held request now and whenever it comes again, if `Pending.may_except`."""

    id: str  # `Pending.id`


class EndException(Command, frozen=True):
    id: str  # `HoldException.id`


class ForgetRequest(Command, frozen=True):
    """Stops listing a request that is out of sight, for instance because its conversation was deleted."""

    id: str


class NoteLostWork(Command, frozen=True):
    text: str  # For `Status.lost_work`.


class SetPaused(Command, frozen=True):
    paused: bool
    share: bool = True  # Also tells the other instances that watch the same IDE.


class SetMode(Command, frozen=True):
    mode: Mode
    seconds: float | None = None  # Then the mode before returns.
    reads_outside_sandbox: bool = False  # This mode also runs commands that leave the sandbox and only read.
    outside_sandbox: bool | None = None  # Or all of them, for as long as it lasts. None changes nothing.


class SetOutsideSandbox(Command, frozen=True):
    allowed: bool


class SetAutoRetry(Command, frozen=True):
    on: bool


class AddRules(Command, frozen=True):
    """Also saves session rules, with `lasts="saved"`."""

    rules: tuple[Rule, ...]
    lasts: Lifetime


class RemoveRules(Command, frozen=True):
    rules: tuple[Rule, ...]
    keep_saved: bool = False  # Switch a saved rule off for this run, and leave it in the file.


class ReplaceRule(Command, frozen=True):
    old: Rule
    new: Rule


class RestoreRules(Command, frozen=True):
    wanted: bool = True  # False throws the kept rules away.


class KeepRules(Command, frozen=True):
    """Takes `RestoreRules` back: these go out of force, and are offered again."""

    rules: tuple[Rule, ...]


class SaveTheme(Command, frozen=True):
    name: str


class TeachCard(Command, frozen=True):
    card: Any  # An entry of `profile.cards`, from `cdp.teaching`.


class OpenConversation(Command, frozen=True):
    target: str
    conversation: str


class RaiseWindow(Command, frozen=True):
    target: str


class NoteKeyPress(Command, frozen=True):
    """The user is at the interface, so no background visit may take away the request that they read."""


class DismissFailures(Command, frozen=True):
    pass


class SendBridgeCommands(Command, frozen=True):
    target: str | None
    only_check: bool = False  # Only raises Refused if they could not be sent.


class Api(Protocol):
    """The engine as a front end holds it. Subscribers run in the front end's loop and must not block."""

    def snapshot(self) -> Snapshot: ...

    async def do(self, command: Command) -> str:
        """Returns a remark for the user, often empty. Raises Refused, whose message says why."""

    def on_event(self, subscriber: Callable[[Event], None]) -> None: ...

    def on_change(self, subscriber: Callable[[], None]) -> None:
        """Called when a new snapshot may differ from the last."""


class OutsideAnswers(Protocol):
    """Lets a part that answers without a source, as the bridge does, obey pause and write history."""

    def refusal(self, target_id: str | None, *, automatic: bool) -> str:
        """Why nothing may be answered there now; empty if it may."""

    async def take_restore_point(self, about: Request, *, automatic: bool) -> str:
        """Comes before `record`. If it fails, this raises Refused, or for a person returns a remark."""

    def record(self, decision: Decision, pending_id: str | None, about: Request) -> Decision:
        """Raises Refused, and then nothing may be sent."""

    def complete(self, row: Decision, *, answered: bool) -> None: ...


class Extensible(Api, Protocol):
    """The engine as an optional part holds it, in the engine's own loop."""

    @property
    def outside_answers(self) -> OutsideAnswers: ...

    def attach(self, run: Callable[[], Awaitable[None]], doing: str) -> None:
        """Runs the part for as long as the engine runs."""

    def handle(self, kind: type[Command], handler: Callable[[Any], Awaitable[str]]) -> None: ...

    def emit(self, event: Event) -> None: ...

    def warn(self, owner: str, warnings: tuple[str, ...]) -> None:
        """Replaces this owner's standing warnings."""
