"""Finds where Antigravity is installed."""

import os
import sys
from pathlib import Path

from msgspec import Struct

from agaa_tui.ide.launch.desktop_entries import antigravity_entries
from agaa_tui.ide.launch.products import APP, PRODUCTS, Product, folder_from
from agaa_tui.programs import find_program


class Installed(Struct, frozen=True):
    product: Product
    program: Path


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
    roots = [folder_from("XDG_DATA_HOME", ".local", "share"), Path("/opt"), Path("/usr/share")]
    places = [root / folder / product.command for root in roots for folder in (product.command, product.name)]
    in_menu = [entry.program() for entry in antigravity_entries() if entry.product == product]
    return [place for place in (find_program(product.command), *places, *in_menu) if place]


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
