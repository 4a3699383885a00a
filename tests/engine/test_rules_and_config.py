import pytest

from agaa_tui.config.load import load_config
from agaa_tui.engine import rulebook
from agaa_tui.engine.views import Refused
from agaa_tui.model import Rule
from tests.support.observing import listed, messages, press, pressed
from tests.support.product import run, write_config
from tests.support.waiting import until

LS = Rule("allow", command="ls")


async def test_a_changed_config_applies_to_what_is_pending(engine_on, replica):
    engine = await engine_on()
    await replica.show("run", "ls")
    await listed(engine, "ls", verdict="ask")
    write_config(rules=[{"action": "allow", "command": "ls"}])
    assert pressed(await replica.answered()) == [("ls", "Run")]


async def test_a_hold_rule_counts_from_the_moment_it_is_saved(engine_on, replica):
    engine = await engine_on(auto=True)
    write_config(rules=[{"action": "hold", "kind": "command"}])
    await replica.show("run", "ls")
    await listed(engine, "ls", verdict="hold")
    assert await replica.answers() == []


async def test_a_broken_config_stops_rules_until_it_is_mended_and_is_never_overwritten(
    engine_on, replica, paths
):
    engine = await engine_on(auto=True)
    broken = paths.config.read_text().replace("discover", "discovre")
    paths.config.write_text(broken)
    await replica.queue({"shape": "run", "subject": "ls"}, {"shape": "run", "subject": "pwd"})
    pending = await listed(engine, "ls", verdict="ask")
    assert "discovre" in engine.status().stopped
    with pytest.raises(Refused, match="discovre"):
        engine.add_rule(LS, "saved")
    assert paths.config.read_text() == broken
    await until(lambda: any("stopped" in alert for alert in messages(engine, "alert")))

    await press(engine, pending)
    await listed(engine, "pwd", verdict="ask")
    write_config()
    assert len(await replica.answered(2)) == 2
    assert engine.status().stopped == ""


async def test_a_bad_selector_is_a_fault_of_the_config(engine_on, replica):
    write_config(profile={"selectors": {"root": ["div[["]}})
    engine = await engine_on(auto=True)
    await replica.show("run", "ls")
    assert "div[[" in (await listed(engine, "ls", verdict="ask")).verdict.reason


def test_an_unknown_guard_check_is_named_with_the_nearest_one():
    write_config(guard={"disable": ["unreadible"]})
    assert 'Did you mean "unreadable"' in run("watch", code=2).stderr


async def test_a_saved_rule_goes_into_the_config_and_out_again(start_engine, paths):
    engine = await start_engine()
    engine.add_rule(LS, "saved")
    assert load_config(paths.config).rules == (LS,)
    assert [(each.rule, each.lasts) for each in engine.rules()] == [(LS, "saved")]
    engine.remove_rule(LS)
    assert (load_config(paths.config).rules, engine.rules()) == ((), [])


async def test_a_short_rule_expires(start_engine, monkeypatch):
    engine = await start_engine()
    monkeypatch.setattr(rulebook, "SHORT_LIFE", 0.1)
    engine.add_rule(LS, "15 minutes")
    assert engine.rules()[0].expires
    await until(lambda: any("expired" in line for line in messages(engine, "notice")))
    assert (engine.rules(), engine.status().mode) == ([], "manual")


async def test_the_retry_key_leaves_a_saved_auto_in_the_file(start_engine, paths):
    write_config(auto=True)
    engine = await start_engine()
    assert engine.toggle_retry() is False
    assert (engine.status().auto_retry, engine.status().mode) == (False, "auto")
    assert {"retry", "continue"}.isdisjoint(each.rule.kind for each in engine.rules())
    assert load_config(paths.config).auto
    assert engine.toggle_retry() is True
    assert engine.status().auto_retry
