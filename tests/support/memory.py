"""A source that a test holds in memory."""

import asyncio
import itertools

from msgspec import structs

from agaa_tui.model import HAND_BACK, Choice, ClickResult, Conversation, Endpoint, Request, Target

PORT = 45_678  # Only a name: nothing connects to it.
RUN, REJECT = Choice("Run", "once"), Choice("Reject", "reject")
RADIO = (
    Choice("Yes, allow this time", "once"),
    Choice("Yes, and always allow", "wider"),
    Choice("No (tell the agent what to do instead)", "reject", takes_note=True),
)
SHOP = Target(
    id="shop", endpoint=f"port-{PORT}", window_id="1", window="shop", surface="side panel", state="watching",
    workspace="/home/me/shop", conversation="c1", can_return=True,
)  # fmt: skip
_ids = itertools.count(1)


class MemoryCalls:
    """The least that a source must be. Its requests all stay in view, as the hook's do."""

    name, origin = "hook", "hook"

    def __init__(self, connected=True):
        self.endpoints = (Endpoint("hook", "connected", needs_lock=False),) if connected else ()
        self.targets = {"call": structs.replace(SHOP, id="call", endpoint="hook", surface="hook")}
        self.requests, self.answers, self.handed_back = [], [], []
        self.result = ClickResult("clicked")
        self.ignores_clicks = False
        self.listener = None

    def request(self, subject, kind="command", label="Run", target=None, **fields):
        place = self.targets[target or next(iter(self.targets))]
        usual = {"choices": (Choice(label, "once"), REJECT), "conversation": place.conversation}
        usual["may_hand_back"] = self.origin == "hook"
        return Request(
            id=f"r{next(_ids)}", source=self.origin, target=place.id, window=place.window,
            workspace=place.workspace, kind=kind, label=label, subject=subject, **usual | fields,
        )  # fmt: skip

    def add(self, *arguments, **fields):
        self.requests.append(request := self.request(*arguments, **fields))
        self.report()
        return request

    def withdraw(self, request):
        self.requests = [each for each in self.requests if each.id != request.id]
        self.report()

    def set_target(self, **fields):
        """Changes the target with this `id`, or the first, or adds one."""
        first = next(iter(self.targets.values()), SHOP)
        target = structs.replace(self.targets.get(fields.get("id", first.id), SHOP), **fields)
        self.targets[target.id] = target
        self.report()

    def report(self):
        self.listener.endpoints_changed(self.endpoints)
        for target in list(self.targets.values()):
            self.listener.target_changed(*self._shown(target))

    def shown(self):
        return [each for target in self.targets.values() for each in self._shown(target)[1]]

    def _shown(self, target):
        return target, tuple(each for each in self.requests if each.target == target.id)

    @property
    def pressed(self):
        return [
            (request.subject, *(each.text for each in answer.choices)) for request, answer in self.answers
        ]

    async def run(self, listener):
        self.listener = listener
        self.report()
        await asyncio.Event().wait()

    async def answer(self, request, answer, *, again):
        if answer == HAND_BACK and self.result.state == "clicked":
            self.handed_back.append(request.subject)
            asyncio.get_running_loop().call_soon(self.withdraw, request)
        elif self.result.state == "clicked":
            self.answers.append((request, answer))
            if not self.ignores_clicks:
                asyncio.get_running_loop().call_soon(self.withdraw, request)
        return self.result

    async def settled(self):
        pass

    def configure(self, config):
        pass


class MemorySource(MemoryCalls):
    """Pages. As in Antigravity, only the open conversation shows its requests, and the others a dot."""

    name, origin = "pages", "page"

    def __init__(self, connected=True):
        super().__init__()
        state = "connected" if connected else "closed"
        self.endpoints = (Endpoint(SHOP.endpoint, state, port=PORT, browser_id="memory"),)
        self.targets = {SHOP.id: SHOP} if connected else {}
        self.raised, self.opened = [], []
        self.idle, self.shows_dots = float("inf"), True

    def _shown(self, target):
        own = super()._shown(target)[1]
        elsewhere = dict.fromkeys(
            each.conversation for each in own if each.conversation != target.conversation
        )
        dots = tuple(Conversation(each, f"About {each}") for each in elsewhere if self.shows_dots)
        shown = tuple(each for each in own if each.conversation == target.conversation)
        return structs.replace(target, waiting=(*target.waiting, *dots)), shown

    def switch_to(self, conversation, target="shop"):
        """A request gets a new id each time that it comes into view."""
        self.requests = [
            structs.replace(each, id=f"r{next(_ids)}") if each.conversation == conversation else each
            for each in self.requests
        ]
        self.set_target(id=target, conversation=conversation)

    async def open_conversation(self, target_id, conversation_id, idle):
        if self.idle >= idle:
            self.opened.append(conversation_id)
            self.switch_to(conversation_id, target_id)
        return self.idle >= idle

    async def raise_window(self, target_id):
        self.raised.append(target_id)
        return True

    async def idle_seconds(self, target_id):
        return self.idle

    def halt(self):
        pass
