"""Delivers each alert through the configured channels: the desktop, ntfy and `notify.command`."""

import asyncio
import json
import logging
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial
from typing import Any, Literal

from msgspec import Struct

from agaa_tui import tasks
from agaa_tui.alerts import ntfy
from agaa_tui.alerts.desktop import Desktop, where_to_allow
from agaa_tui.alerts.sending import NotSent, run_program
from agaa_tui.config.schema import Notify

log = logging.getLogger(__name__)

BACK_OFF = (1.0, 2.0, 4.0, 8.0)  # Seconds before each further try of a push.
GRACE = 1.0  # For what is under way when we quit.
AT_ONCE = 4  # Sends on one channel. The others wait for their turn.
MAX_BACKLOG = 200  # On one channel.

Channel = Literal["desktop", "notify.ntfy", "notify.command"]
Send = Callable[[], Awaitable[None]]


class Notifier:
    """Sends alerts in the background, so that no click waits for one.

    A push that fails is tried again. If it still fails, `on_failure` gets a sentence for the user, and it
    gets an empty one once every failed channel has delivered a later alert. The desktop's failures are only
    logged, since it is on by default and many machines have none.
    """

    def __init__(self, on_failure: Callable[[str], None]) -> None:
        self._on_failure = on_failure
        self._desktop = Desktop()
        self._under_way: dict[asyncio.Task[None], Channel] = {}
        self._turns: defaultdict[Channel, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(AT_ONCE))
        self._failures: dict[Channel, str] = {}
        self._lost: Counter[Channel] = Counter()

    def send(self, settings: Notify, title: str, body: str, event: dict[str, Any]) -> None:
        sends = _sends(settings, self._desktop, title, body, event)
        for switched_off in self._failures.keys() - {channel for channel, _ in sends}:
            self._forget_failure(switched_off)
        for channel, send in sends:
            if list(self._under_way.values()).count(channel) >= MAX_BACKLOG:
                self._failed(channel, f"{MAX_BACKLOG} earlier alerts are still waiting to be sent")
                continue
            task = tasks.start(self._deliver(channel, send), "sending an alert")
            self._under_way[task] = channel
            task.add_done_callback(self._under_way.pop)

    async def close(self) -> None:
        if self._under_way:
            _, late = await asyncio.wait(self._under_way, timeout=GRACE)
            for task in late:
                self._failed(self._under_way[task], "agaa-tui ended first")
            await tasks.stop(*late)

    async def _deliver(self, channel: Channel, send: Send) -> None:
        delays = iter(() if channel == "desktop" else BACK_OFF)
        while True:
            try:
                async with self._turns[channel]:
                    await send()
            except NotSent as failure:
                delay = next(delays, None) if failure.may_pass else None
                if delay is None:
                    self._failed(channel, str(failure))
                    return
                log.info("Trying %s again in %g s: %s", channel, delay, failure)
                await asyncio.sleep(delay)
            else:
                self._forget_failure(channel)
                return

    def _failed(self, channel: Channel, reason: str) -> None:
        if channel == "desktop":
            log.info("No desktop notification: %s", reason)
            return
        self._lost[channel] += 1
        alerts = f"{self._lost[channel]:,} alerts were" if self._lost[channel] > 1 else "An alert was"
        self._failures[channel] = f"{alerts} not delivered through {channel}: {reason}."
        log.warning("%s", self._failures[channel])
        self._on_failure(" ".join(self._failures.values()))

    def _forget_failure(self, channel: Channel) -> None:
        if self._failures.pop(channel, None):
            del self._lost[channel]
            self._on_failure(" ".join(self._failures.values()))


def _sends(
    settings: Notify, desktop: Desktop, title: str, body: str, event: dict[str, Any]
) -> list[tuple[Channel, Send]]:
    sends: list[tuple[Channel, Send]] = []
    if settings.desktop:
        sends.append(("desktop", partial(desktop.show, title, body)))
    if settings.ntfy:
        for message in ntfy.messages(body.strip() or title):
            sends.append(("notify.ntfy", partial(ntfy.push, settings.ntfy, title, message)))
    if settings.command:
        sends.append(
            ("notify.command", partial(run_program, settings.command, stdin=json.dumps(event) + "\n"))
        )
    return sends


class Delivery(Struct, frozen=True):
    """How the test alert fared on one channel. `unconfirmed` means that only the user can tell."""

    channel: Channel
    state: Literal["sent", "unconfirmed", "failed"]
    detail: str


async def send_test_alert(settings: Notify) -> list[Delivery]:
    """Tries each configured channel once."""
    body = "This is a test alert from agaa-tui. Nothing is waiting for you."
    moment = datetime.now().astimezone().isoformat(timespec="milliseconds")
    event = {"time": moment, "event": "alert", "message": body, "waiting": 0, "test": True}
    sends = _sends(settings, Desktop(), "agaa-tui: test alert", body, event)
    return await asyncio.gather(*(_try_once(channel, send) for channel, send in sends))


async def _try_once(channel: Channel, send: Send) -> Delivery:
    try:
        await send()
    except NotSent as failure:
        return Delivery(channel, "failed", f"The test alert was not sent: {failure}.")
    if channel == "desktop":
        return Delivery(
            channel, "unconfirmed", f"The test alert was handed to the system. {where_to_allow()}"
        )
    taker = "The server" if channel == "notify.ntfy" else "Your program"
    return Delivery(channel, "sent", f"{taker} accepted the test alert.")
