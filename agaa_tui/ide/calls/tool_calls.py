"""A tool call of the agent, read as Antigravity reads it: by the tool's own names, in any letter case."""

import functools
import json
import tomllib
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from agaa_tui.text import shorten

ToolKind = Literal[
    "command", "workflow", "edit", "path", "url", "tool", "input", "permission", "housekeeping", "question",
    "passive",
]  # fmt: skip


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of tool_calls.toml, which explains the fields."""

    names: tuple[str, ...]
    kind: ToolKind
    arguments: dict[str, str] = {}
    when: tuple[str, tuple[str, ...]] | None = None
    delegates: bool = False


class Tools(Struct, frozen=True, forbid_unknown_fields=True):
    mcp_prefix: str
    captions: tuple[str, ...]
    summaries: tuple[str, ...]
    tools: tuple[Tool, ...]


@functools.cache
def known_tools() -> Tools:
    return msgspec.convert(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")), Tools)


class Arguments(dict[str, Any]):
    """A JSON object that remembers a name that it was given twice, in whatever letter case."""

    def __init__(self, members: list[tuple[str, Any]]) -> None:
        super().__init__(members)
        self.by_folded_name = {name.casefold(): value for name, value in members}
        self.repeated = ""
        if len(self.by_folded_name) < len(members):
            self.repeated = Counter(name.casefold() for name, _ in members).most_common(1)[0][0]


def read_json(text: str) -> Any:
    """Raises ValueError or RecursionError."""
    return json.loads(text, object_pairs_hook=Arguments)


class ToolCall:
    """A call's name and arguments. They come from the model, and can be anything."""

    def __init__(self, name: str, args: Arguments | None = None, tool: Tool | None = None) -> None:
        self.name, self.args = shorten(as_text(name), 200), args or Arguments([])
        self.tool = tool or next(self._entries(), None)  # None for a tool that we do not know.

    @classmethod
    def of(cls, fields: object) -> "ToolCall":
        """From what `read_json` gave. Raises ValueError if that is no call."""
        if isinstance(fields, Arguments) and not fields.repeated:
            name, args = fields.get("name"), fields.get("args")
            if isinstance(name, str) and name.strip() and isinstance(args, Arguments | None):
                return cls(name, args)
        raise ValueError

    def _entries(self) -> Iterator[Tool]:
        for tool in known_tools().tools:
            is_named = any(fnmatchcase(self.name, name) for name in tool.names)
            if is_named and (tool.when is None or (self.value(tool.when[0]) or "") in tool.when[1]):
                yield tool
        if self.name.startswith(known_tools().mcp_prefix):
            yield Tool((self.name,), "tool")

    def value(self, name: str) -> Any:
        return self.args.by_folded_name.get(name.casefold())

    def takes(self, meaning: str) -> bool:
        return self.tool is not None and meaning in self.tool.arguments

    def argument(self, meaning: str) -> Any:
        """None also if this tool has no such argument."""
        return self.value(self.tool.arguments[meaning]) if self.tool and self.takes(meaning) else None

    def text(self, meaning: str) -> str:
        return as_text(self.argument(meaning))

    def is_set(self, meaning: str) -> bool:
        return self.argument(meaning) not in (None, False, "false", "")

    def chunks(self) -> list["ToolCall"]:
        """The parts of an edit, each as a call of its own."""
        listed = self.argument("chunks")
        parts = [each for each in listed if isinstance(each, Arguments)] if isinstance(listed, list) else []
        return [ToolCall(self.name, part, self.tool) for part in parts]

    def ambiguity(self) -> str:
        """Why we cannot be sure which call Antigravity would carry out. Empty if we can."""
        if repeated := next(filter(None, (each.args.repeated for each in (self, *self.chunks()))), ""):
            return f"the call gives its argument {shorten(as_text(repeated), 60)} twice"
        if self.takes("script") and bool(self.text("script").strip()) == bool(self.text("script_file")):
            return "a workflow needs either a script or a script's file"
        if self.takes("subject") and not self.text("subject").strip():
            return f"the call of {self.name} does not say what it is about"
        if self.tool and self.tool.kind in ("command", "edit", "path", "url"):
            for name, value in self.args.by_folded_name.items():
                if name in _subject_names() and value not in (None, "", self.argument("subject")):
                    return f"the call names a second subject: {shorten(as_json(value), 200)}"
        return ""


@functools.cache
def _subject_names() -> frozenset[str]:
    return frozenset(tool.arguments.get("subject", "").casefold() for tool in known_tools().tools) - {""}


def as_text(value: object) -> str:
    """Empty for what is not a string. JSON can hold half a surrogate pair, which nothing could store."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def as_json(value: object) -> str:
    """A string stays as it is, since some builds pass an MCP tool's arguments as a string of JSON."""
    return (
        as_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)) if value else ""
    )
