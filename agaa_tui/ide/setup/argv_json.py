"""The debug port in the IDE's argv.json, which holds flags for every start and survives updates.

The file is JSON with comments. It is edited as text, so that all but the port stays as it is.
"""

import json
import re
from pathlib import Path

from agaa_tui.ide.launch.products import PORT_FLAG, Product

KEY = json.dumps(PORT_FLAG.removeprefix("--"))
LARGEST_FILE = 1_000_000

_STRING = r'"(?:\\.|[^"\\])*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/|\A\ufeff", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_TOKEN = re.compile(rf"(?P<key>{_STRING})\s*:\s*(?P<value>{_STRING}|[\w.+-]+)?|{_STRING}|[{{}}]")


def argv_file(product: Product) -> Path:
    """Up to version 1.x the IDE was called Antigravity. The desktop app of that name has no such file."""
    return Path.home() / f".{product.command}" / "argv.json"


def saved_port(product: Product) -> int | None:
    """0 lets the IDE pick a port."""
    file = argv_file(product)
    try:
        if not file.is_file() or file.stat().st_size > LARGEST_FILE:
            return None
        return port_in(file.read_bytes().decode(errors="replace"))
    except (OSError, ValueError):
        return None


def port_in(text: str) -> int | None:
    """Raises ValueError for a file that the IDE could not read either."""
    value = _settings(text).get(json.loads(KEY))
    # The IDE ignores a number that is not in quotes.
    return int(value) if isinstance(value, str) and value.isdecimal() and int(value) < 65536 else None


def with_port(text: str, port: int | None) -> str:
    """The text with the port set, or without a port. Raises ValueError for a file that is not valid."""
    _settings(text)
    members = _port_members(text)
    if port is not None and not members:
        return _with_new_member(text, f'{KEY}: "{port}"')
    for member in reversed(members):
        if member["value"] is None:
            raise ValueError(f"the value of {KEY} is not a port")
        if port is None:
            text = _without_member(text, member)
        else:
            text = f'{text[: member.start("value")]}"{port}"{text[member.end() :]}'
    return text


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of each match outside a string, so that positions stay the same."""
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _settings(text: str) -> dict[str, object]:
    try:
        settings = json.loads(_blanked(_TRAILING_COMMA, _blanked(_COMMENT, text)).rstrip() or "{}")
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(settings, dict):
        raise ValueError("it does not hold a JSON object")
    return settings


def _port_members(text: str) -> list[re.Match[str]]:
    members, depth = [], 0
    for token in _TOKEN.finditer(_blanked(_COMMENT, text)):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 1 and token["key"] == KEY:
            members.append(token)
    return members


def _with_new_member(text: str, member: str) -> str:
    """It goes first, where it needs no comma on any other line."""
    code, newline = _blanked(_COMMENT, text), "\r\n" if "\r\n" in text else "\n"
    if "{" not in code:
        return f"{text}{newline * bool(text.strip())}{{{newline}\t{member}{newline}}}{newline}"
    start = code.index("{") + 1
    comma = "" if code[start:].strip() == "}" else ","
    indent = re.search(r'^[ \t]+(?=")', code, re.MULTILINE)
    line = newline + (indent[0] if indent and indent[0] in text else "\t") + member + comma
    return text[:start] + line + text[start:]


def _without_member(text: str, member: re.Match[str]) -> str:
    code, start, end = _blanked(_COMMENT, text), *member.span()
    before, after = text[:start], text[end:]
    if code[end:].lstrip().startswith(","):
        comma = code.index(",", end)
        after = text[end:comma] + text[comma + 1 :]
    elif code[:start].rstrip().endswith(","):
        comma = code.rindex(",", 0, start)
        before = text[:comma] + text[comma + 1 : start]
    if re.match(r"[ \t]*\r?\n", after):
        before = re.sub(r"\r?\n[ \t]*\Z", "", before)
    return before + after
