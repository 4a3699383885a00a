"""Reads the calls in the last record of a transcript. While a card waits, its call is in that record."""

import json
import os
from typing import BinaryIO

import msgspec
from msgspec import Struct

from agaa_tui.ide.calls.artifacts import ConversationFile, newest_file
from agaa_tui.ide.calls.tool_calls import ToolCall, request_for
from agaa_tui.model import Request

# Not transcript.jsonl beside it, which cuts long arguments.
TRANSCRIPT = os.path.join(".system_generated", "logs", "transcript_full.jsonl")
USUAL_RECORD, LARGEST_RECORD = 32_000, 2_000_000  # Bytes.
MOST_CALLS = 100


class Record(Struct, frozen=True):
    tool_calls: tuple[ToolCall, ...] = ()


class Transcript:
    """One conversation's transcript, which is read again only when it has changed."""

    def __init__(self, conversation_id: str) -> None:
        self.conversation_id = conversation_id
        self._file: ConversationFile | None = None
        self._calls: tuple[Request, ...] = ()

    def last_calls(self) -> tuple[Request, ...]:
        """Empty if the file is missing, half written or strange."""
        file = newest_file(self.conversation_id, TRANSCRIPT)
        if file != self._file:
            self._file, self._calls = file, _read_calls(file) if file else ()
        return self._calls


def _read_calls(file: ConversationFile) -> tuple[Request, ...]:
    try:
        with file.open() as stream:
            line = _last_line(stream)
        calls = msgspec.convert(json.loads(line.decode("utf-8-sig")), Record).tool_calls
        return tuple(map(request_for, calls)) if len(calls) <= MOST_CALLS else ()
    except (OSError, ValueError, RecursionError, msgspec.ValidationError):
        return ()


def _last_line(stream: BinaryIO) -> bytes:
    size = stream.seek(0, os.SEEK_END)
    for length in (USUAL_RECORD, LARGEST_RECORD):
        start = stream.seek(max(0, size - length))
        _, line_break, line = stream.read(length).rstrip().rpartition(b"\n")
        if line_break or start == 0:
            return line
    return b""
