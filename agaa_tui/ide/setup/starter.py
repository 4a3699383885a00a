"""What each system's way of starting a program has in common."""

import re
from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from agaa_tui.ide.launch.installs import Installed
from agaa_tui.ide.launch.products import PORT_FLAG, Product
from agaa_tui.store.planned import read_text, write_text

_FLAG = re.compile(rf"""(?:^|[ \t])(["']?){PORT_FLAG}[= ]("?)(?P<port>\d+)\2\1(?=[\s"']|$)""")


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
        """None removes the file. Raises Refused."""


def flag_in(text: str) -> int | None:
    flag = _FLAG.search(text)
    return int(flag["port"]) if flag else None


def change_flag(text: str, port: int | None) -> str:
    """Changes or removes a flag that is there."""
    if port is None:
        return _FLAG.sub("", text)
    return _FLAG.sub(lambda flag: flag[0].replace(flag["port"], str(port)), text)


class Files:
    """Starters that are text files."""

    def read(self, path: str) -> str | None:
        return read_text(path)

    def write(self, path: str, text: str | None) -> None:
        write_text(path, text)
