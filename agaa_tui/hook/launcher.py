"""The two files beside hooks.json: a copy of the client, and the script that finds a Python to run it.

Antigravity blocks a call whose hook fails, so the script answers by itself when no Python is left.
"""

import os
import shlex
import sys
from pathlib import Path

from msgspec import Struct

from agaa_tui.hook import client
from agaa_tui.hook.hooks_file import hooks_path
from agaa_tui.store.paths import Paths

WINDOWS = sys.platform == "win32"
NAME = "agaa-tui-hook"
REMARK = "Written by agaa-tui. To remove it, first delete the entry agaa-tui from hooks.json."
NO_PYTHON = (
    '{"decision": "deny", "reason": "agaa-tui must approve tool calls on this machine, but its hook is'
    ' broken. Ask the user to run agaa-tui hook install again, or to uninstall the hook."}'
)

# A client that fails although it passes --check was ended while its call may have been held.
_SH = """\
# {remark}
[ "$*" = --is-there ] && exit 0
client="${{0%.sh}}.py"
for python in {pythons}; do
  "$python" -I -S "$client" && exit 0
  if "$python" -I -S "$client" --check </dev/null; then
    cat >/dev/null
    echo '{interrupted}'
    exit 0
  fi
done 2>/dev/null
cat >/dev/null
echo '{no_python}'
exit 0
"""
_CMD = """\
@echo off
rem {remark}
setlocal DisableDelayedExpansion
{attempts}"%SystemRoot%\\System32\\find.exe" "agaa-tui" >nul 2>nul
echo {no_python}
exit /b 0
:interrupted
"%SystemRoot%\\System32\\find.exe" "agaa-tui" >nul 2>nul
echo {interrupted}
exit /b 0
"""
_CMD_ATTEMPT = """\
if not exist "{python}" goto after{number}
"{python}" -I -S {name}.py 2>nul
if "%errorlevel%"=="0" exit /b 0
"{python}" -I -S {name}.py --check <nul >nul 2>nul
if "%errorlevel%"=="0" goto interrupted
:after{number}
"""
# The first argument is the folder that holds our package, since Antigravity has none of our environment.
_JUDGE = f"""\
import sys
sys.path.insert(0, sys.argv[1])
try:
    from agaa_tui.hook.alone import main
except ImportError:
    sys.exit({client.NO_PACKAGE})
main(*sys.argv[2:])
"""


class Settings(Struct, frozen=True, kw_only=True):
    """What an install chose. A third file keeps it for `status` and `uninstall`."""

    required: bool
    runtime_folder: str
    last_call_file: str
    pythons: tuple[str, ...]
    hooks_before: str | None  # What hooks.json held, if that was no entry at all. None if there was no file.
    made_folders: tuple[str, ...]
    had_mark: bool = False  # hooks.json began with a byte order mark.
    judge: tuple[
        str, ...
    ] = ()  # Our Python, the folder that holds our package, and the arguments of alone.py.

    @property
    def can_judge(self) -> bool:
        return bool(self.judge) and os.path.isfile(self.judge[0]) and Path(self.judge[1], "agaa_tui").is_dir()


def script_path() -> Path:
    return hooks_path().with_name(NAME + (".cmd" if WINDOWS else ".sh"))


def client_path() -> Path:
    return hooks_path().with_name(f"{NAME}.py")


def settings_path() -> Path:
    return hooks_path().with_name(f"{NAME}.settings")


def command(*, required: bool) -> str:
    """Antigravity runs it in the folder of hooks.json. On Windows it can have no quotes, and so no spaces."""
    if WINDOWS:
        return f".\\{script_path().name}"
    # The script can be missing: hooks.json may be copied to another machine, or outlive us in memory.
    file, decision = shlex.quote(str(script_path())), "deny" if required else "allow"
    answer = f"""{{"decision": "{decision}", "reason": "The hook of agaa-tui is missing."}}"""
    # Zed starts this without a shell. The script then gets more words than --is-there, and does its work.
    return f"/bin/sh {file} --is-there 2>/dev/null && exec /bin/sh {file}; cat >/dev/null; echo '{answer}'"


def find_pythons() -> tuple[str, ...]:
    """The base Python outlives our environment, and our environment's path outlives an upgrade of Python."""
    base = getattr(sys, "_base_executable", sys.executable)
    return tuple(dict.fromkeys((os.path.realpath(base), base, sys.executable)))


def judge_for(paths: Paths) -> tuple[str, ...]:
    package_folder = Path(__file__).absolute().parents[2]
    return sys.executable, *map(str, (package_folder, paths.config, paths.state, paths.log, paths.runtime))


def client_copy(settings: Settings) -> str:
    judge = [settings.judge[0], "-E", "-P", "-c", _JUDGE, *settings.judge[1:]]
    arguments = (settings.runtime_folder, settings.last_call_file, settings.required, judge)
    return f"{Path(client.__file__).read_text('utf-8')}\n\nmain{arguments!a}\n"


def script(settings: Settings) -> bytes:
    texts = {
        "remark": REMARK,
        "interrupted": client.NOBODY_ANSWERED.decode(),
        "no_python": NO_PYTHON if settings.required else client.NO_OPINION.decode(),
    }
    if not WINDOWS:
        return os.fsencode(_SH.format(pythons=shlex.join(settings.pythons), **texts))
    attempts = "".join(
        _CMD_ATTEMPT.format(python=_in_batch_file(python), number=number, name=NAME)
        for number, python in enumerate(settings.pythons)
    )
    return _CMD.format(attempts=attempts, **texts).replace("\n", "\r\n").encode("oem", errors="replace")


def _in_batch_file(path: str) -> str:
    """cmd.exe reads the file in a code page that may lack the letters of the user's name.

    So such a path starts from the folder of hooks.json, in which the script runs.
    """
    if not path.isascii() and Path(path).is_relative_to(Path.home()):
        return os.path.relpath(path, hooks_path().parent).replace("%", "%%")
    return path.replace("%", "%%")
