"""The story's agents that have no window. They call the real hook, as Antigravity's CLI would."""

import contextlib
import json
import os
import threading
from pathlib import Path

from agaa_tui import tasks
from agaa_tui.config.schema import Config
from agaa_tui.demo.story import Call, HookAgent
from agaa_tui.files import write_atomically
from agaa_tui.hook import client
from agaa_tui.hook.source import HookSource
from agaa_tui.model import CallListener
from agaa_tui.store.paths import Paths


class HookWithAgents(HookSource):
    """The hook's source, which also starts the agents that call it. No command is ever executed."""

    def __init__(self, paths: Paths, home: Path, agents: tuple[HookAgent, ...]) -> None:
        super().__init__(paths, Config(), ask_all=False)
        self._runtime, self._agents = str(paths.runtime), agents
        self._home, self._ended = home.resolve(), threading.Event()
        for agent in agents:
            for name, text in agent.files.items():
                write_atomically(self._home / agent.project / name, text.encode(), durable=False)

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
        folder = self._home / agent.project
        for call in agent.calls:
            if self._ended.wait(call.delay / 1000):
                return
            args = call.args | ({"Path": str(folder / call.args["Path"])} if "Path" in call.args else {})
            answer = self._send(agent, hookEventName="PreToolUse", toolCall={"name": call.tool, "args": args})
            if answer in ("allow", "auto_approve"):
                with contextlib.suppress(FileNotFoundError):  # The demo has ended.
                    _pretend(call, folder)
        self._send(agent, hookEventName="Stop", terminationReason="model_stop", fullyIdle=True)

    def _send(self, agent: HookAgent, **fields: object) -> object:
        """Gives the hook's decision."""
        folder = str(self._home / agent.project)
        place = {"conversationId": agent.id, "workspacePaths": [folder], "cwd": folder}
        while not self._ended.is_set():
            if link := client.find_instance(self._runtime):
                with contextlib.closing(link):
                    answer = client.ask(link, json.dumps(place | fields).encode(), os.getppid())
                return json.loads(answer or b"{}").get("decision")
            self._ended.wait(0.1)  # On a busy machine, the story must not skip a call.
        return None


def _pretend(call: Call, folder: Path) -> None:
    if call.tool == "edit_file":
        file, old, new = folder / call.args["Path"], call.args["Target"], call.args["Replacement"]
        file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))
    for name in call.deletes:
        (folder / name).unlink()
