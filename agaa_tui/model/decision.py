"""What was decided about a request."""

from typing import Literal

from msgspec import Struct

from agaa_tui.model.request import Kind, Origin
from agaa_tui.model.rule import Action

Outcome = Literal["confirmed", "stale", "external", "unconfirmed"]
Decider = Literal["user", "rule", "ide"]
# How the user answered: a key in the interface, a command such as `approve`, the bridge's commands,
# or by approving the hook's call for which this card then appeared.
Via = Literal["", "key", "command", "bridge", "hook"]


class Refused(Exception):
    """An action that agaa-tui will not take. The message says why, for the user."""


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
    source: Origin = "page"
    via: Via = ""
