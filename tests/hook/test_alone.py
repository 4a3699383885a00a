"""The installed hook while no instance runs, and the hook as version 0.1.0 installed it."""

import asyncio
import sys
from pathlib import Path

import pytest

from agaa_tui.hook import launcher
from agaa_tui.hook.installed import hook_state
from agaa_tui.model import Rule
from agaa_tui.store.history import Filter, History
from agaa_tui.store.kept_rules import KeptRules
from tests.hook.antigravity import (
    HookRun,
    call,
    command,
    edit_entry,
    hook_command,
    hooks_file,
    install,
    start,
)
from tests.support.product import write_config
from tests.support.waiting import until

pytestmark = pytest.mark.slow


def answer(payload):
    return HookRun(payload).finish()


def rows(paths):
    return list(History.read_only(paths.history).in_order(Filter()))


async def test_the_guard_works_and_the_next_start_tells_of_it_once(paths, start_instance):
    install()
    asked = answer(command("git push --force https://me:hunter2secret@example.com/a.git"))
    assert asked["decision"] == "force_ask" and "overwrite" in asked["reason"]
    assert answer(command("make")) == answer(call("wait", {})) == answer(b"") == {"decision": "allow"}
    held, passed = rows(paths)
    assert (held.verdict, held.by, held.outcome, held.source) == ("hold", "ide", "external", "hook")
    assert "told to ask you" in held.reason and (passed.subject, passed.verdict) == ("make", "ask")
    instance = await start_instance()
    assert "ask you about 1 held call (the last: git push --force" in instance.fault
    assert "let 1 call through" in instance.fault
    assert "hunter2secret" not in instance.fault + held.subject
    instance.task.cancel()
    await asyncio.wait([instance.task])
    assert (await start_instance()).fault == ""


def test_saved_and_kept_hold_rules_apply_and_nothing_is_approved(paths):
    install()
    write_config(
        auto=True, rules=[{"action": "hold", "command": "make"}, {"action": "allow", "command": "just"}]
    )
    KeptRules(paths).change([Rule("hold", tool="teleport")])
    calls = (command("make"), call("teleport", {}), command("just"))
    assert [answer(each)["decision"] for each in calls] == ["force_ask", "force_ask", "allow"]


def test_a_broken_config_asks_but_a_broken_history_changes_no_answer(paths):
    install()
    paths.history.mkdir()
    assert answer(command("make")) == {"decision": "allow"}
    assert answer(command("git push --force"))["decision"] == "force_ask"
    paths.config.write_text("rules = [")
    assert "hold rules cannot be read" in answer(command("make"))["reason"]


def test_the_same_calls_leave_a_row_as_with_an_instance(paths):
    install()
    for payload in (command("ls"), call("read_file", {"Path": "a"}), call("manage_task", {"Action": "kill"})):
        assert answer(payload) == {"decision": "allow"}
    assert [row.subject for row in rows(paths)] == ["manage_task"]


def test_a_required_hook_records_what_it_denied(paths):
    install("--required")
    assert answer(command("make"))["decision"] == "deny"
    assert [(row.subject, row.role) for row in rows(paths)] == [("make", "reject")]


@pytest.mark.parametrize(
    ("fate", "expected"), [("no Python", "allow"), ("no package", "allow"), ("a crash", "force_ask")]
)
def test_only_a_missing_package_means_no_opinion(fate, expected, monkeypatch, paths, tmp_path):
    python, _, *files = launcher.judge_for(paths)
    (tmp_path / "agaa_tui").mkdir()
    (tmp_path / "agaa_tui" / "__init__.py").write_text("1 / 0" if fate == "a crash" else "")
    python = str(tmp_path / "gone") if fate == "no Python" else python
    monkeypatch.setattr(launcher, "judge_for", lambda paths: (python, str(tmp_path), *files))
    install()
    assert answer(command("git push --force"))["decision"] == expected
    assert hook_state(paths).outdated is (fate == "no Python")


def install_as_released(home):
    hooks_file().parent.mkdir(parents=True)
    for sample in Path(__file__).with_name("released").iterdir():
        text = sample.read_text("utf-8").replace("@HOME@", home.as_posix())
        text = text.replace("@PYTHON@", Path(launcher.find_pythons()[0]).as_posix())
        if sample.stem.endswith(".settings"):
            text = text.replace("/", "\\\\") if sys.platform == "win32" else text
        if not sample.stem.endswith(".sh" if sys.platform == "win32" else ".cmd"):
            hooks_file().with_name(sample.stem).write_text(text, "utf-8")
    if sys.platform == "win32":
        edit_entry(lambda entry: entry["PreToolUse"][0]["hooks"][0].update(command=".\\agaa-tui-hook.cmd"))


async def test_the_released_hook_keeps_working_and_is_offered_renewal(scratch_home, start_instance):
    install_as_released(scratch_home)
    assert answer(command("git push --force")) == {"decision": "allow"}
    assert "hook install` to renew it" in hook_command("status")
    instance = await start_instance()
    assert instance.state.works and instance.state.outdated and "to renew it" in instance.fault
    run = await start(command("make"))
    await instance.answer(await instance.next_request(), "once")
    assert await run.answer() == {"decision": "auto_approve"}
    await asyncio.to_thread(install)
    await until(lambda: not instance.fault and not instance.state.outdated)
    hook_command("uninstall", "--yes")
    assert not (scratch_home / ".gemini").exists()
