"""Whether a rule's workspace, label, path, host or tool is the request's.

Where it cannot be told, a rule that allows does not match, and one that holds does.
"""

import posixpath
import re
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from agaa_tui.model import Request, Rule
from agaa_tui.policy.context import Context
from agaa_tui.policy.scene import on_windows
from agaa_tui.policy.shells.folders import is_rooted, stays_below

_FILE_COUNT = re.compile(r"\d+ files?")


def same_text(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def in_workspace(rule: Rule, request: Request, context: Context) -> bool:
    if rule.workspace is None:
        return True
    windows = on_windows(request, context)
    wanted, folder = (_tidy(path, context, windows) for path in (rule.workspace, request.workspace))
    if not is_rooted(wanted):
        return any(same_text(rule.workspace, name) for name in (request.window, posixpath.basename(folder)))
    if request.workspace:
        return wanted == folder or (rule.action == "hold" and wanted.casefold() == folder.casefold())
    return rule.action == "hold" and same_text(posixpath.basename(wanted), request.window)


def has_label(rule: Rule, request: Request) -> bool:
    if rule.label is None or same_text(rule.label, request.label):
        return True
    roles = ("once",) if rule.action == "allow" else ("once", "wider")
    return any(same_text(rule.label, choice.text) for choice in request.choices if choice.role in roles)


def subjects_of(request: Request) -> list[str]:
    """An edit can be about several files, and a rule must then cover each."""
    return [line.strip() for line in request.subject.splitlines() if line.strip()] or [""]


def has_subject(rule: Rule, subject: str, request: Request, context: Context) -> bool:
    if rule.path is not None:
        return request.kind in ("path", "edit") and _has_path(rule.path, rule, subject, request, context)
    if rule.host is not None:
        return request.kind == "url" and _has_host(rule.host, subject, strict=rule.action == "allow")
    if rule.tool is not None:
        tool, pattern = subject.casefold(), rule.tool.strip().casefold()
        if request.kind != "mcp" or rule.action == "allow":
            return request.kind == "mcp" and fnmatchcase(tool, pattern)
        return any(fnmatchcase(name, pattern) for name in (tool, *re.split(r"[\s/]", tool)))
    return False


def address_of(subject: str) -> tuple[str, int | None]:
    """The host and port of a URL or a bare host; no host if a browser might read it otherwise."""
    try:
        url = urlsplit(subject if "://" in subject else f"//{subject}")
        if re.search(r"[\s\\]", url.netloc):
            return "", None
        return (url.hostname or "").rstrip("."), url.port or {"http": 80, "https": 443}.get(url.scheme)
    except ValueError:
        return "", None


def _has_host(pattern: str, subject: str, *, strict: bool) -> bool:
    host, port = address_of(subject)
    wanted, wanted_port = address_of(pattern.strip().rpartition("://")[2])
    if not host:
        return not strict
    if wanted_port not in (None, port) and (strict or port is not None):
        return False
    return fnmatchcase(host, wanted) or (not strict and host.endswith(f".{wanted}"))


def _tidy(path: str, context: Context, windows: bool) -> str:
    path = path.strip().replace("\\", "/")
    if context.home and (path == "~" or path.startswith("~/")):
        path = context.home.replace("\\", "/") + path[1:]
    path = posixpath.normpath(path) if path else ""
    return path.casefold() if windows else path


def _has_path(glob: str, rule: Rule, subject: str, request: Request, context: Context) -> bool:
    strict = rule.action == "allow"
    if not subject or (request.kind == "edit" and _FILE_COUNT.fullmatch(subject)):
        return rule.action == "hold"
    caseless = on_windows(request, context) or not strict
    pattern, path, workspace = (_tidy(text, context, caseless) for text in (glob, subject, request.workspace))
    if rule.action == "hold" and request.kind == "edit" and "/" not in path and "/" in pattern:
        # The card shows a name without its folder, so the file may lie anywhere.
        last = posixpath.basename(pattern)
        return fnmatchcase(path, last) or not re.search(r"[.*]", last)
    if workspace and not is_rooted(path):
        path = posixpath.normpath(f"{workspace}/{path}")
    if not is_rooted(pattern):
        if workspace and f"{path}/".startswith(f"{workspace}/"):
            path = path[len(workspace) + 1 :]
        if strict and not stays_below(path):
            return False
        if not strict or ("/" not in pattern and "*" in pattern):
            pattern = f"**/{pattern}"
    return _globbed(pattern.rstrip("/").split("/"), path.split("/"))


def _globbed(pattern: list[str], names: list[str]) -> bool:
    """`*` stays within a name, `**` spans folders, and a folder stands for all that is in it."""
    reached = {0}
    for piece in pattern:
        if piece == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {
                at + 1
                for at in reached
                if at < len(names) and (names[at] == piece or fnmatchcase(names[at], piece))
            }
        if not reached:
            return False
    return len(names) in reached or not re.search(r"(?<!\*)\*(?!\*)|\?", pattern[-1])
