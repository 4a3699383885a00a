"""Values as TOML that reads well."""

import json
from collections.abc import Mapping

WIDTH = 100


def pairs_of(fields: Mapping[str, object], *, wrap: bool) -> list[str]:
    """`key = value` for each field that has a value. With `wrap`, a long list takes several lines."""
    return [f"{key} = {toml_of(value, wrap=wrap)}" for key, value in fields.items() if value is not None]


def toml_of(value: object, *, wrap: bool = False) -> str:
    if isinstance(value, str):
        # Single quotes keep a Windows path, or a command with quotes in it, as it is typed.
        if ("\\" in value or '"' in value) and "'" not in value and value.isprintable():
            return f"'{value}'"
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, Mapping):
        return f"{{ {', '.join(pairs_of(value, wrap=False))} }}"
    if not isinstance(value, list | tuple):
        return json.dumps(value)  # Numbers, true and false are written alike.
    items = [toml_of(item) for item in value]
    if not wrap or len(", ".join(items)) <= WIDTH - 20:
        return f"[{', '.join(items)}]"
    lines = [" "]
    for item in items:
        if lines[-1].strip() and len(lines[-1]) + len(item) > WIDTH:
            lines.append(" ")
        lines[-1] += f" {item},"
    return "\n".join(["[", *lines, "]"])
