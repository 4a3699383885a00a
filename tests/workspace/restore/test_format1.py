"""format1.db is a frozen store. Every later release must open it, so never write it anew."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from agaa_tui.model.restore import FileChange
from agaa_tui.workspace.restore.store import file_for
from tests.workspace.restore.project import FOLDER, left_alone, needs_posix, without_digests


@needs_posix
def test_a_workspace_keeps_the_name_of_its_file():
    assert file_for(Path(), "/home/ana/shop").name == "549df1e2e63b588d.db"


def test_its_steps_are_listed_and_undone(project):
    project.points.folder.mkdir()
    file = shutil.copyfile(
        Path(__file__).with_name("format1.db"), file_for(project.points.folder, project.root)
    )
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE workspace SET root = ?", (os.fsencode(project.root),))
    edit, command = project.points.steps(project.root)
    assert (edit.subject, edit.row, without_digests(edit)) == (
        "src/café.py",
        8,
        (FileChange("src/café.py", "changed", 1, 1),),
    )
    assert (command.subject, command.row) == ("python clean.py", 7)
    assert without_digests(command) == (
        FileChange("large.bin", "deleted", no_copy="it is larger than 0.001 MB"),
        FileChange("link", "added", 1),
        FileChange("notes.md", "deleted", 0, 2),
    )
    assert list(left_alone(project.undo(since=0))) == ["large.bin"]
    assert project.tree() == {
        "empty": FOLDER,
        "notes.md": (b"one\r\ntwo\r\n", False),
        "src": FOLDER,
        "src/café.py": (b"old\n", False),
    }
