"""The conversations that call the hook, as the targets that the engine sees."""

import re
import time
import uuid

from msgspec.structs import replace

from agaa_tui.hook.messages import Message
from agaa_tui.model import Choice, Listener, Request, Target

ENDPOINT = "hook"
MOST_CONVERSATIONS = 30  # Past this, the longest idle is forgotten. One with a waiting call never is.
IDLE_SECONDS = 3600.0
NO_WORKSPACE = "Antigravity"
REJECT = Choice("Reject", "reject", takes_note=True)


class Conversations:
    """Tells the listener of each conversation and of its waiting calls."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._targets: dict[str, Target] = {}
        self._requests: dict[str, dict[str, Request]] = {}
        self._last_heard: dict[str, float] = {}

    def __bool__(self) -> bool:
        return bool(self._targets)

    def hear(self, message: Message) -> Target:
        """Reports what the agent does, unless the message has a request, which `add` reports."""
        target_id = f"hook-{message.conversation}"
        known = self._targets.get(target_id)
        workspace = message.workspace or (known.workspace if known else "")
        self._targets[target_id] = Target(
            id=target_id,
            endpoint=ENDPOINT,
            window_id=target_id,
            window=_name_of(workspace),
            surface="hook",
            state="watching",
            workspace=workspace,
            conversation=message.conversation,
            activity="working",
        )
        self._requests.setdefault(target_id, {})
        self._last_heard[target_id] = time.monotonic()
        # Even before a stop, since the engine tells of a stop only if the agent was at work.
        if message.request is None and known != self._targets[target_id]:
            self._publish(target_id)
        target = replace(self._targets[target_id], activity=message.activity, activity_note=message.note)
        if message.activity != "working":
            self._targets[target_id] = target
            self._publish(target_id)
        return target

    def add(self, request: Request) -> None:
        self._requests[request.target][request.id] = request
        self._publish(request.target)

    def remove(self, request: Request) -> None:
        del self._requests[request.target][request.id]
        self._last_heard[request.target] = time.monotonic()
        self._publish(request.target)

    def forget_idle(self) -> None:
        idle = [target_id for target_id, requests in self._requests.items() if not requests]
        for target_id in sorted(idle, key=self._last_heard.__getitem__):
            recent = time.monotonic() - self._last_heard[target_id] < IDLE_SECONDS
            if recent and len(self._targets) <= MOST_CONVERSATIONS:
                return
            del self._targets[target_id], self._requests[target_id], self._last_heard[target_id]
            self._listener.target_gone(target_id)

    def _publish(self, target_id: str) -> None:
        target, requests = self._targets[target_id], tuple(self._requests[target_id].values())
        if requests and target.activity == "working":
            target = replace(target, activity="waiting")
        self._listener.target_changed(target, requests)


def placed(request: Request, target: Target, *, may_hand_back: bool) -> Request:
    """The request as a new call of that conversation, with its two answers."""
    workspace = request.workspace or target.workspace
    return replace(
        request,
        id=f"call-{uuid.uuid4().hex}",
        source="hook",
        target=target.id,
        window=_name_of(workspace),
        workspace=workspace,
        conversation=target.conversation,
        choices=(Choice(request.label, "once"), REJECT),
        may_hand_back=may_hand_back,
    )


def _name_of(workspace: str) -> str:
    return re.split(r"[\\/]", workspace.rstrip("\\/"))[-1][:200] or NO_WORKSPACE
