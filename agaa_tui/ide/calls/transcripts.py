"""Reads the calls in the last record of a transcript. While a card waits, its call is in that record."""

import os
import re
from typing import BinaryIO

from agaa_tui.files import text_of
from agaa_tui.ide.calls.artifacts import GENERATED, ConversationFile, newest_file
from agaa_tui.ide.calls.requests import request_for
from agaa_tui.ide.calls.tool_calls import ToolCall, read_json
from agaa_tui.model import Request

# Not transcript.jsonl beside it, which cuts long arguments.
TRANSCRIPT = os.path.join(GENERATED, "logs", "transcript_full.jsonl")
USUAL_RECORD, LARGEST_RECORD = 32_000, 2_000_000  # Bytes.
MOST_CALLS = 100
# A sub-agent's first record: {"source":"SYSTEM",…,"content":"…[Message] timestamp=… sender=<id> priority=…
_FIRST_MESSAGE = re.compile(rb'"source": ?"SYSTEM".*? sender=([\w-]+)')


def transcript_of(conversation_id: str) -> ConversationFile | None:
    return newest_file(conversation_id, TRANSCRIPT)


def last_calls(file: ConversationFile) -> tuple[Request, ...]:
    """Empty if the file is half written or strange. This blocks for as long as the disk takes."""
    try:
        with file.open() as stream:
            record = read_json(text_of(_last_line(stream)))
        calls = record.get("tool_calls") if isinstance(record, dict) else None
        if not isinstance(calls, list) or len(calls) > MOST_CALLS:
            return ()
        return tuple(request_for(ToolCall.of(call)) for call in calls)
    except (OSError, ValueError, RecursionError):
        return ()


def _last_line(stream: BinaryIO) -> bytes:
    size = stream.seek(0, os.SEEK_END)
    for length in (USUAL_RECORD, LARGEST_RECORD):
        start = stream.seek(max(0, size - length))
        _, line_break, line = stream.read(length).rstrip().rpartition(b"\n")
        if line_break or start == 0:
            return line
    return b""


def started_by(conversation_id: str) -> str | None:
    """The agent that started this one, or "" if the user did. None without a transcript."""
    if (file := transcript_of(conversation_id)) is None:
        return None
    try:
        with file.open() as stream:
            found = _FIRST_MESSAGE.search(stream.readline(1000))
    except OSError:
        return None
    return found[1].decode() if found else ""
