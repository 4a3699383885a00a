"""Windows: the arguments of the shortcuts on the desktops, in the Start menu and on the taskbar."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from agaa_tui.ide.products import PORT_FLAG, Installed, folder_from, product_of
from agaa_tui.ide.setup.starter import SetupError, Starter, change_flag, port_in

SCRIPT = Path(__file__).with_name("shortcuts.ps1")
TIMEOUT = 120


class Shortcut(Struct):
    path: str
    target: str
    arguments: str


class Reply(Struct):
    shortcuts: list[Shortcut] = []
    error: str = ""


def _folders() -> list[Path]:
    roaming = folder_from("APPDATA", "AppData", "Roaming") / "Microsoft"
    shared = {"PUBLIC": "Desktop", "PROGRAMDATA": "Microsoft/Windows/Start Menu"}
    return [
        Path.home() / "Desktop",
        roaming / "Windows" / "Start Menu",
        roaming / "Internet Explorer" / "Quick Launch",  # The taskbar's pins are below it.
        *(Path(os.environ[name], folder) for name, folder in shared.items() if name in os.environ),
    ]


def _ask(**request: object) -> Reply:
    shell = shutil.which("powershell") or shutil.which("pwsh")
    if shell is None:
        raise SetupError("PowerShell is needed to change shortcuts, and is not on PATH")
    try:
        result = subprocess.run(
            [shell, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", str(SCRIPT)],
            env={**os.environ, "AGAA_SHORTCUTS": json.dumps(request)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
        )
        return msgspec.json.decode(result.stdout, type=Reply)
    except msgspec.DecodeError:
        said = (result.stderr or result.stdout).decode(errors="replace").strip()[:300]
        raise SetupError(f"PowerShell did not run the shortcut script: {said}") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SetupError(f"PowerShell did not run: {error}") from None


class Shortcuts:
    def starters(self, programs: Sequence[Installed]) -> list[Starter]:
        reply = _ask(action="list", folders=[str(folder) for folder in _folders()])
        if reply.error:
            raise SetupError(f"Shortcuts cannot be read: {reply.error}")
        named = {os.path.normcase(each.program): each.product for each in programs}
        starters = {
            os.path.normcase(each.path): Starter(each.path, product, each.arguments, each.arguments)
            for each in reply.shortcuts
            if (product := named.get(os.path.normcase(each.target)) or product_of(each.target))
            and each.target.lower().endswith(".exe")  # Not a shortcut to a folder of that name.
        }
        return list(starters.values())

    def with_port(self, text: str, port: int | None) -> str:
        if port is None or port_in(text) is not None:
            return change_flag(text, port).lstrip()
        return f"{PORT_FLAG}={port} {text}".rstrip()

    def read(self, path: str) -> str | None:
        if not os.path.isfile(path):
            return None
        reply = _ask(action="read", path=path)
        if reply.error:
            raise SetupError(f"{path} cannot be read: {reply.error}")
        return reply.shortcuts[0].arguments

    def write(self, path: str, text: str | None) -> None:
        if error := _ask(action="write", path=path, arguments=text or "").error:
            advice = "A shortcut for all users needs a terminal that runs as administrator."
            raise SetupError(f"{path} cannot be changed: {error} {advice}")
