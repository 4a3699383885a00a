"""How the engine's parts tell the front ends that something happened."""

import logging
from collections.abc import Callable

from agaa_tui import tasks
from agaa_tui.api import Event

log = logging.getLogger(__name__)

TELLING = "telling what happened"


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
            tasks.later(0, self.deliver, TELLING)

    def deliver(self) -> None:
        waiting, self._undelivered, self._is_scheduled = self._undelivered, [], False
        for each in waiting:
            with tasks.reporting(TELLING):
                self._tell(each if isinstance(each, Event) else each())
        for subscriber in self.change_subscribers:
            with tasks.reporting(TELLING):
                subscriber()

    def _tell(self, event: Event) -> None:
        # The history is the record of requests and decisions.
        log.log(logging.DEBUG if event.pending or event.decision else logging.INFO, "%s", event.message)
        for subscriber in self.event_subscribers:
            with tasks.reporting(TELLING):
                subscriber(event)
