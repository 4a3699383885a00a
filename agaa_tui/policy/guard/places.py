"""Where a path leads, from its text alone: the disk is never consulted."""

import posixpath
import re
from typing import Literal, NamedTuple

from agaa_tui.policy.context import Context
from agaa_tui.policy.guard.names import AGENT_FOLDER
from agaa_tui.policy.guard.variables import Variables

Zone = Literal["workspace", "temp", "null", "outside", "unknown"]

# Variables whose meaning is known without running anything.
_VARIABLES = {
    name: meaning
    for meaning, names in {
        "~": "home userprofile homepath",
        ".": "pwd pwd.path cd pwd() get-location() gl()",
        "/tmp": "tmpdir temp tmp",
        "/tmp/new": "mktemp() new-temporaryfile()",
        "/dev/null": "null",
        "~/AppData/Roaming": "appdata",
        "~/AppData/Local": "localappdata",
        "~/.config": "xdg_config_home",
        "~/.cache": "xdg_cache_home",
        "~/.local/share": "xdg_data_home",
        "~/.local/state": "xdg_state_home",
        "/run/user/0": "xdg_runtime_dir",
        "~/.config/agaa-tui": "agaa_home agaa_runtime_dir",
        "~/.kube/config": "kubeconfig",
        "~/Documents/PowerShell/profile.ps1": "profile",
        "C:": "systemdrive homedrive",
        "C:/Windows": "systemroot windir",
        "C:/Program Files": "programfiles",
        "C:/ProgramData": "programdata allusersprofile",
    }.items()
    for name in names.split()
}
_LEADING_VARIABLE = re.compile(
    r"""(?: \$\{(?:env:)?(\w+)(?::-/tmp|:?\?[^}]*)?\} | \$\(\$(?:env:)?([\w.]+)\) | \$(?:env:)?(pwd\.path|\w+)
      | %(\w+)% | (?:\$?\(|`)([\w-]+)(?:\ -d)?[)`] )(?=/|$)""",
    re.I | re.X,
)
_EXPANSION = re.compile(r"[$`]|%[\w~]|![\w]+!|^[(@\[]")
_DRIVE = re.compile(r"[a-z]:", re.I)
_DRIVE_AS_FOLDER = re.compile(r"/(?:mnt/|cygdrive/)?([a-z])(?=/|$)", re.I)
_PROVIDER = re.compile(r"[a-z][\w.@-]+:", re.I)  # HKLM:, Cert:, file:, host:
_OUR_USUAL_FOLDERS = re.compile(
    r"/(?:\.config|state|share|application support|logs|local|roaming|run/user/[^/]+)"
    r"/agaa(?:-tui|[\w-]*[*?][^/]*)(?:/|$)|/tmp/agaa-tui-[\d*$]"
)
_JOIN_PATH = re.compile(r"""\(join-path ['"]?([^\s'"]+)['"]? ['"]?([^\s'"-][^\s'"]*)['"]?\)""", re.I)
_RESOLVE_PATH = re.compile(
    r"""(?i)\((?:(?:resolve-path|get-item) ['"]?([^\s'"()-][^\s'"()]*)['"]?|get-location)\)"""
    r"(?:\.path|\.fullname)?"
)
_MKTEMP = re.compile(r"(?:\$\(|`)mktemp ([^()`]*)[)`]")
_NULL = re.compile(r"/dev/(?:null|zero|stdout|stderr|stdin|tty|fd/\d+)|/proc/self/fd/[012]")
_TEMP = re.compile(
    r"(?:(?:/private)?(?:/var)?/tmp|/dev/shm|(?:/private)?/var/folders/[^/]+/[^/]+/t"
    r"|(?:~|[a-z]:/users/[^/]+)/appdata/local/temp|[a-z]:(?:/windows)?/te?mp"
    rf"|.*{AGENT_FOLDER})(?:/|$)"  # The agent's scratch files for one conversation.
)


class Place(NamedTuple):
    """Both texts are in lower case with forward slashes, for matching against tables."""

    zone: Zone
    path: str  # As full as is known, with the home folder as `~`.
    below: str = ""  # The part below the workspace or the temporary folder; empty for that folder itself.
    ours: bool = False  # One of agaa-tui's own files, or a folder around them in a temporary place.
    vague: bool = False  # Some of it is only known when the command runs.


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "~")) or _DRIVE.match(path) is not None


def _below(path: str, folder: str) -> str | None:
    if path == folder:
        return ""
    return path[len(folder) + 1 :] if path.startswith(folder + "/") else None


def _made_by_mktemp(arguments: list[str]) -> str:
    texts = [re.sub(r"^--tmpdir=|[\"']", "", text) for text in arguments]
    places = [text for text in texts if "/" in text]
    return (
        f"{places[0]}/new".replace("${TMPDIR:-/tmp}", "/tmp").replace("$TMPDIR", "/tmp")
        if places
        else "/tmp/new"
    )


class Places:
    """The surroundings of one verdict. Make a new one for each, as it remembers downloads and variables."""

    def __init__(self, workspace: str, context: Context, windows: bool) -> None:
        self.windows = windows
        self.disabled = context.disabled
        self.downloaded: set[str] = set()
        self.looked_for: set[str] = set()  # The line has tested whether these exist, or made them as folders.
        self.variables = Variables()
        self._home = ""  # `_tidy` reads it.
        self._home = self._tidy(context.home).rstrip("/") if context.home else ""
        root = self._tidy(workspace).rstrip("/") if workspace else ""
        self._workspace = root if _is_absolute(root) and not _DRIVE.fullmatch(root) else ""
        self._own = [self._tidy(folder) for folder in context.own_folders]

    @property
    def knows_workspace(self) -> bool:
        return bool(self._workspace)

    def inside(self, path: str, folder: str | None = ".") -> bool:
        place = self.locate(path, folder)
        return place.zone == "workspace" and not place.vague

    def locate(
        self, text: str, folder: str | None = ".", *, expands: bool = True, elsewhere: bool = False
    ) -> Place:
        """`expands` is false for text in which `$` and `%` are ordinary characters."""
        path, vague = self._expand(text, expands)
        if path.lower() in ("nul", "nul:", "con") and (self.windows or path.isupper()):
            return Place("null", "nul")
        if vague and _EXPANSION.match(path):
            return Place("unknown", path.lower(), vague=True)
        if _PROVIDER.match(path) and (self.windows or ":/" in path):
            return Place("outside", path.lower())
        relative = not _is_absolute(path)
        if relative and folder != ".":
            start, unsure = self._expand(folder or "", True)
            if folder is None or (unsure and _EXPANSION.match(start)):
                return Place("unknown", path.lower(), vague=True)
            path, vague = f"{start or '.'}/{path}", vague or unsure
            relative = not _is_absolute(path)
        if relative and self._workspace and not elsewhere:
            path = f"{self._workspace}/{path}"
        return self._classify(self._tidy(path), relative, vague, elsewhere)

    def _classify(self, path: str, relative: bool, vague: bool, elsewhere: bool) -> Place:
        in_home = _below(path, self._home) if self._home else None
        name = (path if in_home is None else f"~/{in_home}".rstrip("/")).lower()
        if _NULL.fullmatch(path):
            return Place("null", name)
        below = None if elsewhere else self._in_workspace(path)
        if below is not None:
            # A workspace that lies in one of our folders is still the agent's to change.
            ours = any(
                _below(path, own) is not None and not _below(self._workspace, own) for own in self._own
            )
            return Place("workspace", name, below.lower(), ours, vague)
        ours = _OUR_USUAL_FOLDERS.search(name) is not None or any(
            _below(path, own) is not None for own in self._own
        )
        temp = None if relative else _TEMP.match(name)
        if temp is None or _below(self._workspace, path) or _below(self._home, path):
            return Place("outside", name, "", ours, vague)
        rest = name[temp.end() :]
        around_ours = bool(rest) and any(_below(own, path) for own in self._own)
        return Place("temp", name, rest, ours or around_ours, vague)

    def _in_workspace(self, path: str) -> str | None:
        if self._workspace:
            return _below(path, self._workspace)
        if _is_absolute(path) or _below(path, "..") is not None:
            return None
        return "" if path == "." else path

    @staticmethod
    def _expand(text: str, expands: bool) -> tuple[str, bool]:
        path = text.replace("\\", "/")
        if "::" in path:
            path = re.sub(r"(?i)^(?:[\w.]+/)?filesystem::", "", path)
        if not expands:
            return path, False
        if joined := _JOIN_PATH.fullmatch(path):
            path = f"{joined[1]}/{joined[2]}"
        elif resolved := _RESOLVE_PATH.fullmatch(path):
            path = resolved[1] or "."
        if made := _MKTEMP.match(path):
            path = _made_by_mktemp(made[1].split()) + path[made.end() :]
        if found := _LEADING_VARIABLE.match(path):
            name = found[found.lastindex or 0].lower() + ("()" if found[5] else "")
            if name in _VARIABLES:
                path = _VARIABLES[name] + path[found.end() :]
        return path, _EXPANSION.search(path) is not None

    def _tidy(self, path: str) -> str:
        path = path.replace("\\", "/").removeprefix("//?/")
        if self._home and (path == "~" or path.startswith("~/")):
            path = self._home + path[1:]
        if self.windows:
            if drive := _DRIVE_AS_FOLDER.match(path):
                path = f"{drive[1]}:{path[drive.end() :]}"
            # Windows ignores letter case, and dots and spaces that end a name.
            path = "/".join(name.rstrip(". ") or name for name in path.lower().split("/"))
        if _DRIVE.match(path):
            return path[:2].lower() + posixpath.normpath("/" + path[2:].lstrip("/")).rstrip("/")
        if path.startswith("~"):
            user, _, rest = path.partition("/")
            return f"{user}/{posixpath.normpath(rest)}".removesuffix("/.")
        return posixpath.normpath(path)
