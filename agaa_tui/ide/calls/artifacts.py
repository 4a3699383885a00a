"""Reads the files that Antigravity keeps for a conversation, such as its plan. Never writes there."""

import contextlib
import io
import os
import re
import stat
from typing import BinaryIO, NamedTuple

from agaa_tui.model import Progress

MAX_CHARACTERS = 200_000
PRODUCT_FOLDERS = ("antigravity", "antigravity-ide", "antigravity-cli", "antigravity-acp")  # Under ~/.gemini.
GENERATED = ".system_generated"  # The part of a conversation's folder that is Antigravity's, not the agent's.
# The id comes from a page, so it may only ever be one plain folder name.
_CONVERSATION_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,127}")
_TASK = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+`?\[(?P<mark>[ xX/])\]`?\s+(?P<title>\S.*)")


class ConversationFile(NamedTuple):
    """One version of a file in a conversation's folder."""

    modified: int
    size: int
    brain: str  # The folder that holds a product's conversations.
    name: str  # Below that folder.

    def open(self) -> BinaryIO:
        """Raises OSError, also for a link: the agent writes there, and must not show us another file."""
        path = os.path.join(os.path.realpath(self.brain), self.name)
        if os.path.normcase(os.path.realpath(path)) != os.path.normcase(path):
            raise PermissionError(f"{path} is a link")
        return open(path, "rb")


def own_folders() -> list[str]:
    """Where agents keep their notes and scratch files."""
    products = (os.path.join(os.path.expanduser("~"), ".gemini", each) for each in PRODUCT_FOLDERS)
    return [os.path.join(product, name) for product in products for name in ("brain", "scratch")]


def newest_file(conversation_id: str, name: str) -> ConversationFile | None:
    """A conversation can have moved from one product to another. Only plain files count, as a pipe hangs."""
    if not _CONVERSATION_ID.fullmatch(conversation_id):
        return None
    home, name = os.path.expanduser("~"), os.path.join(conversation_id, name)
    files = []
    for product in PRODUCT_FOLDERS:
        brain = os.path.join(home, ".gemini", product, "brain")
        with contextlib.suppress(OSError):
            status = os.stat(os.path.join(brain, name))
            if stat.S_ISREG(status.st_mode):
                files.append(ConversationFile(status.st_mtime_ns, status.st_size, brain, name))
    return max(files, default=None)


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
    file = newest_file(conversation_id, name)
    if file is None:
        return None
    try:
        with io.TextIOWrapper(file.open(), encoding="utf-8-sig", errors="replace") as text:
            return text.read(MAX_CHARACTERS + 1)
    except OSError:
        return None
