"""The extension and the client, talking to each other."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import msgspec
import psutil
import pytest
from msgspec.structs import replace

from agaa_tui.bridge import client as client_module
from agaa_tui.bridge.addresses import bridges_folder, live_addresses
from agaa_tui.bridge.client import BridgeError, Gone, NoAnswer, connect
from agaa_tui.bridge.package import SOURCE, manifest
from agaa_tui.store.paths import Paths
from tests.support.extension_host import STEP, TERMINAL
from tests.support.waiting import until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes or signals")
NEVER = (
    "notification.acceptPrimaryAction",
    "antigravity.agent.allowConversation",
    "chatEditing.acceptAllFiles",
)


@pytest.fixture(autouse=True)
def patient_deadline(monkeypatch):
    monkeypatch.setattr(client_module, "DEADLINE", 30)


def only_address():
    [address] = live_addresses(Paths.for_user().runtime)
    return address


async def reply_to(line):
    """What the bridge sends before it hangs up."""
    reader, writer = await asyncio.open_connection("127.0.0.1", only_address().port)
    writer.write(line)
    try:
        return await asyncio.wait_for(reader.read(), 8)
    except ConnectionError:
        return b""
    finally:
        writer.close()


async def test_reports_and_runs_only_the_listed_commands_that_exist(start_host):
    host = start_host(commands=[*NEVER, TERMINAL, STEP])
    async with connect(only_address()) as client:
        assert client.version == manifest().version
        assert await client.commands() == (STEP, TERMINAL)
        reply = await client.call("accept", deadline=time.time() * 2000, command=NEVER[0], commands=NEVER)
        assert reply.commands == (STEP, TERMINAL)
        for op in (NEVER[0], "constructor"):
            with pytest.raises(BridgeError, match="no such operation"):
                await client.call(op)
    host.close()
    assert host.ran == [STEP, TERMINAL]


async def test_one_failing_command_does_not_hide_the_others(start_host):
    host = start_host(commands=[STEP, TERMINAL], fails=[STEP])
    async with connect(only_address()) as client:
        assert await client.accept(blind=False) == (TERMINAL,)
        host.order(fails=[STEP, TERMINAL])
        with pytest.raises(BridgeError, match="nothing to accept"):
            await client.accept(blind=False)
        host.order(commands=[])
        with pytest.raises(BridgeError, match="none of the accept commands"):
            await client.accept(blind=False)


@pytest.mark.parametrize(
    "line",
    [
        b'{"op": "accept", "id": 1, "deadline": 1e99}\n',
        b'{"op": "hello", "id": 1, "token": "wrong"}\n{"op": "accept", "id": 2, "deadline": 1e99}\n',
        b'{"op": "hello", "id": 1}\n',
        b"POST /accept HTTP/1.1\r\n\r\n",
        b"null\n",
        b"x" * 100_000,
    ],
    ids=["no hello", "wrong token", "no token", "http", "null", "endless line"],
)
async def test_hangs_up_without_the_token_and_keeps_serving(start_host, line):
    host = start_host()
    assert await reply_to(line) == b""
    async with connect(only_address()) as client:
        assert await client.commands() == (STEP,)
    host.close()
    assert host.ran == []


@posix_only
def test_listens_on_loopback_and_keeps_its_file_private_until_it_ends(start_host, paths):
    host = start_host()
    listening = [each.laddr for each in psutil.Process(host.process.pid).net_connections()]
    assert listening == [("127.0.0.1", only_address().port)]
    [file] = bridges_folder(paths.runtime).iterdir()
    assert [each.stat().st_mode & 0o777 for each in (file, file.parent, paths.runtime)] == [
        0o600,
        0o700,
        0o700,
    ]
    file.chmod(0o644)
    assert live_addresses(paths.runtime) == []
    host.close()
    assert not file.exists()


@posix_only
def test_writes_no_token_through_a_link(start_host, paths, tmp_path):
    paths.runtime.symlink_to(tmp_path)
    host = start_host()
    assert "bridge failed" in host.bar["state"]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("chosen", [None, "~/elsewhere", "relative"])
def test_both_sides_name_the_same_folder(monkeypatch, chosen):
    monkeypatch.delenv("AGAA_RUNTIME_DIR")
    if chosen:
        monkeypatch.setenv("AGAA_RUNTIME_DIR", chosen)
    code = f"console.log(require({json.dumps(str(SOURCE / 'address.js'))}).runtimeFolder())"
    named = subprocess.check_output([shutil.which("node"), "-e", code], encoding="utf-8")
    assert named.strip() == str(Paths.for_user().runtime)


def test_leftover_and_damaged_files_are_ignored(start_host, paths):
    dead = start_host()
    dead.process.kill()
    dead.process.wait()
    [leftover] = bridges_folder(paths.runtime).iterdir()
    for name, content in {"a.json": b"{", "b.json": b'{"pid": "\xff"}', "c.json": b""}.items():
        leftover.with_name(name).touch(mode=0o600)
        leftover.with_name(name).write_bytes(content)
    assert live_addresses(paths.runtime) == []
    start_host(name="next")
    assert only_address().name == "next"
    assert not leftover.exists()


async def test_another_program_on_the_port_is_not_taken_for_the_bridge(start_host):
    start_host()

    async def agree(reader, writer):
        writer.write(msgspec.json.encode({"id": json.loads(await reader.readline())["id"]}) + b"\n")
        writer.close()

    async with await asyncio.start_server(agree, "127.0.0.1") as other:
        with pytest.raises(Gone):
            async with connect(replace(only_address(), port=other.sockets[0].getsockname()[1])):
                pass


async def test_another_protocol_says_what_to_do(start_host):
    start_host()
    with pytest.raises(BridgeError, match="bridge install"):
        async with connect(replace(only_address(), protocol=99)):
            pass


@posix_only
async def test_an_order_that_timed_out_is_not_run_when_the_host_wakes(start_host, monkeypatch):
    host = start_host()
    async with connect(only_address()) as client:
        with monkeypatch.context() as impatient:
            impatient.setattr(client_module, "DEADLINE", 0.1)
            impatient.setattr(client_module, "TIMEOUT", 0.3)
            os.kill(host.process.pid, signal.SIGSTOP)
            try:
                with pytest.raises(NoAnswer):
                    await client.accept(blind=False)
            finally:
                os.kill(host.process.pid, signal.SIGCONT)
        assert await client.commands() == (STEP,)
    host.close()
    assert host.ran == []


async def test_commands_do_not_overlap_until_they_time_out(start_host):
    host = start_host(takes=600_000)
    async with connect(only_address()) as first, connect(only_address()) as second:
        hanging = asyncio.create_task(first.accept(blind=False))
        await until(lambda: host.ran)
        with pytest.raises(BridgeError, match="still running"):
            await second.accept(blind=False)
        with pytest.raises(BridgeError, match="within 3 s"):
            await hanging
        host.order(takes=0)
        assert await until(lambda: succeeds(second.accept(blind=False)))


async def succeeds(call):
    try:
        await call
    except BridgeError:
        return False
    return True


async def test_blind_commands_belong_to_one_instance_until_it_leaves(start_host):
    start_host()
    async with connect(only_address()) as second:
        async with connect(only_address()) as first:
            await first.claim(portless=True)
            assert not await succeeds(second.claim(portless=True))
            assert not await succeeds(second.accept(blind=True))
            assert await first.accept(blind=True) == (STEP,)
        await until(lambda: succeeds(second.claim(portless=True)))
        assert await second.accept(blind=True) == (STEP,)
