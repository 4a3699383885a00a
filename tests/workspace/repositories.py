"""Real git repositories for the tests."""

import subprocess

import pytest

from agaa_tui.programs import find_program

needs_git = pytest.mark.skipif(not find_program("git"), reason="git is not installed")


class Repository:
    def __init__(self, folder):
        self.folder = folder

    def git(self, *arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.run(
            ["git", *who, *map(str, arguments)], cwd=self.folder, check=True, capture_output=True
        ).stdout

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def commit(self, *names, message="Change"):
        self.git("add", *names)
        self.git("commit", "-m", message)


def new_repository(folder, files):
    """With these files in one commit on main."""
    repository = Repository(folder)
    for name, text in files.items():
        repository.write(name, text)
    repository.git("init", "--template=", "--initial-branch=main")
    repository.commit(".", message="Start")
    return repository


def with_remote(repository):
    """Gives it an `origin` on this disk that has main, and returns a second clone of that."""
    origin, other = (repository.folder.with_name(name) for name in ("origin.git", "other"))
    repository.git("clone", "--bare", ".", origin)
    repository.git("remote", "add", "origin", origin)
    repository.git("fetch")
    repository.git("branch", "--set-upstream-to=origin/main")
    repository.git("clone", origin, other)
    return Repository(other)
