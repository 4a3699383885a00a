"""Finds heredocs by their text. The grammar ends them too early, and misses what is expanded in them."""

import re
from collections.abc import Collection

from msgspec import Struct

from agaa_tui.policy.shells.inner import Unreadable

MAX_OPENINGS = 100

_OPENING = re.compile(
    rb"""(?<!<)<<(?!<)(-?)[ \t]*((?:'[^'\n]*'|"[^"\n\\$`]*"|\\?[\w.!@%+-])+)(?![^\s;&|<>)])"""
)
_LINE_END = re.compile(rb"(?<!\\)(?:\\\\)*\n")


class Heredoc(Struct, frozen=True):
    operator: int  # The offset of `<<`.
    line_end: int  # The offset of the newline that ends the line it stands on.
    start: int
    end: int  # Past the closing delimiter.
    body: str
    expands: bool


def find_heredocs(source: bytes, ruled_out: Collection[int]) -> list[Heredoc]:
    """All that look like one. Only the parser can tell whether the `<<` stands in quotes."""
    found: list[Heredoc] = []
    at = tried = 0
    while opening := _OPENING.search(source, at):
        at = opening.end()
        last = found[-1] if found else None
        if last and last.line_end < opening.start() < last.end:
            at = last.end
            continue
        if (tried := tried + 1) > MAX_OPENINGS:
            raise Unreadable(f"it holds more than {MAX_OPENINGS} of what may be heredocs")
        if opening.start() in ruled_out or not (line := _LINE_END.search(source, at)):
            continue
        start = last.end + 1 if last and last.line_end == line.end() - 1 else line.end()
        delimiter = re.sub(rb"""'([^']*)'|"([^"]*)"|\\""", rb"\1\2", opening[2])
        indent = rb"\t*" if opening[1] else b""
        closing = re.compile(rb"^" + indent + re.escape(delimiter) + rb"$", re.MULTILINE).search(
            source, start
        )
        if closing:
            body, expands = source[start : closing.start()], delimiter == opening[2]
            joined_lines = (line.lstrip(b"\t") for line in body.replace(b"\\\n", b"").split(b"\n"))
            if expands and b"\\\n" in body and (body.endswith(b"\\\n") or delimiter in joined_lines):
                raise Unreadable("it is not clear where a heredoc ends")
            text = body.decode(errors="replace").removesuffix("\n")
            found.append(Heredoc(opening.start(), line.end() - 1, start, closing.end(), text, expands))
    return found


def without_heredocs(source: bytes, heredocs: list[Heredoc]) -> bytes:
    """The same length, with each `<<EOF` turned into `< EOF` and each body blank."""
    blanked = bytearray(source)
    for heredoc in heredocs:
        width = 2 if source[heredoc.operator + 2 : heredoc.operator + 3] == b"-" else 1
        blanked[heredoc.operator + 1 : heredoc.operator + 1 + width] = b" " * width
        blanked[heredoc.start : heredoc.end] = b" " * (heredoc.end - heredoc.start)
    return bytes(blanked)
