"""Changes one member of a JSON file's outermost object, and keeps every other character.

The text may have comments and trailing commas. Each function raises ValueError if it is not such an object.
"""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:\\.|[^"\\])*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/|\A\ufeff", re.DOTALL)  # // this, or /* this */
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")  # The last one in [1, 2,]
_NEXT_NAME = re.compile(rf"\s*[{{,]\s*({_STRING})\s*:\s*")  # , "name":


class _Member(NamedTuple):
    start: int
    value_start: int
    end: int


def parse(text: str) -> dict[str, Any]:
    """A text with nothing in it is an empty object."""
    try:
        members = json.loads(_strict(text).rstrip() or "{}")
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(members, dict):
        raise ValueError("it does not hold a JSON object")
    return members


def with_member(text: str, name: str, value: object, *, first: bool = False) -> str:
    """Sets the member where it stands. A new one goes last, or first, where it changes no other line."""
    newline = "\r\n" if "\r\n" in text else "\n"
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    written = json.dumps(value, indent=indent).replace("\n", newline + indent)
    members = _members(text)
    if same_name := [member for key, member in members if key == name]:
        for member in reversed(same_name):
            text = text[: member.value_start] + written + text[member.end :]
        return text
    line = f"{newline}{indent}{json.dumps(name)}: {written}"
    if members and not first:
        end = members[-1][1].end
        return f"{text[:end]},{line}{text[end:]}"
    if not (start := _strict(text).find("{") + 1):
        has_comments = bool(text.lstrip("\ufeff").strip())
        return f"{text}{newline * has_comments}{{{line}{newline}}}{newline}"
    ending = "," if members else newline * text.startswith("}", start)
    return text[:start] + line + ending + text[start:]


def without_member(text: str, name: str) -> str:
    """Also takes its comma and its line. JSON allows a name twice, and then both go."""
    while member := next((member for key, member in _members(text) if key == name), None):
        code, before, after = _blanked(_COMMENT, text), text[: member.start], text[member.end :]
        if code[member.end :].lstrip().startswith(","):
            comma = code.index(",", member.end)
            after = text[member.end : comma] + text[comma + 1 :]
        elif code[: member.start].rstrip().endswith(","):
            comma = code.rindex(",", 0, member.start)
            before = text[:comma] + text[comma + 1 : member.start]
        # A brace may move up to the line before, unless that could end in a comment.
        if re.match(r"[ \t]*\r?\n", after) or (after.lstrip().startswith("}") and code[1:] == text[1:]):
            before = re.sub(r"\r?\n[ \t]*\Z", "", before)
        text = before + after
    return text


def _members(text: str) -> list[tuple[str, _Member]]:
    parse(text)
    code, members, end = _strict(text), [], 0
    while name := _NEXT_NAME.match(code, end):
        _, end = json.JSONDecoder().raw_decode(code, name.end())
        members.append((json.loads(name[1]), _Member(name.start(1), name.end(), end)))
    return members


def _strict(text: str) -> str:
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of each match outside a string, so that positions stay the same."""
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)
