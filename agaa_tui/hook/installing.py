"""Plans and makes the changes of `hook install` and `hook uninstall`."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from agaa_tui.hook import launcher, meanwhile
from agaa_tui.hook.hooks_file import ENTRY, MARK, entries, hooks_path, read_hooks
from agaa_tui.hook.installed import TIMEOUT, read_installed, read_settings
from agaa_tui.hook.status import last_call_file, try_command, unknown_tools_file
from agaa_tui.json_text import with_member, without_member
from agaa_tui.model import Refused
from agaa_tui.store.paths import Paths
from agaa_tui.store.planned import PlannedChange, read_text, write_text

STOP_TIMEOUT = 30


def plan_install(paths: Paths, *, required: bool) -> list[PlannedChange]:
    """The entry comes last, so that it never names a file that is not there yet."""
    text, earlier = read_hooks(), read_settings()
    hooks, installed = entries(text), read_installed()
    edited_timeout = installed.handler.timeout if installed and installed.handler else None
    folders = (paths.state, *paths.state.parents, *hooks_path().parents)
    missing = [str(folder) for folder in folders if not folder.exists()]
    settings = launcher.Settings(
        required=required,
        runtime_folder=str(paths.runtime),
        last_call_file=str(last_call_file(paths)),
        pythons=launcher.find_pythons(),
        hooks_before=earlier.hooks_before if earlier and ENTRY in hooks else "{}\n" if hooks else text,
        made_folders=tuple(dict.fromkeys((*(earlier.made_folders if earlier else ()), *missing))),
        had_mark=(text or "").startswith(MARK) or bool(earlier and ENTRY in hooks and earlier.had_mark),
        judge=launcher.judge_for(paths),
    )
    command = launcher.command(required=required)
    entry = {
        "PreToolUse": [
            {"matcher": ".*", "hooks": [{"command": command, "timeout": edited_timeout or TIMEOUT}]}
        ],
        "Stop": [{"command": command, "timeout": STOP_TIMEOUT}],
    }
    wanted = {
        launcher.settings_path(): msgspec.json.encode(settings).decode(),
        launcher.client_path(): launcher.client_copy(settings),
        launcher.script_path(): launcher.script(settings).decode(errors="surrogateescape"),
    }
    loadable = (text or "").removeprefix(MARK)  # Antigravity ignores a file that starts with one.
    wanted[hooks_path()] = loadable if hooks.get(ENTRY) == entry else with_member(loadable, ENTRY, entry)
    return _changes(wanted, text)


def plan_uninstall(paths: Paths) -> list[PlannedChange]:
    text, settings = read_hooks(), read_settings()
    wanted: dict[Path, str | None] = {}
    if text and ENTRY in entries(text):
        mark = MARK if settings and settings.had_mark and not text.startswith(MARK) else ""
        rest: str | None = mark + without_member(text, ENTRY)
        if settings and not entries(rest):
            rest = settings.hooks_before
        wanted[hooks_path()] = rest
    stamp = Path(settings.last_call_file) if settings else last_call_file(paths)
    ours = (launcher.script_path(), launcher.client_path(), stamp, unknown_tools_file(paths))
    wanted[meanwhile.notes_file(paths)] = None
    return _changes(wanted | dict.fromkeys((*ours, launcher.settings_path())), text)


def _changes(wanted: Mapping[Path, str | None], hooks_text: str | None) -> list[PlannedChange]:
    before = {path: read_text(path) for path in wanted}
    before[hooks_path()] = hooks_text
    return [
        PlannedChange(str(path), before[path], after)
        for path, after in wanted.items()
        if after != before[path]
    ]


def install(paths: Paths, changes: Sequence[PlannedChange], *, required: bool) -> bool:
    """Makes the changes and tries the command. True if an instance replied.

    Raises Refused after taking the changes back, since a broken hook would block every tool call.
    """
    _check_unchanged(changes)
    made = []
    try:
        with contextlib.suppress(OSError):  # Without it, only the time of the last call is not kept.
            paths.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        for change in changes:
            _write(change.path, change.after)
            made.append(change)
        return try_command(launcher.command(required=required))
    except Refused as error:
        for change in reversed(made):
            _write(change.path, change.before)
        raise Refused(f"{str(error).rstrip('.')}. Nothing was changed.") from None


def uninstall(changes: Sequence[PlannedChange]) -> None:
    _check_unchanged([change for change in changes if change.path == str(hooks_path())])
    settings = read_settings()
    for change in changes:
        _write(change.path, change.after)
    for folder in sorted(settings.made_folders if settings else (), key=len, reverse=True):
        with contextlib.suppress(OSError):  # It stays if anything else has been put there.
            os.rmdir(folder)


def _check_unchanged(changes: Sequence[PlannedChange]) -> None:
    for change in changes:
        change.check_unchanged(read_text(change.path))


def _write(path: str, text: str | None) -> None:
    """A link, such as one into the user's dotfiles, stays a link."""
    write_text(os.path.realpath(path), text)
