"""The installed command against a running HookSource."""

import asyncio
import shutil
import sys
import threading

import pytest

from agaa_tui import tasks
from agaa_tui.config.schema import Config, Hook
from agaa_tui.hook import client, conversations, launcher, source
from agaa_tui.hook.status import hook_status
from agaa_tui.ide.calls import edits
from agaa_tui.model import Endpoint, HookState
from tests.hook.antigravity import (
    CONVERSATION,
    call,
    command,
    decision,
    edit_entry,
    encoded,
    install,
    start,
    stop,
)
from tests.ide.test_transcripts import append
from tests.support.waiting import until

CONNECTED = (Endpoint("hook", "connected", needs_lock=False),)


async def test_a_call_waits_for_its_answer(start_instance):
    install()
    instance = await start_instance()
    run = await start(command("make"))
    request = await instance.next_request()
    assert (request.source, request.window, request.conversation) == ("hook", "shop", CONVERSATION)
    assert await instance.answer(request, "reject", 'use "just"\né') == "clicked"
    assert await instance.answer(request, "once") == "stale"
    reason = 'The user rejected this call. Their note: use "just"\né'
    assert await run.answer() == {"decision": "deny", "reason": reason}
    await until(lambda: instance.activities == ["waiting", "working"])


async def test_approving_says_allow_to_a_build_without_auto_approve(start_instance):
    install()
    instance = await start_instance(Config(hook=Hook(auto_approve=False)))
    run = await start(command("make"))
    await instance.answer(await instance.next_request(), "once")
    assert await run.answer() == {"decision": "allow"}


async def test_many_calls_at_once_each_get_their_own_answer(start_instance):
    install()
    instance = await start_instance()
    runs = [await start(command(f"job {n}", conversationId=f"agent-{n % 3}")) for n in range(12)]
    await until(lambda: len(instance.requests) == 12, timeout=120)
    assert len(instance.targets) == 3
    for request in instance.requests:
        await instance.answer(request, "reject", request.subject)
    for number, run in enumerate(runs):
        assert (await run.answer())["reason"].endswith(f": job {number}")


async def test_the_endpoint_follows_the_install_and_a_trial_is_no_call(start_instance, paths):
    instance = await start_instance()
    assert instance.endpoints == ()
    await asyncio.to_thread(install)
    await until(lambda: instance.endpoints == CONNECTED)
    assert (await asyncio.to_thread(hook_status, paths)).instance_replies and not instance.targets
    edit_entry(lambda entry: entry.update(enabled=False))
    await until(lambda: instance.endpoints == ())


async def test_the_user_is_warned_while_no_call_can_arrive(start_instance):
    install()
    launcher.client_path().unlink()
    instance = await start_instance()
    assert "is missing" in instance.fault
    await asyncio.to_thread(install)
    await until(lambda: not instance.fault)


async def test_when_an_instance_ends_its_calls_are_denied_and_the_next_misses_none(start_instance):
    install()
    first, second = await start_instance(), await start_instance()
    assert (first.endpoints, second.endpoints) == (CONNECTED, ())
    waiting = await start(command("make"))
    await first.next_request()
    await tasks.stop(first.task)
    later = await start(command("make test"))
    answer = await waiting.answer()
    assert answer["decision"] == "deny" and "Nobody answered" in answer["reason"]
    assert first.withdrawals == [("make", "quit")]
    await second.answer(await second.next_request(), "once")
    assert (await later.answer(), second.endpoints) == ({"decision": "auto_approve"}, CONNECTED)


async def test_a_call_is_denied_before_the_installed_timeout(start_instance):
    install()
    instance = await start_instance()
    edit_entry(lambda entry: entry["PreToolUse"][0]["hooks"][0].update(timeout=1))
    assert "Nobody answered" in (await (await start(command("make"))).answer())["reason"]
    await until(lambda: instance.targets and not instance.requests)
    assert instance.withdrawals == [("make", "timeout")]


async def test_a_request_goes_when_antigravity_ends_the_shell(start_instance):
    install()
    instance = await start_instance()
    run = await start(command("make"))
    request = await instance.next_request()
    with run.process:
        run.process.kill()
    await until(lambda: not instance.requests)
    assert await instance.answer(request, "once") == "stale"
    assert instance.withdrawals == [("make", "hung up")]


async def test_an_answer_does_not_count_if_the_client_hung_up_while_the_loop_was_busy(start_instance, paths):
    instance = await start_instance()
    link = await asyncio.to_thread(client.find_instance, str(paths.runtime))
    data = encoded(command("make"))
    link.sendall(b"%d\n%b" % (len(data), data))
    request = await instance.next_request()
    link.close()  # The loop gets no turn between this and the answers.
    assert await instance.hand_back(request) == "stale"
    assert await instance.answer(request, "once") == "stale"
    await until(lambda: instance.withdrawals == [("make", "hung up")])


async def test_a_call_that_is_slow_to_read_delays_no_other_and_is_held_in_the_end(
    start_instance, monkeypatch
):
    install()
    instance = await start_instance()
    reading, may_go_on = threading.Event(), threading.Event()

    def slow_disk(path):
        reading.set()
        may_go_on.wait(60)
        return ""

    monkeypatch.setattr(edits, "_current_text", slow_disk)
    monkeypatch.setattr(source, "READING_SECONDS", 60)
    slow = await start(call("write_file", {"Path": "a.js", "Content": "a"}))
    await until(reading.is_set)
    quick = await start(command("make"))
    await instance.answer(await instance.next_request(), "once")
    assert await quick.answer() == {"decision": "auto_approve"} and slow.process.poll() is None
    monkeypatch.setattr(source, "READING_SECONDS", 0.05)
    hanging = await start(call("write_file", {"Path": "b.js", "Content": "a"}))
    await until(lambda: [each for each in instance.requests if "in time" in each.doubt])
    may_go_on.set()
    await until(lambda: len(instance.requests) == 2)
    await tasks.stop(instance.task)
    assert [(await each.answer())["decision"] for each in (slow, hanging)] == ["deny", "deny"]


async def test_the_warning_of_ask_all_and_the_state_follow_the_install(start_instance):
    instance = await start_instance(ask_all=True)
    assert "not installed" in instance.fault and instance.state == HookState(answered_here=True)
    await asyncio.to_thread(install)
    await until(lambda: "still go ahead" in instance.fault)
    await asyncio.to_thread(install, "--required")
    await until(lambda: not instance.fault)
    assert instance.state == HookState(installed=True, works=True, required=True, answered_here=True)


@pytest.mark.parametrize("has_transcripts", [True, False])
async def test_a_task_with_a_sub_agent_finishes_once(start_instance, has_transcripts):
    install()
    instance = await start_instance()
    if has_transcripts:
        first = {"source": "SYSTEM", "content": f"[Message] timestamp=1 sender={CONVERSATION} priority=HIGH"}
        append(encoded(first), "helper")
        append(encoded({"source": "USER_EXPLICIT", "content": "Go."}), "neighbour")
    run = await start(call("invoke_subagent", {"Subagents": []}))
    await instance.hand_back(await instance.next_request())
    await run.answer()
    await decision(stop("NO_TOOL_CALL", fullyIdle=False), "Stop")
    await decision(stop("NO_TOOL_CALL", fullyIdle=True, conversationId="helper"), "Stop")
    assert "done" not in instance.activities
    if has_transcripts:
        await decision(stop("NO_TOOL_CALL", fullyIdle=True, conversationId="neighbour"), "Stop")
    await decision(stop("NO_TOOL_CALL", fullyIdle=True), "Stop")
    assert instance.activities.count("done") == 1 + has_transcripts


async def test_an_agent_that_only_left_a_server_running_finishes_when_all_is_quiet(
    start_instance, monkeypatch
):
    install()
    instance = await start_instance()
    await decision(stop(fullyIdle=False), "Stop")
    assert instance.activities[-1] == "working"
    monkeypatch.setattr(conversations, "QUIET_SECONDS", 0)
    await until(lambda: instance.activities[-1] == "done")


async def test_each_stop_follows_work_and_lets_the_agent_stop(start_instance):
    install()
    instance = await start_instance()
    assert await decision(stop(), "Stop") == await decision(stop("error", error="quota"), "Stop") == "allow"
    assert instance.activities == ["working", "done", "working", "failed"]
    assert [target.activity_note for target, _ in instance.targets.values()] == ["quota"]


async def test_idle_conversations_are_forgotten_but_not_one_that_waits(start_instance, monkeypatch):
    install()
    instance = await start_instance()
    run = await start(command("make", conversationId="waits"))
    request = await instance.next_request()
    monkeypatch.setattr(conversations, "MOST_CONVERSATIONS", 2)
    for name in ("old", "new"):
        await decision(stop(conversationId=name), "Stop")
    await until(lambda: list(instance.targets) == ["hook-waits", "hook-new"])
    monkeypatch.setattr(conversations, "IDLE_SECONDS", 0)
    await until(lambda: list(instance.targets) == ["hook-waits"])
    await instance.hand_back(request)
    assert await run.answer() == {"decision": "allow"}


async def test_status_names_a_tool_that_we_did_not_know(start_instance, paths):
    install()
    instance = await start_instance()
    run = await start(call("teleport", {}))
    await instance.hand_back(await instance.next_request())
    await run.answer()
    assert (await asyncio.to_thread(hook_status, paths)).unknown_tools == ("teleport",)


async def test_a_caller_without_the_secret_is_turned_away(start_instance, paths):
    instance = await start_instance()
    address = paths.runtime / client.ADDRESS_FILE
    assert sys.platform == "win32" or address.stat().st_mode & 0o077 == 0
    reader, writer = await asyncio.open_connection("127.0.0.1", int(address.read_bytes().split()[0]))
    writer.write(b"guess\n2\n{}")
    assert await reader.read() == b"" and not instance.targets
    writer.close()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot delete a file that is locked")
async def test_the_hook_survives_a_cleaner_of_temporary_folders(start_instance, paths):
    install()
    await start_instance()
    shutil.rmtree(paths.runtime)
    await until((paths.runtime / client.ADDRESS_FILE).exists)
    assert (await asyncio.to_thread(hook_status, paths)).instance_replies
