"""Starts Antigravity with its debug port, apart from this terminal."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from agaa_tui.ide.launch.installs import Installed, binary_of, installed
from agaa_tui.ide.launch.products import APP, PORT_FLAG, product_of
from agaa_tui.programs import find_program, start_options

# Set in an IDE's own terminal, these would make the program run as Node, or talk to that other IDE.
_INHERITED = ("ELECTRON_RUN_AS_NODE", "ELECTRON_NO_ATTACH_CONSOLE", "VSCODE_IPC_HOOK_CLI", "VSCODE_IPC_HOOK")
# The variable that names an activated Python environment, and those that are set with it.
_ACTIVATED = {
    "VIRTUAL_ENV": ("VIRTUAL_ENV_PROMPT", "_OLD_VIRTUAL_PATH", "_OLD_VIRTUAL_PROMPT"),
    "CONDA_PREFIX": ("CONDA_DEFAULT_ENV", "CONDA_PROMPT_MODIFIER", "CONDA_SHLVL"),
}


class LaunchError(Exception):
    """The message says why, for the user."""


def named_program(name: str | Path) -> Installed:
    """The program that the user gave, as a path or as a name on PATH."""
    given = Path(os.path.expanduser(name)).absolute()
    runnable = find_program(name) or (given.is_file() and find_program(given))
    path = runnable or given
    if not os.path.isfile(binary_of(path)):
        raise LaunchError(f"{name} is not a program: no such file, and nothing of that name on PATH.")
    if not (runnable or (is_bundle(path) and os.access(binary_of(path), os.X_OK))):
        raise LaunchError(f"{name} cannot be run: it is not executable.")
    return Installed(product_of(str(path)) or APP, path)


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
    if program and find_program(program.name) == program:
        program = Path(program.name)
    return shlex.join([str(program or APP.command), flag])


def is_bundle(program: Path) -> bool:
    return program.suffix == ".app" and program.is_dir()


def _environment_for_ide() -> dict[str, str]:
    """Without the Python environment that agaa-tui runs in, where the agent's `pip install` would land."""
    variables = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    ours = Path(sys.prefix).resolve()
    is_ours = sys.prefix != sys.base_prefix
    for name, companions in _ACTIVATED.items():
        activated = name in variables and Path(variables[name]).resolve() == ours
        # Conda's base environment is the user's everyday Python.
        if activated and (name, variables.get("CONDA_DEFAULT_ENV")) != ("CONDA_PREFIX", "base"):
            is_ours = True
            variables = {key: value for key, value in variables.items() if key not in (name, *companions)}
    if is_ours:
        folders = (each for each in os.get_exec_path() if not Path(each).resolve().is_relative_to(ours))
        variables["PATH"] = os.pathsep.join(folders)
    return variables


def start_detached(program: Path, port: int, folder: Path | None) -> "subprocess.Popen[bytes]":
    # Started directly, a macOS app would get this terminal's privacy permissions in place of its own.
    command = ["open", "-a", str(program), "--args"] if is_bundle(program) else [str(program)]
    command.append(f"{PORT_FLAG}={port}")
    if folder:
        command.append(os.path.abspath(folder))
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        return subprocess.Popen(
            **start_options(command, _environment_for_ide()),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )
    except OSError as error:
        raise LaunchError(f"Could not start {program}: {error.strerror}.") from None
