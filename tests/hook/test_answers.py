"""Each answer that the hook can give: the installed command, a running `watch`, and the user's commands."""

import asyncio
import json

import psutil
import pytest
from click.testing import CliRunner

from agaa_tui.cli.main import cli
from agaa_tui.hook.status import hook_status
from tests.hook.antigravity import SHOP, call, command, decision, install, start, stop
from tests.support.waiting import until

pytestmark = pytest.mark.slow

WINDOWS = {"workspacePaths": ["C:/Users/dev/shop"], "cwd": "C:\\Users\\dev\\shop"}
UNSANDBOXED = call("run_command", {"CommandLine": "git status", "BypassSandbox": True}, cwd=SHOP)
UNCOVERED = {
    "no rule": command("make"),
    "muted": call("read_url_content", {"Url": "https://example.com/"}),
    "leaving the sandbox": UNSANDBOXED,
    "an unknown tool": call("teleport", {"To": "Mars"}),
}
UNREADABLE = [b"\xff{", command("git status", lastUserInput="x" * 5_000_000), call("run_command", {})]
RULES = ("--allow-command", "git status", "--mute-kind", "url")


async def user(*arguments, code=0):
    result = await asyncio.to_thread(CliRunner().invoke, cli, arguments, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout


async def listed(name):
    return [json.loads(line) for line in (await user(name, "--json")).splitlines()]


async def history():
    return sorted((row["subject"], row["by"], row["source"]) for row in await listed("history"))


async def waiting(payload):
    """Starts a call, and returns it with its entry in `pending`."""
    run = await start(payload)
    (pending,) = await until(lambda: listed("pending"))
    return run, pending


@pytest.fixture
def agaa(watch, paths):
    async def start_watch(*flags):
        install()
        instance = watch(*flags)
        await until(lambda: hook_status(paths).instance_replies)
        return instance

    return start_watch


async def test_in_manual_mode_a_rule_approves_and_what_can_be_read_is_left_to_antigravity(agaa):
    instance = await agaa(*RULES)
    assert {name: await decision(each) for name, each in UNCOVERED.items()} == dict.fromkeys(
        UNCOVERED, "allow"
    )
    assert await decision(command("git status")) == "auto_approve"
    await instance.sees("decision", "git status")
    for payload in UNREADABLE:
        run, pending = await waiting(payload)
        assert pending["verdict"] == "hold"
        await user("reject", pending["id"])
        assert (await run.answer())["decision"] == "deny"
    assert await decision(stop("error", error="out of quota"), "Stop") == "allow"
    await instance.sees("finished", "out of quota")
    assert {("git status", "rule", "hook"), ("make", "ide", "hook")} <= set(await history())


async def test_a_question_raises_an_alert_until_the_agent_goes_on(agaa):
    instance = await agaa()
    assert await decision(call("ask_question", {"questions": [{"question": "Red or blue?"}]})) == "allow"
    await instance.sees("alert", "Red or blue?")


async def test_a_held_call_waits_with_an_alert_even_while_paused(agaa):
    instance = await agaa("--auto")
    await user("pause")
    run, pending = await waiting(call("run_command", {"CommandLine": "rm -rf ~", "Cwd": SHOP}))
    assert pending["verdict"] == "hold"
    await user("resume")
    await instance.sees("alert", "rm -rf ~")
    await user("approve", pending["id"], code=1)
    await user("reject", pending["id"], "--note", "Only the build folder")
    answer = await run.answer()
    assert answer["decision"] == "deny" and "Only the build folder" in answer["reason"]

    run, pending = await waiting(command("git push --force"))
    await user("approve", pending["id"], "--held")
    assert await run.answer() == {"decision": "auto_approve"}
    assert await history() == [("git push --force", "user", "hook"), ("rm -rf ~", "user", "hook")]


async def test_the_guard_reads_both_generations_on_both_systems_at_once(agaa):
    await agaa("--auto")
    routine = [
        command("npm test"),
        command("Remove-Item -Recurse build", **WINDOWS),
        call("write_to_file", {"TargetFile": f"{SHOP}/a.js", "CodeContent": "a"}),
        call(
            "edit_file", {"Path": "c:\\Users\\dev\\shop\\a.js", "Target": "a", "Replacement": "b"}, **WINDOWS
        ),
        call("view_file", {"AbsolutePath": f"{SHOP}/app/routes/$id.tsx"}),
        call("mcp_github_get_issue", {"number": 1}),
        call("send_message", {"Recipient": "helper", "Message": "Never run rm -rf ~"}),
        call("run_workflow", {"Script": "print('rm -rf ~')"}),
    ]
    dangerous = [
        command("rm -rf *", cwd="/etc"),
        command("Remove-Item -Recurse -Force C:\\Users\\dev", **WINDOWS),
        call("run_command", {"CommandLine": "rm -rf /", "BypassSandbox": True}),
        call("write_file", {"Path": "../.bashrc", "Content": "a"}),
        call("write_to_file", {"TargetFile": "C:\\Windows\\System32\\a.dll", "CodeContent": "a"}, **WINDOWS),
        call("read_file", {"Path": "/home/dev/.ssh/id_rsa"}),
        call("manage_task", {"Action": "send_input", "Input": "rm -rf ~\n"}),
        call("run_workflow", {"Script": "import shutil; shutil.rmtree('/home/dev')"}),
        call("renamed_command_tool", {"CommandLine": "rm -rf ~"}),
    ]
    held = [await start(each) for each in dangerous]
    assert await asyncio.gather(*map(decision, routine)) == ["auto_approve"] * len(routine)

    async def all_wait():
        assert [run.process.poll() for run in held] == [None] * len(held)
        return len(await listed("pending")) == len(held)

    await until(all_wait)
    for pending in await listed("pending"):
        assert pending["verdict"] == "hold"
        await user("reject", pending["id"])
    assert {(await run.answer())["decision"] for run in held} == {"deny"}


async def test_with_ask_all_everything_waits_but_a_look_inside_the_workspace(agaa):
    await agaa("--ask-all", *RULES)
    assert await decision(call("list_dir", {"DirectoryPath": SHOP})) == "allow"
    assert await decision(command("git status")) == "auto_approve"
    edit = call("write_file", {"Path": "a.js", "Content": "a"})
    for payload in (*UNCOVERED.values(), edit, call("read_file", {"Path": "/srv/notes.txt"})):
        run, pending = await waiting(payload)
        assert pending["verdict"] != "hold", pending
        await user("approve", pending["id"])
        assert await run.answer() == {"decision": "auto_approve"}
    await user("pause")
    run, pending = await waiting(command("git status"))
    await user("resume")
    assert await run.answer() == {"decision": "auto_approve"}


async def test_nothing_is_approved_without_its_history_row(agaa, paths):
    paths.history.mkdir()
    await agaa("--auto")
    run, pending = await waiting(command("git status"))
    await user("reject", pending["id"])
    assert (await run.answer())["decision"] == "deny"


async def test_a_dry_run_counts_as_no_instance(watch):
    install("--required")
    instance = watch("--auto", "--dry-run")
    await until(lambda: instance.events)
    assert await decision(command("git status")) == "deny"


async def test_when_the_instance_is_killed_its_call_is_denied_and_another_takes_over(agaa, watch, paths):
    first = await agaa()
    run = await start(command("rm -rf ~"))
    await first.sees("pending", "rm -rf ~")
    watch("--auto")
    await until((paths.runtime / "hook.standby").exists)
    process = psutil.Process(first.process.pid)
    for each in (*process.children(), process):  # On Windows, a virtual environment's Python has a child.
        each.kill()
    answer = await run.answer()
    assert answer["decision"] == "deny" and "Nobody answered" in answer["reason"]
    assert await decision(command("npm test")) == "auto_approve"
    (row,) = [row for row in await listed("history") if row["subject"] == "rm -rf ~"]
    assert (row["choice"], row["outcome"]) == ("Reject", "confirmed") and "ended or fell" in row["reason"]


async def test_the_card_for_a_call_that_the_user_approved_does_not_ask_again(agaa, replica):
    instance = await agaa("--port", replica.port)
    await instance.sees("panel")
    conversation = await replica.js("document.querySelector('[data-cascade-id]').dataset.cascadeId")
    run, pending = await waiting(command("git push --force", conversationId=conversation))
    await user("approve", pending["id"], "--held")
    await run.answer()
    await replica.show("run", "git push --force", folder="…/shop")
    assert len(await replica.answered()) == 1
