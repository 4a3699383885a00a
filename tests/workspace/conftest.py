"""A project on a real disk, and the verdicts on requests in it."""

import pytest

from agaa_tui.model import Choice, Request
from agaa_tui.policy import Context
from agaa_tui.workspace import facts
from tests.workspace.repositories import Repository


class Project(Repository):
    def __init__(self, home):
        super().__init__(home / "my shop")
        self.home = home
        self.folder.mkdir(parents=True)

    def link(self, name, target):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            (self.folder / name).symlink_to(target)
        except OSError:
            pytest.skip("links need a privilege")
        if not (self.folder / name).is_symlink():
            pytest.skip("Wine makes no links")

    def request(self, subject, kind="command", **fields):
        fields = {"workspace": str(self.folder), "choices": (Choice("Run", "once"),)} | fields
        return Request(kind=kind, label="Run", subject=str(subject), **fields)

    def context(self, mode="auto", shell="bash", **fields):
        return Context(shell=shell, mode=mode, home=str(self.home), **fields)

    def verdict(self, subject, mode="auto", shell="bash", rules=(), **fields):
        verdict = facts.examine(self.request(subject, **fields), rules, self.context(mode, shell))
        assert not verdict.needs_facts
        return verdict


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(facts, "TIME_LIMIT", 60)  # A busy machine must not change what is seen.
    return Project(tmp_path / "ann")
