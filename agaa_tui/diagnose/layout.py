"""Lays out a capture for reading, in a way that a replay can undo exactly.

Space between tags changes what a page says. So in a capture every line break, with the indentation after it,
is layout, and white space of the page's own that could be taken for layout is written as `&#…;`.
"""

import html
import re
import textwrap
from collections.abc import Iterator
from typing import TypedDict

WIDTH = 100  # Of a line without its indentation.
DEEPEST_INDENT = 40

_VOID = frozenset(("area", "br", "col", "embed", "hr", "img", "input", "source", "track", "wbr"))
_NOT_PLAIN_SPACE = re.compile(r"[^\S ]|[\x00-\x1f]|^ | \Z")
_TEXT_LINE = re.compile(rf"(?:&#?\w+;|.){{1,{WIDTH // 2}}}")
_TAG_OR_LAYOUT = re.compile(rb"(<[^<>]*>)|[\r\n][ \t]*")


class Element(TypedDict):
    tag: str
    attributes: dict[str, str]
    children: list["Element | str"]


def indented(node: Element | str) -> str:
    return "\n".join("  " * min(depth, DEEPEST_INDENT) + line for depth, line in _lines(node, 0))


def without_indentation(page: bytes) -> bytes:
    return _TAG_OR_LAYOUT.sub(rb"\1", page)


def _escaped(text: str) -> str:
    text = html.escape(text, quote=False).replace('"', "&quot;")
    return _NOT_PLAIN_SPACE.sub(lambda space: f"&#{ord(space[0])};", text)


def _lines(node: Element | str, depth: int) -> Iterator[tuple[int, str]]:
    if isinstance(node, str):
        text = _escaped(node)
        for line in [text] if len(text) <= WIDTH else _TEXT_LINE.findall(text):
            yield depth, re.sub(r"^ | \Z", "&#32;", line)
        return
    tag, children = node["tag"], node["children"]
    # A browser drops the first line break of these elements.
    if tag in ("pre", "textarea") and children and str(children[0]).startswith("\n"):
        children = ["\n", *children]
    start = _start_tag(node)
    end = "" if tag in _VOID else f"</{tag}>"
    inner = [line for child in children for line in _lines(child, depth + 1)]
    if len(start) == 1 and len(inner) < 5:
        whole = "".join([*start, *(line for _, line in inner), end])
        if len(whole) <= WIDTH:
            yield depth, whole
            return
    yield depth, start[0]
    yield from ((depth + 2, line) for line in start[1:])
    yield from inner
    if end:
        yield depth, end


def _start_tag(element: Element) -> list[str]:
    """In lines, which may break between attributes and between classes."""
    pieces = [f"<{element['tag']}"]
    for name, value in element["attributes"].items():
        written = f'{name}="{_escaped(value)}"' if value else name
        breakable = name == "class"
        pieces += textwrap.wrap(written, WIDTH, break_on_hyphens=False) if breakable else [written]
    lines = pieces[:1]
    for piece in pieces[1:]:
        if len(lines[-1]) + len(piece) < WIDTH:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return [*lines[:-1], f"{lines[-1]}>"]
