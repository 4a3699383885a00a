"""How the engine's parts tell the front ends that something happened."""

import logging
from collections.abc import Callable
from functools import partial

from agaa_tui import tasks
from agaa_tui.api import Event

log = logging.getLogger(__name__)


class Events:
    """Delivers in a later turn of the loop, so that no click waits for a subscriber."""

    def __init__(self) -> None:
        self.event_subscribers: list[Callable[[Event], None]] = []
        self.change_subscribers: list[Callable[[], None]] = []
        self._undelivered: list[Event | Callable[[], Event]] = []
        self._is_scheduled = False

    def emit(self, event: Event | Callable[[], Event]) -> None:
        """An event may come as a function, so that no click waits for its wording either."""
        self._undelivered.append(event)
        self.changed()

    def changed(self) -> None:
        if not self._is_scheduled:
            self._is_scheduled = True
            tasks.later(0, self.deliver, "telling what happened")

    def deliver(self) -> None:
        waiting, self._undelivered, self._is_scheduled = self._undelivered, [], False
        events = [each if isinstance(each, Event) else each() for each in waiting]
        for event in events:
            # The history is the record of requests and decisions.
            log.log(logging.DEBUG if event.pending or event.decision else logging.INFO, "%s", event.message)
        calls: list[Callable[[], None]] = [
            partial(hear, each) for each in events for hear in self.event_subscribers
        ]
        for call in (*calls, *self.change_subscribers):
            with tasks.reporting("telling what happened"):
                call()
