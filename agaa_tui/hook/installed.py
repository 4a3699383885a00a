"""What is installed of the hook now, as its files say."""

import contextlib
import os

import msgspec
from msgspec import Struct

from agaa_tui.hook import launcher
from agaa_tui.hook.hooks_file import (
    ENTRY,
    REINSTALL,
    Entry,
    Handler,
    entries,
    hooks_path,
    read_hooks,
    shape_fault,
)
from agaa_tui.model import HookState, Refused
from agaa_tui.store.paths import Paths

TIMEOUT = 86_400  # Seconds for which Antigravity lets a call wait.
DEFAULT_TIMEOUT = 30  # Antigravity's own, for an entry that names none.
RENEW = (
    "The hook checks no call while agaa-tui is not running, because it was installed by an older version"
    " or agaa-tui has moved. Run `agaa-tui hook install` to renew it."
)


class Installed(Struct, frozen=True):
    """Our entry in hooks.json, which the user may have edited, and the settings beside it."""

    enabled: bool
    handler: Handler | None
    settings: launcher.Settings | None
    shape_fault: str

    @property
    def required(self) -> bool:
        if self.settings is None:
            return self.handler is not None and '"deny"' in (self.handler.command or "")
        return self.settings.required

    @property
    def outdated(self) -> bool:
        return self.settings is not None and not self.settings.can_judge

    def state(self, paths: Paths) -> HookState:
        works = not self.fault(paths)
        return HookState(installed=True, works=works, required=self.required, outdated=self.outdated)

    def fault(self, paths: Paths) -> str:
        """Why no call would reach an instance, as far as the files show. Empty if none."""
        files = (launcher.script_path(), launcher.client_path())
        if self.shape_fault:
            return self.shape_fault
        if self.handler is None:
            return f"The hook's entry in {hooks_path()} names no command. {REINSTALL}"
        if self.settings is None or not all(map(os.path.isfile, files)):
            return f"A file of the hook is missing from {hooks_path().parent}. {REINSTALL}"
        if not any(map(os.path.isfile, self.settings.pythons)):
            return f"The Python that ran the hook is gone. {REINSTALL}"
        if self.settings.runtime_folder != str(paths.runtime):
            return f"The hook looks for agaa-tui in {self.settings.runtime_folder}. {REINSTALL}"
        return ""


def read_settings() -> launcher.Settings | None:
    try:
        return msgspec.json.decode(launcher.settings_path().read_bytes(), type=launcher.Settings)
    except (OSError, msgspec.DecodeError):
        return None


def read_installed() -> Installed | None:
    """None if hooks.json has no entry of ours. Raises Refused if it cannot be read."""
    text = read_hooks()
    hooks = entries(text)
    if ENTRY not in hooks:
        return None
    try:
        entry = msgspec.convert(hooks[ENTRY], Entry)
    except msgspec.ValidationError:
        entry = Entry()
    handler = next(iter(entry.handlers), None)
    return Installed(entry.enabled is not False, handler, read_settings(), shape_fault(text))


def hook_state(paths: Paths) -> HookState:
    """As the files show it, for a command that has no instance to ask."""
    installed = InstallWatcher().current()
    return installed.state(paths) if installed else HookState()


class InstallWatcher:
    """Follows the hook's files for a running instance, and reads them only when they change."""

    def __init__(self) -> None:
        self._files = (hooks_path(), launcher.settings_path())
        self._versions: list[tuple[int, int]] = []
        self._installed: Installed | None = None

    def current(self) -> Installed | None:
        """None unless the hook is installed and switched on."""
        versions = []
        with contextlib.suppress(OSError):
            for status in map(os.stat, self._files):
                versions.append((status.st_mtime_ns, status.st_size))
        if versions != self._versions:
            self._versions = versions
            try:
                self._installed = read_installed()
            except Refused:  # Antigravity cannot read it either. `doctor` says so.
                self._installed = None
        return self._installed if self._installed and self._installed.enabled else None

    def longest_wait(self) -> float:
        """Seconds for which a call may wait, so that our denial comes before Antigravity's timeout."""
        installed = self.current()
        timeout = installed.handler.timeout or DEFAULT_TIMEOUT if installed and installed.handler else 0
        timeout = timeout if timeout > 0 else TIMEOUT
        return timeout - min(60, timeout / 3)
