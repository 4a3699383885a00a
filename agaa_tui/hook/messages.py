"""Reads what Antigravity sends to the hook: a tool call, or word that an agent has stopped."""

import json
import os
import re
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.hook.client import LARGEST_CALL
from agaa_tui.ide.calls.diffs import LONGEST_DIFF
from agaa_tui.ide.calls.tool_calls import (
    ToolCall,
    as_text,
    diff_of,
    full_path,
    is_inside,
    is_really_inside,
    request_for,
)
from agaa_tui.model import Activity, Request
from agaa_tui.text import shorten

LONGEST_NOTE = 500
LONGEST_EXCERPT = 2_000


class Message(Struct, frozen=True, kw_only=True):
    """One run of the hook. It has no request if the agent has stopped, or its call touches nothing."""

    conversation: str
    workspace: str = ""
    request: Request | None = None
    only_looks: bool = False  # A known tool that reads inside the workspace.
    unknown_tool: str = ""
    activity: Activity = "working"
    note: str = ""


def read_message(data: bytes) -> Message:
    """Input that cannot be read becomes a request that only a person can answer."""
    if len(data) > LARGEST_CALL:
        return unreadable(data, f"the call is larger than {LARGEST_CALL // 1_000_000} MB")
    try:
        fields = json.loads(data.decode("utf-8-sig", errors="replace"))
        if not isinstance(fields, dict):
            raise ValueError
        if "toolCall" not in fields and (
            "terminationReason" in fields or fields.get("hookEventName") == "Stop"
        ):
            return _stop(fields)
        return _call(fields, msgspec.convert(fields.get("toolCall"), ToolCall))
    except (ValueError, RecursionError, msgspec.ValidationError):
        return unreadable(data, "the hook's input is not a tool call in a form that agaa-tui knows")


def unreadable(data: bytes, why: str) -> Message:
    conversation = re.search(rb'"conversationId": ?"([\w-]{1,128})"', data)
    request = Request(
        kind="unknown",
        label="Allow",
        subject="A tool call that could not be read",
        unrecognised=why,
        detail=shorten(data[: LONGEST_EXCERPT + 1].decode(errors="replace"), LONGEST_EXCERPT),
    )
    return Message(conversation=conversation[1].decode() if conversation else "", request=request)


def _conversation(fields: dict[str, Any]) -> str:
    return as_text(fields.get("conversationId"))[:128]


def _workspaces(fields: dict[str, Any]) -> list[str]:
    paths = fields.get("workspacePaths")
    return [full_path(path) for path in map(as_text, paths) if path] if isinstance(paths, list) else []


def _stop(fields: dict[str, Any]) -> Message:
    reason, error = as_text(fields.get("terminationReason")).lower(), as_text(fields.get("error")).strip()
    activity: Activity = "failed"
    if error or "error" in reason:
        note = error
    elif "exceeded" in reason:
        note = reason.replace("_", " ")
    else:
        activity, note = "done", "background tasks still run" if fields.get("fullyIdle") is False else ""
    return Message(
        conversation=_conversation(fields),
        workspace=next(iter(_workspaces(fields)), ""),
        activity=activity,
        note=shorten(note, LONGEST_NOTE),
    )


def _call(fields: dict[str, Any], call: ToolCall) -> Message:
    workspaces = _workspaces(fields)
    first = next(iter(workspaces), "")
    message = Message(conversation=_conversation(fields), workspace=first)
    if call.tool and call.tool.kind == "passive":
        return message
    request = request_for(call, full_path(as_text(fields.get("cwd")), first) or first)
    # Of several open folders, the call belongs to the one that it works in.
    place = request.subject if request.kind in ("edit", "path") else request.folder
    workspace = next((folder for folder in workspaces if is_inside(place, folder)), first)
    inside = request.kind in ("edit", "path") and is_really_inside(place, workspace)
    if request.kind == "edit" and inside and (text := _current_text(place)):
        request = replace(request, diff=diff_of(call, place, text))
    return replace(
        message,
        request=replace(request, workspace=workspace),
        only_looks=request.kind == "path" and inside,
        unknown_tool="" if call.tool else request.subject,
    )


def _current_text(path: str) -> str:
    """So that the diff of a file that is written anew shows what would be lost."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(2 * LONGEST_DIFF)
    except OSError:
        return ""
