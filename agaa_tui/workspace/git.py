"""The diff of an edit's files against the last commit, for a prompt that shows only their names.

The agent can write to the repository's config, which can name programs for git to run. So git only lists
files and prints committed content there. We read the working files ourselves, which runs no filter, and
the two versions are compared in a temporary folder, where no config applies.
"""

import os
import subprocess
import tempfile
import threading
import time
from pathlib import Path, PurePath

from msgspec import Struct

from agaa_tui.model import Request
from agaa_tui.programs import find_program, start_options

LABEL = "From git: changes since the last commit, which may be more or less than this edit"
TIMEOUT = 5.0  # For all the files of an edit.
MAX_FILES = 30
MAX_FILE_BYTES = 1_000_000
MAX_DIFF = 200_000  # Characters.
_MAX_LISTING = 30_000_000  # Bytes of file names.

_OPTIONS = ("--no-pager", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=")
_VARIABLES = {
    # A partial clone would fetch a missing file, through a program that its config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


class GitDiff(Struct, frozen=True):
    text: str = ""  # A unified diff. It is untrusted text.
    note: str = ""  # Why there is none, or what was left out.


class _NoDiff(Exception):
    """The message says why, for the user."""


def diff_from_git(request: Request) -> GitDiff:
    """Blocks for up to TIMEOUT. A fault of git or of a file becomes the note."""
    try:
        return _Repository(_workspace_of(request)).diff(request.subject.splitlines())
    except _NoDiff as why:
        return GitDiff(note=str(why))
    except (OSError, ValueError, RuntimeError) as error:  # The last is a loop of links.
        return GitDiff(note=f"The files could not be compared: {error}.")


def _workspace_of(request: Request) -> Path:
    if request.kind != "edit" or not request.subject.strip():
        raise _NoDiff("The request names no edited file.")
    if request.remote:
        raise _NoDiff(f"The workspace is on a remote ({request.remote}), where git cannot be asked.")
    if not request.workspace:
        raise _NoDiff("The folder of this workspace is not known, so git cannot be asked.")
    folder = Path(request.workspace)
    if not (folder.is_absolute() and folder.is_dir()):
        raise _NoDiff(f"The workspace {request.workspace} is not a folder on this computer.")
    return folder


class _Repository:
    """The part of a git repository that is the workspace. Every name is relative to the workspace."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._deadline = time.monotonic() + TIMEOUT
        self._notes: list[str] = []

    def diff(self, lines: list[str]) -> GitDiff:
        shown = list(dict.fromkeys(filter(None, map(str.strip, lines))))
        listed = self._list("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        diffs: dict[str, str] = {}
        for name in shown:
            try:
                files = self._files_called(name, listed)
                for file in files:
                    if len(diffs) >= MAX_FILES or time.monotonic() > self._deadline:
                        self._notes.append(f"Only the first {len(diffs)} files were compared.")
                        return self._result(diffs)
                    diffs[file] = self._diff_of(file)
            except _NoDiff as why:
                self._notes.append(str(why))
                continue
            changed = sum(bool(diffs[file]) for file in files)
            if not changed:
                self._notes.append(f"{name} is as in the last commit: the edit may not be saved yet.")
            elif changed > 1:
                self._notes.append(f"{changed} changed files are called {name}, and all are shown.")
        return self._result(diffs)

    def _result(self, diffs: dict[str, str]) -> GitDiff:
        text = "".join(diffs.values())
        if len(text) > MAX_DIFF:
            text = text[: text.rfind("\n", 0, MAX_DIFF) + 1]
            self._notes.append(f"The diff is cut at {MAX_DIFF:,} characters.")
        notes = list(dict.fromkeys(self._notes))
        if len(notes) > 6:
            notes[5:] = [f"{len(notes) - 5:,} more files are not shown in full."]
        return GitDiff(text, " ".join(notes))

    def _files_called(self, name: str, listed: list[str]) -> list[str]:
        """A card may show a whole path, or only the end of one."""
        path = PurePath(os.path.normpath(self._workspace / os.path.expanduser(name)))
        root = next((root for root in self._roots() if path.is_relative_to(root)), None)
        if root is None:
            raise _NoDiff(f"{name} is outside the workspace, so it is not read.")
        relative = path.relative_to(root).as_posix()
        wanted = os.path.normcase(f"/{relative}")
        is_whole = os.path.isabs(os.path.expanduser(name)) or ("/" in relative and relative in listed)
        fits = str.__eq__ if is_whole else str.endswith
        if files := [file for file in listed if fits(os.path.normcase(f"/{file}"), wanted)]:
            return files
        raise _NoDiff(f"git does not list {name}: it may be ignored, in a submodule, or not saved yet.")

    def _roots(self) -> tuple[Path, Path]:
        return self._workspace, self._workspace.resolve()

    def _diff_of(self, file: str) -> str:
        new, old = self._working(file), self._committed(file)
        if max(len(old or b""), len(new or b"")) > MAX_FILE_BYTES:
            raise _NoDiff(f"{file} is larger than {MAX_FILE_BYTES:,} bytes, so it is not compared.")
        # A checkout may have converted the line endings.
        before, after = ((content or b"").replace(b"\r\n", b"\n") for content in (old, new))
        if before == after and (old is None) == (new is None):
            return ""
        if b"\0" in before or b"\0" in after:
            raise _NoDiff(f"{file} is a binary file.")
        header = f"--- {'/dev/null' if old is None else f'a/{file}'}\n"
        header += f"+++ {'/dev/null' if new is None else f'b/{file}'}\n"
        return header + self._hunks(before, after)

    def _working(self, file: str) -> bytes | None:
        path = self._workspace / file
        if path.is_symlink() or not path.resolve().is_relative_to(self._workspace.resolve()):
            raise _NoDiff(f"{file} is reached through a link, so it is not read.")
        if not path.is_file():
            return None
        try:
            with path.open("rb") as opened:
                return opened.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise _NoDiff(f"{file} cannot be read: {error.strerror}.") from None

    def _committed(self, file: str) -> bytes | None:
        head = self._git("rev-parse", "--quiet", "--verify", "HEAD", fine=(0, 1)).decode().strip()
        entries = self._list("ls-tree", "-z", head, "--", file) if head else []
        if not entries:
            return None
        _, kind, blob = entries[0].split(maxsplit=3)[:3]
        return self._git("cat-file", "blob", blob) if kind == "blob" else None

    def _hunks(self, before: bytes, after: bytes) -> str:
        with tempfile.TemporaryDirectory(prefix="agaa-diff-") as folder:
            Path(folder, "old").write_bytes(before)
            Path(folder, "new").write_bytes(after)
            flags = ("--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--text")
            output = self._git("diff", *flags, "old", "new", fine=(0, 1), apart_in=folder)
        _, mark, hunks = output.decode(errors="replace").partition("\n@@")
        return mark.lstrip() + hunks

    def _list(self, *arguments: str) -> list[str]:
        output = self._git(*arguments, limit=_MAX_LISTING)
        if len(output) > _MAX_LISTING:
            raise _NoDiff("The workspace has too many files for git to list.")
        return list(dict.fromkeys(filter(None, output.decode(errors="surrogateescape").split("\0"))))

    def _git(
        self, *arguments: str, fine: tuple[int, ...] = (0,), limit: int = MAX_FILE_BYTES, apart_in: str = ""
    ) -> bytes:
        """The output, cut one byte past `limit`. `apart_in` is a folder to run in without any config."""
        git = find_program("git")
        if git is None:
            raise _NoDiff("git is not installed, or not on PATH.")
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _VARIABLES
        if apart_in:
            absent = os.path.join(apart_in, "absent")
            env |= {"GIT_DIR": absent, "GIT_CONFIG_NOSYSTEM": "1", "HOME": absent, "XDG_CONFIG_HOME": absent}
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(
                **start_options([git, *_OPTIONS, *arguments], env),
                cwd=apart_in or self._workspace,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as process,
        ):
            timer = threading.Timer(self._deadline - time.monotonic(), process.kill)
            timer.start()
            output: bytes = process.stdout.read(limit + 1) if process.stdout else b""
            if len(output) > limit:
                process.kill()
            process.wait()
            timer.cancel()
            if len(output) > limit or (process.returncode in fine and time.monotonic() < self._deadline):
                return output
            errors.seek(0)
            raise _NoDiff(self._failure(errors.read(2000).decode(errors="replace")))

    def _failure(self, said: str) -> str:
        if time.monotonic() >= self._deadline:
            return f"git did not answer within {TIMEOUT:g} s."
        if "not a git repository" in said:
            return "The workspace is not in a git repository."
        return "git failed: " + said.strip().partition("\n")[0].removeprefix("fatal: ").rstrip(".") + "."
