"""Whatever may change files waits for a restore point, and is checked again after that wait."""

import asyncio
import threading

import pytest

from agaa_tui.api import AddRules, AnswerRequest, SetMode, SetPaused
from agaa_tui.config.schema import Restore
from agaa_tui.model import Answer, Refused, Rule
from agaa_tui.workspace.restore.keeper import Keeper
from agaa_tui.workspace.restore.points import RestorePoints
from tests.engine.scene import playing
from tests.support.memory import MemoryCalls
from tests.support.observing import listed, press, stored
from tests.support.waiting import until

CHANGE = "touch NOTES.md"


@pytest.fixture
def shop(tmp_path):
    (folder := tmp_path.resolve() / "shop").mkdir()
    (folder / "NOTES.md").write_text("first\n", "utf-8")
    return folder


@pytest.fixture
def play_in_shop(play, shop):
    async def start(**options):
        scene = await play(**options)
        scene.page.set_target(workspace=str(shop))
        scene.hook.set_target(workspace=str(shop))
        await scene.wait(61)
        return scene

    return start


def steps(paths, shop, *, catch_up=True):
    with RestorePoints(paths, Restore()) as points:
        if catch_up:
            points.catch_up(str(shop))
        return list(points.steps(str(shop)))


def fail(*_, **__):
    raise Refused("The disk is full.")


@pytest.mark.parametrize(
    ("mode", "origin"), [("auto", "page"), ("auto", "hook"), ("manual", "hook"), ("safe", "hook")]
)
async def test_a_step_holds_what_the_request_changed_and_is_tied_to_its_row(
    play_in_shop, shop, paths, mode, origin
):
    scene = await play_in_shop(mode=mode)
    (shop / "mine.txt").write_text("the user's own\n", "utf-8")
    await scene.show(CHANGE, source=getattr(scene, origin))
    if mode == "safe":
        await scene.press(CHANGE)
    (shop / "NOTES.md").unlink()
    newest = steps(paths, shop)[0]
    assert (newest.subject, newest.row) == (CHANGE, stored()[0].id)
    assert [(file.path, file.change) for file in newest.files] == [("NOTES.md", "deleted")]


async def test_points_are_taken_at_first_sight_and_each_minute_while_the_agent_works(
    play_in_shop, shop, paths
):
    scene = await play_in_shop()
    assert scene.engine.snapshot().covers["shop"].state == "full"
    scene.page.set_target(activity="working")
    for text in ("second\n", "third and last\n"):
        await scene.wait(30)
        (shop / "NOTES.md").write_text(text, "utf-8")
        await scene.wait(65)
    assert steps(paths, shop, catch_up=False)[0].files[0].path == "NOTES.md"


async def test_a_dry_run_and_a_remote_workspace_get_no_point(shop, paths):
    for options, remote in (({"dry_run": True}, ""), ({}, "ssh-remote")):
        async with playing(mode="auto", **options) as scene:
            scene.page.set_target(workspace=str(shop), remote=remote)
            await scene.show(CHANGE)
            await scene.wait(61)
            assert bool(scene.page.pressed) == bool(remote)
    with RestorePoints(paths, Restore()) as points:
        assert not points.workspaces()


@pytest.mark.parametrize("mode", ["manual", "auto"])
@pytest.mark.parametrize("event", ["pause", "hold rule", "safe mode", "withdrawn", "rejected", "nothing"])
async def test_everything_is_checked_again_after_the_wait(play_in_shop, mode, event):
    scene = await play_in_shop(mode=mode)
    scene.threads.hold()
    call = await scene.show(CHANGE, source=scene.hook)
    await scene.wait(1.1)
    assert scene.listed(CHANGE).busy and stored() == []
    commands = {
        "pause": SetPaused(True),
        "hold rule": AddRules((Rule("hold", command="touch"),), "session"),
        "safe mode": SetMode("safe"),
        "rejected": AnswerRequest(scene.listed(CHANGE).id, Answer((call.choice("reject"),))),
    }
    if event in commands:
        await scene.do(commands[event])
    elif event == "withdrawn":
        scene.hook.withdraw(call)
    scene.threads.release()
    await scene.wait(1)
    went_ahead = scene.hook.handed_back + [each for each in scene.hook.pressed if each[1] == "Run"]
    assert len(went_ahead) == (event == "nothing")


async def test_an_agent_that_waits_long_for_its_point_is_told_of(play_in_shop, monkeypatch):
    scene = await play_in_shop(mode="auto")
    monkeypatch.setattr(Keeper, "before", lambda *_: asyncio.Event().wait())
    await scene.show(CHANGE)
    await scene.wait(63)
    assert (
        scene.listed(CHANGE).busy == "taking a restore point"
        and "slow restore point" in scene.told("alert")[0]
    )


@pytest.mark.parametrize("mode", ["manual", "auto"])
async def test_after_a_failed_point_only_a_key_approves_a_change_until_one_succeeds(
    play_in_shop, monkeypatch, mode
):
    scene = await play_in_shop(mode=mode)
    with monkeypatch.context() as patch:
        patch.setattr(RestorePoints, "take", fail)
        for subject in (CHANGE, "touch b"):
            await scene.show(subject, source=scene.hook)
        await scene.wait(30)
        assert stored() == [] and "The disk is full." in scene.listed(CHANGE).verdict.reason
        assert "restore point has failed" in scene.status.warnings[0] and len(scene.told("alert")) == 1
        pending = scene.listed("touch b")
        remark = await scene.do(AnswerRequest(pending.id, Answer((pending.request.choice("once"),))))
        assert "could not be undone" in remark
    await scene.wait(11)
    assert stored("subject") == [("touch b",), (CHANGE,)] and not scene.status.warnings


async def test_a_slow_workspace_delays_no_other_and_no_rejection(start_engine, shop, tmp_path, monkeypatch):
    (blog := tmp_path.resolve() / "blog").mkdir()
    may_go_on, take, hook = threading.Event(), RestorePoints.take, MemoryCalls()

    def slow_in_the_shop(points, folder, *rest, **more):
        assert folder != str(shop) or may_go_on.wait(30)
        return take(points, folder, *rest, **more)

    monkeypatch.setattr(RestorePoints, "take", slow_in_the_shop)
    engine = await start_engine(hook, mode="auto")
    await until(lambda: hook.listener)
    hook.set_target(workspace=str(shop))
    hook.set_target(id="blog", endpoint="hook", workspace=str(blog))
    hook.add(CHANGE)
    hook.add("git push --force")
    hook.add("touch post.md", target="blog")
    await press(engine, await listed(engine, verdict="hold"), "reject")
    await until(lambda: len(hook.pressed) == 2)
    assert CHANGE not in [each[0] for each in hook.pressed]
    may_go_on.set()
    await until(lambda: len(hook.pressed) == 3)


@pytest.mark.parametrize("mode", ["manual", "auto"])
async def test_a_real_script_that_changes_during_the_wait_for_a_point_is_judged_again(
    play_in_shop, shop, monkeypatch, mode
):
    scene, before = await play_in_shop(mode=mode), Keeper.before
    (shop / "build.sh").write_text("echo fine\n", "utf-8")

    async def slowly(*arguments):
        await asyncio.sleep(0.1)
        (shop / "build.sh").write_text("git push --force\n", "utf-8")
        await before(*arguments)

    monkeypatch.setattr(Keeper, "before", slowly)
    await scene.show("bash build.sh", source=scene.hook)
    await scene.wait(0.2)
    assert "build.sh" in scene.listed("bash build.sh").verdict.finding.reason and stored() == []


async def test_a_read_that_starts_a_waiting_command_gets_a_point(play_in_shop, shop, paths):
    scene = await play_in_shop()
    await scene.show("/srv/data", kind="path", label="Allow", access="read", causes=("make clean",))
    (shop / "NOTES.md").write_text("the user's own\n", "utf-8")
    await scene.press("/srv/data")
    (shop / "NOTES.md").unlink()
    assert [step.files[0].change for step in steps(paths, shop)] == ["deleted", "changed"]


async def test_a_timed_point_leaves_each_new_request_time_to_act(play_in_shop, shop, paths):
    scene = await play_in_shop(mode="auto")
    await scene.wait(120)
    scene.hook.set_target(activity="working")
    await scene.wait(59)  # The minute's point is due between the two edits.
    for name in ("one", "two"):
        await scene.show(str(shop / name), kind="edit", label="Accept", source=scene.hook)
        (shop / "NOTES.md").write_text(name, "utf-8")
        await scene.wait(1.2)
    (shop / "two").write_text("written late", "utf-8")
    (step,) = (step for step in steps(paths, shop) if step.files[-1].path == "two")
    assert step.subject == str(shop / "two")
