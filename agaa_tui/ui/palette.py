"""Offers every action in the command palette."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.types import IgnoreReturnCallbackType

from agaa_tui.ui.drawing import KEY, plain
from agaa_tui.ui.key_guard import now
from agaa_tui.ui.keys import GROUPS, Perform
from agaa_tui.ui.screen import MainScreen

_PANES = ("pending", "targets", "history", "rules")
# Answers come last, so that Enter in a palette that was just opened approves nothing.
_LISTED = [
    *(action for action in GROUPS["Move"] if action.id in _PANES),
    *(
        action
        for name in ("Look back", "App", "Control", "Modes and rules", "Answer")
        for action in GROUPS[name]
    ),
]


class ActionProvider(Provider):
    async def startup(self) -> None:
        self._opened = now()

    async def discover(self) -> Hits:
        for text, key, run in self._entries():
            yield DiscoveryHit(plain(text) + key, run, text=text)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for text, key, run in self._entries():
            if score := matcher.match(text):
                yield Hit(score, matcher.highlight(text) + key, run, text=text)

    def _entries(self) -> Iterator[tuple[str, Content, IgnoreReturnCallbackType]]:
        main = cast(MainScreen, self.screen)
        for action in _LISTED:
            if action.id not in ("confirm", "palette", "launch" if main.is_demo else ""):
                key = plain(f"  {main.keymap.first(action.id)}", KEY)
                yield action.description, key, partial(self._run, action.id)

    def _run(self, action: str) -> None:
        # The palette hid the request, so the action counts as pressed when the palette opened.
        self.app.post_message(Perform(action, self._opened))
