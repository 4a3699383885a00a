"""Starts Antigravity with its debug port, apart from this terminal."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from agaa_tui.ide.products import APP, PORT_FLAG, Installed, binary_of, installed, product_of

# Set in an IDE's own terminal, these would make the program run as Node, or talk to that other IDE.
_INHERITED = ("ELECTRON_RUN_AS_NODE", "ELECTRON_NO_ATTACH_CONSOLE", "VSCODE_IPC_HOOK_CLI", "VSCODE_IPC_HOOK")


class LaunchError(Exception):
    """The message says why, for the user."""


def named_program(name: str | Path) -> Installed:
    """The program that the user gave, as a path or as a name on PATH."""
    path = Path(os.path.expanduser(name))
    if not os.path.isfile(binary_of(path)):
        on_path = shutil.which(name)
        if on_path is None:
            raise LaunchError(f"{name} is not a program: no such file, and nothing of that name on PATH.")
        path = Path(on_path)
    if not os.access(binary_of(path), os.X_OK):
        raise LaunchError(f"{name} cannot be run: it is not executable.")
    return Installed(product_of(str(path)) or APP, path.absolute())


def launch_line(port: int, program: Path | None = None, platform: str = sys.platform) -> str:
    """What to type to start it by hand; on Windows, in PowerShell."""
    program = program or next((each.program for each in installed(platform)), None)
    flag = f"{PORT_FLAG}={port}"
    if platform == "win32":
        if program is None:
            return rf'& "$env:LOCALAPPDATA\Programs\antigravity\Antigravity.exe" {flag}'
        return "& '{}' {}".format(str(program).replace("'", "''"), flag)
    if platform == "darwin" and (program is None or program.suffix == ".app"):
        return shlex.join(["open", "-a", str(program or APP.name), "--args", flag])
    if program and shutil.which(program.name) == str(program):
        program = Path(program.name)
    return shlex.join([str(program or APP.command), flag])


def start_detached(program: Path, port: int, folder: Path | None) -> "subprocess.Popen[bytes]":
    command = [str(binary_of(program)), f"{PORT_FLAG}={port}"]
    if folder:
        command.append(os.path.abspath(folder))
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name not in _INHERITED},
            start_new_session=True,
            creationflags=flags,
        )
    except OSError as error:
        raise LaunchError(f"Could not start {program}: {error.strerror}.") from None
