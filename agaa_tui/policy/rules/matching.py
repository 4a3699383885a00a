"""Whether a rule's workspace, label, access, path, host or tool is the request's.

Where it cannot be told, a rule that allows does not match, and one that holds does.
"""

import glob
import posixpath
import re
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlsplit

from msgspec.structs import replace

from agaa_tui.masking import MASK, mask_secrets
from agaa_tui.model import Access, Request, Rule
from agaa_tui.model.rule import listed
from agaa_tui.policy.context import Context
from agaa_tui.policy.guard.names import is_rebuildable
from agaa_tui.policy.paths import from_file_url, tidy
from agaa_tui.policy.programs.effects import Effect
from agaa_tui.policy.rules.as_meant import composed
from agaa_tui.policy.scene import on_windows
from agaa_tui.policy.shells.folders import is_rooted, stays_below

_FILE_COUNT = re.compile(r"\d+ files?")
_NO_WORKSPACE = ("", "Antigravity", "Manager", "Launchpad")  # Titles that name no workspace.
# How other tools write a rule for a tool: `mcp(github/*)` and `mcp__github__list_issues`.
OTHER_TOOLS_MCP = re.compile(r"mcp\((.+)\)|mcp__(.+)")


def same_text(one: str, other: str) -> bool:
    return composed(one).casefold().split() == composed(other).casefold().split()


def in_workspace(rule: Rule, request: Request, context: Context) -> bool:
    if rule.workspace is None:
        return True
    if rule.action == "hold" and request.multi_root and not request.workspace:
        return True  # Any folder may be one of those that the window has open.
    place = (request.workspace, request.window, context.home, on_windows(request, context))
    return any(_is_workspace(wanted, rule.action, *place) for wanted in listed(rule.workspace))


@lru_cache(maxsize=1024)
def _is_workspace(written: str, action: str, workspace: str, window: str, home: str, windows: bool) -> bool:
    wanted, folder = (_tidy(path, home, windows or action != "allow") for path in (written, workspace))
    window = composed(window)
    names = (window, posixpath.basename(folder))
    if action == "allow":
        return wanted == folder if is_rooted(wanted) else any(same_text(written, name) for name in names)
    if any(same_text(written, name) or fnmatchcase(name.casefold(), wanted) for name in names if name):
        return True
    if folder:
        pattern = wanted if is_rooted(wanted) else f"*/{wanted}"
        return wanted == folder or fnmatchcase(folder, pattern) or fnmatchcase(f"{folder}/", pattern)
    # Only the window's title is known, and a title can have more in it than the folder's name.
    name = posixpath.basename(wanted)
    in_title = re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", window.casefold())
    if action == "mute":
        return not is_rooted(wanted) and name in window.casefold().split(" - ")
    return bool(window in _NO_WORKSPACE or in_title or fnmatchcase(window.casefold(), name))


def project_of(request: Request, context: Context) -> str | None:
    """The `workspace` of a rule for the request's project, if the request names one."""
    if context.home and request.workspace.startswith((f"{context.home}/", f"{context.home}\\")):
        return "~" + request.workspace.removeprefix(context.home)
    return request.workspace or (None if request.window in _NO_WORKSPACE else request.window)


def has_label(rule: Rule, request: Request) -> bool:
    if rule.label is None or names_label(rule, request.label):
        return True
    roles = ("once",) if rule.action == "allow" else ("once", "wider")
    return any(names_label(rule, choice.text) for choice in request.choices if choice.role in roles)


def names_label(rule: Rule, text: str) -> bool:
    return any(same_text(label, text) for label in listed(rule.label))


def has_access(rule: Rule, request: Request, access: Access | None) -> bool:
    if rule.access is None or access is not None:
        return rule.access in (None, access)
    return rule.action == "hold" and request.kind in ("path", "url", "mcp")


def exact_text(command: str) -> str:
    """A command as an `exact` rule spells it. Only line ends and the space around it do not count."""
    return command.replace("\r\n", "\n").strip(" \t\n")


def is_exact_text(written: str, command: str) -> bool:
    """A rule keeps no secret, so `***` in it stands for whichever secret is in that place."""
    return exact_text(written) == exact_text(command) or (
        MASK in written and exact_text(written) == exact_text(_masked(command))
    )


_masked = lru_cache(maxsize=1)(mask_secrets)


def subjects_of(request: Request) -> list[str]:
    """An edit can be about several files, and a rule must then cover each."""
    return [line.strip() for line in request.subject.splitlines() if line.strip()] or [""]


def has_subject(rule: Rule, subject: str, request: Request, context: Context) -> bool:
    strict = rule.action == "allow"
    if request.kind in ("path", "edit"):
        return any(_has_path(path, rule, subject, request, context) for path in listed(rule.path))
    if request.kind == "url" and rule.command is None:
        return any(has_host(host, subject, strict=strict) for host in listed(rule.host))
    if request.kind == "mcp":
        return any(_has_tool(tool.strip().casefold(), subject, strict=strict) for tool in listed(rule.tool))
    return False


def _has_tool(pattern: str, subject: str, *, strict: bool) -> bool:
    tool = subject.casefold()
    if strict:
        return fnmatchcase(tool, pattern)
    if spelled := OTHER_TOOLS_MCP.fullmatch(pattern):
        pattern = spelled[1] or spelled[2].replace("__", "/")
    return not tool or any(fnmatchcase(name, pattern) for name in (tool, *re.split(r"[\s/]", tool)))


def address_of(subject: str) -> tuple[str, int | None]:
    """The host and port of a URL or a bare host; no host if a browser might read it otherwise."""
    try:
        url = urlsplit(subject if "://" in subject else f"//{subject}")
        if re.search(r"[\s\\]", url.netloc):
            return "", None
        return (url.hostname or "").rstrip("."), url.port or {"http": 80, "https": 443}.get(url.scheme)
    except ValueError:
        return "", None


def host_pattern(url: str, *, with_port: bool) -> str:
    """The `host` of a rule for this URL, or nothing if the URL names none."""
    host, port = address_of(url)
    name = f"[{host}]" if ":" in host else glob.escape(host)
    return f"{name}:{port}" if host and with_port and port not in (None, 80, 443) else name


def has_host(pattern: str, subject: str, *, strict: bool) -> bool:
    host, port = address_of(subject)
    wanted, wanted_port = address_of(pattern.strip().rpartition("://")[2])
    if not host:
        return not strict
    if wanted_port not in (None, port) and (strict or port is not None):
        return False
    return fnmatchcase(host, wanted) or (not strict and host.endswith(f".{wanted}"))


@lru_cache(maxsize=1024)
def _tidy(path: str, home: str, windows: bool) -> str:
    path = tidy(composed(from_file_url(path.strip())), home) if path.strip() else ""
    return path.casefold() if windows else path


def _has_path(written: str, rule: Rule, subject: str, request: Request, context: Context) -> bool:
    strict = rule.action == "allow"
    if not subject or (request.kind == "edit" and _FILE_COUNT.fullmatch(subject)):
        return rule.action == "hold"
    if strict and re.match(r"(?i)file:.*%(?:2e|2f|5c)", subject):  # It may spell `..` by its codes.
        return False
    caseless = on_windows(request, context) or not strict
    pattern, path, workspace = (
        _tidy(text, context.home, caseless) for text in (written, subject, request.workspace)
    )
    if rule.action == "hold" and request.kind == "edit" and "/" not in path and "/" in pattern:
        # The card shows a name without its folder, so the file may lie anywhere.
        last = posixpath.basename(pattern)
        return fnmatchcase(path, last) or not re.search(r"[.*]", last)
    if workspace and not is_rooted(path):
        path = _tidy(f"{workspace}/{path}", "", caseless)
    if not is_rooted(pattern):
        if workspace and f"{path}/".startswith(f"{workspace}/"):
            path = path[len(workspace) + 1 :]
        if strict and not stays_below(path):
            return False
        if not strict or ("/" not in pattern and "*" in pattern):
            pattern = f"**/{pattern}"
    return _globbed(pattern.rstrip("/").split("/"), path.split("/"))


def changes_path(rule: Rule, effect: Effect, request: Request, context: Context) -> bool:
    """Whether a hold rule names the effect's path, or something in the folder or glob that it takes away."""
    place = effect.place
    path = place.absolute or (place.below if place.zone == "workspace" else place.path)
    if not path or place.zone == "null":
        return False
    takes_more = effect.verb != "writes" or effect.target.wildcard
    for written in listed(rule.path):
        if _has_path(written, rule, path, replace(request, kind="path"), context):
            return True
        start = re.sub(r"(?:^|/)[^/]*[*?].*", "", _tidy(written, context.home, True))  # `db` of `db/*.sql`
        ours = _tidy(path, context.home, True) if is_rooted(start) else place.below
        if "**" in ours and not is_rebuildable(ours):  # A search, as by `find`, goes into every folder.
            ours = ours[: ours.index("**") + 2]
        if takes_more and start and ours and _globbed(ours.split("/"), start.split("/"), or_below=True):
            return True
    return False


def _globbed(pattern: list[str], names: list[str], *, or_below: bool = False) -> bool:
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
    return or_below or len(names) in reached or not re.search(r"(?<!\*)\*(?!\*)|\?", pattern[-1])
