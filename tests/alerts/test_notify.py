import json
import sys

import psutil
import pytest

from agaa_tui.alerts import notify
from agaa_tui.alerts.notify import Notifier, system_notifier
from agaa_tui.config.schema import Notify
from tests.support.waiting import until

AWKWARD = "--help $(echo a) `echo b` \"c\" 'd' é"


def hook(script, *arguments):
    return Notify(desktop=False, command=(sys.executable, "-c", script, *map(str, arguments)))


@pytest.fixture
async def notifier(monkeypatch):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
    yield (made := Notifier())
    await made.close()


async def test_the_hook_gets_its_arguments_as_they_are_and_the_event_on_stdin(notifier, tmp_path):
    file = tmp_path / "got"
    script = "import sys, json; open(sys.argv[1], 'w').write(json.dumps([sys.argv[2], json.load(sys.stdin)]))"
    notifier.send(hook(script, file, AWKWARD), "title", "body", {"event": "alert", "message": AWKWARD})
    got = await until(lambda: file.exists() and file.read_text())
    assert json.loads(got) == [AWKWARD, {"event": "alert", "message": AWKWARD}]


async def test_a_failing_hook_is_logged_without_its_arguments(notifier, caplog):
    notifier.send(hook("raise SystemExit(3)", "my-topic"), "", "", {"message": "x" * 1_000_000})
    notifier.send(Notify(desktop=False, command=("no-such-program-here",)), "", "", {})
    await until(lambda: "exit code 3" in caplog.text and "could not start" in caplog.text)
    assert "my-topic" not in caplog.text


async def test_a_slow_hook_is_stopped_with_what_it_started(notifier, machine, caplog, monkeypatch):
    monkeypatch.setattr(notify, "TIMEOUT", 2)
    child = machine.home / "child"
    program = machine.script("slow", "sleep 600 & echo $! > ~/child; wait")
    notifier.send(Notify(desktop=False, command=(str(program),)), "", "", {})
    sleeper = psutil.Process(int(await until(lambda: child.exists() and child.read_text())))
    await until(lambda: "timed out" in caplog.text)
    await until(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE)


async def test_hooks_do_not_pile_up_or_outlive_the_notifier(notifier, machine, caplog, monkeypatch):
    monkeypatch.setattr(notify, "AT_ONCE", 2)
    settings = Notify(desktop=False, command=(str(machine.script("slow", "exec sleep 600")),))
    for _ in range(5):
        notifier.send(settings, "", "", {})
    await until(lambda: len(psutil.pids()) == 2)
    assert caplog.text.count("Dropped") == 3
    await notifier.close()
    assert psutil.pids() == []


@pytest.mark.parametrize("broken_bus", [False, True])
async def test_the_systems_notifier_gets_text_as_text(notifier, machine, monkeypatch, broken_bus):
    if broken_bus:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={machine.home}/no-bus")
    machine.script("notify-send", "")
    notifier.send(Notify(), AWKWARD, "<b>\x1b[2J TOKEN=abc123", {})
    await until(lambda: len(machine.arguments()) == 4)
    assert machine.arguments()[1:] == ["--", AWKWARD, r"&lt;b&gt;\\x1b[2J TOKEN=***"]


def test_text_is_no_part_of_a_script_on_macos_or_windows():
    command, _ = system_notifier("title", AWKWARD, "darwin")
    assert command[-3:] == ["--", "title", AWKWARD]
    assert command[:-2] == system_notifier("", "", "darwin")[0][:-2]
    command, variables = system_notifier("title", AWKWARD, "win32")
    assert command == system_notifier("", "", "win32")[0]
    assert variables["AGAA_BODY"] == AWKWARD
