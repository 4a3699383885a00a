"""Plans an undo, and carries it out. A file goes only if we have a copy of it as it is at that moment."""

import os
import stat
import sys
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from agaa_tui.files import write_atomically
from agaa_tui.model import Refused
from agaa_tui.model.restore import UndoFile, UndoPlan
from agaa_tui.workspace.restore.entries import (
    ABSENT,
    DRAFT,
    Entry,
    ancestors,
    decode,
    encode,
    is_folder,
    parent_of,
    place,
    read_entry,
    reason_of,
)
from agaa_tui.workspace.restore.store import Store

CHANGED_AGAIN = "it has changed again since then"
Moves = dict[str, tuple[Entry, Entry]]  # For each path, what is there and what is to be there.


def plan(
    store: Store, steps: Sequence[int], recorded: Moves, title: str, named: Sequence[str], everything: bool
) -> UndoPlan:
    """With `everything`, a file goes back even if it has changed again, as does one that is `named`."""
    known = {part for path in recorded for part in (*ancestors(path), path)}
    chosen = {_path_called(name, known, store.root) for name in named}
    moves: Moves = {}
    left: dict[str, str] = {}
    for path, (before, after) in recorded.items():
        if chosen and chosen.isdisjoint([*ancestors(path), path]):
            continue
        now, wanted = store.seen(path)[0], before if before.is_covered_folder else before.as_file
        if now.as_file.is_like(wanted.as_file):
            is_added_folder = now.is_covered_folder and after.kind == "folder" and wanted is ABSENT
            if is_added_folder or (now is ABSENT and wanted.kind == "folder"):
                moves[path] = (now, wanted)
        elif wanted.no_copy or now.no_copy:
            left[path] = f"there is no copy, as {wanted.no_copy or now.no_copy}"
        elif now.kind == "other":
            left[path] = "something of which there is no copy is in its place"
        elif not (everything or path in chosen or now.as_file.is_like(after.as_file)):
            left[path] = CHANGED_AGAIN
        else:
            moves[path] = (now, wanted)
    for path, (now, wanted) in list(moves.items()):
        if wanted is not ABSENT and (why := _obstacle(store, path, moves)):
            del moves[path]
            if not now.as_file.is_like(wanted.as_file):
                left[path] = why
    encoded = tuple((path, encode(now), encode(wanted)) for path, (now, wanted) in moves.items())
    again = {path for path, (now, _) in moves.items() if not now.as_file.is_like(recorded[path][1].as_file)}
    files = tuple(replace(file, changed_again=file.path in again) for file in _files(moves, left))
    return UndoPlan(workspace=store.root, steps=tuple(steps), title=title, files=files, moves=encoded)


def without(plan: UndoPlan, paths: Collection[str]) -> UndoPlan:
    """Leaves these files out, and the folders that they are in."""
    files = tuple(file for file in plan.files if file.path not in paths)
    folders = {folder for path in paths for folder in ancestors(path)} - {file.path for file in files}
    moves = tuple(move for move in plan.moves if move[0] not in paths and move[0] not in folders)
    return replace(plan, files=files, moves=moves)


def _path_called(name: str, known: Collection[str], root: str) -> str:
    """A name may start at the current folder or at the workspace, in any case and form of its accents."""

    def folded(path: str) -> str:
        return unicodedata.normalize("NFC", path).casefold()

    for start in ("", root):
        with suppress(ValueError, OSError):
            typed = Path(os.path.abspath(os.path.join(start, os.path.expanduser(name))))
            for form in (typed, typed.parent.resolve() / typed.name):
                if form.is_relative_to(root):
                    path = form.relative_to(root).as_posix()
                    (match,) = [path] if path in known else [p for p in known if folded(p) == folded(path)]
                    return match
    raise Refused(f"{name} is not among the files that changed. Nothing was undone.")


def _obstacle(store: Store, path: str, moves: Moves) -> str:
    def stays_in(folder: str) -> bool:
        return any(child not in moves or stays_in(child) for child in store.paths_in(folder))

    for folder in ancestors(path):
        entry = moves[folder][1] if folder in moves else store.seen(folder)[0]
        if entry.kind != "absent" and not entry.is_covered_folder:
            return f"{folder} is {'not copied' if entry.as_file is ABSENT else f'a {entry.kind}'} now"
    now, wanted = moves[path]
    if now.kind == "folder" and wanted.kind != "folder" and stays_in(path):
        return "a folder with other files is in its place"
    return ""


def _files(moves: Moves, left: dict[str, str]) -> Iterator[UndoFile]:
    for path in sorted(moves.keys() | left.keys()):
        now, wanted = (entry.as_file for entry in moves.get(path, (ABSENT, ABSENT)))
        if now is wanted is ABSENT and path in moves:
            continue
        if path in left:
            yield UndoFile(path, "leave", left[path])
        else:
            yield UndoFile(
                path, "remove" if wanted is ABSENT else "bring back" if now is ABSENT else "put back"
            )


def carry_out(store: Store, plan: UndoPlan) -> tuple[UndoFile, ...]:
    """Removes first, so that there is room for what comes back. The caller holds the store's lock."""
    moves = {path: (decode(now), decode(wanted)) for path, now, wanted in plan.moves}
    left = {file.path: file.why for file in plan.left_alone}
    for folder in {parent_of(path) for path in moves}:
        with suppress(OSError, Refused):
            _check_way(store.root, f"{folder}/")
            for name in filter(DRAFT.fullmatch, os.listdir(place(store.root, folder))):
                os.unlink(os.path.join(place(store.root, folder), name))
    for work, paths in ((_clear, reversed(moves)), (_fill, moves)):
        for path in paths:
            try:
                if path not in left:
                    work(store, path, *moves[path])
            except (OSError, Refused) as error:
                left[path] = reason_of(error) if isinstance(error, OSError) else str(error)
    return tuple(_files(moves, left))


def _clear(store: Store, path: str, now: Entry, wanted: Entry) -> None:
    if now.kind == "folder":
        if wanted.kind != "absent":
            _content_of(store, wanted)
        _check_way(store.root, path)
        if is_folder(os.lstat(place(store.root, path))):
            os.rmdir(place(store.root, path))
    elif now.kind != "absent" and wanted.as_file is ABSENT:
        _check_before_replacing(store, path, now)
        os.unlink(place(store.root, path))


def _fill(store: Store, path: str, now: Entry, wanted: Entry) -> None:
    if wanted.kind == "absent":
        return
    content, file = _content_of(store, wanted), Path(place(store.root, path))
    _check_way(store.root, path)
    file.parent.mkdir(parents=True, exist_ok=True)

    def check() -> None:
        _check_before_replacing(store, path, now.as_file)

    if wanted.kind == "folder":
        file.mkdir()
        file.chmod(wanted.mode | stat.S_IRWXU)
    elif wanted.kind == "file":
        write_atomically(file, content, mode=wanted.mode, before_replacing=check)
    else:
        draft = file.with_name(f".agaa-draft-{os.urandom(6).hex()}")
        os.symlink(os.fsdecode(content), draft)
        try:
            check()
            os.replace(draft, file)
        finally:
            draft.unlink(missing_ok=True)


def _content_of(store: Store, entry: Entry) -> bytes:
    if (content := store.copy_of(entry)) is None:
        raise Refused("its copy is damaged, or no longer kept")
    return content


def _check_way(root: str, path: str) -> None:
    for folder in ancestors(path):
        with suppress(FileNotFoundError):
            if not is_folder(os.lstat(place(root, folder))):
                raise Refused(f"{folder} is not a folder now")


def _check_before_replacing(store: Store, path: str, expected: Entry) -> None:
    _content_of(store, expected)
    _check_way(store.root, path)
    file = place(store.root, path)
    found = read_entry(file, expected.size_and_time[0])[0]
    if found.no_copy or not found.is_like(expected):
        raise Refused(found.no_copy if found.is_like(expected) else "it has changed since the preview")
    if sys.platform == "win32" and found.kind == "file" and not found.mode & stat.S_IWRITE:
        os.chmod(file, stat.S_IWRITE)  # Windows neither replaces nor removes a read-only file.
