"""Reads the plan and the task list that Antigravity keeps for a conversation. Never writes there."""

import re
from pathlib import Path

from agaa_tui.model import Progress

MAX_CHARACTERS = 200_000
# The id comes from a page, so it may only ever be one plain folder name.
_CONVERSATION_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,127}")
_TASK = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+`?\[(?P<mark>[ xX/])\]`?\s+(?P<title>\S.*)")


def read_plan(conversation_id: str) -> str | None:
    """The raw Markdown, with a mark at the end if it was cut."""
    plan = _read(conversation_id, "implementation_plan.md")
    if plan is None or not plan.strip():
        return None
    if len(plan) > MAX_CHARACTERS:
        return f"{plan[:MAX_CHARACTERS]}\n\n… cut at {MAX_CHARACTERS:,} characters. Read the rest in the IDE."
    return plan


def read_progress(conversation_id: str) -> Progress | None:
    """The current item is the innermost one in progress (`[/]`), or else the first open one."""
    tasks = _tasks(_read(conversation_id, "task.md") or "")
    if not tasks:
        return None
    started = [title for mark, title in tasks if mark == "/"]
    waiting = [title for mark, title in tasks if mark == " "]
    current = started[-1] if started else next(iter(waiting), "")
    return Progress(len(tasks) - len(started) - len(waiting), len(tasks), current)


def _tasks(markdown: str) -> list[tuple[str, str]]:
    tasks = []
    in_code = False
    for line in markdown.split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            in_code = not in_code
        elif not in_code and (task := _TASK.match(line)):
            tasks.append((task["mark"], task["title"].partition("<!--")[0].strip()))
    return tasks


def _read(conversation_id: str, name: str) -> str | None:
    if not _CONVERSATION_ID.fullmatch(conversation_id):
        return None
    try:
        brain = (Path.home() / ".gemini" / "antigravity" / "brain").resolve()
        path = (brain / conversation_id / name).resolve()
        # The agent writes there: a link must not show us another file, nor a pipe hang us.
        if path.parent != brain / conversation_id or not path.is_file():
            return None
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_CHARACTERS + 1)
    except (OSError, RuntimeError):
        return None
