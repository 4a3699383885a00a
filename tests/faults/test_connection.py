import asyncio
import json
import os
import socket

import pytest

from agaa_tui.cdp.connection import LARGEST_MESSAGE
from tests.faults.checks import answers_again, clicked_once_and_recorded, status
from tests.support.observing import stored
from tests.support.product import write_config
from tests.support.waiting import until

MALFORMED = [
    b"",
    b"not json",
    b"[]",
    b"null",
    b"[" * 100_000,
    *(
        json.dumps(message).encode()
        for message in (
            {},
            {"id": []},
            {"id": 10**9, "result": 5},
            {"method": 5, "params": 5},
            {"method": "Target.attachedToTarget", "params": {"sessionId": "x"}},
            {
                "method": "Target.attachedToTarget",
                "params": {"sessionId": "x", "targetInfo": {"type": "page"}},
            },
            {"method": "Target.detachedFromTarget", "params": None},
            {"method": "Runtime.bindingCalled", "params": {"name": "agaaReport1"}, "sessionId": {}},
            {"method": "Runtime.consoleAPICalled", "params": {"text": "x" * 20_000_000}},
        )
    ),
]


@pytest.mark.parametrize("fault", ["cut", "silence"])
async def test_a_lost_socket_is_reported_and_opened_again(replica, relay, watch, fault):
    write_config(timings={"confirm": 0.2})
    running = watch("--port", relay.port, "--auto")
    await replica.show("run", "ls", ignore=True)
    await running.sees("decision", outcome="unconfirmed")
    getattr(relay, fault)()
    await replica.call("add", {"shape": "run", "subject": "pwd"})
    await running.sees("disconnected", "is lost")
    await running.sees("decision", subject="pwd", outcome="confirmed")
    assert await clicked_once_and_recorded(replica) == ["ls", "pwd"]
    now = await status()
    assert (now["connection"], now["waiting"], now["warnings"]) == ("connected", 1, [])


async def test_a_socket_cut_in_a_burst_loses_no_click_and_repeats_none(replica, relay, watch):
    watch("--port", relay.port, "--auto")
    await replica.queue(*({"shape": "radio", "subject": f"echo {n}", "waits": True} for n in range(60)))
    await replica.answered(10)
    relay.cut()
    await replica.answered(60)
    assert len(await clicked_once_and_recorded(replica)) == 60


async def test_malformed_and_large_messages_are_passed_over(replica, relay, watch):
    running = watch("--port", relay.port, "--auto")
    await answers_again(replica, "echo before")
    for message in MALFORMED:
        relay.inject(message)
    relay.inject(b"\xff\xfe\x00", opcode=2)
    await answers_again(replica)
    assert not running.find("disconnected")


async def test_a_message_past_the_limit_costs_one_reconnection(replica, relay, watch):
    running = watch("--port", relay.port, "--auto")
    await answers_again(replica, "echo before")
    relay.inject(b" " * (LARGEST_MESSAGE + 1))
    await running.sees("disconnected")
    await answers_again(replica)


@pytest.mark.parametrize("greeting", [b"SSH-2.0-OpenSSH_9.6\r\n", b"HTTP/1.1 200 OK\r\n\r\n<html>", b""])
async def test_a_port_that_speaks_something_else_hinders_no_other(replica, watch, greeting):
    writers = []

    def greet(_, writer):
        writers.append(writer)
        writer.write(greeting)

    server = await asyncio.start_server(greet, "127.0.0.1", 0)
    watch("--port", server.sockets[0].getsockname()[1], "--port", replica.port, "--auto")
    await answers_again(replica)
    assert writers and (await status())["ports"] == [replica.port]
    for each in (server, *writers):
        each.close()


async def test_proxy_variables_are_ignored(replica, watch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.setblocking(False)
        names = [f"{scheme}_proxy" for scheme in ("http", "https", "ws", "all")]
        variables = dict.fromkeys(
            [*names, *map(str.upper, names)], f"http://127.0.0.1:{proxy.getsockname()[1]}"
        )
        watch("--port", replica.port, "--auto", env=os.environ | variables | {"no_proxy": "", "NO_PROXY": ""})
        await answers_again(replica)
        with pytest.raises(BlockingIOError):
            proxy.accept()


async def test_a_subject_of_a_megabyte_is_held_and_marked_as_cut(replica, watch):
    running = watch("--port", replica.port, "--auto")
    await replica.js("replica.show({shape: 'radio', subject: 'echo ' + 'x'.repeat(1e6)})")
    assert (await running.sees("pending", verdict="hold"))["subject"].endswith("x…")
    assert await replica.answers() == []
    await answers_again(replica)


async def test_five_hundred_prompts_at_once(replica, watch):
    running = watch("--port", replica.port, "--auto")
    await running.sees("panel", "watching")
    steps = [{"shape": "run", "subject": f"echo {n}" if n % 50 else f"rm /etc/{n}"} for n in range(500)]
    await replica.js(f"{json.dumps(steps)}.forEach(replica.add)")
    await until(lambda: len(running.find("decision", outcome="confirmed")) == 490, timeout=150)
    assert set(await clicked_once_and_recorded(replica)) == {f"echo {n}" for n in range(500) if n % 50}
    assert stored("outcome").count(("confirmed",)) == 490
    assert (await status())["held"] == 10
