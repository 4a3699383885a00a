"""Whether the hook is installed and works, for `hook status` and `doctor`."""

import json
import logging
import os
import subprocess
from pathlib import Path

from msgspec import Struct

from agaa_tui.files import write_atomically
from agaa_tui.hook import client, launcher
from agaa_tui.hook.hooks_file import REINSTALL, hooks_path, other_hooks
from agaa_tui.hook.installed import RENEW, read_installed
from agaa_tui.ide.calls.tool_calls import ToolCall
from agaa_tui.model import Refused
from agaa_tui.store.paths import Paths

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
    outdated: bool = False
    unknown_tools: tuple[str, ...] = ()  # Untrusted text.
    other_hooks: tuple[str, ...] = ()

    @property
    def while_alone(self) -> str:
        return while_alone(required=self.required, outdated=self.outdated)

    @property
    def notes(self) -> list[str]:
        """What the user should know of a hook that works."""
        notes = []
        if self.unknown_tools:
            tools = ", ".join(self.unknown_tools)
            notes.append(
                f"agaa-tui does not know these tools, so only a rule that names one allows it: {tools}"
            )
        if self.other_hooks:
            hooks = "; ".join(self.other_hooks)
            notes.append(f"These hooks can replace a call's arguments after it has been approved: {hooks}")
        return notes


def while_alone(*, required: bool, outdated: bool = False) -> str:
    if required:
        return "While agaa-tui is not running, every tool call is denied."
    if outdated:
        return RENEW
    return "While agaa-tui is not running, Antigravity asks you about the calls that would be held."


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
            replies = try_command(installed.handler.command or "")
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
        outdated=installed.outdated,
        unknown_tools=unknown_tools(paths),
        other_hooks=other_hooks(Path.cwd()),
    )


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
            write_atomically(unknown_tools_file(paths), text.encode(), durable=False)
        except OSError as error:
            log.warning("Could not note an unknown tool: %s", error)
