"""Builds styled text. All text from outside passes through `plain` or `block`, and is never markup."""

from collections.abc import Iterable

from textual.content import Content
from textual.style import Style

from agaa_tui.text import shorten, visible

MUTED = "$muted"
KEY = "bold $primary"
GOOD = "$success"
WARN = "$warning"
BAD = "$error"
EMPTY = Content("")

LONGEST_TEXT = 100_000  # Characters. Laying out more would freeze the screen.
MOST_LINES = 2000
_LONGEST_ROW = 400  # Wider than any pane, and spares a row the work on a huge subject.


def plain(text: str, style: str = "") -> Content:
    """On one line, as far as the text itself goes."""
    return Content.styled(visible(text), style) if style and text else Content(visible(text))


def block(text: str, style: str = "") -> Content:
    return Content(visible(text, keep_newlines=True)).stylize(style or "none")


def one_line(text: str, style: str = "") -> Content:
    return plain(shorten(text, _LONGEST_ROW).replace("\n", " ↵ "), style)


def badge(text: str, colour: str) -> Content:
    return plain(f" {text} ", f"bold $background on {colour}")


def joined(separator: str, parts: Iterable[Content | None]) -> Content:
    """Leaves out the empty parts."""
    return Content.styled(separator, MUTED).join([part for part in parts if part])


def lines(*parts: Content | None) -> Content:
    return joined("\n", parts)


def paragraphs(*parts: Content | None) -> Content:
    return joined("\n\n", parts)


def fitted(content: Content, width: int) -> Content:
    """Exactly `width` cells, with a mark if any were cut."""
    return content.truncate(width, ellipsis=True, pad=True) if width > 0 else EMPTY


def spread(left: Content, right: Content, width: int) -> Content:
    """The left part gives way."""
    if not right:
        return fitted(left, width)
    right = right.truncate(max(1, width * 3 // 5), ellipsis=True)
    return fitted(left, width - right.cell_length - 1) + " " + right


def hanging(content: Content, width: int, indent: int) -> Content:
    """Wraps text that starts `indent` cells in, so that its later lines start there too."""
    return Content("\n" + " " * indent).join(content.wrap(max(10, width - indent)))


def facts(*rows: tuple[str, str]) -> Content:
    """Names and values in two columns, without the rows that have no value."""
    width = max((len(name) for name, value in rows if value), default=0) + 2
    return lines(*(plain(name.ljust(width), MUTED) + plain(value) for name, value in rows if value))


def clickable(content: Content, action: str) -> Content:
    return content.stylize(Style.from_meta({"action": action}))


def hint(key: str, text: str) -> Content:
    return plain(key, KEY) + " " + plain(text, MUTED)


def key_line(key: str, text: str) -> Content:
    return plain(key, KEY) + plain(f" {text}")


def start_of(text: str) -> str:
    """As much as can be laid out."""
    return "\n".join(text[:LONGEST_TEXT].split("\n")[:MOST_LINES])


def cut_note(left_out: int) -> Content | None:
    return plain(f"… {left_out:,} more characters are not shown.", f"bold {WARN}") if left_out > 0 else None


def sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
