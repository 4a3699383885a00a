"""A scratch workspace with restore points."""

import os
import shutil
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec.structs import replace

from agaa_tui.config.schema import Restore
from agaa_tui.workspace.restore.points import RestorePoints
from tests.workspace.repositories import Repository


def _can_link():
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink("there", Path(folder, "link"))
        return Path(folder, "link").is_symlink()
    return False


CAN_LINK = _can_link()
needs_links = pytest.mark.skipif(not CAN_LINK, reason="this system makes no symbolic links")
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such files or modes")
FOLDER = "a folder"


def tree_of(root, below=""):
    """Everything but .git: a file's bytes and run bit, where a link leads, or FOLDER."""
    tree = {}
    for path in Path(root, below).iterdir():
        name = f"{below}{path.name}"
        if path.is_symlink():
            tree[name] = f"a link to {os.readlink(path)}"
        elif path.is_file():
            tree[name] = (path.read_bytes(), bool(path.stat().st_mode & stat.S_IXUSR))
        elif path.is_dir() and path.name != ".git":
            tree |= {name: FOLDER, **tree_of(root, f"{name}/")}
    return tree


class Project(Repository):
    def __init__(self, folder, paths, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(folder.resolve())
        self.root, self.paths = str(self.folder), paths
        self.points = RestorePoints(paths, Restore(**settings))

    def configure(self, **settings):
        self.points.settings = Restore(**settings)

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def remove(self, name):
        path = self.folder / name
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def tree(self):
        return tree_of(self.folder)

    def take(self, subject="", only=()):
        return self.points.take(self.root, subject, [str(self.folder / name) for name in only])

    def steps(self, **which):
        self.points.catch_up(self.root)
        return list(self.points.steps(self.root, **which))

    def changes(self):
        """Newest first, the subject of each step and what became of its files."""
        return [(step.subject, {file.path: file.change for file in step.files}) for step in self.steps()]

    def plan(self, step=0, **how):
        return self.points.plan_undo(self.root, step, **how)

    def undo(self, step=0, **how):
        return self.points.undo(self.plan(step, **how))

    def cover(self):
        return self.points.cover(self.root)

    def room(self):
        self.points.close()
        return sum(file.stat().st_size for file in self.points.folder.iterdir())


def without_digests(step):
    return tuple(replace(file, before=b"", after=b"") for file in step.files)


def left_alone(plan):
    return {file.path: file.why for file in plan.left_alone}
