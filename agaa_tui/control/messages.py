"""What processes say to a running instance, one line of JSON each way.

Version 1 is the first release, which sent no version. It knows `do` and `claims`, and the replies'
fields up to `pressed`, so those keep their names.
"""

from typing import Literal

from msgspec import Struct

from agaa_tui.api import ActiveMode, AnswerRequest, OpenConversation, Pending, SetMode, Status

VERSION = 2


class Call(Struct, frozen=True, kw_only=True):
    version: int = 1  # `instances.call` fills it in.
    do: Literal["status", "pause", "resume"] = "status"
    claims: tuple[str, ...] | None = None  # From another instance: meant for those on these endpoints.
    command: AnswerRequest | OpenConversation | SetMode | None = None
    wants_pending: bool = False


class Reply(Struct, frozen=True, kw_only=True):
    version: int = 1
    pid: int
    paused: bool
    status: Status
    clicks_there: bool = False  # It answers on one of the endpoints that the caller claims.
    pressed: tuple[str, ...] = ()  # Fingerprints of the requests that have had an answer and still stand.
    only_watched: tuple[int, int] = (0, 0)  # Of `waiting` and `held`, those that another instance answers.
    mode: ActiveMode | None = None
    pending: tuple[Pending, ...] = ()
    remark: str = ""
    refusal: str = ""
