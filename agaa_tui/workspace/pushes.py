"""Which branches a push would write to, and with which commits, as of the last fetch."""

import contextlib
from collections.abc import Iterator

from agaa_tui.model.facts import Push, Pushed, Update
from agaa_tui.workspace.git import Git, NoAnswer

MAX_UPDATES = 20  # The commits of further branches are not listed.
_BRANCH = "refs/heads/"
_USUAL_DEFAULTS = ("main", "master", "trunk")


def commits(git: Git, *revisions: str) -> tuple[str, ...]:
    """The short id and subject of each, newest first."""
    return tuple(git.lines("rev-list", "--format=%h %s", *revisions, "--")[1::2])


class _Repository:
    def __init__(self, question: Push, deadline: float) -> None:
        self.git = git = Git(question.folder, deadline)
        settings = git.run("config", "-z", "--get-regexp", r"^(push|remote|branch)\.", fine=(0, 1))
        pairs = (setting.partition("\n") for setting in settings.decode(errors="replace").split("\0"))
        self.settings = {key: value for key, _, value in pairs}
        rows = [
            row.split("\0") for row in git.lines("for-each-ref", "--format=%(refname)%00%(symref)%00%(HEAD)")
        ]
        self.refs = {name: points_to for name, points_to, _ in rows}
        checked_out = next((name.removeprefix(_BRANCH) for name, _, mark in rows if mark == "*"), "")
        self.current = question.switched_to or checked_out
        usual = (f"branch.{self.current}.pushremote", "remote.pushdefault", f"branch.{self.current}.remote")
        self.remote = question.remote or next(filter(None, map(self.settings.get, usual)), "origin")
        self.fetched = f"refs/remotes/{self.remote}/"

    def default_branch(self) -> str:
        """A repository that was not cloned has no record of it, and then a usual name counts."""
        usual = (name for name in _USUAL_DEFAULTS if self.fetched + name in self.refs)
        return self.refs.get(self.fetched + "HEAD", "").removeprefix(self.fetched) or next(usual, "")

    def pairs(self, question: Push) -> Iterator[tuple[str, str]]:
        """What is pushed, and its name on the remote. Nothing if settings or wildcards decide that."""
        style = self.settings.get("push.default")
        has_own_rules = any(f"remote.{self.remote}.{key}" in self.settings for key in ("push", "mirror"))
        branches = [name.removeprefix(_BRANCH) for name in self.refs if name.startswith(_BRANCH)]
        refspecs = [each.removeprefix("+") for each in question.refspecs]
        if has_own_rules or any("*" in each or each == ":" for each in refspecs):
            return
        if question.every_branch or (style == "matching" and not refspecs):
            yield from ((name, name) for name in branches)
            return
        for source, _, target in (each.partition(":") for each in refspecs or [self.current]):
            source = self.current or source if source in ("HEAD", "@") else source
            if not target and style in ("upstream", "tracking"):
                target = self.settings.get(f"branch.{source.removeprefix(_BRANCH)}.merge", "")
            if not target and f"refs/tags/{source}" in self.refs:
                target = f"refs/tags/{source}"
            yield source, (target or source).removeprefix(_BRANCH).removeprefix("heads/")

    def update(self, source: str, name: str, *, with_commits: bool) -> Update:
        git, theirs, remotes = self.git, self.fetched + name, f"--remotes={self.remote}"
        was_fetched = any(ref.startswith(self.fetched) for ref in self.refs)
        is_new = was_fetched and theirs not in self.refs
        if with_commits and was_fetched and not source.startswith("-"):
            with contextlib.suppress(NoAnswer):  # The branch's name still decides the verdict.
                if not source:
                    others = ("--not", f"--exclude={self.remote}/{name}", remotes)
                    return Update(name, is_new, True, (), () if is_new else commits(git, theirs, *others))
                if is_new:
                    return Update(name, True, False, commits(git, source, "--not", remotes), ())
                sent, dropped = commits(git, source, f"^{theirs}"), commits(git, theirs, f"^{source}")
                return Update(name, False, False, sent, dropped)
        return Update(name, is_new, not source)


def pushed(question: Push, deadline: float) -> Pushed:
    repository = _Repository(question, deadline)
    pairs = list(repository.pairs(question))
    if any(name in ("", "HEAD", "@") for _, name in pairs):
        pairs = []  # No branch is checked out.
    updates = (repository.update(*pair, with_commits=at < MAX_UPDATES) for at, pair in enumerate(pairs))
    return Pushed(repository.remote, repository.current, repository.default_branch(), tuple(updates))
