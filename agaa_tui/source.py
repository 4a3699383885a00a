"""What the engine needs from a source of requests, such as the pages behind a debug port or the hook."""

from typing import Protocol, runtime_checkable

from agaa_tui.config.schema import Config
from agaa_tui.model import Answer, CallListener, ClickResult, Request


class Source(Protocol):
    """Reports requests and carries out answers. It decides nothing."""

    name: str

    async def run(self, listener: CallListener) -> None:
        """Report to the listener until cancelled."""

    async def settled(self) -> None:
        """Return when every endpoint has been tried once and every target has reported or timed out."""

    def configure(self, config: Config) -> None:
        """Take a reloaded config."""

    async def answer(self, request: Request, answer: Answer, *, again: bool) -> ClickResult:
        """Answer if the request still stands. Only with `again` may it take a second answer.

        The answer counts as confirmed once the source reports the target without the request. A request with
        `may_hand_back` also takes `HAND_BACK`.
        """


@runtime_checkable
class HasWindows(Protocol):
    """What a source adds if its targets are pages in windows."""

    def halt(self) -> None:
        """Drop the remaining steps of answers under way."""

    async def open_conversation(self, target_id: str, conversation_id: str, idle: float) -> bool:
        """Open a conversation, unless the user was active in that window in the last `idle` seconds."""

    async def idle_seconds(self, target_id: str) -> float:
        """For how long the user has not typed or clicked in the target's window; 0 if unknown."""

    async def raise_window(self, target_id: str) -> bool:
        """False if the window did not come to the front."""
