"""The source of the calls that come through the hook."""

import asyncio
import contextlib
import json

from agaa_tui import tasks
from agaa_tui.config.schema import Config
from agaa_tui.hook import client
from agaa_tui.hook.conversations import ENDPOINT, Conversations, placed
from agaa_tui.hook.installed import Installed, InstallWatcher
from agaa_tui.hook.messages import read_message, unreadable
from agaa_tui.hook.server import Caller, Server
from agaa_tui.hook.status import TRIAL_ANSWER, note_unknown_tool
from agaa_tui.model import Answer, ClickResult, Endpoint, Listener, Request
from agaa_tui.store.paths import Paths

CHECK_INTERVAL = 1.0
AUTO_APPROVE = b'{"decision": "auto_approve"}'
REJECTED = "The user rejected this call."


class HookSource:
    """Reports each tool call as a request, and keeps the agent waiting until the engine answers it."""

    name = "hook"

    def __init__(self, paths: Paths, config: Config, *, ask_all: bool) -> None:
        self._paths, self._config, self._ask_all = paths, config, ask_all
        self._install = InstallWatcher()
        self._callers: dict[str, Caller] = {}  # By the id of the request that each waits for.
        self._holding = False
        self._endpoints: tuple[Endpoint, ...] | None = None
        self._warning = ""
        self._tried = asyncio.Event()

    async def run(self, listener: Listener) -> None:
        self._listener, self._conversations = listener, Conversations(listener)
        self._endpoints = None  # The engine runs a source again after a failure.
        server = Server(self._paths.runtime, self._take_call)
        try:
            while True:
                await self._check(server)
                self._tried.set()
                await asyncio.sleep(CHECK_INTERVAL)
        finally:
            await server.close()

    async def _check(self, server: Server) -> None:
        installed = self._install.current()
        try:
            self._holding = await server.hold()
            warning = self._warning_about(installed)
        except OSError as error:
            self._holding = False
            warning = f"The hook cannot reach agaa-tui: {error}" if installed else ""
        if warning != self._warning:
            self._warning = warning
            self._listener.warning(warning)
        self._conversations.forget_idle()
        self._announce(bool(self._callers or (self._holding and (installed or self._conversations))))

    def _warning_about(self, installed: Installed | None) -> str:
        if installed is None:
            return ""
        if self._holding:
            return installed.fault(self._paths)
        return "--ask-all has no effect while another agaa-tui answers the hook." if self._ask_all else ""

    def _announce(self, connected: bool) -> None:
        endpoints = (Endpoint(ENDPOINT, "connected", needs_lock=False),) if connected else ()
        if endpoints != self._endpoints:
            self._endpoints = endpoints
            self._listener.endpoints_changed(endpoints)

    async def _take_call(self, data: bytes, caller: Caller) -> None:
        if data == client.TRIAL:
            caller.reply(TRIAL_ANSWER)
            return
        try:
            # In a thread, since it compares texts and may read a file on a slow disk.
            message = await asyncio.to_thread(read_message, data)
        except Exception as error:
            tasks.report_failure("reading a call from the hook", error)
            message = unreadable(data, "agaa-tui failed while reading the call")
        self._announce(True)
        target = self._conversations.hear(message)
        if message.unknown_tool:
            note_unknown_tool(self._paths, message.unknown_tool)
        if message.request is None:
            caller.reply(client.NO_OPINION)
            return
        request = placed(message.request, target, may_hand_back=message.only_looks or not self._ask_all)
        self._callers[request.id] = caller
        try:
            self._conversations.add(request)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._install.longest_wait()):
                    await caller.wait()
        finally:
            caller.reply(client.NOBODY_ANSWERED)
            del self._callers[request.id]
            self._conversations.remove(request)

    async def settled(self) -> None:
        await self._tried.wait()

    def configure(self, config: Config) -> None:
        self._config = config

    async def answer(self, request: Request, answer: Answer, *, again: bool) -> ClickResult:
        if answer.choices == (request.choice("once"),):
            reply = AUTO_APPROVE if self._config.hook.auto_approve else client.NO_OPINION
        elif answer.choices == (request.choice("reject"),):
            reason = f"{REJECTED} Their note: {answer.note}" if answer.note.strip() else REJECTED
            reply = json.dumps({"decision": "deny", "reason": reason}).encode()
        else:
            return ClickResult("no_choice", "a tool call can only be approved or rejected")
        caller = self._callers.get(request.id)
        if caller and caller.reply(reply):
            return ClickResult("clicked")
        return ClickResult("stale", "the agent no longer waits for it")

    def hand_back(self, request: Request) -> None:
        if caller := self._callers.get(request.id):
            caller.reply(client.NO_OPINION)
