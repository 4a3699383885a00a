"""Finds and starts other programs in a way that is also safe on Windows."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_SCRIPTS = (".cmd", ".bat")
_WINDOWS_PROGRAMS = (".exe", ".com", *_SCRIPTS)


def find_program(name: str | Path) -> Path | None:
    """The program at that path, or of that name on PATH. On Windows, `push` also finds `push.cmd`.

    A bare name is never taken from the current folder, where the agent writes. Windows and `shutil.which`
    both look there first.
    """
    name = os.path.expanduser(name)
    folders = [""] if os.path.dirname(name) else filter(os.path.isabs, _path_folders())
    needs_suffix = sys.platform == "win32" and not name.lower().endswith(_WINDOWS_PROGRAMS)
    for folder in folders:
        for suffix in _WINDOWS_PROGRAMS if needs_suffix else ("",):
            file = os.path.join(folder, name + suffix)
            if os.path.isfile(file) and os.access(file, os.X_OK):
                return Path(file).absolute()
    return None


def _path_folders() -> list[str]:
    return [folder.strip('"') for folder in os.get_exec_path()]


def start_options(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> dict[str, Any]:
    """The `args` and `env` for `subprocess.run` or `Popen`, with which every argument stays text.

    Windows runs a .cmd through cmd.exe, for which `&` and `%` are code. So each word travels in a variable,
    which cmd.exe expands once, between quotes.
    """
    words = [str(word) for word in command]
    if sys.platform != "win32" or not words[0].lower().endswith(_SCRIPTS):
        return {"args": words, "env": env}
    variables = {f"AGAA_WORD_{index}": _between_quotes(word) for index, word in enumerate(words)}
    line = " ".join(f"%{name}%" for name in variables)
    shell = Path(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
    return {"args": f'"{shell}" /d /v:off /s /c "{line}"', "env": {**(env or os.environ), **variables}}


def _between_quotes(word: str) -> str:
    # A line break would end the command, and cmd.exe has no way to escape one.
    return '"{}"'.format(" ".join(word.splitlines()).replace('"', '""'))
