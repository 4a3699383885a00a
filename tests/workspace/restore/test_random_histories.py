"""Any run of changes is undone byte for byte, and undoing that gives the later state again."""

import os
import random
import sys
import time

import pytest

from tests.workspace.restore.project import CAN_LINK, FOLDER, tree_of

SEEDS = int(os.environ.get("UNDO_SEEDS", 6 if sys.platform == "win32" else 25))
NAMES = ["a", "b", "A", "c.txt", ".env", "caf\u00e9", "cafe\u0301", "a b", "a.b"]
CONTENTS = [b"", b"one\n", b"two\n", b"one\r\n", b"\0\xff\xfe", b"no line end"]
if sys.platform == "linux":
    NAMES += [os.fsdecode(b"\xe9t\xe9"), "line\nbreak", "back\\slash"]


class Agent:
    def __init__(self, project, seed, outside):
        self.project, self.random, self.outside = project, random.Random(seed), outside

    def _some(self, wanted=lambda what: True):
        names = [name for name, what in sorted(self.project.tree().items()) if wanted(what)]
        return self.random.choice(names) if names else None

    def _place(self):
        folder = self._some(lambda what: what == FOLDER) if self.random.random() < 0.6 else None
        return f"{folder}/{self.random.choice(NAMES)}" if folder else self.random.choice(NAMES)

    def _cleared(self, name):
        if os.path.lexists(self.project.folder / name):
            self.project.remove(name)
        return self.project.folder / name

    def write(self):
        self._cleared(self._place()).write_bytes(self.random.choice(CONTENTS))

    def overwrite(self):
        """Keeps the size and the time stamp."""
        if name := self._some(lambda what: isinstance(what, tuple)):
            file = self.project.folder / name
            status = file.stat()
            file.write_bytes(self.random.randbytes(status.st_size))
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    def delete(self):
        if name := self._some():
            self.project.remove(name)

    def rename(self):
        old, new = self._some(), self._place()
        if old and not f"{new}/".lower().startswith(f"{old}/".lower()):
            parked = (self.project.folder / old).rename(self.project.folder / "parked")
            parked.rename(self._cleared(new))

    def make_folder(self):
        self._cleared(self._place()).mkdir()

    def link(self):
        if CAN_LINK:
            self._cleared(self._place()).symlink_to(self.random.choice([*NAMES, "..", self.outside]))

    def flip_run_bit(self):
        if name := self._some(lambda what: isinstance(what, tuple)):
            file = self.project.folder / name
            file.chmod(file.stat().st_mode ^ 0o100)

    def run_command(self):
        step = self.project.take("a command")
        acts = [self.write, self.make_folder] * 2
        acts += [self.overwrite, self.delete, self.rename, self.link, self.flip_run_bit]
        for act in self.random.choices(acts, k=self.random.randint(1, 7)):
            act()
        return step

    def edit(self):
        file = self.project.folder / self._place()
        file = file if file.is_file() or self.random.random() < 0.5 else file / "new" / "file"
        if file.is_dir() or any(part.is_symlink() for part in (file, *file.parents)):
            return self.run_command()
        step = self.project.take("an edit", only=[file])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(self.random.randbytes(5))
        return step


@pytest.fixture(params=range(SEEDS))
def history(request, project, tmp_path):
    """For each step its id, a time just before it and the tree before it; then the last tree."""
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a").write_bytes(b"not ours")
    agent, untouched, steps = Agent(project, request.param, outside), tree_of(outside), []
    for _ in range(6):
        agent.random.choice([agent.write, agent.make_folder])()
    for at in range(8):
        since, tree = time.time(), project.tree()
        steps.append(
            (agent.edit() if at and agent.random.random() < 0.4 else agent.run_command(), since, tree)
        )
    yield steps, project.tree()
    assert tree_of(outside) == untouched


def test_undoing_step_by_step_passes_through_every_earlier_state_and_back(project, history):
    steps, later = history
    undos = []
    for step, _, earlier in reversed(steps):
        if earlier != later:
            done = project.undo(step)
            assert (done.left_alone, project.tree()) == ((), earlier)
            undos.append((done.step, later))
        later = earlier
    assert undos
    for step, later in reversed(undos):
        assert (project.undo(step).left_alone, project.tree()) == ((), later)


def test_undoing_everything_is_one_step_that_can_be_undone(project, history):
    steps, last = history
    done = project.undo(since=steps[0][1])
    assert (done.left_alone, project.tree()) == ((), steps[0][2])
    assert (project.undo(done.step).left_alone, project.tree()) == ((), last)


def test_undoing_an_old_step_loses_nothing_that_came_later(project, history):
    steps, last = history
    step, _, earlier = steps[2]
    later = steps[3][2]
    if earlier != later:
        done, now = project.undo(step), project.tree()
        for name, what in last.items():
            if what != FOLDER and (what != later.get(name) or what == earlier.get(name)):
                assert now[name] == what
        if now != last:
            project.undo(done.step)
    assert project.tree() == last
