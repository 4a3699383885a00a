"""Finds the folder of a request whose card tells only a part of it.

A card cuts its folder to the last name, as in `…/web`, and the desktop app names only its project.
"""

from typing import NamedTuple

from msgspec.structs import replace

from agaa_tui.model import Request
from agaa_tui.model.facts import Entry, Facts, Question, WhatIs
from agaa_tui.policy.paths import tidy
from agaa_tui.policy.scene import ELISION
from agaa_tui.policy.shells.folders import is_rooted

_DEPTHS = ("", "*/", "*/*/")


class Likely(NamedTuple):
    request: Request | None = None  # With its folders filled in, if only one fits.
    sentence: str = ""
    questions: tuple[Question[object], ...] = ()


def _root(request: Request) -> str:
    return tidy(request.workspace or request.project_folder)


def _whole_folder(request: Request) -> str:
    shown = request.folder.strip().replace("\\", "/")
    return shown if is_rooted(shown) and not ELISION.search(shown) else ""


def _other_name(request: Request) -> str:
    """The last name of the card's folder, if that is all it shows, and the workspace is called otherwise."""
    name = request.folder.strip().replace("\\", "/").rstrip("/").rpartition("/")[2]
    is_root = name.casefold() in (".", _root(request).rpartition("/")[2].casefold())
    return "" if is_root or _whole_folder(request) else name


def is_half_known(request: Request) -> bool:
    if request.source != "page" or request.remote:
        return False
    return bool(request.folder and _other_name(request) if request.workspace else request.project_folder)


def at_the_root(request: Request) -> Request:
    return replace(request, workspace=_root(request), folder="")


def likely_folder(request: Request, facts: Facts, home: str) -> Likely:
    root, name = _root(request), _other_name(request)
    if whole := tidy(_whole_folder(request), home).removeprefix("."):
        is_inside = f"{whole}/".casefold().startswith(f"{root}/".casefold())
        return Likely(replace(request, workspace=root) if is_inside else None)
    # The app can give a conversation a git worktree of its own, and its page does not say so.
    worktrees = [] if request.workspace else [WhatIs(f"{root}/.git/worktrees/", "*")]
    namesakes = [WhatIs(f"{root}/", depth + name.replace("[", "[[]")) for depth in _DEPTHS if name]
    if questions := tuple(each for each in (*worktrees, *namesakes) if each not in facts):
        return Likely(questions=questions)
    answers = [facts[each] for each in namesakes]
    if any(facts[each] != () for each in worktrees) or not all(isinstance(each, tuple) for each in answers):
        return Likely()
    if not name:
        return Likely(at_the_root(request), f"agaa-tui looked in the project's folder, {root}.")
    entries: list[Entry] = [entry for each in answers if isinstance(each, tuple) for entry in each]
    below = [tidy(entry.path)[len(root) + 1 :] for entry in entries if entry.kind == "folder"]
    if len(below := [each for each in below if "node_modules" not in each]) != 1:
        return Likely()
    says = f"agaa-tui looked in {below[0]}, the project's only folder of the name that the card shows."
    return Likely(replace(request, workspace=root, folder=f"{root}/{below[0]}"), says)
