"""Joins the notifier to an engine."""

import asyncio
import time

from msgspec.structs import replace

from agaa_tui.alerts.notify import Notifier
from agaa_tui.api import Event, Extensible
from agaa_tui.text import mask_secrets
from agaa_tui.wording import event_json


def attach_alerts(engine: Extensible) -> None:
    notifier = Notifier(lambda failure: engine.warn("alerts", (failure,) if failure else ()))

    def send(event: Event) -> None:
        if event.name == "alert":
            snapshot = engine.snapshot()
            waiting = snapshot.status.waiting
            title = f"agaa-tui: {waiting} waiting" if waiting else "agaa-tui"
            # An alert leaves the machine, so it carries nothing of a file's contents.
            bare = (
                replace(each, request=replace(each.request, diff="", arguments="")) for each in event.pending
            )
            details = event_json(replace(event, pending=tuple(bare)), time.time()) | {"waiting": waiting}
            notifier.send(snapshot.config.notify, title, mask_secrets(event.message), details)

    async def close_at_the_end() -> None:
        try:
            await asyncio.Event().wait()
        finally:
            await notifier.close()

    engine.on_event(send)
    engine.attach(close_at_the_end, "sending alerts")
