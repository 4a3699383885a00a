"""The folder of a project of the desktop app, whose page gives only the project's name."""

import contextlib
import functools
import time
from pathlib import Path

import msgspec
from msgspec import Struct

from agaa_tui.cdp.workspace import workspace_at
from agaa_tui.files import text_of

FRESH_FOR = 30  # Seconds. A window asks with each of its reports.


class _Resource(Struct, rename="camel"):
    folder_uri: str = ""
    git_folder: "_Resource | None" = None


class _Resources(Struct):
    resources: list[_Resource] = []


class _Project(Struct, rename="camel"):
    name: str
    project_resources: _Resources


def folder_of_project(name: str) -> str:
    """Empty unless all the projects of that name have one and the same folder, on this machine."""
    return _look_up(name, Path.home() / ".gemini" / "config" / "projects", time.monotonic() // FRESH_FOR)


@functools.lru_cache(maxsize=64)
def _look_up(name: str, projects: Path, _period: float) -> str:
    found = set()
    for file in projects.glob("*.json"):
        with contextlib.suppress(OSError, ValueError, msgspec.MsgspecError):
            project = msgspec.json.decode(text_of(file.read_bytes()), type=_Project)
            resources = project.project_resources.resources if project.name == name else []
            found |= {workspace_at((each.git_folder or each).folder_uri) for each in resources}
    return only.folder if len(found) == 1 and not (only := found.pop()).remote else ""
