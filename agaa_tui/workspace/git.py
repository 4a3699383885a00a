"""Asks git what it knows, without letting it run a program, use the network or take a lock.

The agent can write to a repository's config, which can name filters, monitors and other programs. So git only
lists and prints what it has stored. We read the working files ourselves, as `status` and `diff` run filters.
"""

import hashlib
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from agaa_tui.programs import find_program, start_options

MAX_OUTPUT = 30_000_000  # Bytes.

_OPTIONS = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=")
_VARIABLES = {
    # A partial clone would fetch a missing file, through a program that its config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# "100644 75db70… 0\ta.txt\0  ctime: 17:23\n  mtime: 17:23\n  dev: 6\tino: 2\n  uid: 0\tgid: 0\n  size: 49…"
_STAGED = re.compile(
    r"^(\d{6}) (\w+) \d\t([^\0]+)\0.*\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+)\tflags: (\w+)", re.M
)
_SUBMODULE = "160000"
_NOT_CHECKED_OUT = 0x40000000  # The flag of a file outside a sparse checkout.


class NoAnswer(Exception):
    """The message is a sentence that tells the user why."""


class Staged(Struct, frozen=True):
    """A file in git's index."""

    blob: str
    size: int
    changed_at: tuple[int, int]  # Seconds and nanoseconds. Some builds of git keep only the seconds.

    def is_untouched(self, status: os.stat_result) -> bool:
        seconds, nanoseconds = divmod(status.st_mtime_ns, 10**9)
        return status.st_size == self.size and self.changed_at in ((seconds, nanoseconds), (seconds, 0))


def is_blob(content: bytes, blob: str) -> bool:
    """Whether git has this content under that id. A checkout may have converted the line endings."""
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return any(
        hashlib.new(algorithm, b"blob %d\0%b" % (len(form), form), usedforsecurity=False).hexdigest() == blob
        for form in {content, content.replace(b"\r\n", b"\n")}
    )


class Git:
    """git in one folder, to which all names are relative. Raises NoAnswer, at the latest at the deadline."""

    def __init__(self, folder: str | Path, deadline: float) -> None:
        self.folder = Path(folder)
        self.deadline = deadline  # By time.monotonic().

    def names(self, *arguments: str) -> list[str]:
        """For a command that ends each item with a zero byte."""
        return list(dict.fromkeys(filter(None, os.fsdecode(self.run(*arguments)).split("\0"))))

    def lines(self, *arguments: str) -> list[str]:
        return self.run(*arguments).decode(errors="replace").split("\n")[:-1]

    def index(self, pathspecs: Iterable[str] = ()) -> dict[str, Staged]:
        listing = os.fsdecode(self.run("ls-files", "-z", "--stage", "--debug", "--", *pathspecs))
        return {
            name: Staged(blob, int(size), (int(seconds), int(nanoseconds)))
            for mode, blob, name, seconds, nanoseconds, size, flags in _STAGED.findall(listing)
            if mode != _SUBMODULE and not int(flags, 16) & _NOT_CHECKED_OUT
        }

    def committed(self) -> dict[str, str]:
        """The blob of each file in the last commit, of the whole repository."""
        if not self.run("rev-parse", "--quiet", "--verify", "HEAD", fine=(0, 1)):
            return {}
        up = self.run("rev-parse", "--show-cdup").decode().strip()
        entries = (entry.split("\t", 1) for entry in self.names("ls-tree", "-r", "-z", "HEAD", up or "."))
        return {name: about.split()[2] for about, name in entries if " blob " in about}

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        """The contents of those that git has."""
        output = self.run("cat-file", "--batch", given="".join(f"{blob}\n" for blob in ids).encode())
        contents, at = {}, 0
        while at < len(output):
            end = output.index(b"\n", at)
            blob, *kind_and_size = output[at:end].decode().split()
            at = end + 1
            if len(kind_and_size) == 2:
                contents[blob] = output[at : at + int(kind_and_size[1])]
                at += len(contents[blob]) + 1
        return contents

    def run(
        self, *arguments: str, fine: tuple[int, ...] = (0,), given: bytes = b"", without_config: bool = False
    ) -> bytes:
        git = find_program("git")
        if git is None:
            raise NoAnswer("git is not installed, or not on PATH.")
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _VARIABLES
        if without_config:
            absent = str(self.folder / "absent")
            env |= {"GIT_DIR": absent, "GIT_CONFIG_NOSYSTEM": "1", "HOME": absent, "XDG_CONFIG_HOME": absent}
        with tempfile.TemporaryFile() as question, tempfile.TemporaryFile() as errors:
            question.write(given)
            question.seek(0)
            with subprocess.Popen(
                **start_options([git, *_OPTIONS, *arguments], env),
                cwd=self.folder,
                stdin=question,
                stdout=subprocess.PIPE,
                stderr=errors,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as process:
                timer = threading.Timer(self.deadline - time.monotonic(), process.kill)
                timer.start()
                output: bytes = process.stdout.read(MAX_OUTPUT + 1) if process.stdout else b""
                if len(output) > MAX_OUTPUT:
                    process.kill()
                process.wait()
                timer.cancel()
            if len(output) > MAX_OUTPUT:
                raise NoAnswer("git has more to list than is read.")
            if time.monotonic() >= self.deadline:
                raise NoAnswer("git did not answer in time.")
            if process.returncode in fine:
                return output
            errors.seek(0)
            said = errors.read(2000).decode(errors="replace").strip().partition("\n")[0]
        if "not a git repository" in said:
            raise NoAnswer("The folder is not in a git repository.")
        raise NoAnswer(f"git failed: {said.removeprefix('fatal: ').rstrip('.')}.")
