"""The diff of an edit's files against the last commit, for a prompt that shows only their names.

The two versions are compared in a temporary folder, where none of the repository's config applies.
"""

import os
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path, PurePath

from msgspec import Struct

from agaa_tui.files import text_of
from agaa_tui.model import Request
from agaa_tui.model.facts import Discarded
from agaa_tui.workspace.disk import read_bytes
from agaa_tui.workspace.git import Git, NoAnswer
from agaa_tui.workspace.losses import discarded

LABEL = "From git: changes since the last commit, which may be more or less than this edit"
TIMEOUT = 5.0  # For all the files of an edit.
MAX_FILES = 30
MAX_FILE_BYTES = 1_000_000
MAX_DIFF = 200_000  # Characters.

_ONLY_A_COUNT = re.compile(
    r"\d+ files?"
)  # The subject of a card that says "2 Files With Changes" and no more.
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class GitDiff(Struct, frozen=True):
    text: str = ""  # A unified diff. It is untrusted text.
    note: str = ""  # Why there is none, or what was left out.


def diff_from_git(request: Request) -> GitDiff:
    """Blocks for up to TIMEOUT. A fault of git or of a file becomes the note."""
    try:
        return _Repository(_workspace_of(request)).diff(request.subject.splitlines())
    except NoAnswer as why:
        return GitDiff(note=str(why))
    except (OSError, ValueError, RuntimeError) as error:  # The last is a loop of links.
        return GitDiff(note=f"The files could not be compared: {error}.")


def _workspace_of(request: Request) -> Path:
    if request.kind != "edit" or not request.subject.strip():
        raise NoAnswer("The request names no edited file.")
    if request.remote:
        raise NoAnswer(f"The workspace is on a remote ({request.remote}), where git cannot be asked.")
    if not request.workspace:
        raise NoAnswer("The folder of this workspace is not known, so git cannot be asked.")
    folder = Path(request.workspace)
    if not (folder.is_absolute() and folder.is_dir()):
        raise NoAnswer(f"The workspace {request.workspace} is not a folder on this computer.")
    return folder


class _Repository:
    """The part of a git repository that is the workspace. Every name is relative to the workspace."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._roots = workspace, workspace.resolve()
        self._git = Git(workspace, time.monotonic() + TIMEOUT)
        self._committed = self._git.committed()
        self._notes: list[str] = []

    def diff(self, lines: list[str]) -> GitDiff:
        shown = list(dict.fromkeys(filter(None, map(str.strip, lines))))
        if len(shown) == 1 and _ONLY_A_COUNT.fullmatch(shown[0]):
            shown = self._changed_files()
            self._notes.append(f"The card names no file. {len(shown):,} differ from the last commit.")
        listed: dict[str, list[str]] = defaultdict(list)  # By their last name.
        for file in self._git.names("ls-files", "-z", "--cached", "--others", "--exclude-standard"):
            listed[os.path.normcase(file.rpartition("/")[2])].append(file)
        diffs: dict[str, str] = {}
        for name in shown:
            try:
                files = self._files_called(name, listed)
                for file in files:
                    if len(diffs) >= MAX_FILES or time.monotonic() > self._git.deadline:
                        self._notes.insert(0, f"Only the first {len(diffs)} files were compared.")
                        return self._result(diffs)
                    diffs[file] = self._diff_of(file)
            except NoAnswer as why:
                self._notes.append(str(why))
                continue
            changed = sum(bool(diffs[file]) for file in files)
            if not changed:
                self._notes.append(f"{name} is as in the last commit: the edit may not be saved yet.")
            elif changed > 1:
                self._notes.append(f"{changed} changed files are called {name}, and all are shown.")
        return self._result(diffs)

    def _changed_files(self) -> list[str]:
        folder = str(self._workspace)
        questions = Discarded(folder, "changes", (".",), "HEAD"), Discarded(folder, "untracked")
        return [file.path for question in questions for file in discarded(question, self._git.deadline).files]

    def _result(self, diffs: dict[str, str]) -> GitDiff:
        text = "".join(diffs.values())
        if len(text) > MAX_DIFF:
            text = text[: text.rfind("\n", 0, MAX_DIFF) + 1]
            self._notes.append(f"The diff is cut at {MAX_DIFF:,} characters.")
        notes = list(dict.fromkeys(self._notes))
        if len(notes) > 6:
            notes[5:] = [f"{len(notes) - 5:,} more files are not shown in full."]
        return GitDiff(text, " ".join(notes))

    def _files_called(self, name: str, listed: dict[str, list[str]]) -> list[str]:
        """A card may show a whole path, or only the end of one."""
        path = PurePath(os.path.normpath(self._workspace / os.path.expanduser(name)))
        root = next((root for root in self._roots if path.is_relative_to(root)), None)
        if root is None:
            raise NoAnswer(f"{name} is outside the workspace, so it is not read.")
        relative = path.relative_to(root).as_posix()
        alike = listed.get(os.path.normcase(path.name), [])
        wanted = os.path.normcase(f"/{relative}")
        is_whole = os.path.isabs(os.path.expanduser(name)) or ("/" in relative and relative in alike)
        fits = str.__eq__ if is_whole else str.endswith
        if files := [file for file in alike if fits(os.path.normcase(f"/{file}"), wanted)]:
            return files
        raise NoAnswer(f"git does not list {name}: it may be ignored, in a submodule, or not saved yet.")

    def _diff_of(self, file: str) -> str:
        new, blob = self._working(file), self._committed.get(file)
        old = self._git.blobs([blob]).get(blob) if blob else None
        if blob and old is None:
            raise NoAnswer(f"git has not fetched the committed version of {file}.")
        if old and old.startswith(_LFS_POINTER):
            raise NoAnswer(f"{file} is stored with Git LFS, so it is not compared.")
        if max(len(old or b""), len(new or b"")) > MAX_FILE_BYTES:
            raise NoAnswer(f"{file} is larger than {MAX_FILE_BYTES:,} bytes, so it is not compared.")
        # A checkout may have converted the line endings.
        before, after = (text_of(content or b"", "replace").replace("\r\n", "\n") for content in (old, new))
        if before == after and (old is None) == (new is None):
            return ""
        if "\0" in before or "\0" in after:
            raise NoAnswer(f"{file} is a binary file.")
        header = f"--- {'/dev/null' if old is None else f'a/{file}'}\n"
        header += f"+++ {'/dev/null' if new is None else f'b/{file}'}\n"
        return header + self._hunks(before, after)

    def _working(self, file: str) -> bytes | None:
        path = self._workspace / file
        if path.is_symlink() or not path.resolve().is_relative_to(self._roots[1]):
            raise NoAnswer(f"{file} is reached through a link, so it is not read.")
        if not path.is_file():
            return None
        try:
            return read_bytes(path, MAX_FILE_BYTES)
        except OSError as error:
            raise NoAnswer(f"{file} cannot be read: {error.strerror}.") from None

    def _hunks(self, before: str, after: str) -> str:
        with tempfile.TemporaryDirectory(prefix="agaa-diff-") as folder:
            Path(folder, "old").write_bytes(before.encode())
            Path(folder, "new").write_bytes(after.encode())
            flags = ("--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--text")
            apart = Git(folder, self._git.deadline)
            output = apart.run("diff", *flags, "old", "new", fine=(0, 1), without_config=True)
        _, mark, hunks = output.decode(errors="replace").partition("\n@@")
        return mark.lstrip() + hunks
