"""The story's agents that have no window. They call the real hook, as Antigravity's CLI would."""

import contextlib
import json
import os
import threading

from agaa_tui import tasks
from agaa_tui.config.schema import Config
from agaa_tui.demo.story import HookAgent
from agaa_tui.hook import client
from agaa_tui.hook.source import HookSource
from agaa_tui.model import CallListener
from agaa_tui.store.paths import Paths


class HookWithAgents(HookSource):
    """The hook's source, which also starts the agents that call it. No call is ever carried out."""

    def __init__(self, paths: Paths, agents: tuple[HookAgent, ...]) -> None:
        super().__init__(paths, Config(), ask_all=False)
        self._runtime, self._agents = str(paths.runtime), agents
        self._ended = threading.Event()

    async def run(self, listener: CallListener) -> None:
        starting = tasks.start(self._start_agents(), "starting the demo's agents")
        try:
            await super().run(listener)
        finally:
            self._ended.set()
            starting.cancel()

    async def _start_agents(self) -> None:
        await self.settled()
        for agent in self._agents:
            threading.Thread(target=self._play, args=(agent,), daemon=True).start()

    def _play(self, agent: HookAgent) -> None:
        for call in agent.calls:
            if self._ended.wait(call.delay / 1000):
                return
            self._send(agent, hookEventName="PreToolUse", toolCall={"name": call.tool, "args": call.args})
        self._send(agent, hookEventName="Stop", terminationReason="model_stop", fullyIdle=True)

    def _send(self, agent: HookAgent, **fields: object) -> None:
        place = {"conversationId": agent.id, "workspacePaths": [agent.workspace], "cwd": agent.workspace}
        if not self._ended.is_set() and (link := client.find_instance(self._runtime)):
            with contextlib.closing(link):
                client.ask(link, json.dumps(place | fields).encode(), os.getppid())
