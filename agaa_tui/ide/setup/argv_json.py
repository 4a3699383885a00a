"""The debug port in the IDE's argv.json, which holds flags for every start and survives updates.

The file is JSON with comments. It is edited as text, so that all but the port stays as it is.
"""

from pathlib import Path

from agaa_tui import json_text
from agaa_tui.ide.launch.products import PORT_FLAG, Product

KEY = PORT_FLAG.removeprefix("--")
LARGEST_FILE = 1_000_000
BYTE_ORDER_MARK = "\ufeff"  # The IDE ignores the whole of a file that starts with it.


def argv_file(product: Product) -> Path:
    """Up to version 1.x the IDE was called Antigravity. The desktop app of that name has no such file."""
    return Path.home() / f".{product.command}" / "argv.json"


def saved_port(product: Product) -> int | None:
    """0 lets the IDE pick a port."""
    file = argv_file(product)
    try:
        if not file.is_file() or file.stat().st_size > LARGEST_FILE:
            return None
        text = file.read_bytes().decode(errors="replace")
        return None if text.startswith(BYTE_ORDER_MARK) else port_in(text)
    except (OSError, ValueError):
        return None


def port_in(text: str) -> int | None:
    """Raises ValueError for a file that is not valid."""
    value = json_text.parse(text).get(KEY)
    # The IDE ignores a number that is not in quotes.
    return int(value) if isinstance(value, str) and value.isdecimal() and int(value) < 65536 else None


def with_port(text: str, port: int | None) -> str:
    """The text with the port set, or without a port. Raises ValueError for a file that is not valid."""
    if isinstance(json_text.parse(text).get(KEY), list | dict):
        raise ValueError(f'the value of "{KEY}" is not a port')
    if port is None:
        return json_text.without_member(text, KEY)
    return json_text.with_member(text.removeprefix(BYTE_ORDER_MARK), KEY, str(port), first=True)
