"""Where a path leads, from its text alone: the disk is never consulted."""

import posixpath
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple
from urllib.parse import unquote

from agaa_tui.policy.context import Context

Zone = Literal["workspace", "temp", "null", "outside", "unknown"]

# A home folder, whoever's it is: `~`, `/home/ann`, `c:/users/ann` or `/mnt/c/users/ann`.
ANY_HOME = r"(?:~[^/]*|/root|/var/root|(?:[a-z]:|/mnt/[a-z]|/[a-z])?/(?:home|users)/[^/]+)"
# The agent's notes for one conversation, and its scratch files: `~/.gemini/antigravity/brain/1a2b`.
_AGENTS_OWN = rf"{ANY_HOME}/\.gemini/(?:[^/]+/brain/[\w-]+|antigravity[^/]*/scratch)"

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
# `[IO.Path]::Combine($PWD, 'a.txt')`
_COMBINE = re.compile(
    r"""(?i)\(?\[(?:system\.)?io\.path\]::combine\(['"]?([^\s'",]+)['"]?, ?['"]([\w.][\w./-]*)['"]\)\)?"""
)
# `([IO.Path]::GetTempPath())` or `$((Get-Location).Path)`
_FOLDER_BY_CALL = re.compile(
    r"""(?ix) (?:\$?\()?\[(?:system\.)?io\.path\]::(gettemp(?:path|filename))\(\)\)?(?=[/\s,]|$)
    | (?:\$\()?\((get-location)\)\.path\)?(?=[/\s,])"""
)
_FOLDERS_BY_CALL = {"gettemppath": "/tmp", "gettempfilename": "/tmp/new", "get-location": "."}
_RESOLVE_PATH = re.compile(
    r"""(?i)\((?:(?:resolve-path|get-item) ['"]?([^\s'"()-][^\s'"()]*)['"]?|get-location)\)"""
    r"(?:\.path|\.fullname)?"
)
_MKTEMP = re.compile(r"(?:\$\(|`)mktemp ([^()`]*)[)`]")
_NULL = re.compile(r"/dev/(?:null|zero|stdout|stderr|stdin|tty|fd/\d+)|/proc/self/fd/[012]")
_TEMP = re.compile(
    r"(?:(?:/private)?(?:/var)?/tmp|/dev/shm|(?:/private)?/var/folders/[^/]+/[^/]+/t"
    r"|(?:~|[a-z]:/users/[^/]+)/appdata/local/temp|[a-z]:(?:/windows)?/te?mp"
    rf"|(?P<agents>{_AGENTS_OWN}))(?:/|$)"
)


class Place(NamedTuple):
    """`path` and `below` are in lower case with forward slashes, for matching against tables."""

    zone: Zone
    path: str  # As full as is known, with the home folder as `~`.
    below: str = ""  # The part below the workspace or the temporary folder; empty for that folder itself.
    ours: bool = False  # One of agaa-tui's own files, or a folder around them in a temporary place.
    vague: bool = False  # Some of it is only known when the command runs.
    agents: bool = False  # In the agent's own notes or scratch files, whose zone is `temp`.
    absolute: str = ""  # For the disk: in its own case, with forward slashes. Empty if that is not known.


NO_PLACE = Place("unknown", "", vague=True)


def from_file_url(text: str) -> str:
    found = re.match(r"file:(?://(?:localhost)?)?(?:/(?=[a-z](?::|%3a)))?", text, re.I)
    return unquote(text[found.end() :]) if found else text


def tidy(path: str, home: str = "", *, windows: bool = False) -> str:
    """With forward slashes, `~` filled in, and without `.` and `..`. The letters keep their case."""
    path = path.replace("\\", "/").removeprefix("//?/")
    if home and (path == "~" or path.startswith("~/")):
        path = home.replace("\\", "/").rstrip("/") + path[1:]
    if windows:
        if drive := _DRIVE_AS_FOLDER.match(path):
            path = f"{drive[1]}:{path[drive.end() :]}"
        # Windows ignores dots and spaces that end a name.
        path = "/".join(name.rstrip(". ") or name for name in path.split("/"))
    if _DRIVE.match(path):
        return path[:2].upper() + posixpath.normpath("/" + path[2:].lstrip("/")).rstrip("/")
    if path.startswith("~"):
        user, _, rest = path.partition("/")
        return f"{user}/{posixpath.normpath(rest)}".removesuffix("/.")
    return posixpath.normpath(path)


def joined(folder: str | None, path: str) -> str | None:
    """Where `path` leads from `folder`, with its variables left as they are written."""
    return path if re.match(r"[/\\~$%]|\w:", path) else folder and f"{folder}/{path}"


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
    """Tells where paths lie for one request. `others` are further folders of the same workspace."""

    def __init__(self, workspace: str, context: Context, windows: bool, others: Sequence[str] = ()) -> None:
        self.windows = windows
        self.disabled = context.disabled
        self._written_home = context.home
        self._home = self._key(self._tidy(context.home)).rstrip("/") if context.home else ""
        self._workspace = self._root(workspace)
        self._roots = [self._key(root) for root in (self._workspace, *map(self._root, others)) if root]
        self._own = [self._key(self._tidy(folder)) for folder in context.own_folders]
        self._located: dict[tuple[str, str | None, bool, bool], Place] = {}

    def _root(self, folder: str) -> str:
        root = self._tidy(folder).rstrip("/") if folder else ""
        return root if _is_absolute(root) and not _DRIVE.fullmatch(root) else ""

    def _tidy(self, path: str) -> str:
        return tidy(path, self._written_home, windows=self.windows)

    def _key(self, path: str) -> str:
        return path.lower() if self.windows else path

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
        if (key := (text, folder, expands, elsewhere)) not in self._located:
            self._located[key] = self._locate(*key)
        return self._located[key]

    def _locate(self, text: str, folder: str | None, expands: bool, elsewhere: bool) -> Place:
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

    def _classify(self, written: str, relative: bool, vague: bool, elsewhere: bool) -> Place:
        path = self._key(written)
        in_home = _below(path, self._home) if self._home else None
        name = (path if in_home is None else f"~/{in_home}".rstrip("/")).lower()
        if _NULL.fullmatch(path):
            return Place("null", name)
        is_known = _is_absolute(path) and not (vague or elsewhere or path.startswith("~"))
        absolute = written if is_known else ""
        around = [own for own in self._own if _below(path, own) is not None]
        root, below = ("", None) if elsewhere else self._in_workspace(path)
        if below is not None:
            # A workspace that lies in one of our folders is still the agent's to change.
            ours = any(not _below(root, own) for own in around)
            return Place("workspace", name, below.lower(), ours, vague, False, absolute)
        ours = bool(around) or _OUR_USUAL_FOLDERS.search(name) is not None
        temp = None if relative else _TEMP.match(name)
        if temp is None or any(_below(folder, path) for folder in (*self._roots, self._home)):
            return Place("outside", name, "", ours, vague, False, absolute)
        rest = name[temp.end() :]
        ours = ours or (bool(rest) and any(_below(own, path) for own in self._own))
        return Place("temp", name, rest, ours, vague, bool(temp["agents"]), absolute)

    def _in_workspace(self, path: str) -> tuple[str, str | None]:
        """The folder of the workspace that it lies in, and the part below that."""
        for root in self._roots:
            if (below := _below(path, root)) is not None:
                return root, below
        if self._workspace or _is_absolute(path) or _below(path, "..") is not None:
            return "", None
        return "", "" if path == "." else path

    @staticmethod
    def _expand(text: str, expands: bool) -> tuple[str, bool]:
        path = text.replace("\\", "/")
        if "::" in path:
            path = re.sub(r"(?i)^(?:[\w.]+/)?filesystem::", "", path)
        if not expands:
            return path, False
        if "(" in path:
            path = _FOLDER_BY_CALL.sub(lambda call: _FOLDERS_BY_CALL[(call[1] or call[2]).lower()], path)
        if joined := _JOIN_PATH.fullmatch(path) or _COMBINE.fullmatch(path):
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
