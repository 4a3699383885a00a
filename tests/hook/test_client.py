"""A broken hook blocks every tool call, so the installed command must answer whatever has happened."""

import shlex
import socket
import sys

import psutil
import pytest

from agaa_tui.hook import client, launcher
from tests.hook.antigravity import HookRun, command, install, start, stop
from tests.support.waiting import until

HUGE = b'{"lastUserInput": "' + b"x" * 50_000_000 + b'"}'
LARGE = HUGE[:200_000]  # More than a pipe holds.
either_install = pytest.mark.parametrize(("flags", "alone"), [((), "allow"), (("--required",), "deny")])


def shorten_patience():
    text = launcher.client_path().read_text("utf-8")
    quick = text.replace("REPLY_SECONDS = 5.0", "REPLY_SECONDS = 1.0").replace(
        "SILENT_SECONDS = 20", "SILENT_SECONDS = 1"
    )
    launcher.client_path().write_text(quick, "utf-8")


@pytest.fixture
def port(paths):
    """A listening socket that the address file names, with the secrets `ours` and `its`."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        paths.runtime.mkdir()
        (paths.runtime / client.ADDRESS_FILE).write_text(f"{server.getsockname()[1]} ours its")
        yield server


@either_install
def test_without_an_instance(flags, alone):
    install(*flags)
    answer = HookRun(command("ls")).finish()
    assert answer["decision"] == alone and (alone == "allow" or "not running" in answer["reason"])
    assert HookRun(HUGE).finish()["decision"] == ("force_ask" if alone == "allow" else "deny")
    assert HookRun(stop(), "Stop").finish()["decision"] != "continue"


@pytest.mark.slow
@either_install
def test_with_an_instance_that_hangs_or_has_died(flags, alone, request):
    install(*flags)
    shorten_patience()
    port = request.getfixturevalue("port")
    assert HookRun(command("ls")).finish()["decision"] == alone
    port.close()
    assert HookRun(command("ls")).finish()["decision"] == alone


def test_a_stranger_on_a_stale_port_neither_sees_the_call_nor_answers_it(request):
    install("--required")
    port = request.getfixturevalue("port")
    run = HookRun(command("ls"))
    with port.accept()[0] as stranger:
        assert stranger.recv(100) == b"ours\n"
        stranger.sendall(b"oh!\n")
        assert stranger.recv(100) == b""
    assert run.finish()["decision"] == "deny"


@pytest.mark.parametrize("fate", ["dies", "hangs"])
def test_a_call_is_denied_if_the_instance_fails_after_taking_it(fate, request):
    install()
    if fate == "hangs":
        shorten_patience()
    port = request.getfixturevalue("port")
    run = HookRun(command("ls"))
    with port.accept()[0] as instance:
        instance.recv(100)
        instance.sendall(b"its\n")
        instance.recv(1000)
        if fate == "dies":
            instance.sendall(b'{"decision": "auto_')
            instance.close()
        answer = run.finish()
    assert answer["decision"] == "deny" and "Nobody answered" in answer["reason"]


async def test_a_call_is_denied_if_the_client_is_killed_while_it_waits(start_instance):
    install()
    instance = await start_instance()
    run = await start(command("make"))
    await instance.next_request()
    (python,) = psutil.Process(run.process.pid).children()
    python.kill()
    assert (await run.answer())["decision"] == "deny"
    await until(lambda: not instance.requests)


@either_install
@pytest.mark.parametrize("lost", ["python", "client"])
def test_after_a_part_of_the_hook_is_lost(flags, alone, lost):
    install(*flags)
    if lost == "client":
        launcher.client_path().unlink()
    else:
        script = launcher.script_path()
        script.write_bytes(
            script.read_bytes().replace(b"python.exe", b"gone.exe").replace(b"bin/py", b"gone")
        )
    answer = HookRun(LARGE).finish()
    assert answer["decision"] == alone and (alone == "allow" or "hook is broken" in answer["reason"])


@pytest.mark.skipif(sys.platform == "win32", reason="a command without quotes cannot print JSON")
@either_install
def test_where_only_hooks_json_was_copied(flags, alone):
    install(*flags)
    launcher.script_path().unlink()
    assert HookRun(LARGE).finish()["decision"] == alone


@pytest.mark.skipif(sys.platform == "win32", reason="there the command is one word, and a program")
@pytest.mark.parametrize("split", [shlex.split, str.split])
def test_the_command_works_without_a_shell(split):
    install()
    assert HookRun(command("git push --force"), split=split).finish()["decision"] == "force_ask"


async def test_another_python_takes_over_and_needs_nothing_of_our_package(
    start_instance, monkeypatch, tmp_path
):
    pythons = (str(tmp_path / "gone" / "python"), *launcher.find_pythons())
    monkeypatch.setattr(launcher, "find_pythons", lambda: pythons)
    install()
    (launcher.client_path().parent / "time.py").write_text("raise SystemExit(3)")
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    monkeypatch.delenv("AGAA_RUNTIME_DIR")  # Antigravity does not have the environment of our terminal.
    instance = await start_instance()
    run = await start(HUGE)
    request = await instance.next_request()
    assert "larger than 4 MB" in request.doubt
    await instance.answer(request, "once")
    assert await run.answer() == {"decision": "auto_approve"}


def test_from_a_home_with_an_awkward_name(monkeypatch, tmp_path):
    home = tmp_path / "Zoë O'Neil & 王 (100%)"
    home.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    install("--required")
    assert sys.platform != "win32" or not set(launcher.command(required=True)) & set(" \"'")
    assert "not running" in HookRun(command("ls")).finish()["reason"]
