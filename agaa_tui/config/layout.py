"""Changes the text of config.toml and leaves the user's comments and layout as they are."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import Array

from agaa_tui.config.toml_text import item_of, pairs_of

Fields = Mapping[str, Any]

_TRAILING_COMMENTS = re.compile(r"(?m)(?>(?:^[ \t]*(?:#.*)?\n)*)\Z")


def _split(source: str) -> list[str]:
    """The top-level keys, then each section, as text: tomlkit would regroup [[rules]] that stand apart."""
    return re.split(r"""(?m)^(?=[ \t]*\[\[?[\w"'. \t-]+\]\]?[ \t]*(?:#.*)?$)""", source)


def _header(section: str) -> str:
    """Its name as it is written, without brackets, quotes or spaces."""
    return re.sub(r"""["'\s]""", "", section.lstrip(" \t[").partition("]")[0])


def _as_written(table: Mapping[str, Any], key: str) -> str:
    return next((written for written in table if written.lower() == key), key)


def _inline_list(pieces: list[str], name: str) -> tuple[int, tomlkit.TOMLDocument, Array] | None:
    """Where the tables are written as `name = [{...}]`: the piece's place, the piece and the list."""
    for at, piece in enumerate(pieces):
        section = f"{_header(piece).lower()}." if at else ""
        if name.startswith(section):
            found: Any = (document := tomlkit.parse(piece))
            for key in name.split("."):
                found = found.get(_as_written(found, key)) if isinstance(found, Mapping) else None
            if isinstance(found, Array):
                return at, document, found
    return None


def with_table(source: str, name: str, fields: Fields) -> str:
    """Adds a table to the list with this dotted name."""
    pieces = _split(source)
    if inline := _inline_list(pieces, name):
        at, document, tables = inline
        tables.append(item_of(fields))
        pieces[at] = document.as_string()
        return "".join(pieces)
    spelled = {key.lower(): key for piece in pieces[1:] for key in _header(piece).split(".")}
    header = ".".join(spelled.get(key, key) for key in name.split("."))
    gap = "\n" if source and not source.endswith("\n\n") else ""
    return source + gap + "\n".join([f"[[{header}]]", *pairs_of(fields, wrap=True), ""])


def with_rule_changed(source: str, place: int, old: Fields, new: Fields | None) -> str:
    """None removes the rule."""
    pieces = _split(source)
    if inline := _inline_list(pieces, "rules"):
        at, document, tables = inline
        if new is None:
            del tables[place]
        else:
            tables[place] = item_of(new)
        pieces[at] = document.as_string()
        return "".join(pieces)
    at = [at for at, piece in enumerate(pieces) if at and _header(piece).lower() == "rules"][place]
    if new is None:
        # Comment lines stay: the last of them describe the next section.
        pieces[at] = "".join(re.findall(r"(?m)^[ \t]*#.*\n", pieces[at]))
    else:
        pieces[at] = _changed_table(pieces[at], old, new)
    return "".join(pieces)


def _changed_table(section: str, old: Fields, new: Fields) -> str:
    header, _, body = section.partition("\n")
    end = next(_TRAILING_COMMENTS.finditer(body)).start()
    table = tomlkit.parse(body[:end])
    for key in {**old, **new}:
        written = _as_written(table, key)
        if key not in new:
            table.pop(written, None)
        elif isinstance(items := table.get(written), Array) and "#" in items.as_string():
            _keep_comments(items, new[key] if isinstance(new[key], list | tuple) else [new[key]])
        elif new[key] != old.get(key):
            table[written] = item_of(new[key], wrap=True)
    return f"{header}\n{table.as_string()}{body[end:]}"


def _keep_comments(items: Array, wanted: list[str]) -> None:
    """Changes a list item by item, since writing it anew would lose the comments in it."""
    for at in reversed(range(len(items))):
        if items[at].strip() not in wanted:
            del items[at]
    for at, text in enumerate(wanted):
        if at >= len(items) or items[at].strip() != text:
            items.insert(at, item_of(text))
    while len(items) > len(wanted):
        del items[-1]


def with_setting(source: str, key: str, value: Any) -> str:
    top, *sections = _split(source)
    table = tomlkit.parse(top)
    written = _as_written(table, key)
    if written not in table:
        # First in the file, it is in no section and parts no comment from what it describes.
        return tomlkit.dumps({key: value}) + source
    table[written] = value
    return table.as_string() + "".join(sections)
