"""What each system's way of starting a program has in common."""

import contextlib
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from agaa_tui.ide.launch.installs import Installed
from agaa_tui.ide.launch.products import PORT_FLAG, Product

_FLAG = re.compile(rf"""(?:^|[ \t])(["']?){PORT_FLAG}[= ]("?)(?P<port>\d+)\2\1(?=[\s"']|$)""")


class SetupError(Exception):
    """The message says why, for the user."""


class Starter(Struct, frozen=True):
    """A shortcut's arguments, or the text of a file that says how Antigravity is started."""

    path: str
    product: Product
    current: str | None  # None if the file is not there yet.
    template: str  # What gets the flag: the current text, or that of the file to copy.
    is_argv: bool = False


class System(Protocol):
    """One kind of starter. `port_in` and `with_port` raise ValueError for a text that is not valid."""

    def starters(self, programs: Sequence[Installed]) -> list[Starter]: ...

    def port_in(self, text: str) -> int | None: ...

    def with_port(self, text: str, port: int | None) -> str:
        """The text with the flag set, or without it. All else stays."""

    def read(self, path: str) -> str | None: ...

    def write(self, path: str, text: str | None) -> None:
        """None removes the file. Raises SetupError."""


def flag_in(text: str) -> int | None:
    flag = _FLAG.search(text)
    return int(flag["port"]) if flag else None


def change_flag(text: str, port: int | None) -> str:
    """Changes or removes a flag that is there."""
    if port is None:
        return _FLAG.sub("", text)
    return _FLAG.sub(lambda flag: flag[0].replace(flag["port"], str(port)), text)


class Files:
    """Starters that are text files. Every byte that is not changed is kept."""

    def read(self, path: str) -> str | None:
        try:
            return Path(path).read_bytes().decode(errors="surrogateescape") if os.path.isfile(path) else None
        except OSError as error:
            raise SetupError(f"{path} cannot be read: {error.strerror}") from None

    def write(self, path: str, text: str | None) -> None:
        file = Path(path)
        draft = file.with_name(f".{file.name}.draft")
        try:
            if text is None:
                file.unlink(missing_ok=True)
                return
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(text.encode(errors="surrogateescape"))
            if file.exists():
                shutil.copymode(file, draft)
            elif text.startswith("#!"):
                draft.chmod(0o755)
            draft.replace(file)
        except OSError as error:
            with contextlib.suppress(OSError):
                draft.unlink()
            raise SetupError(f"{path} cannot be changed: {error.strerror}") from None
