"""The conversations that call the hook, as the targets that the engine sees."""

import time
import uuid
from dataclasses import dataclass, field

from msgspec.structs import replace

from agaa_tui.hook.messages import BACKGROUND, Message, name_of
from agaa_tui.model import Activity, Listener, Request, Target

ENDPOINT = "hook"
MOST_CONVERSATIONS = 30  # Past this, the longest idle is forgotten. One with a waiting call never is.
IDLE_SECONDS = 3600.0
# An agent that has only left a server running never stops again, so a quiet workspace counts as the end.
QUIET_SECONDS = 300.0


@dataclass
class _Agent:
    target: Target
    likely_parent: "_Agent | None"  # Who had started sub-agents in its workspace when it first called.
    last_heard: float = 0.0
    delegates: bool = False
    requests: dict[str, Request] = field(default_factory=dict)

    @property
    def is_at_work(self) -> bool:
        return self.target.activity in ("working", "waiting")


class Conversations:
    """Tells the listener of each conversation and of its waiting calls."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._agents: dict[str, _Agent] = {}  # By the conversation's id.

    def __bool__(self) -> bool:
        return bool(self._agents)

    def hear(self, message: Message) -> Request | None:
        """Reports what the agent does. A request is only returned, with its id, for `add` to report."""
        is_new = message.conversation not in self._agents
        agent = self._agents.get(message.conversation) or self._meet(message)
        agent.last_heard = time.monotonic()
        agent.delegates = message.delegates or (agent.delegates and agent.is_at_work)
        before, workspace = agent.target, message.workspace or agent.target.workspace
        agent.target = replace(
            before, window=name_of(workspace), workspace=workspace, activity="working", activity_note=""
        )
        if request := message.request:
            workspace = request.workspace or workspace
            place = {"target": before.id, "workspace": workspace, "window": name_of(workspace)}
            return replace(request, id=f"call-{uuid.uuid4().hex}", **place)
        # Even before a stop, since the engine tells of a stop only if the agent was at work.
        if is_new or agent.target != before:
            self._publish(agent)
        parent = agent.likely_parent if message.parent is None else self._agents.get(message.parent)
        if message.activity in ("done", "failed") and message.parent != "" and parent and parent.is_at_work:
            self._set_activity(agent, "stopped", message.note or "this sub-agent has done its part")
        elif message.activity != "working" or message.note:
            self._set_activity(agent, message.activity, message.note)
        return None

    def _meet(self, message: Message) -> _Agent:
        name = f"hook-{message.conversation}"
        target = Target(
            id=name,
            endpoint=ENDPOINT,
            window_id=name,
            window="",
            surface="hook",
            state="watching",
            conversation=message.conversation,
        )
        parents = (each for each in self._in(message.workspace) if each.delegates and each.is_at_work)
        return self._agents.setdefault(message.conversation, _Agent(target, next(parents, None)))

    def _in(self, workspace: str) -> list[_Agent]:
        return [agent for agent in self._agents.values() if agent.target.workspace == workspace]

    def add(self, request: Request) -> None:
        agent = self._agents[request.conversation]
        agent.requests[request.id] = request
        self._publish(agent)

    def remove(self, request: Request) -> None:
        agent = self._agents[request.conversation]
        del agent.requests[request.id]
        agent.last_heard = time.monotonic()
        self._publish(agent)

    def time_passed(self) -> None:
        now = time.monotonic()
        for agent in sorted(self._agents.values(), key=lambda each: each.last_heard):
            if agent.requests:
                continue
            if now - agent.last_heard >= IDLE_SECONDS or len(self._agents) > MOST_CONVERSATIONS:
                del self._agents[agent.target.conversation]
                self._listener.target_gone(agent.target.id)
            elif (agent.target.activity, agent.target.activity_note) == ("working", BACKGROUND):
                near = self._in(agent.target.workspace)
                if all(now - each.last_heard >= QUIET_SECONDS and not each.requests for each in near):
                    self._set_activity(agent, "done", BACKGROUND)

    def _set_activity(self, agent: _Agent, activity: Activity, note: str) -> None:
        agent.target = replace(agent.target, activity=activity, activity_note=note)
        self._publish(agent)

    def _publish(self, agent: _Agent) -> None:
        target = agent.target
        if agent.requests and target.activity == "working":
            target = replace(target, activity="waiting")
        self._listener.target_changed(target, tuple(agent.requests.values()))
