import os
import sys

import pytest

from agaa_tui.ide.calls.artifacts import MAX_CHARACTERS, read_plan, read_progress
from agaa_tui.model import Progress

ID = "0b6f3c1e-52aa-4a57-9d0e-7c1f2a3b4c5d"
PLAN = "implementation_plan.md"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    folder = tmp_path / ".gemini" / "antigravity" / "brain" / ID
    folder.mkdir(parents=True)
    return folder


def test_without_files_there_is_nothing(folder):
    assert (read_plan(ID), read_progress(ID), read_plan("other")) == (None, None, None)


def test_a_plan_is_read_and_a_huge_one_cut_with_a_mark(folder):
    (folder / PLAN).write_bytes("\ufeff# Café\r\n".encode())
    assert read_plan(ID) == "# Café\n"
    (folder / PLAN).write_text("x" * 2 * MAX_CHARACTERS)
    assert read_plan(ID).count("x") == MAX_CHARACTERS
    assert "… cut at" in read_plan(ID)


@pytest.mark.parametrize(
    ("tasks", "progress"),
    [
        ("# Task\n- [x] One\n* [X] Two\n1. [ ] Three <!-- id: 2 -->\n- [ ] Four", Progress(2, 4, "Three")),
        ("- [ ] Skipped\n- [/] Build\n    - [x] Parts\n    - `[/]` Glue", Progress(1, 4, "Glue")),
        ("\ufeff- [x] All\r\n", Progress(1, 1, "")),
        ("- [x](link)\n```\n- [ ] example\n```", None),
    ],
)
def test_progress(folder, tasks, progress):
    (folder / "task.md").write_bytes(tasks.encode())
    assert read_progress(ID) == progress


def test_the_newest_plan_of_the_three_products_counts(folder, tmp_path):
    for age, product in enumerate(("antigravity", "antigravity-cli", "antigravity-ide")):
        plan = tmp_path / ".gemini" / product / "brain" / ID / PLAN
        plan.parent.mkdir(parents=True, exist_ok=True)
        plan.write_text(product)
        os.utime(plan, (1e9 + age, 1e9 + age))
        assert read_plan(ID) == product


def test_an_id_never_leads_elsewhere(folder):
    brain = folder.parent
    for place in (folder, brain, brain.parent):
        (place / PLAN).write_text("private")
    for id in ("", ".", "..", f"{ID}/..", "..\\", str(brain), f"{ID}\n", f"{ID}\0", "C:", "a" * 5000):
        assert read_plan(id) is None


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no named pipes among files")
def test_links_and_pipes_are_not_followed(folder, tmp_path):
    (tmp_path / PLAN).write_text("private")
    (folder / PLAN).symlink_to(tmp_path / PLAN)
    (folder.parent / "linked").symlink_to(tmp_path)
    os.mkfifo(folder / "task.md")
    assert (read_plan(ID), read_plan("linked"), read_progress(ID)) == (None, None, None)
