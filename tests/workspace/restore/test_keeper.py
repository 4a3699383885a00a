import asyncio
import os
import threading

import pytest

from agaa_tui.config.schema import Restore
from agaa_tui.model import Refused, Request, Verdict
from agaa_tui.model.restore import Cover
from agaa_tui.workspace.restore import keeper as keeping
from agaa_tui.workspace.restore import taking
from agaa_tui.workspace.restore.points import RestorePoints
from agaa_tui.workspace.restore.store import file_for
from tests.support.waiting import until

CHANGES = Verdict("auto", "")


def command(project, subject="make", **fields):
    return Request(id=subject, kind="command", label="Run", subject=subject, workspace=project.root, **fields)


def recorded(project):
    """Without taking a point."""
    return [
        (step.subject, step.row, [file.path for file in step.files])
        for step in project.points.steps(project.root)
    ]


@pytest.fixture
async def keeper(paths):
    settings, notices, changed = [Restore()], [], []
    keeper = keeping.Keeper(paths, lambda: settings[-1], lambda: changed.append(True), notices.append)
    keeper.configure, keeper.notices, keeper.changed = settings.append, notices, changed
    yield keeper
    await keeper.close()


@pytest.fixture
def short_minutes(monkeypatch):
    for name in ("INTERVAL", "RETRY", "HEAD_START"):
        monkeypatch.setattr(keeping, name, 0.02)


@pytest.fixture
def stuck_reading(monkeypatch):
    """A file called `slow` is read only once the event is set."""

    def read_entry(file, *how):
        if file.endswith("slow"):
            assert go_on.wait(60)
        return real(file, *how)

    go_on, real = threading.Event(), taking.read_entry
    monkeypatch.setattr(taking, "read_entry", read_entry)
    yield go_on
    go_on.set()


async def covered(keeper, project, state="full"):
    await until(lambda: keeper.cover(project.root).state == state)


async def test_a_workspace_is_copied_at_first_sight_and_the_user_is_told_once(keeper, project, make_project):
    project.write("a", "old")
    for each in (project, make_project("other")):
        keeper.saw(each.root, each.root)
        assert keeper.cover(each.root).state == "copying"
        await covered(keeper, each)
    (notice,) = keeper.notices
    assert str(project.points.folder) in notice and "enabled = false" in notice and "delete" in notice
    assert keeper.changed
    project.remove("a")
    assert project.changes() == [("", {"a": "deleted"})]


async def test_a_long_point_shows_progress_and_delays_no_other_workspace(
    keeper, project, make_project, stuck_reading, monkeypatch
):
    monkeypatch.setattr(keeping, "SHOW_AFTER", -1)
    project.write("a", "x")
    project.write("src/slow", "x")
    keeper.saw("panel", project.root)
    waiting = asyncio.create_task(keeper.before(command(project), CHANGES))
    assert (await until(lambda: keeper.cover(project.root).total)) == 3
    await keeper.before(command(make_project("other")), CHANGES)
    assert not waiting.done()
    stuck_reading.set()
    await waiting
    assert keeper.cover(project.root) == Cover("full")


async def test_a_request_gets_a_step_with_its_row_in_each_folder(keeper, project, make_project):
    other = make_project("other")
    request = command(project, "TOKEN=hunter2secret make", other_folders=(other.root,))
    await keeper.before(request, CHANGES)
    keeper.let_through(request, 42)
    for each in (project, other):
        each.write("a", "new")
        each.take()
    await until(lambda: recorded(project) == recorded(other) == [("TOKEN=*** make", 42, ["a"])])


async def test_an_edit_does_not_list_the_workspace(keeper, project, monkeypatch):
    project.write("a", "old")
    keeper.saw("panel", project.root)
    await covered(keeper, project)
    with monkeypatch.context() as patch:
        patch.delattr(taking.Point, "of_everything")
        await keeper.before(
            command(project, "edit"), Verdict("auto", "", changes_only=(f"{project.root}/a",))
        )
    project.write("a", "newer")
    assert project.changes() == [("edit", {"a": "changed"})]


async def test_a_read_and_a_remote_workspace_take_no_point(keeper, project):
    keeper.saw("panel", project.root, remote="wsl")
    await keeper.before(command(project, "ls"), Verdict("auto", "", may_change_files=False))
    await keeper.before(command(project, remote="wsl"), CHANGES)
    assert keeper.cover(project.root, "wsl") == Cover("none", "The workspace is on a remote (wsl).")
    assert not project.points.folder.exists()


async def test_a_workspace_without_undo_says_why_and_works(keeper, project, scratch_home):
    await keeper.before(
        Request(kind="command", label="Run", subject="make", workspace=str(scratch_home)), CHANGES
    )
    assert keeper.cover(str(scratch_home)) == Cover("none", "A home folder or a whole drive is never copied.")
    assert keeper.cover("").state == "none"
    assert keeper.notices == []


async def test_the_config_switches_points_off_and_on(keeper, project):
    keeper.configure(Restore(enabled=False))
    keeper.saw("panel", project.root)
    await keeper.before(command(project), CHANGES)
    assert "switched off" in keeper.cover(project.root).why
    assert not project.points.folder.exists()
    keeper.configure(Restore())
    await covered(keeper, project)


async def test_points_go_on_while_the_agent_works_and_an_idle_workspace_costs_nothing(
    keeper, project, short_minutes
):
    tasks_before = asyncio.all_tasks()
    keeper.saw("panel", project.root, working=True)
    await covered(keeper, project)
    for name in "ab":
        project.write(name, "new")
        await until(lambda: any(name in files for _, _, files in recorded(project)))  # noqa: B023
    project.write("last", "new")
    keeper.saw("panel", project.root, working=False)
    await until(lambda: asyncio.all_tasks() == tasks_before)
    assert "last" in recorded(project)[0][2]


async def test_a_point_that_fails_is_shown_and_tried_again(keeper, project, short_minutes):
    project.points.folder.write_bytes(b"in the way")
    with pytest.raises(Refused, match="restore"):
        await keeper.before(command(project), CHANGES)
    assert keeper.cover(project.root).state == "failed"
    project.points.folder.unlink()
    await covered(keeper, project)


async def test_a_fault_of_our_own_also_stops_the_request(keeper, project, monkeypatch):
    monkeypatch.setattr(RestorePoints, "take", lambda *_, **__: 1 / 0)
    with pytest.raises(Refused, match="division"):
        await keeper.before(command(project), CHANGES)
    assert keeper.cover(project.root).state == "failed"


@pytest.mark.parametrize("has_keeper", [True, False])
async def test_a_folder_whose_point_fails_does_not_cost_the_others_theirs(
    keeper, project, make_project, has_keeper
):
    other = make_project("other")
    other.write("a", "old")
    project.points.folder.mkdir(parents=True)
    file_for(project.points.folder, project.root).write_bytes(b"x" * 9000)
    request = command(project, other_folders=(other.root,))
    with pytest.raises(Refused, match="damaged"):
        await keeper.before(request, CHANGES) if has_keeper else project.points.before(request, CHANGES)
    other.remove("a")
    assert other.changes() == [("make", {"a": "deleted"})]


def test_making_room_spares_every_folder_of_the_request(make_project):
    first, second = (make_project(name, keep_megabytes=1) for name in ("first", "second"))
    for each in (first, second):
        (each.folder / "a").write_bytes(os.urandom(700_000))
    first.points.before(command(first, other_folders=(second.root,)), CHANGES)
    first.remove("a")
    assert first.changes() == [("make", {"a": "deleted"})]
