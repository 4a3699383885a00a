"""How the engine sees pages: over CDP, or through the demo's story where there is no browser."""

from typing import Protocol

from agaa_tui.model import Answer, ClickResult, Listener, Request
from agaa_tui.settings import Config


class Source(Protocol):
    async def run(self, listener: Listener) -> None:
        """Report to the listener until cancelled."""

    async def settled(self) -> None:
        """Return when every endpoint has been tried once and every page has reported or timed out."""

    def configure(self, config: Config) -> None:
        """Take a reloaded config."""

    async def answer(self, request: Request, answer: Answer, *, again: bool) -> ClickResult:
        """Click if the request still stands. Only with `again` may it take a second click. Never raises."""

    def halt(self) -> None:
        """Drop the remaining steps of answers under way."""

    async def open_conversation(self, target_id: str, conversation_id: str, idle: float) -> bool:
        """Open a conversation, unless the user was active in that window in the last `idle` seconds."""

    async def idle_seconds(self, target_id: str) -> float:
        """For how long the user has not typed or clicked in the target's window; 0 if unknown."""

    async def raise_window(self, target_id: str) -> bool: ...
