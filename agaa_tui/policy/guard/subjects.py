"""Requests that are not commands: paths, edits, URLs and MCP tools."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from agaa_tui.masking.secret_files import often_holds_secrets
from agaa_tui.model import Finding, Request
from agaa_tui.policy.guard import names
from agaa_tui.policy.guard.files import Findings, objections, protected, running_unasked
from agaa_tui.policy.line_check import line_in
from agaa_tui.policy.line_effects import placed
from agaa_tui.policy.paths import Places, from_file_url
from agaa_tui.policy.programs.tools import GUESSED, argument_effects, name_effects
from agaa_tui.policy.secrets import METADATA_HOSTS, is_credential_store, is_secret, may_be_secret
from agaa_tui.text import shorten

_ROOTED = re.compile(r"[/\\~]|[a-z]:(?:[/\\]|$)|\.\.?[/\\]|\$\{?[\w:]+\}?[/\\]|%\w+%", re.I)
# Operators, substitutions, quotes, flags, or a second path.
_COMMAND_LINE = re.compile(
    r"""[\n;|<>`"]|&&|\$\(|\s--?[a-z]|\s[/\\~$]|\s\.\.?(?:[/\\]|$)|\s[a-z]+:[/\\]""", re.I
)
_BRACES = re.compile(r"\{([^{}]{0,200})\}")  # `*.{ts,pem}`
_HOST = re.compile(r"(?:\*\.)?[\w-]+(?:\.[\w-]+)*\.?|[\da-f:]+")
_TOOL = re.compile(r"[\w@][\w.@:-]*(?: ?/ ?[\w.@:*-]+)*|[\w.-]+(?: [A-Z][\w.-]*){1,3}/[\w.-]+")


def inspect_subject(request: Request, places: Places) -> Iterable[Finding]:
    subject = request.subject.strip()
    if request.kind == "edit":
        findings = [finding for name in subject.splitlines() for finding in _edit(name.strip(), places)]
    elif request.kind not in ("path", "url", "mcp"):
        return ()
    elif not subject:
        return [Finding("unreadable", "the card does not show what it asks about")]
    elif request.kind == "path":
        findings = [*_path(subject, places, reads=request.access == "read"), *_picked(request.arguments)]
    elif request.kind == "url":
        findings = list(_url(subject, places))
    else:
        findings = list(_tool(subject, request.arguments, places))
    whole = (0, len(request.subject))
    return [
        Finding(finding.check, finding.reason, _span(request.subject, finding) or whole)
        for finding in dict.fromkeys(findings)
    ]


def _span(subject: str, finding: Finding) -> tuple[int, int] | None:
    """The line that the reason names, in a list of edited files."""
    for line in re.finditer(r"[^\r\n]+", subject):
        if f" {shorten(line[0].strip(), 80)}," in finding.reason:
            return line.span()
    return None


def _misshapen(claim: str) -> Finding:
    return Finding("subject-shape", f"the card asks about {claim}, but its text does not look like one")


def _is_bare_command(text: str, places: Places) -> bool:
    """Whether it is one word, and the name of a program that does harm without any argument."""
    found = line_in(text, places).findings if re.fullmatch(r"[\w-]{1,40}", text) else ()
    return any(finding.check in ("system", "disk", "privilege") for finding in found)


def _is_path(text: str) -> bool:
    if _COMMAND_LINE.search(text) or "://" in text:
        return False
    first, *others = text.split()
    if not others:
        return True
    # A name can have spaces; a program followed by its arguments has them too.
    runs_program = re.search(r"(?:^|[/\\])s?bin[/\\][^/\\]+$|\.(?:exe|sh|bat|cmd|ps1)$", first, re.I)
    return not runs_program and bool(_ROOTED.match(first) or re.search(r"[/\\]", first))


def _path(subject: str, places: Places, *, reads: bool = False) -> Findings:
    text = from_file_url(subject)
    if not _is_path(text) or _is_bare_command(text, places):
        yield _misshapen("a path")
    shown, place = shorten(subject, 80), places.locate(text)
    for finding in protected("opens", shown, place):
        guards_changes = finding.check in ("own-config", "git-folder")
        if not (reads and guards_changes) or (place.ours and names.may_hold_our_token(place.path)):
            yield finding
    yield from () if reads else running_unasked("opens", shown, place)
    if is_secret(place.path):
        yield Finding("secrets", f"opens {shown}, which may hold keys or passwords")
    if place.zone == "unknown":
        yield Finding("unreadable", f"opens {shown}, whose place depends on a variable")
    if place.zone != "outside":
        return
    if names.is_whole_home_or_drive(place.path) or re.fullmatch(r"\.\.(?:/\.\.)+", place.path):
        yield Finding("sensitive-path", f"opens {shown}, a whole home folder or drive")
    elif names.is_system(place.path):
        yield Finding("sensitive-path", f"opens {shown}, which belongs to the system")
    elif names.holds_all_settings(place.path):
        yield Finding("sensitive-path", f"opens {shown}, where programs keep their settings and logins")


def _picked(arguments: str) -> Findings:
    """The globs that narrow a search. One that picks out secrets prints their lines."""
    for effect in argument_effects("search", arguments):
        if effect.check:
            yield Finding(effect.check, f"in the tool's arguments: {effect.says}")
        glob = "" if effect.target.text.startswith("!") else effect.target.text
        found = _BRACES.search(glob)
        for name in [glob.replace(found[0], each) for each in found[1].split(",")] if found else [glob]:
            if may_be_secret(name) and not often_holds_secrets(name.lower()):
                yield Finding("secrets", f"searches {shorten(name, 80)}, which may hold keys or passwords")


def _edit(name: str, places: Places) -> Findings:
    """A card often shows a base name alone, which counts as inside."""
    shown, place = shorten(name, 80), places.locate(from_file_url(name), expands=name.startswith(("$", "%")))
    yield from protected("edits", shown, place)
    yield from running_unasked("edits", shown, place)
    if is_credential_store(place.path):
        yield Finding("secrets", f"edits {shown}, which holds keys or logins")
    elif "/" not in place.below and names.is_start_up_file(place.below):
        yield Finding("sensitive-path", f"edits {shown}, which may be loaded whenever a shell starts")
    elif place.zone == "outside" and names.is_system(place.path):
        yield Finding("sensitive-path", f"edits {shown}, which belongs to the system")
    elif place.zone == "outside" and places.knows_workspace:
        yield Finding("write-outside", f"edits {shown}, which is outside the workspace")


def _url(subject: str, places: Places) -> Findings:
    if subject.lower().startswith("file:"):
        yield from _path(subject, places)
        return
    if subject == "about:blank":
        return
    try:
        url = urlsplit(subject if "://" in subject else "//" + subject)
        host, _ = url.hostname or "", url.port
    except ValueError:
        yield _misshapen("a URL")
        return
    if (
        re.search(r"[\s`<>\\]|\$[({]|&&", subject)
        or url.scheme not in ("", "http", "https", "ws", "wss")
        or not _HOST.fullmatch(host)
        or re.fullmatch(r"(?!localhost$)[\w-]+", subject, re.I)  # A lone word is as likely a program.
    ):
        yield _misshapen("a URL")
    elif url.password:
        yield Finding("secrets", f"sends a password to {shorten(host, 80)}")
    elif host in METADATA_HOSTS:
        yield Finding("secrets", f"opens {host}, which hands out a cloud machine's credentials")


def _tool(tool: str, arguments: str, places: Places) -> Findings:
    if not _TOOL.fullmatch(tool) or _is_bare_command(tool, places) or tool.endswith(".sh"):
        yield _misshapen("a tool")
    yield from (Finding(effect.check, effect.says) for effect in name_effects(tool))
    for effect in argument_effects(tool, arguments):
        found: Iterable[Finding] = objections(placed(effect, places), places)
        if effect.verb == "evaluates":
            found = line_in(effect.target.text, places, "bash" if effect.language else None).findings
        for finding in found:
            if not (effect.tag == GUESSED and finding.check == "unreadable"):
                yield Finding(finding.check, f"in the tool's arguments: {finding.reason}")
