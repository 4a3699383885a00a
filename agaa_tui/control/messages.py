"""What processes say to a running instance, one line of JSON each way."""

from typing import Literal

from msgspec import Struct

from agaa_tui.api import ActiveMode, AnswerRequest, OpenConversation, Pending, SetMode, Status
from agaa_tui.model import Target
from agaa_tui.model.restore import Cover


class Call(Struct, frozen=True, kw_only=True):
    do: Literal["status", "pause", "resume"] = "status"
    claims: tuple[str, ...] | None = None  # From another instance: meant for those on these endpoints.
    command: AnswerRequest | OpenConversation | SetMode | None = None
    wants_pending: bool = False
    until: float | None = None  # Since the epoch. `instances.call` sets it to just before it gives up.


class Reply(Struct, frozen=True, kw_only=True):
    pid: int
    status: Status
    mode: ActiveMode
    answers_on: tuple[str, ...] = ()  # Those of the caller's claims.
    pressed: tuple[str, ...] = ()  # Fingerprints of the requests that have had an answer and still stand.
    only_watched: tuple[int, int] = (0, 0)  # Of `waiting` and `held`, those that another instance answers.
    pending: tuple[Pending, ...] = ()
    targets: tuple[Target, ...] = ()
    covers: dict[str, Cover] = {}
    remark: str = ""
    refusal: str = ""
