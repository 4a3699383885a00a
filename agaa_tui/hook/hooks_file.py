"""Reads Antigravity's hooks.json, in the shape that Antigravity demands."""

import contextlib
import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from agaa_tui.files import text_of
from agaa_tui.model import Refused

ENTRY = "agaa-tui"
MARK = "\ufeff"
REINSTALL = "Run `agaa-tui hook install` again."
_SPACE = f" \t\r\n{MARK}"
_HOOK_FILES = ("hooks.json", "plugins/*/hooks.json")


class Handler(Struct, frozen=True):
    type: str | None = None
    command: str | None = None
    timeout: int | None = None  # Seconds.

    def __post_init__(self) -> None:
        if not self.command and self.type in (None, "", "command"):
            raise ValueError("a command is missing")


class Matcher(Struct, frozen=True):
    matcher: str | None = None
    hooks: tuple[Handler, ...] | None = None


class Entry(
    Struct, frozen=True, rename=lambda name: name if name == "enabled" else name.title().replace("_", "")
):
    """Only the events of tools are grouped by a matcher. Antigravity ignores other names."""

    enabled: bool | None = None
    pre_tool_use: tuple[Matcher, ...] | None = None
    post_tool_use: tuple[Matcher, ...] | None = None
    session_start: tuple[Handler, ...] | None = None
    pre_invocation: tuple[Handler, ...] | None = None
    post_invocation: tuple[Handler, ...] | None = None
    stop: tuple[Handler, ...] | None = None

    @property
    def handlers(self) -> list[Handler]:
        """Those that run before a tool call."""
        return [handler for matcher in self.pre_tool_use or () for handler in matcher.hooks or ()]


def hooks_path() -> Path:
    return Path.home() / ".gemini" / "config" / "hooks.json"


def read_hooks() -> str | None:
    """The file's text, or None if there is none. Raises Refused unless it is empty or a JSON object."""
    path = hooks_path()
    try:
        text = path.read_bytes().decode()
        if not isinstance(entries(text), dict):
            raise Refused(f"{path} does not hold a JSON object. Correct it or move it away.")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Refused(f"{path} is not saved as UTF-8. Save it as UTF-8 or move it away.") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"{path} is not valid JSON ({error}). Correct it or move it away.") from None
    return text


def entries(text: str | None) -> Any:
    return json.loads((text or "").strip(_SPACE) or "{}")


def shape_fault(text: str | None) -> str:
    """Why Antigravity would load no hook from this file, and not say so. Empty if the file is sound."""
    if (text or "").startswith(MARK):
        return f"Antigravity ignores {hooks_path()}, because it starts with a byte order mark. {REINSTALL}"
    for name, fields in entries(text).items():
        try:
            msgspec.convert(fields or {}, Entry)
        except msgspec.ValidationError as error:
            return (
                f"Antigravity loads no hook from {hooks_path()}, because the entry {name!r} has a wrong shape"
                f" ({error}). Correct or remove that entry."
            )
    return ""


def other_hooks(workspace: Path) -> tuple[str, ...]:
    """The other hooks that run before a tool call, and so can replace arguments that we have approved."""
    folders = (hooks_path().parent, workspace / ".agents")
    found = []
    for file in (each for folder in folders for name in _HOOK_FILES for each in sorted(folder.glob(name))):
        with contextlib.suppress(OSError, ValueError, RecursionError, msgspec.ValidationError):
            hooks = msgspec.convert(entries(text_of(file.read_bytes())), dict[str, Entry | None])
            found += [
                f"{name} in {file}"
                for name, entry in hooks.items()
                if entry and entry.enabled is not False and entry.handlers and name != ENTRY
            ]
    return tuple(found)
