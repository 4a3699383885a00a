"""Turns a tool call of the agent, from the hook or a transcript, into the request that it stands for."""

import json
import re
import shlex
from pathlib import Path

from msgspec.structs import replace

from agaa_tui.ide.calls.edits import diff_of, overwrites
from agaa_tui.ide.calls.locations import full_path
from agaa_tui.ide.calls.tool_calls import ToolCall, as_json, as_text, known_tools
from agaa_tui.model import Request
from agaa_tui.text import shorten

LONGEST_SUMMARY = 500
LONGEST_TEXT = 200_000  # Characters. The guard reads no more, and to mask or draw more takes seconds.


def request_for(call: ToolCall, folder: str = "") -> Request:
    """What the call asks for, without choices. `folder` is where the agent works, if that is known.

    It may read the file that an edit changes, so it does not belong on an event loop.
    """
    request = _request(call, folder)
    if doubt := call.ambiguity():
        subject = request.subject or call.name
        request = replace(request, subject=subject, doubt=doubt, arguments=as_json(call.args))
    captions = (as_text(call.value(name)) for name in (*known_tools().captions, *known_tools().summaries))
    return _bounded(replace(request, summary=shorten(next(filter(None, captions), ""), LONGEST_SUMMARY)))


def _bounded(request: Request) -> Request:
    texts = {name: getattr(request, name) for name in ("subject", "folder", "arguments")}
    if max(map(len, (*texts.values(), *request.causes))) <= LONGEST_TEXT:
        return request
    doubt = f"the call's text is longer than {LONGEST_TEXT:,} characters, and is cut there"
    cut = {name: shorten(text, LONGEST_TEXT) for name, text in texts.items()}
    return replace(request, causes=(), doubt=doubt, **cut)


def _request(call: ToolCall, folder: str) -> Request:
    subject = call.text("subject")
    match call.tool.kind if call.tool else None:
        case None:
            return replace(_tool(call), unrecognised=f"agaa-tui does not know the tool {call.name}")
        case "command":
            return _command(call, subject.strip(), folder)
        case "workflow":
            return _workflow(call, folder)
        case "edit":
            return _edit(call, full_path(subject, folder))
        case "path":
            return _read(call, full_path(subject, folder))
        case "url":
            return Request(kind="url", label="Allow", subject=subject.strip(), access="read")
        case "tool":
            return _tool(call)
        case "housekeeping":
            return replace(_tool(call), housekeeping=True)
        case _:
            return _for_a_person(call)


def _command(call: ToolCall, command: str, folder: str) -> Request:
    outside = call.is_set("leaves_sandbox")
    return Request(
        kind="permission" if outside else "command",
        label="Run",
        subject=command,
        outside_sandbox=outside,
        folder=full_path(call.text("folder"), folder) or folder,
    )


def _workflow(call: ToolCall, folder: str) -> Request:
    script, file = call.text("script"), full_path(call.text("script_file"), folder)
    is_inline = bool(script.strip() or not file)
    return Request(
        kind="command",
        label="Run",
        heading="Run this workflow script?",
        subject=script if is_inline else f"python {_quoted(file)}",
        is_python=is_inline,
        folder=folder,
    )


def _quoted(word: str) -> str:
    """In double quotes where bash, PowerShell and cmd all read those alike."""
    return shlex.quote(word) if re.search(r'["$`%]|\\\\|\\$', word) else f'"{word}"'


def _edit(call: ToolCall, path: str) -> Request:
    has_diff = call.takes("content") or call.takes("old_text")
    scripts = [f"-e {_quoted(as_json(each))}" for each in _listed(call.argument("sed_scripts"))]
    return Request(
        kind="edit",
        label="Accept",
        subject=path,
        overwrites=overwrites(call),
        diff=diff_of(call, path) if has_diff else "",
        arguments="" if has_diff else _own_arguments(call),
        # A sed script can write other files and run commands.
        causes=(" ".join(("sed", *scripts)),) if scripts else (),
        doubt=_doubt_about(path),
    )


def _read(call: ToolCall, path: str) -> Request:
    includes = _listed(call.argument("includes"))
    return Request(
        kind="path",
        label="Allow",
        subject=path,
        access="read",
        arguments=as_json({"Files": includes}) if includes else "",
        doubt=_doubt_about(path),
    )


def _doubt_about(path: str) -> str:
    return "its path contains a line break" if path and path.splitlines() != [path] else ""


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value] if value else []


def _for_a_person(call: ToolCall) -> Request:
    typed = call.text("typed")
    return Request(
        kind="permission",
        label="Allow",
        subject=typed if typed.strip() else call.name,
        heading="Send this input to a running command?" if call.takes("typed") else "",
        is_typed=bool(typed.strip()),
        causes=(typed,) if typed.strip() else (),  # The running command may be a shell.
        arguments=_own_arguments(call),
    )


def _tool(call: ToolCall) -> Request:
    name = call.text("subject") or _server_and_tool(call.name)
    return Request(
        kind="mcp",
        label="Allow",
        subject="/".join(filter(None, (call.text("server"), name))),
        arguments=as_json(call.argument("passed_on")) if call.takes("passed_on") else _own_arguments(call),
    )


def _own_arguments(call: ToolCall) -> str:
    return as_json({name: value for name, value in call.args.items() if name not in known_tools().captions})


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
