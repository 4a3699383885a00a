"""Reads Antigravity's hooks.json, and changes our entry in it while every other character stays."""

import json
import re
from pathlib import Path
from typing import Any

from agaa_tui.ide.setup.starter import SetupError

ENTRY = "agaa-tui"
_SPACE = " \t\r\n\ufeff"


def hooks_path() -> Path:
    return Path.home() / ".gemini" / "config" / "hooks.json"


def read_hooks() -> str | None:
    """The file's text, or None if there is none. Raises SetupError unless it is empty or a JSON object."""
    path = hooks_path()
    try:
        text = path.read_bytes().decode()
        if not isinstance(entries(text), dict):
            raise SetupError(f"{path} does not hold a JSON object. Correct it or move it away.")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not saved as UTF-8. Save it as UTF-8 or move it away.") from None
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{path} is not valid JSON ({error}). Correct it or move it away.") from None
    return text


def entries(text: str | None) -> Any:
    return json.loads((text or "").strip(_SPACE) or "{}")


def with_entry(text: str, entry: object) -> str:
    """`text` is what `read_hooks` gave. An entry of ours that is already there is replaced."""
    text = without_entry(text)
    newline = "\r\n" if "\r\n" in text else "\n"
    if not text.strip(_SPACE):
        text += "{}" + newline
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    member = json.dumps({ENTRY: entry}, indent=indent)[1:-2].replace("\n", newline)
    if members := _members(text):
        end = members[-1][2]
        return f"{text[:end]},{member}{text[end:]}"
    start = text.index("{") + 1
    return f"{text[:start]}{member}{newline}{text[start:].lstrip()}"


def without_entry(text: str) -> str:
    members = _members(text)
    for index, (name, start, end) in enumerate(members):
        if name != ENTRY:
            continue
        if index:
            start = members[index - 1][2]
        elif len(members) > 1:
            end = members[1][1]
        else:
            start, end = text.index("{") + 1, _skip_space(text, end)
        return without_entry(text[:start] + text[end:])  # JSON allows a name twice.
    return text


def _skip_space(text: str, position: int) -> int:
    return len(text) - len(text[position:].lstrip(_SPACE))


def _members(text: str) -> list[tuple[str, int, int]]:
    """The name, start and end of each member of the outermost object."""
    members = []
    decode = json.JSONDecoder().raw_decode
    position = _skip_space(text, 0)
    while text[position : position + 1] in ("{", ","):
        start = _skip_space(text, position + 1)
        if text[start] == "}":
            break
        name, colon = decode(text, start)
        _, end = decode(text, _skip_space(text, _skip_space(text, colon) + 1))
        members.append((name, start, end))
        position = _skip_space(text, end)
    return members
