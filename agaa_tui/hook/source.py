"""The source of the calls that come through the hook."""

import asyncio
import json
import time
from collections.abc import Iterator

from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.config.schema import Config
from agaa_tui.hook import client, meanwhile
from agaa_tui.hook.conversations import ENDPOINT, Conversations
from agaa_tui.hook.installed import RENEW, Installed, InstallWatcher
from agaa_tui.hook.messages import Message, read_message, unreadable
from agaa_tui.hook.server import Caller, Server
from agaa_tui.hook.status import TRIAL_ANSWER, note_unknown_tool
from agaa_tui.model import (
    HAND_BACK,
    Answer,
    CallListener,
    ClickResult,
    Endpoint,
    HookState,
    Request,
    Withdrawal,
)
from agaa_tui.store.paths import Paths

CHECK_INTERVAL = 1.0
READING_SECONDS = 5.0
NEWS_SECONDS = 120.0  # For how long we show what the hook did without us.
REQUIRE = "Run `agaa-tui hook install --required`"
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
        self._state: HookState | None = None
        self._warning, self._news = "", ("", 0.0)
        self._tried = asyncio.Event()

    async def run(self, listener: CallListener) -> None:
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
            self._holding, trouble = await server.hold(), ""
        except OSError as error:
            self._holding, trouble = False, f"The hook cannot reach agaa-tui: {error}" if installed else ""
        state = replace(
            installed.state(self._paths) if installed else HookState(), answered_here=self._holding
        )
        if state != self._state:
            self._state = state
            self._listener.hook_changed(state)
        if self._holding and (news := meanwhile.take_news(self._paths)):
            self._news = (news, time.monotonic() + NEWS_SECONDS)
        news = self._news[0] if time.monotonic() < self._news[1] else ""
        warning = "\n".join(filter(None, (news, trouble, *self._warnings_about(installed))))
        if warning != self._warning:
            self._warning = warning
            self._listener.warning(warning)
        self._conversations.time_passed()
        self._announce(bool(self._callers or (self._holding and (installed or self._conversations))))

    def _warnings_about(self, installed: Installed | None) -> Iterator[str]:
        if installed and self._holding:
            yield installed.fault(self._paths) or (
                RENEW if installed.outdated and not installed.required else ""
            )
        if not self._ask_all:
            return
        if installed is None:
            yield f"--ask-all has no effect, because the hook is not installed or is switched off. {REQUIRE}."
        elif not self._holding:
            yield "--ask-all has no effect while another agaa-tui answers the hook."
        elif not installed.required:
            yield f"With --ask-all, calls still go ahead while agaa-tui is not running. {REQUIRE}."

    def _announce(self, connected: bool) -> None:
        endpoints = (Endpoint(ENDPOINT, "connected", needs_lock=False),) if connected else ()
        if endpoints != self._endpoints:
            self._endpoints = endpoints
            self._listener.endpoints_changed(endpoints)

    async def _take_call(self, data: bytes, caller: Caller) -> None:
        if data == client.TRIAL:
            caller.reply(TRIAL_ANSWER)
            return
        message = await _read(data)
        self._announce(True)
        request = self._conversations.hear(message) if message else None
        if request is None:
            caller.reply(client.NO_OPINION)
            return
        if request.unrecognised:
            note_unknown_tool(self._paths, request.subject)
        self._callers[request.id] = caller
        why: Withdrawal = "quit"
        try:
            self._conversations.add(request)
            async with asyncio.timeout(self._install.longest_wait()):
                await caller.wait()
            why = "hung up"
        except TimeoutError:
            why = "timeout"
        finally:
            if not caller.is_answered:
                caller.reply(client.NOBODY_ANSWERED)
                self._listener.withdrawn(request, why)
            del self._callers[request.id]
            self._conversations.remove(request)

    async def settled(self) -> None:
        await self._tried.wait()

    def configure(self, config: Config) -> None:
        self._config = config

    async def answer(self, request: Request, answer: Answer, *, again: bool) -> ClickResult:
        if answer == HAND_BACK:
            reply = client.NO_OPINION
        elif answer.choices == (request.choice("once"),):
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


async def _read(data: bytes) -> Message | None:
    """In a thread, since it compares texts and may read a file on a slow disk."""
    try:
        async with asyncio.timeout(READING_SECONDS):
            return await tasks.in_thread(lambda: read_message(data))
    except TimeoutError:
        return unreadable(data, "the files that the call names could not be read in time")
    except Exception as error:
        tasks.report_failure("reading a call from the hook", error)
        return unreadable(data, "agaa-tui failed while reading the call")
