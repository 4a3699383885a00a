"""Values as TOML that reads well."""

from collections.abc import Mapping

import tomlkit
from tomlkit.items import Item

LONGEST_LIST = 80  # Characters on one line.


def pairs_of(fields: Mapping[str, object], *, wrap: bool) -> list[str]:
    """`key = value` for each field that has a value."""
    items = {key: item_of(value, wrap=wrap) for key, value in fields.items() if value is not None}
    return [f"{key} = {item.as_string()}" for key, item in items.items()]


def item_of(value: object, *, wrap: bool = False) -> Item:
    """With `wrap`, a long list gets a line for each item."""
    if isinstance(value, str):
        # Single quotes keep a Windows path, or a command with quotes in it, as it is typed.
        as_typed = ("\\" in value or '"' in value) and "'" not in value and value.isprintable()
        return tomlkit.string(value, literal=as_typed)
    if isinstance(value, Mapping):
        return tomlkit.value(f"{{ {', '.join(pairs_of(value, wrap=False))} }}")
    if not isinstance(value, list | tuple):
        return tomlkit.item(value)
    items = tomlkit.array()
    items.extend(map(item_of, value))
    return items.multiline(wrap and len(items.as_string()) > LONGEST_LIST)
