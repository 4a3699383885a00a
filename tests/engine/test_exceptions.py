"""An exception lets exactly one held request run again, in one project, until we quit."""

import pytest

from agaa_tui.api import AddRules, EndException, MakeException, SetPaused
from agaa_tui.model import Refused, Rule
from tests.engine.disk import SCRIPT
from tests.engine.scene import playing
from tests.support.observing import stored

HELD = "git push --force"


async def excepting(scene, subject=HELD, **fields):
    await scene.show(subject, **fields)
    assert scene.listed(subject).may_except
    await scene.do(MakeException(scene.listed(subject).id))


@pytest.mark.parametrize("origin", ["page", "hook"])
async def test_it_approves_the_request_now_and_again_and_is_shown(play, origin):
    scene = await play()
    source = getattr(scene, origin)
    await excepting(scene, source=source)
    await scene.show(HELD, source=source)
    assert source.pressed == [(HELD, "Run")] * 2
    assert stored("by", "rule") == [(by, "an exception for this held request") for by in ("user", "rule")]
    (exception,) = scene.engine.snapshot().exceptions
    assert (exception.request.subject, exception.hits) == (HELD, 1) and "--force" in exception.reason
    await scene.do(EndException(exception.id))
    await scene.show(HELD, source=source)
    assert scene.listed(HELD).verdict.action == "hold" and not scene.engine.snapshot().exceptions


@pytest.mark.parametrize(
    ("subject", "fields"),
    [
        (f"{HELD} origin main", {}),
        (f"{HELD} && ls", {}),
        (HELD, {"target": "blog"}),
        (HELD, {"folder": "/home/me/shop/vendor"}),
        (HELD, {"remote": "ssh-remote"}),
        (HELD, {"kind": "permission", "outside_sandbox": True}),
        (HELD, {"doubt": "a part is folded"}),
    ],
)
async def test_it_covers_nothing_else(play, subject, fields):
    scene = await play(mode="auto")
    scene.page.set_target(id="blog", workspace="/home/me/blog")
    await excepting(scene)
    await scene.show(subject, **fields)
    assert scene.listed(subject).verdict.action == "hold" and len(scene.page.pressed) == 1


async def test_it_obeys_pause_and_a_hold_rule_that_is_made_later(play):
    scene = await play()
    await excepting(scene)
    await scene.do(SetPaused(True))
    await scene.show(HELD)
    await scene.do(AddRules((Rule("hold", command="git push"),), "session"))
    await scene.do(SetPaused(False))
    assert len(scene.page.pressed) == 1 and not scene.listed(HELD).may_except


async def test_it_ends_for_good_when_the_script_changes(play, disk):
    scene = await play()
    disk.script = "dangerous"
    await excepting(scene, SCRIPT)
    await scene.show(SCRIPT)
    disk.script = "dangerous, and edited"
    request = await scene.show(SCRIPT)
    assert "because a script has changed" in scene.told("notice")[-1]
    scene.page.withdraw(request)
    disk.script = "dangerous"
    await scene.show(SCRIPT)
    assert len(scene.page.pressed) == 2 and scene.listed(SCRIPT).verdict.action == "hold"


async def test_none_is_made_for_a_script_that_has_changed_since_it_was_shown(play, disk):
    scene = await play()
    disk.script = "dangerous"
    await scene.show(SCRIPT)
    disk.script = "dangerous, and edited"
    with pytest.raises(Refused, match="changed"):
        await scene.do(MakeException(scene.listed(SCRIPT).id))
    assert (scene.page.pressed, scene.engine.snapshot().exceptions) == ([], ())


@pytest.mark.parametrize(
    ("subject", "fields"),
    [
        ("agaa-tui mode auto", {}),
        ("ls", {"doubt": "a part is folded"}),
        ("make", {}),
        ("make && git push --force", {}),
        ("npm ls", {}),
    ],
)
async def test_none_is_made_for_our_config_the_unreadable_a_hold_rule_or_what_is_not_held(
    play, subject, fields
):
    scene = await play(rules=(Rule("hold", command="make"),))
    await scene.show(subject, **fields)
    assert not scene.listed(subject).may_except
    with pytest.raises(Refused, match="No exception"):
        await scene.do(MakeException(scene.listed(subject).id))
    assert scene.page.pressed == []


async def test_it_does_not_outlast_the_run():
    async with playing() as first:
        await excepting(first)
    async with playing() as second:
        await second.show(HELD)
        assert second.listed(HELD).verdict.action == "hold" and not second.engine.snapshot().kept_rules
