"""What the tests of faults run in other processes."""

import itertools
import os
import sqlite3
import sys
from pathlib import Path

from agaa_tui.config.schema import Restore
from agaa_tui.workspace.restore import store
from agaa_tui.workspace.restore.points import RestorePoints

KILLED = 9
_CHANGES_THE_DISK = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.symlink"}


def die_at(stage, paths, settings, root, call):
    """Ends at once, just before the given one among all commits and changes to the disk."""
    stages = itertools.count(1)

    def reach(is_stage):
        if is_stage and next(stages) == stage:
            os._exit(KILLED)

    def connect(*arguments, **options):
        db = real(*arguments, **options)
        db.set_trace_callback(lambda statement: reach(statement.startswith(("COMMIT", "PRAGMA wal_check"))))
        return db

    real, sqlite3.connect = sqlite3.connect, connect
    store.TURN = -1  # A commit after every file.
    sys.addaudithook(lambda event, _: reach(event in _CHANGES_THE_DISK))
    points = RestorePoints(paths, settings)
    if call == "point":
        points.take(root)
    elif call == "prune":
        points.prune(in_use=[root])
    else:
        points.undo(points.plan_undo(root, next(points.steps(root)).id))
    os._exit(0)


def edit_and_undo(start, paths, root, name):
    file = Path(root, name)
    with RestorePoints(paths, Restore()) as points:
        start.wait(60)
        for number in range(15):
            points.take(root, "edit", [str(file)] if number % 2 else [])
            file.write_bytes(f"{name} {number}".encode())
            points.take(root)
            step = next(step for step in points.steps(root) if name in [each.path for each in step.files])
            points.undo(points.plan_undo(root, step.id, files=[name]))
            assert file.read_bytes() != f"{name} {number}".encode()
        file.write_bytes(f"last {name}".encode())
