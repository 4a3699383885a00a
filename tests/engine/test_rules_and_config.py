import pytest

from agaa_tui import api
from agaa_tui.api import AddRules, RemoveRules, ReplaceRule, RestoreRules, SetAutoRetry, SetMode
from agaa_tui.config.errors import ConfigError
from agaa_tui.config.load import load_config
from agaa_tui.config.validate import read_config
from agaa_tui.model import Refused, Rule
from agaa_tui.store.kept_rules import read_kept_rules
from tests.engine.scene import playing
from tests.support.memory import MemorySource
from tests.support.observing import stored
from tests.support.product import running_engine, write_config

LS, MAKE = Rule("allow", command="ls"), Rule("allow", command="make")
HOLD_MAKE = [{"action": "hold", "command": "make"}]


def rules_of(scene):
    return [(each.rule, each.lasts) for each in scene.engine.snapshot().rules]


async def test_a_changed_config_applies_to_what_is_pending(play):
    scene = await play()
    await scene.show("ls")
    write_config(rules=[{"action": "allow", "command": "ls"}])
    await scene.wait(2)
    assert scene.page.pressed == [("ls", "Run")]


async def test_a_hold_rule_counts_from_the_moment_it_is_saved(play):
    scene = await play(mode="auto")
    write_config(rules=HOLD_MAKE)
    await scene.show("make")
    await scene.wait(0.5)
    assert scene.listed("make").verdict.action == "hold" and scene.page.pressed == []


async def test_a_broken_config_stops_rules_until_it_is_mended_and_is_never_overwritten(play, paths):
    scene = await play(mode="auto")
    broken = paths.config.read_text().replace("discover", "discovre")
    paths.config.write_text(broken)
    await scene.show("ls")
    await scene.show("pwd")
    await scene.wait(1)
    assert "discovre" in scene.status.stopped and "stopped" in scene.told("alert")[0]
    with pytest.raises(Refused, match="discovre"):
        await scene.do(AddRules((LS,), "saved"))
    assert paths.config.read_text() == broken
    await scene.press("ls")
    assert len(scene.page.pressed) == 1
    write_config()
    await scene.wait(2)
    assert (len(scene.page.pressed), scene.status.stopped) == (2, "")


async def test_a_config_that_is_moved_away_is_a_fault_and_releases_nothing(play, paths):
    write_config(rules=HOLD_MAKE)
    scene = await play(mode="auto")
    await scene.show("make")
    away = paths.config.rename(paths.config.with_suffix(".away"))
    await scene.show("ls")
    await scene.wait(5)
    assert "gone" in scene.status.stopped and scene.page.pressed == []
    away.rename(paths.config)
    await scene.wait(2)
    assert scene.page.pressed == [("ls", "Run")]


async def test_a_sources_problem_stops_rules_and_its_warning_does_not(play):
    scene = await play(mode="auto")
    scene.hook.listener.warning("Its launcher is missing.")
    await scene.show("ls")
    scene.page.listener.problem("A bad selector.")
    await scene.show("pwd")
    assert scene.page.pressed == [("ls", "Run")] and scene.status.warnings == ("Its launcher is missing.",)
    assert "A bad selector." in scene.listed("pwd").verdict.reason


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"guard": {"disable": ["unreadible"]}}, 'Did you mean "unreadable"'),
        ({"safe": True, "auto": True}, "two modes"),
    ],
)
def test_a_mistake_is_named(paths, settings, message):
    write_config(**settings)
    with pytest.raises(ConfigError, match=message):
        read_config(paths)


async def test_a_rule_that_can_never_match_is_a_standing_warning(play):
    write_config(rules=[{"action": "hold", "command": "$ git push"}])
    scene = await play()
    assert "git push" in scene.status.warnings[0] and not scene.status.stopped


async def test_a_rule_is_saved_edited_and_removed(play, paths):
    scene = await play()
    await scene.do(AddRules((LS,), "session"))
    await scene.do(AddRules((LS,), "saved"))
    assert load_config(paths.config).rules == (LS,) and rules_of(scene) == [(LS, "saved")]
    await scene.do(ReplaceRule(LS, MAKE))
    assert load_config(paths.config).rules == (MAKE,) and rules_of(scene) == [(MAKE, "saved")]
    await scene.do(RemoveRules((MAKE,)))
    assert (load_config(paths.config).rules, rules_of(scene)) == ((), [])


async def test_a_short_rule_expires(play):
    scene = await play()
    await scene.do(AddRules((LS,), "15 minutes"))
    await scene.wait(15 * 60 - 1)
    assert rules_of(scene) == [(LS, "15 minutes")]
    await scene.wait(2)
    assert (rules_of(scene), scene.status.mode) == ([], "manual") and "expired" in scene.told("notice")[0]


async def test_session_rules_are_offered_back_and_not_in_force_until_taken():
    async with playing(rules=(Rule("allow", command="date"),)) as first:
        await first.do(AddRules((LS,), "session"))
        await first.do(AddRules((Rule("allow", command="pwd"),), "15 minutes"))
    async with playing() as second:
        assert (second.engine.snapshot().kept_rules, rules_of(second)) == ((LS,), [])
        await second.do(AddRules((MAKE,), "session"))
    async with playing() as third:
        await third.do(RestoreRules())
        assert (third.engine.snapshot().kept_rules, rules_of(third)) == (
            (),
            [(LS, "session"), (MAKE, "session")],
        )
    async with playing() as fourth:
        await fourth.do(RestoreRules(wanted=False))
    async with playing() as fifth:
        assert fifth.engine.snapshot().kept_rules == ()


async def test_a_mode_for_a_time_ends_in_the_mode_before_and_leaves_rules_alone(play):
    scene = await play(mode="safe", rules=(MAKE,))
    await scene.show("ls")
    await scene.show("npm test")
    assert stored("subject", "rule") == [("ls", "safe mode")]
    await scene.do(SetMode("auto", 30))
    assert (scene.status.mode, scene.status.mode_minutes_left, scene.engine.snapshot().mode.hits) == (
        "auto",
        1,
        1,
    )
    await scene.wait(30.001)
    await scene.show("npm run build")
    assert len(scene.page.pressed) == 2
    assert (scene.status.mode, rules_of(scene)) == ("safe", [(MAKE, "session")])


async def test_a_mode_for_a_time_also_ends_while_the_machine_sleeps(play):
    scene = await play()
    await scene.do(SetMode("auto", 3600))
    scene.suspend(86_400)
    await scene.show("make")
    assert scene.page.pressed == []


async def test_commands_outside_the_sandbox_run_only_as_far_as_the_user_has_said(play):
    scene = await play()
    for subject in ("ls", "make", "rm -rf ~"):
        await scene.show(subject, "permission", outside_sandbox=True)
    await scene.do(SetMode("auto"))
    assert scene.page.pressed == []
    await scene.do(SetMode("safe", reads_outside_sandbox=True))
    await scene.do(SetMode("auto"))
    assert [each[0] for each in scene.page.pressed] == ["ls"]
    await scene.do(api.SetOutsideSandbox(True))
    assert [each[0] for each in scene.page.pressed] == ["ls", "make"]


@pytest.mark.parametrize(
    "saved", [{"auto": True}, {"rules": [{"action": "allow", "kind": ["retry", "edit"]}]}]
)
async def test_the_retry_key_leaves_the_file_alone(play, paths, saved):
    write_config(**saved)
    before, scene = paths.config.read_text(), await play()
    assert scene.status.auto_retry
    await scene.do(SetAutoRetry(False))
    await scene.show("An error", "retry", "Retry")
    await scene.show("a.py", "edit", "Accept")
    await scene.wait(10)
    assert (scene.status.auto_retry, scene.page.pressed) == (False, [("a.py", "Accept")])
    await scene.do(SetAutoRetry(True))
    assert len(scene.page.pressed) == 2 and paths.config.read_text() == before


@pytest.mark.parametrize("left", [b"", b"\r\n", b"\xef\xbb\xbf", b"\0" * 100])
async def test_a_config_that_is_emptied_is_a_fault_and_releases_nothing(play, paths, left):
    write_config(rules=HOLD_MAKE)
    scene = await play(mode="auto")
    await scene.show("make")
    paths.config.write_bytes(left)
    await scene.wait(5)
    assert "empty" in scene.status.stopped and scene.page.pressed == []
    write_config()
    await scene.wait(2)
    assert scene.page.pressed == [("make", "Run")]


@pytest.mark.parametrize("before", [False, True])
async def test_what_a_timed_mode_says_of_the_sandbox_ends_with_it(play, before):
    scene = await play(outside_sandbox=before)
    await scene.do(SetMode("auto", 60, outside_sandbox=not before))
    assert scene.status.outside_sandbox is not before
    await scene.wait(62)
    assert (scene.status.mode, scene.status.outside_sandbox) == ("manual", before)


async def test_a_hold_rule_comes_back_by_itself_until_it_is_removed():
    hold = Rule("hold", command="make")
    async with playing() as first:
        await first.do(AddRules((hold, LS), "session"))
    async with playing(rules=(hold,)) as with_a_flag:
        await with_a_flag.do(SetAutoRetry(False))
    async with playing(mode="auto") as second:
        await second.show("make")
        assert second.page.pressed == [] and second.engine.snapshot().kept_rules == (LS,)
        await second.do(RestoreRules(wanted=False))
    async with playing() as third:
        assert rules_of(third) == [(hold, "session")]
        await third.do(RemoveRules((hold,)))
    async with playing() as fourth:
        assert rules_of(fourth) == []


@pytest.mark.parametrize("holds_first", [False, True])
async def test_two_instances_keep_each_others_rules_and_share_a_hold_at_once(play, paths, holds_first):
    hold = Rule("hold", command="make")
    one = await play(mode="auto")
    async with running_engine(MemorySource(connected=False)) as other:
        changes = [(other, hold), (one, LS)]
        for engine, rule in changes if holds_first else changes[::-1]:
            await engine.do(AddRules((rule,), "session"))
        await one.show("make")
        assert set(read_kept_rules(paths)) == {hold, LS} and one.page.pressed == []


async def test_restored_rules_can_be_put_back_on_offer():
    async with playing() as first:
        await first.do(AddRules((LS,), "session"))
    async with playing() as second:
        await second.do(RestoreRules())
        await second.do(api.KeepRules((LS,)))
        assert (second.engine.snapshot().kept_rules, rules_of(second)) == ((LS,), [])
