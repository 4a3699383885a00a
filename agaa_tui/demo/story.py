"""The demo's story, and the plan and task files that its agents keep."""

import tomllib
from importlib.resources import files
from pathlib import Path

import msgspec
from msgspec import Struct


class Step(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A step as replica/replica.js takes it. Times are in milliseconds."""

    shape: str
    subject: str = ""
    heading: str = ""
    detail: str = ""
    folder: str = ""
    files: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    multi: bool = False
    narrow: bool = False
    step: "Step | None" = None
    delay: float = 0
    lasts: float = 0
    task: int | None = None  # How many tasks are done when this step's turn comes.


class Thread(Struct, frozen=True, forbid_unknown_fields=True):
    """One conversation."""

    id: str
    title: str
    tasks: tuple[str, ...]
    steps: tuple[Step, ...]
    plan: str = ""


class Call(Struct, frozen=True, forbid_unknown_fields=True):
    tool: str
    args: dict[str, str]
    delay: float = 0  # Milliseconds after the last call was answered.
    deletes: tuple[str, ...] = ()  # Scratch files that the demo removes in place of running the command.


class HookAgent(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    project: str  # Its files are made in the demo's own home.
    calls: tuple[Call, ...]
    files: dict[str, str] = {}


class Story(Struct, frozen=True, forbid_unknown_fields=True):
    project: str
    workspace: str
    conversations: tuple[Thread, ...]
    hook_agents: tuple[HookAgent, ...] = ()


def load_story() -> Story:
    text = (files("agaa_tui.demo") / "story.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), Story)


def write_artifacts(home: Path, thread: Thread, done: int) -> None:
    """Where Antigravity would, so that the interface reads them as it always does."""
    folder = home / ".gemini" / "antigravity" / "brain" / thread.id
    folder.mkdir(parents=True, exist_ok=True)
    marks = "x" * done + "/" + " " * len(thread.tasks)
    tasks = "".join(f"- [{mark}] {task}\n" for mark, task in zip(marks, thread.tasks, strict=False))
    (folder / "task.md").write_text(tasks, encoding="utf-8")
    if thread.plan:
        (folder / "implementation_plan.md").write_text(thread.plan, encoding="utf-8")
