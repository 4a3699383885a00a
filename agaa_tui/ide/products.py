"""Antigravity's two products: what they are called, and where each system keeps them."""

import os
import re
import shutil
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


class Installed(Struct, frozen=True):
    product: Product
    program: Path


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


def _usual_places(product: Product, platform: str) -> list[Path]:
    if platform == "win32":
        # The exe, since the .cmd on PATH does not pass the flag on.
        roots = [folder_from("LOCALAPPDATA", "AppData", "Local") / "Programs"]
        roots += [Path(root)] if (root := os.environ.get("PROGRAMFILES")) else []
        folders = (product.name, product.command)
        return [root / folder / f"{product.name}.exe" for root in roots for folder in folders]
    if platform == "darwin":
        return [
            root / f"{product.name}.app" for root in (Path.home() / "Applications", Path("/Applications"))
        ]
    on_path = shutil.which(product.command)
    roots = [folder_from("XDG_DATA_HOME", ".local", "share"), Path("/opt"), Path("/usr/share")]
    places = [root / folder / product.command for root in roots for folder in (product.command, product.name)]
    return [Path(on_path), *places] if on_path else places


def binary_of(program: Path) -> Path:
    """The file to run: the program itself, or the one inside a macOS bundle."""
    inside = (program / "Contents" / "MacOS" / name for name in (program.stem, APP.name, "Electron"))
    return next(filter(os.path.isfile, inside), program)


def installed(platform: str = sys.platform) -> list[Installed]:
    found = []
    for product in PRODUCTS:
        places = (place for place in _usual_places(product, platform) if os.path.isfile(binary_of(place)))
        if program := next(places, None):
            found.append(Installed(product, program))
    return found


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
