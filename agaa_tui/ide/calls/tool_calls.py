"""Turns a tool call of the agent, from the hook or a transcript, into the request that it stands for."""

import functools
import json
import ntpath
import os
import posixpath
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.ide.calls.diffs import unified_diff
from agaa_tui.model import Request
from agaa_tui.text import shorten

LONGEST_SUMMARY = 500
_WINDOWS_PATH = re.compile(r"[A-Za-z]:|\\\\")


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of tool_calls.toml, which explains the fields."""

    names: tuple[str, ...]
    kind: Literal["command", "edit", "path", "url", "mcp", "permission", "passive"]
    subject: tuple[str, ...] = ()
    when: tuple[str, tuple[str, ...]] | None = None
    heading: str = ""
    may_run: bool = False


class Tools(Struct, frozen=True, forbid_unknown_fields=True):
    mcp_prefix: str
    arguments: dict[str, tuple[str, ...]]
    tools: tuple[Tool, ...]


@functools.cache
def known_tools() -> Tools:
    return msgspec.convert(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")), Tools)


class ToolCall(Struct, frozen=True):
    """A call as Antigravity writes it. Its arguments come from the model, and can be anything."""

    name: str
    args: dict[str, Any] | None = None

    @property
    def tool(self) -> Tool | None:
        """None for a tool that we do not know."""
        for tool in known_tools().tools:
            if self.name in tool.names and (tool.when is None or self.value(tool.when[:1]) in tool.when[1]):
                return tool
        return Tool((self.name,), "mcp") if self.name.startswith(known_tools().mcp_prefix) else None

    def value(self, names: Iterable[str]) -> Any:
        return next((self.args[name] for name in names if self.args and name in self.args), None)

    def argument(self, meaning: str) -> Any:
        return self.value(known_tools().arguments[meaning])

    def text(self, meaning: str) -> str:
        return as_text(self.argument(meaning))


def as_text(value: object) -> str:
    """Empty for what is not a string. JSON can hold half a surrogate pair, which nothing could store."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def full_path(path: str, folder: str = "") -> str:
    """A path or a file URL as a path, starting from `folder` if it is relative."""
    if url := re.match(r"file://(?:localhost)?(?:/(?=[a-z](?::|%3a)))?", path, re.I):
        return unquote(path[url.end() :])
    if not path or not folder or path.startswith(("/", "\\", "~")) or _WINDOWS_PATH.match(path):
        return path
    system = ntpath if _WINDOWS_PATH.match(folder) else posixpath
    return str(system.normpath(system.join(folder, path)))


def is_inside(path: str, folder: str) -> bool:
    """From the text alone. Windows paths match with either slash and in any case."""
    system = ntpath if _WINDOWS_PATH.match(folder) else posixpath
    inner, outer = (system.normcase(system.normpath(each)).rstrip(system.sep) for each in (path, folder))
    return bool(path and folder) and (inner + system.sep).startswith(outer + system.sep)


def is_really_inside(path: str, folder: str) -> bool:
    """Also after following links, where the folder is on this machine."""
    if not is_inside(path, folder) or "\0" in path + folder:
        return False
    return not os.path.isabs(folder) or is_inside(os.path.realpath(path), os.path.realpath(folder))


def request_for(call: ToolCall, folder: str = "") -> Request:
    """What the call asks for, without choices. `folder` is where the agent works, if that is known."""
    tool = call.tool
    if tool is None:
        return _for_a_person(call, f"agaa-tui does not know the tool {_name(call)}")
    subject = as_text(call.value(tool.subject))
    if tool.kind in ("permission", "passive"):
        request = Request(
            kind="permission",
            label="Allow",
            subject=subject or _name(call),
            heading=tool.heading,
            causes=(subject,) if tool.may_run and subject.strip() else (),
            arguments=_as_json(call.args),
        )
    elif tool.subject and not subject.strip():
        return _for_a_person(call, f"the call of {_name(call)} lacks the arguments that agaa-tui knows")
    elif tool.kind == "command":
        request = _command(call, subject.strip(), folder)
    elif tool.kind == "mcp":
        request = _mcp_tool(call, subject)
    elif tool.kind == "url":
        request = Request(kind="url", label="Allow", subject=subject.strip(), access="read")
    else:
        path = full_path(subject, folder)
        doubt = "its path contains a line break" if path.splitlines() != [path] else ""
        request = Request(kind="path", label="Allow", subject=path, access="read", doubt=doubt)
        if tool.kind == "edit":
            request = Request(
                kind="edit", label="Accept", subject=path, diff=diff_of(call, path), doubt=doubt
            )
    return replace(request, summary=shorten(call.text("summary"), LONGEST_SUMMARY))


def _name(call: ToolCall) -> str:
    return shorten(as_text(call.name), 200)


def _for_a_person(call: ToolCall, why: str) -> Request:
    # A tool may only have been renamed, so the guard still reads a command among its arguments.
    command = call.text("command")
    return Request(
        kind="unknown",
        label="Allow",
        subject=_name(call),
        unrecognised=why,
        causes=(command,) if command.strip() else (),
        summary=shorten(call.text("summary"), LONGEST_SUMMARY),
        arguments=_as_json(call.args),
    )


def _command(call: ToolCall, command: str, folder: str) -> Request:
    outside = call.argument("leaves_sandbox") not in (None, False, "false", "")
    return Request(
        kind="permission" if outside else "command",
        label="Run",
        subject=command,
        outside_sandbox=outside,
        folder=full_path(call.text("folder"), folder) or folder,
    )


def _mcp_tool(call: ToolCall, tool_name: str) -> Request:
    if tool_name:
        subject = "/".join(filter(None, (call.text("mcp_server"), tool_name)))
        arguments = call.argument("mcp_arguments")
    else:
        subject = _server_and_tool(_name(call))
        own = known_tools().arguments["captions"]
        arguments = {name: value for name, value in (call.args or {}).items() if name not in own}
    return Request(kind="mcp", label="Allow", subject=subject, arguments=_as_json(arguments))


def _server_and_tool(name: str) -> str:
    """`mcp_my_db_query` as `my_db/query`. Only the user's list of servers tells where the server ends."""
    rest = name.removeprefix(known_tools().mcp_prefix)
    if rest == name:
        return name
    for server in sorted(_mcp_servers(), key=len, reverse=True):
        if rest.replace("-", "_").startswith(server.replace("-", "_") + "_"):
            return f"{server}/{rest[len(server) + 1 :]}"
    return rest.replace("_", "/", 1)


def _mcp_servers() -> list[str]:
    try:
        config = json.loads((Path.home() / ".gemini" / "config" / "mcp_config.json").read_bytes())
        return [as_text(server) for server in config["mcpServers"]]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def _as_json(arguments: object) -> str:
    if not arguments:
        return ""
    # Some builds pass an MCP tool's arguments as a string of JSON.
    return as_text(arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False))


def diff_of(call: ToolCall, path: str, current_text: str = "") -> str:
    """The edit as a diff. `current_text` is what a call that writes the whole file would replace."""
    if call.argument("content") is not None:
        return unified_diff(path, [("" if call.argument("appends") else current_text, call.text("content"))])
    chunks = call.argument("chunks")
    parts = (
        [ToolCall("", each) for each in chunks if isinstance(each, dict)] if type(chunks) is list else [call]
    )
    return unified_diff(path, [(part.text("old_text"), part.text("new_text")) for part in parts])
