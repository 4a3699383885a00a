"""Linux: a user's copy of each desktop entry, which hides the system's and outlives updates."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from agaa_tui.ide.launch.desktop_entries import (
    EXEC,
    antigravity_entries,
    own_folder,
    program_in,
    system_folders,
)
from agaa_tui.ide.launch.installs import Installed
from agaa_tui.ide.launch.products import PORT_FLAG
from agaa_tui.ide.setup.starter import Files, Starter, change_flag, flag_in

_INSTALLERS_FOLDERS = [Path(each) for each in ("/usr", "/opt", "/var/lib", "/snap", "/nix")]


def _new_entry(program: Installed) -> str:
    # Escaped once as an argument, and once more as a value of the file.
    quoted = re.sub(r'(["`$\\])', r"\\\1", str(program.program)).replace("\\", "\\\\").replace("%", "%%")
    quoted = quoted.replace("\n", "\\n").replace("\r", "\\r")
    return (
        f'[Desktop Entry]\nType=Application\nName={program.product.name}\nExec="{quoted}" %F\n'
        f"Icon={program.product.command}\nCategories=Development;\n"
    )


def _file_to_change(name: str) -> str:
    """A link to the user's own file, as among dotfiles, is followed. One to the system's is replaced."""
    entry = own_folder() / name
    target = Path(os.path.realpath(entry))
    of_system = any(target.is_relative_to(folder) for folder in (*system_folders(), *_INSTALLERS_FOLDERS))
    follow = entry.is_symlink() and os.access(target, os.W_OK) and not of_system
    return str(target if follow else entry)


class DesktopEntries(Files):
    port_in = staticmethod(flag_in)

    def starters(self, programs: Sequence[Installed]) -> list[Starter]:
        entries = {_file_to_change(entry.name): entry for entry in antigravity_entries()}
        starters = [Starter(path, each.product, self.read(path), each.text) for path, each in entries.items()]
        for program in programs:
            path = str(own_folder() / f"{program.product.command}.desktop")
            if all(each.product != program.product for each in starters) and not os.path.lexists(path):
                starters.append(Starter(path, program.product, None, _new_entry(program)))
        return starters

    def with_port(self, text: str, port: int | None) -> str:
        def changed(entry: re.Match[str]) -> str:
            key, line = entry.groups()
            bare = change_flag(line, None)
            program = program_in(bare)
            if port is None or program is None:
                return key + change_flag(line, port)
            start, rest = bare[: program.end()], bare[program.end() :]
            # A flag before the program goes to a wrapper, so it is moved.
            if line != bare and line.startswith(start):
                return key + change_flag(line, port)
            return f"{key}{start} {PORT_FLAG}={port}{rest}"

        return EXEC.sub(changed, text)
