"""Linux: a user's copy of each desktop entry, which hides the system's and outlives updates."""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from agaa_tui.ide.products import APP, IDE, PORT_FLAG, Installed, Product, folder_from, product_of
from agaa_tui.ide.setup.starter import Files, SetupError, Starter, change_flag, port_in

_EXEC = re.compile(r"^([ \t]*Exec[ \t]*=[ \t]*)([^\r\n]*)", re.MULTILINE)
_WORD = r"""(?:"(?:\\.|[^"\\])*+"|'[^']*+'|\\.|[^\s"'\\])++"""
# The program is the first word, or the one after `env` and its variables, also within `sh -c`.
_PROGRAM = re.compile(
    rf"""(?:\S*sh -l?c ["'](?:exec )?)?(?:(?:\S*/)?env +(?:-u \S+ +|-\S+ +)*)?(?:(?="?\w+=){_WORD} +)*"""
    rf"""(?:\S*flatpak run +(?:-\S+ +)*)?(?P<program>[^\s"'\\]++(?=["'](?:\s|$))|{_WORD})"""
)
_OWN_ENTRY = re.compile(r"(?:.+[._])?antigravity(?P<ide>[ -]?ide)?(?:-url-handler)?", re.IGNORECASE)


def _product_of_entry(name: str, text: str) -> Product | None:
    programs = [found["program"] for _, line in _EXEC.findall(text) if (found := _PROGRAM.match(line))]
    if programs and (product := product_of(programs[0].strip("\"'"))):
        return product
    named = _OWN_ENTRY.fullmatch(name.removesuffix(".desktop"))
    return (IDE if named["ide"] else APP) if programs and named else None


def _new_entry(program: Installed) -> str:
    # Escaped once as an argument, and once more as a value of the file.
    quoted = re.sub(r'(["`$\\])', r"\\\1", str(program.program)).replace("\\", "\\\\").replace("%", "%%")
    quoted = quoted.replace("\n", "\\n").replace("\r", "\\r")
    return (
        f'[Desktop Entry]\nType=Application\nName={program.product.name}\nExec="{quoted}" %F\n'
        f"Icon={program.product.command}\nCategories=Development;\n"
    )


class DesktopEntries(Files):
    def starters(self, programs: Sequence[Installed]) -> list[Starter]:
        own = folder_from("XDG_DATA_HOME", ".local", "share") / "applications"
        shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
        entries: dict[str, str] = {}
        for folder in (own, *(Path(each, "applications") for each in shared if each)):
            for file in sorted(folder.glob("*.desktop")):
                with contextlib.suppress(SetupError):
                    if (text := self.read(str(file))) is not None:
                        entries.setdefault(file.name, text)
        starters = [
            Starter(str(own / name), product, self.read(str(own / name)), text)
            for name, text in entries.items()
            if (product := _product_of_entry(name, text))
        ]
        for program in programs:
            path = str(own / f"{program.product.command}.desktop")
            if all(each.product != program.product for each in starters) and not os.path.lexists(path):
                starters.append(Starter(path, program.product, None, _new_entry(program)))
        return starters

    def with_port(self, text: str, port: int | None) -> str:
        def changed(entry: re.Match[str]) -> str:
            key, line = entry.groups()
            program = _PROGRAM.match(line)
            if port is None or program is None or port_in(line) is not None:
                return key + change_flag(line, port)
            return f"{key}{line[: program.end()]} {PORT_FLAG}={port}{line[program.end() :]}"

        return _EXEC.sub(changed, text)
