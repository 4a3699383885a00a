"""The real app and engine, over pages that a test holds in memory."""

import asyncio
import itertools

from msgspec import structs

from agaa_tui.model import Choice, ClickResult, Endpoint, Request, Target
from agaa_tui.ui import key_guard
from tests.support.waiting import until

PORT = 45_678  # Only a name: nothing connects to it.
RUN, REJECT = Choice("Run", "once"), Choice("Reject", "reject")
RADIO = (
    Choice("Yes, allow this time", "once"),
    Choice("Yes, and always allow", "wider"),
    Choice("No (tell the agent what to do instead)", "reject", takes_note=True),
)
SHOP = Target(
    id="shop", endpoint=f"port-{PORT}", window_id="1", window="shop", surface="side panel", state="watching",
    workspace="/home/me/shop", conversation="c1",
)  # fmt: skip


class MemorySource:
    def __init__(self, connected=True):
        self.endpoints = (
            Endpoint(SHOP.endpoint, "connected" if connected else "closed", port=PORT, browser_id="memory"),
        )
        self.targets = {SHOP.id: SHOP} if connected else {}
        self.requests = []
        self.answers, self.raised, self.opened = [], [], []
        self.result = ClickResult("clicked")
        self.ignores_clicks = False
        self.listener = None
        self._ids = itertools.count(1)

    def request(self, subject, kind="command", label="Run", target="shop", **fields):
        place = self.targets[target]
        fields = {"choices": (Choice(label, "once"), REJECT)} | fields
        return Request(
            id=f"r{next(self._ids)}", target=target, window=place.window, workspace=place.workspace,
            conversation=place.conversation, kind=kind, label=label, subject=subject, **fields,
        )  # fmt: skip

    def add(self, *arguments, **fields):
        self.requests.append(request := self.request(*arguments, **fields))
        self.report()
        return request

    def withdraw(self, request):
        self.requests.remove(request)
        self.report()

    def set_target(self, **fields):
        target = structs.replace(SHOP, **fields)
        self.targets[target.id] = target
        self.report()

    def report(self):
        self.listener.endpoints_changed(self.endpoints)
        for target in self.targets.values():
            self.listener.target_changed(
                target, tuple(each for each in self.requests if each.target == target.id)
            )

    @property
    def pressed(self):
        return [
            (request.subject, *(choice.text for choice in answer.choices)) for request, answer in self.answers
        ]

    async def run(self, listener):
        self.listener = listener
        self.report()
        await asyncio.Event().wait()

    async def answer(self, request, answer, *, again):
        if self.result.state == "clicked":
            self.answers.append((request, answer))
            if not self.ignores_clicks:
                asyncio.get_running_loop().call_soon(self.withdraw, request)
        return self.result

    async def open_conversation(self, target_id, conversation_id, idle):
        self.opened.append(conversation_id)
        return True

    async def raise_window(self, target_id):
        self.raised.append(target_id)
        return True

    async def idle_seconds(self, target_id):
        return 0

    async def settled(self):
        pass

    def configure(self, config):
        pass

    def halt(self):
        pass


class Stage:
    def __init__(self, app, pilot, source):
        self.app, self.pilot, self.source = app, pilot, source

    def rows(self):
        """The screen as the terminal would get it, without its colours."""
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    def text(self):
        """The screen's words, so that a phrase is found across a wrapped line."""
        return " ".join(" ".join(self.rows()).replace("│", " ").split())

    def find(self, text):
        return next((row.index(text), y) for y, row in enumerate(self.rows()) if text in row)

    async def sees(self, *texts):
        await self._until(lambda: all(text in self.text() for text in texts), texts)

    async def loses(self, text):
        await self._until(lambda: text not in self.text(), f"no {text}")

    async def _until(self, condition, what):
        try:
            await until(condition, str(what), timeout=15)
        except AssertionError as error:
            raise AssertionError("\n".join((str(error), *self.rows()))) from None

    async def show(self, *arguments, **fields):
        """Adds a request, and waits until it is listed and takes keys."""
        request = self.source.add(*arguments, **fields)
        await until(lambda: any(item.request.id == request.id for item in self.app.main.pending.items))
        await self.settle()
        return request

    async def settle(self):
        await self.pilot.pause()
        await until(lambda: key_guard.now() - self.app.main.changed_at > key_guard.SETTLE)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def answered(self, *expected):
        await self._until(lambda: len(self.source.answers) >= len(expected), expected)
        assert self.source.pressed == list(expected)
