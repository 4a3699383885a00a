"""Whether the hook is installed and works, for `hook status` and `doctor`."""

import json
import logging
import os
import subprocess
from pathlib import Path

from msgspec import Struct

from agaa_tui.hook import client, launcher
from agaa_tui.hook.hooks_file import hooks_path
from agaa_tui.hook.installed import REINSTALL, InstallWatcher, read_installed
from agaa_tui.ide.calls.tool_calls import ToolCall
from agaa_tui.model import Refused
from agaa_tui.store.paths import Paths, private_file

log = logging.getLogger(__name__)

TRIAL_ANSWER = b'{"decision": "allow", "reason": "agaa-tui is running."}'
TRIAL_SECONDS = 30
MOST_UNKNOWN_TOOLS = 50


class HookStatus(Struct, frozen=True, kw_only=True):
    installed: bool = False
    enabled: bool = False  # False if the entry says `"enabled": false`.
    required: bool = False
    problem: str = ""  # Why the hook does not work, and what to do. Empty if it works, or is not installed.
    instance_replies: bool = False
    last_call: float | None = None  # Seconds since the epoch.
    unknown_tools: tuple[str, ...] = ()  # Untrusted text.


def hook_status(paths: Paths) -> HookStatus:
    """Also tries the installed command. The trial reaches no queue and does not count as a call."""
    try:
        installed = read_installed()
    except Refused as error:
        return HookStatus(problem=str(error))
    if installed is None:
        return HookStatus()
    problem, replies = installed.fault(paths), False
    if installed.handler and not problem:
        try:
            replies = try_command(installed.handler.command)
        except Refused as error:
            problem = f"{error} {REINSTALL}"
    stamp = Path(installed.settings.last_call_file) if installed.settings else last_call_file(paths)
    return HookStatus(
        installed=True,
        enabled=installed.enabled,
        required=installed.required,
        problem=problem,
        instance_replies=replies,
        last_call=stamp.stat().st_mtime if os.path.exists(stamp) else None,
        unknown_tools=unknown_tools(paths),
    )


def ask_all_warning() -> str:
    """Why `--ask-all` is not the only gate that its user takes it for. Empty if it is."""
    installed = InstallWatcher().current()
    if installed is None:
        return (
            "--ask-all has no effect, because the hook is not installed or is switched off. "
            "Run `agaa-tui hook install --required`."
        )
    if not installed.required:
        return (
            "With --ask-all, calls still go ahead unchecked whenever agaa-tui is not running. "
            "Run `agaa-tui hook install --required` to have them denied."
        )
    return ""


def try_command(command: str) -> bool:
    """Starts the command as Antigravity does. True if an instance replied. Raises Refused if it fails."""
    try:
        result = subprocess.run(
            command,
            shell=True,
            cwd=hooks_path().parent,
            input=client.TRIAL,
            capture_output=True,
            timeout=TRIAL_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refused(f"The hook's command could not be run: {error}.") from None
    answer = result.stdout.strip()
    if result.returncode or answer not in (TRIAL_ANSWER, client.TRIAL_ALONE):
        said = (result.stderr.strip() or answer)[:300].decode(errors="replace")
        if not result.returncode and answer in (client.NO_OPINION, launcher.NO_PYTHON.encode()):
            raise Refused("The hook's launcher found no Python that works.")
        raise Refused(f"The hook's command ended with exit code {result.returncode} and said: {said!r}.")
    return answer == TRIAL_ANSWER


def last_call_file(paths: Paths) -> Path:
    return paths.state / "hook-last-call"


def unknown_tools_file(paths: Paths) -> Path:
    return paths.state / "hook-unknown-tools.json"


def unknown_tools(paths: Paths) -> tuple[str, ...]:
    """The tools that an instance did not know, less those that an upgrade has taught us since."""
    try:
        names = map(str, json.loads(unknown_tools_file(paths).read_bytes()))
    except (OSError, ValueError, TypeError):
        return ()
    return tuple(name for name in names if ToolCall(name).tool is None)


def note_unknown_tool(paths: Paths, name: str) -> None:
    names = unknown_tools(paths)
    if name not in names:
        try:
            text = json.dumps([*names, name][-MOST_UNKNOWN_TOOLS:])
            private_file(unknown_tools_file(paths)).write_text(text, "utf-8")
        except OSError as error:
            log.warning("Could not note an unknown tool: %s", error)
