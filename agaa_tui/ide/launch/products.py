"""Antigravity's two products: what they are called, and where each keeps its own files."""

import os
import re
import sys
from pathlib import Path

from msgspec import Struct

PORT_FLAG = "--remote-debugging-port"
PORT_FILE = "DevToolsActivePort"

_PROGRAM = re.compile(
    r"(?:^|[\\/])antigravity(?P<ide>[ -]ide)?"
    r"(?:\.exe|[-_.\dx]*\.appimage|\.app(?:/?|/Contents/MacOS/[^/]+)|[\\/]electron)?$",
    re.IGNORECASE,
)


class Product(Struct, frozen=True):
    name: str
    command: str


APP = Product("Antigravity", "antigravity")
IDE = Product("Antigravity IDE", "antigravity-ide")
PRODUCTS = (APP, IDE)


def product_of(program: str) -> Product | None:
    """By the program's own name, since any argument can be a folder called antigravity."""
    named = _PROGRAM.search(program)
    return None if named is None else IDE if named["ide"] else APP


def folder_from(variable: str, *under_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home().joinpath(*under_home))


def data_folder(product: Product, platform: str = sys.platform) -> Path:
    if platform == "win32":
        return folder_from("APPDATA", "AppData", "Roaming") / product.name
    if platform == "darwin":
        return Path.home() / "Library" / "Application Support" / product.name
    return folder_from("XDG_CONFIG_HOME", ".config") / product.name


def read_port_file(folder: Path) -> tuple[int, str] | None:
    """The port and the socket path that a browser last wrote. Either can be stale."""
    file = folder / PORT_FILE
    try:
        if not file.is_file():
            return None
        with file.open(encoding="utf-8-sig") as text:
            port, *rest = text.read(500).split()
        return (int(port), "".join(rest[:1])) if 0 < int(port) < 65536 else None
    except (OSError, ValueError):
        return None
