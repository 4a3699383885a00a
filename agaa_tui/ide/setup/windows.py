"""Windows: the arguments of the shortcuts on the desktops, in the Start menu and on the taskbar."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from agaa_tui.ide.launch.installs import Installed
from agaa_tui.ide.launch.products import PORT_FLAG, folder_from, product_of
from agaa_tui.ide.setup.starter import Starter, change_flag, flag_in
from agaa_tui.model import Refused

assert sys.platform == "win32"

from agaa_tui.ide.setup.shell_link import known_folder, read_shortcut, write_arguments  # noqa: E402

# Windows' numbers for the user's own folder, and for that of all users.
_DESKTOPS = (0x10, 0x19)
_START_MENUS = (0x0B, 0x16)


def _shortcut_files() -> Iterator[Path]:
    # A desktop can hold whole projects, so its folders are not searched.
    for desktop in filter(None, (str(Path.home() / "Desktop"), *map(known_folder, _DESKTOPS))):
        yield from Path(desktop).glob("*.lnk")
    roaming = folder_from("APPDATA", "AppData", "Roaming") / "Microsoft"
    taskbar, menu = roaming / "Internet Explorer" / "Quick Launch", roaming / "Windows" / "Start Menu"
    for folder in filter(None, (str(taskbar), str(menu), *map(known_folder, _START_MENUS))):
        yield from Path(folder).rglob("*.lnk")


class Shortcuts:
    """The text of a shortcut is its arguments."""

    port_in = staticmethod(flag_in)

    def starters(self, programs: Sequence[Installed]) -> list[Starter]:
        named = {os.path.normcase(each.program): each.product for each in programs}
        starters = []
        for path in map(str, dict.fromkeys(_shortcut_files())):
            with contextlib.suppress(OSError):  # A broken shortcut starts nothing.
                target, arguments = read_shortcut(path)
                product = named.get(os.path.normcase(target)) or product_of(target)
                if product and target.lower().endswith(".exe"):  # Not a folder of that name.
                    starters.append(Starter(path, product, arguments, arguments))
        return starters

    def with_port(self, text: str, port: int | None) -> str:
        if port is None or flag_in(text) is not None:
            return change_flag(text, port).lstrip()
        return f"{PORT_FLAG}={port} {text}".rstrip()

    def read(self, path: str) -> str | None:
        try:
            return read_shortcut(path)[1] if os.path.isfile(path) else None
        except OSError as error:
            raise Refused(f"{path} cannot be read: {error.strerror}") from None

    def write(self, path: str, text: str | None) -> None:
        try:
            write_arguments(path, text or "")
        except OSError as error:
            advice = "A shortcut for all users needs a terminal that runs as administrator."
            raise Refused(f"{path} cannot be changed: {error.strerror}. {advice}") from None
        if self.read(path) != (text or ""):
            raise Refused(f"{path} was saved, but Windows did not keep its new arguments")
