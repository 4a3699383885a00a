"""The limits on a command's length. Text that is only written to a file has a limit of its own."""

import re
from collections.abc import Iterator, Sequence

from agaa_tui.policy.parts import Part

MAX_LENGTH = 10_000
MAX_WRITTEN = 200_000
TOO_LONG = f"it is longer than {MAX_LENGTH:,} characters, not counting text that it only writes to a file"
TOO_MUCH_WRITTEN = f"it is longer than {MAX_WRITTEN:,} characters"

_SHORTEST_TEXT = 20  # A shorter string is an argument like any other.
# What is never closed runs to the end, so that no text is searched twice.
_QUOTED = re.compile(
    r"""<<-?\ ?['"\\]?(\w++)[^\n]*+(?:.*?\n\t*\1$|.*) | @(['"])\n(?:.*?\n\2@|.*)
      | '[^']*+'? | "(?>(?:[\\`].|[^"])*)"?""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_WRITES_ITS_TEXT = re.compile(
    r"(?:set|add)-content|out-file|new-item|tee|\[(?:system\.)?io\.file\]::(?:write|append)all(?:text|lines)"
)
_PRINTS_ITS_TEXT = ("cat", "echo", "printf", "write-output", "")


def may_fit(text: str) -> bool:
    """A quick look that spares the parsers: is it short enough without all that stands in quotes?"""
    if len(text) <= MAX_LENGTH:
        return True
    unquoted = at = 0
    for quoted in _QUOTED.finditer(text):
        if quoted.end() - quoted.start() >= _SHORTEST_TEXT:
            unquoted, at = unquoted + quoted.start() - at, quoted.end()
        if unquoted + quoted.start() - at > MAX_LENGTH:
            return False
    return unquoted + len(text) - at <= MAX_LENGTH


def fits(text: str, parts: Sequence[Part]) -> bool:
    return len(text) <= MAX_LENGTH or len(text) - sum(map(len, set(_written(parts)))) <= MAX_LENGTH


def _writes(part: Part) -> bool:
    prints_to_file = part.program in _PRINTS_ITS_TEXT and bool(part.writes)
    return prints_to_file or _WRITES_ITS_TEXT.fullmatch(part.program) is not None


def _written(parts: Sequence[Part]) -> Iterator[str]:
    for part in parts:
        receivers = [other for other in parts if any(source is part for source in other.fed_by)]
        if not all(map(_writes, receivers)):
            continue
        if _writes(part) or (receivers and part.program in _PRINTS_ITS_TEXT):
            yield from (word.text for word in part.words[1:])
            yield part.stdin or "" if not part.fed_by else ""
        for name, value in () if part.words else part.assignments:
            use = re.compile(rf"(?i)\$\{{?{re.escape(name.lstrip('$'))}\b")
            users = [other for other in parts if any(use.search(word.text) for word in other.words)]
            if users and all(_writes(user) or _feeds_a_writer(user, parts) for user in users):
                yield value.text


def _feeds_a_writer(part: Part, parts: Sequence[Part]) -> bool:
    return part.program in _PRINTS_ITS_TEXT and any(
        _writes(other) and part in other.fed_by for other in parts
    )
