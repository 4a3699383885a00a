"""Which shell runs a request's command, and in which folder."""

import re

from agaa_tui.model import Request, Shell
from agaa_tui.policy.context import Context
from agaa_tui.policy.parts import Word
from agaa_tui.policy.paths import Place, Places, from_file_url
from agaa_tui.policy.shells.folders import is_rooted, moved

_WINDOWS_PATH = re.compile(r"[A-Za-z]:(?:[\\/]|$)|\\\\|//")
ELISION = re.compile(r"…|(?<!\[)\.\.\.")  # Not the route `[...slug]`.


def on_windows(request: Request, context: Context) -> bool:
    """Whether the agent's commands run on Windows, wherever the IDE's window is."""
    if _WINDOWS_PATH.match(request.workspace):
        return True
    if request.workspace.startswith("/"):
        return False
    if _WINDOWS_PATH.match(request.folder) or request.folder.startswith("…\\"):
        return True
    return context.shell in ("powershell", "cmd") or (context.platform == "win32" and not request.remote)


def places_of(request: Request, context: Context) -> Places:
    return Places(request.workspace, context, on_windows(request, context), request.other_folders)


def places_named(request: Request, context: Context) -> list[Place]:
    """The files of a request for an edit or a path."""
    places = places_of(request, context)
    paths = [from_file_url(line.strip()) for line in request.subject.splitlines() if line.strip()]
    return [places.locate(path, expands=path.startswith(("$", "%"))) for path in paths]


def shells_for(request: Request, context: Context) -> tuple[Shell, ...]:
    if context.shell:
        return (context.shell,)
    return ("powershell", "cmd") if on_windows(request, context) else ("bash",)


def starting_folder(request: Request) -> str | None:
    """A card's folder prefix counts as a `cd` when it is plainly elsewhere."""
    shown = request.folder.strip().replace("\\", "/")
    names = shown.rstrip("/").split("/")
    is_cut = request.source == "page" and ELISION.search(shown) is not None
    if ".git" in shown.lower().split("/") and (is_cut or not is_rooted(shown)) and ".." not in names:
        return ".git"
    if shown.startswith(("$", "%")) or (is_cut and ".." in names):
        return None
    if is_cut:
        drives = {path[0].lower() for path in (shown, request.workspace) if path[1:2] == ":"}
        return None if len(drives) > 1 else "."
    if not is_rooted(shown) and ".." not in names:
        return "."
    if (
        not request.workspace
        and request.window in names[1:]
        and not _is_home_or_system(names, request.window)
    ):
        return "/".join(names[names.index(request.window, 1) + 1 :]) or "."
    return moved(".", Word(shown), "bash")


def _is_home_or_system(names: list[str], window: str) -> bool:
    above = [name.lower() for name in names[: names.index(window, 1)]]
    return above == [""] or (len(above) == 2 and above[1] in ("home", "users"))
