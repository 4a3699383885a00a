"""Reads what Antigravity sends to the hook: a tool call, or word that an agent has stopped."""

import os
import re

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.files import text_of
from agaa_tui.hook.client import LARGEST_CALL
from agaa_tui.ide.calls.artifacts import GENERATED, own_folders
from agaa_tui.ide.calls.locations import (
    LONGEST_PATH,
    can_be_a_project,
    full_path,
    is_inside,
    is_really_inside,
)
from agaa_tui.ide.calls.requests import request_for
from agaa_tui.ide.calls.tool_calls import Arguments, ToolCall, as_text, read_json
from agaa_tui.ide.calls.transcripts import started_by
from agaa_tui.model import Activity, Choice, Request
from agaa_tui.text import shorten

LONGEST_NOTE = 500
LONGEST_EXCERPT = 2_000
MOST_FOLDERS = 100
NO_WORKSPACE = "Antigravity"
REJECT = Choice("Reject", "reject", takes_note=True)
BACKGROUND = "background tasks or sub-agents still run"
# By a word of the reason that a Stop gives. Any other reason means that the agent has finished.
_STOPS: tuple[tuple[str, Activity, str], ...] = (
    ("cancel", "stopped", "you stopped it"),
    ("token", "failed", "it reached the token limit"),
    ("max_", "failed", "it reached the step limit"),
    ("halted", "failed", "a step was halted"),
    ("error", "failed", ""),
)


class Message(Struct, frozen=True, kw_only=True):
    """One run of the hook. It has no request if the agent has stopped, or its call touches nothing."""

    conversation: str
    workspace: str = ""
    request: Request | None = None
    activity: Activity = "working"
    note: str = ""
    delegates: bool = False  # The call can start sub-agents.
    parent: str | None = None  # At a stop: the agent that started this one, or "". None if we cannot tell.


def read_message(data: bytes) -> Message | None:
    """None for empty input. What cannot be read becomes a request that is held. It may read the disk."""
    if len(data) > LARGEST_CALL:
        return unreadable(data, f"the call is larger than {LARGEST_CALL // 1_000_000} MB")
    try:
        fields = read_json(text_of(data, "replace").strip() or "{}")
        if fields == {}:
            return None
        if not isinstance(fields, Arguments) or fields.repeated:
            raise ValueError
        is_stop = "terminationReason" in fields or fields.get("hookEventName") == "Stop"
        if is_stop and "toolCall" not in fields:
            return _stop(fields)
        return _call(fields, ToolCall.of(fields.get("toolCall")))
    except RecursionError:
        return unreadable(data, "the call's arguments are nested too deeply to be read")
    except ValueError:
        return unreadable(data, "the hook's input is not a tool call in a form that agaa-tui knows")


def unreadable(data: bytes, why: str) -> Message:
    found = re.search(rb'"conversationId": ?"([\w-]{1,128})"', data)
    request = Request(
        kind="unknown",
        label="Allow",
        subject="A tool call that could not be read",
        doubt=why,
        detail=shorten(data[: LONGEST_EXCERPT + 1].decode(errors="replace"), LONGEST_EXCERPT),
    )
    return _with_request(Message(conversation=found[1].decode() if found else ""), request)


def name_of(workspace: str) -> str:
    return re.split(r"[\\/]", workspace.rstrip("\\/"))[-1][:200] or NO_WORKSPACE


def _with_request(message: Message, request: Request) -> Message:
    request = replace(
        request,
        source="hook",
        window=name_of(request.workspace),
        conversation=message.conversation,
        choices=(Choice(request.label, "once"), REJECT),
        may_hand_back=True,
    )
    return replace(message, request=request)


def _folders(fields: Arguments) -> list[str]:
    paths = fields.get("workspacePaths")
    listed = map(as_text, paths[:MOST_FOLDERS]) if isinstance(paths, list) else ()
    return list(dict.fromkeys(full_path(path) for path in listed if 0 < len(path) <= LONGEST_PATH))


def _about(fields: Arguments, folders: list[str]) -> Message:
    conversation = as_text(fields.get("conversationId"))[:128]
    return Message(conversation=conversation, workspace=next(iter(folders), ""))


def _stop(fields: Arguments) -> Message:
    message = _about(fields, _folders(fields))
    reason, error = as_text(fields.get("terminationReason")).lower(), as_text(fields.get("error")).strip()
    usual: tuple[Activity, str] = ("failed" if error else "done", "")
    activity, note = next(((activity, note) for word, activity, note in _STOPS if word in reason), usual)
    if activity == "done" and fields.get("fullyIdle") is False:
        activity, note = "working", BACKGROUND
    note = shorten(note or error, LONGEST_NOTE)
    return replace(message, activity=activity, note=note, parent=started_by(message.conversation))


def _call(fields: Arguments, call: ToolCall) -> Message:
    folders, cwd = _folders(fields), as_text(fields.get("cwd"))
    # `agy -p` lists no folder.
    folders = folders or list(filter(can_be_a_project, [full_path(cwd or call.text("folder"))]))
    message = _about(fields, folders)
    if call.tool and call.tool.kind in ("passive", "question") and not call.ambiguity():
        asks = call.tool.kind == "question"
        return replace(message, activity="waiting", note=_question(call)) if asks else message
    request = request_for(call, full_path(cwd, message.workspace) or message.workspace)
    delegates = call.tool is not None and call.tool.delegates
    return _with_request(replace(message, delegates=delegates), _in_folders(request, folders))


def _question(call: ToolCall) -> str:
    asked = call.argument("questions")
    first = asked[0] if isinstance(asked, list) and asked else None
    text = as_text(first.by_folded_name.get("question")) if isinstance(first, Arguments) else ""
    return shorten(text, LONGEST_NOTE) or "It has a question."


def _in_folders(request: Request, folders: list[str]) -> Request:
    """Of several open folders, the call belongs to the one that it works in."""
    is_file = request.kind in ("edit", "path") and not request.doubt
    place = os.path.expanduser(request.subject) if is_file else request.folder
    workspace = next((folder for folder in folders if is_inside(place, folder)), next(iter(folders), ""))
    in_workspace = is_file and is_really_inside(place, workspace)
    at_home = is_file and not in_workspace and any(is_really_inside(place, each) for each in own_folders())
    is_own_note = at_home and request.kind == "edit" and GENERATED not in os.path.realpath(place).casefold()
    return replace(
        request,
        workspace=workspace,
        other_folders=tuple(folder for folder in folders if folder != workspace),
        only_looks=request.kind == "path" and (in_workspace or at_home),
        housekeeping=(request.housekeeping or is_own_note) and not request.doubt,
    )
