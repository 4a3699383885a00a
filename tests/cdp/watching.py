"""The product's source of pages on a real browser, with a listener that keeps what it hears."""

import asyncio
import contextlib
import json

from agaa_tui.config.schema import Config, Profile, Timings
from agaa_tui.ide.cdp_source import CdpSource
from agaa_tui.model import Answer
from tests.support.waiting import until


class Seen:
    def __init__(self, source):
        self.source = source
        self.endpoints, self.fault = (), ""
        self.shown, self.ever, self.gone = {}, {}, []
        self.reports = []

    def endpoints_changed(self, endpoints):
        self.endpoints = endpoints

    def target_changed(self, target, requests):
        self.shown[target.id] = (target, requests)
        self.reports.append([request.id for request in requests])
        self.ever.update((request.id, request) for request in requests)

    def target_gone(self, target_id):
        del self.shown[target_id]
        self.gone.append(target_id)

    def problem(self, message):
        self.fault = message

    @property
    def targets(self):
        return [target for target, _ in self.shown.values()]

    @property
    def requests(self):
        return [request for _, requests in self.shown.values() for request in requests]

    async def listed(self):
        """The requests, after a round trip to each page: whatever it reported before has arrived."""
        await self.source.settled()
        await self.source.evaluate_in_documents("() => 0")
        return self.requests

    async def subjects(self):
        return [request.subject for request in await self.listed()]

    async def only(self):
        listed = await self.listed()
        assert len(listed) == 1, listed
        return listed[0]

    async def appears(self, subject):
        found = await until(lambda: [r for r in self.requests if r.subject == subject], f"{subject} listed")
        return found[0]

    async def answer(self, request, *wanted, note="", again=False):
        """Presses the choices with these roles or texts; by default the once choice."""
        choices = tuple(
            next(choice for choice in request.choices if name in (choice.role, choice.text))
            for name in wanted or ["once"]
        )
        return await self.source.answer(request, Answer(choices, note), again=again)


def settings(profile=None, poll=60.0, click_deadline=10.0):
    """The poll is too slow to help unless a test asks for it, so what is found was found by an event."""
    timings = Timings(poll=poll, click_deadline=click_deadline)
    return Config(ports=(), discover=False, timings=timings, profile=profile or Profile())


@contextlib.asynccontextmanager
async def watching(port, **changes):
    source = CdpSource((port,), settings(**changes))
    seen = Seen(source)
    task = asyncio.create_task(source.run(seen))
    try:
        await until(lambda: [each for each in seen.endpoints if each.state == "connected"], "connected")
        await source.settled()
        yield seen
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


class Panel:
    """A page built on `markup.PAGE`, and what the product sees of it."""

    def __init__(self, tab, seen):
        self.tab, self.js, self.seen = tab, tab.js, seen

    async def put(self, html, into="#steps"):
        await self.js(f"put({json.dumps(html)}, {json.dumps(into)})")

    async def request_for(self, html, into="#steps"):
        await self.put(html, into)
        return await self.seen.only()

    async def clicks(self):
        return await self.js("clicks")

    async def show(self, html):
        """The requests, once this is all that the conversation holds. One page can serve many cases."""
        await self.js(f"startOver(); put({json.dumps(html)}, '#steps')")
        return await self.seen.listed()

    async def show_one(self, html):
        listed = await self.show(html)
        assert len(listed) == 1, (html, listed)
        return listed[0]
