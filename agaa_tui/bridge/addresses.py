"""The files in which running bridges say where they listen. extension/address.js writes them."""

import os
import sys
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

MAX_FILE = 256 * 1024


class Address(Struct, frozen=True, kw_only=True):
    """One IDE window's bridge. We prove ourselves with `token`, and it proves itself with `proof`."""

    protocol: int
    pid: Annotated[int, Meta(ge=1, lt=2**31)]
    port: Annotated[int, Meta(ge=1, le=65535)]
    token: str
    proof: str
    name: str = ""  # The workspace, as the window's title shows it.
    folders: tuple[str, ...] = ()

    @property
    def window(self) -> str:
        return self.name or "an empty window"


def bridges_folder(runtime: Path) -> Path:
    return runtime / "bridges"


def live_addresses(runtime: Path) -> list[Address]:
    """Leaves out what is damaged, open to other users, or left by a process that has ended."""
    folder = bridges_folder(runtime)
    try:
        files = sorted(file for file in folder.iterdir() if file.suffix == ".json")
    except OSError:
        return []
    return [address for address in map(_read, files) if address and _is_running(address.pid)]


def _read(file: Path) -> Address | None:
    try:
        status = file.lstat()
        if sys.platform != "win32" and (status.st_uid != os.geteuid() or status.st_mode & 0o077):
            return None
        if not 0 < status.st_size <= MAX_FILE:
            return None
        return msgspec.json.decode(file.read_bytes(), type=Address)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def _is_running(pid: int) -> bool:
    import psutil

    return psutil.pid_exists(pid)
