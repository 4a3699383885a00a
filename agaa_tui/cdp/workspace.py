"""Which workspace a window has open, according to a frame's URL or to the IDE's own configuration."""

import re
from collections.abc import Sequence
from urllib.parse import SplitResult, parse_qs, unquote

import msgspec
from msgspec import Struct

# Runs in the page's own world, where the IDE's preload script puts `vscode`. The rest of the configuration
# holds the user's environment, so only these texts are taken. Null means that nothing is known yet.
READ_CONFIGURATION = """() => {
  const configuration = window.vscode?.context?.configuration?.();
  if (!configuration) return null;
  const text = (value) => (typeof value === "string" && value.length < 5000 ? value : "");
  const { uri, configPath } = configuration.workspace ?? {};
  const { scheme, authority, path } = uri ?? configPath ?? {};
  return {
    scheme: text(scheme),
    authority: text(authority),
    path: text(path),
    multi_root: !uri,
    remote_authority: text(configuration.remoteAuthority),
  };
}"""
_WORKSPACE_FILE = ".code-workspace"


class Workspace(Struct, frozen=True):
    """What is known of a workspace; the rest is empty. A multi-root workspace has a name and no folder."""

    name: str = ""
    folder: str = ""
    remote: str = ""  # Such as `wsl` or `ssh-remote`.
    multi_root: bool = False

    def completed_by(self, other: "Workspace") -> "Workspace":
        name, folder = self.name or other.name, self.folder or other.folder
        return Workspace(name, folder, self.remote or other.remote, self.multi_root or other.multi_root)


class _Configuration(Struct):
    scheme: str
    authority: str
    path: str
    multi_root: bool
    remote_authority: str


def workspace_in_configuration(reply: object) -> Workspace:
    """From the result of READ_CONFIGURATION. Raises `msgspec.ValidationError` if the page changed that."""
    told = msgspec.convert(reply, _Configuration)
    located = _at(told.scheme, told.authority, told.path, multi_root=told.multi_root)
    return located.completed_by(Workspace(remote=_kind_of_remote(told.remote_authority)))


def workspace_in_urls(chain: Sequence[SplitResult]) -> Workspace:
    """From the query of a nested panel, or of a workbench that is served to a browser."""
    query = {name: values[0] for url in chain for name, values in parse_qs(url.query).items()}
    folder = query.get("workspaceUri") or query.get("folder", "")
    multi_root = not folder or folder.endswith(_WORKSPACE_FILE)
    located = workspace_at(folder or query.get("workspace", ""), multi_root=multi_root)
    remote = query.get("remoteKind", "")
    return Workspace(remote="" if remote in ("local", "none") else remote).completed_by(located)


def workspace_at(address: str, *, multi_root: bool = False) -> Workspace:
    """From a path, or a URI such as `vscode-remote://wsl+Ubuntu/home/me/shop`."""
    if uri := re.fullmatch(r"([\w-]{2,})://([^/]*)(/.*)", address):
        return _at(uri[1], unquote(uri[2]), unquote(uri[3]), multi_root=multi_root)
    return _at("file", "", address, multi_root=multi_root)


def _at(scheme: str, authority: str, path: str, *, multi_root: bool) -> Workspace:
    remote = "" if scheme == "file" else _kind_of_remote(authority)
    name = re.split(r"[\\/]", path.rstrip("\\/"))[-1]
    if multi_root:
        # The file can lie anywhere, even in the home folder, so its place says nothing about the folders.
        saved = name.endswith(_WORKSPACE_FILE)
        return Workspace(name.removesuffix(_WORKSPACE_FILE) if saved else "", "", remote, bool(path))
    if scheme == "file" and authority:
        path = f"//{authority}{path}"
    elif re.match(r"/[A-Za-z]:", path):
        path = path[1:].replace("/", "\\")
    return Workspace(name, path, remote)


def _kind_of_remote(authority: str) -> str:
    """`wsl` from `wsl+Ubuntu`. What follows the plus can name a user or hold a container's settings."""
    return unquote(authority).partition("+")[0]
