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
