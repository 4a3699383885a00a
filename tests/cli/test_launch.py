import os
import sys

import psutil
import pytest

from agaa_tui.cdp.probe import probe
from agaa_tui.config.schema import Config
from agaa_tui.ide.launch import launching
from agaa_tui.ide.launch.launching import launch_ide, usable_ports
from agaa_tui.ide.launch.products import APP, PORT_FLAG
from agaa_tui.ide.setup.argv_json import argv_file
from tests.support.browser import free_port
from tests.support.machine import ELECTRON
from tests.support.ports import http_reply
from tests.support.product import write_config


@pytest.fixture
def port(machine):
    write_config(ports=[chosen := free_port()], discover=True)
    return chosen


@pytest.mark.browser
@pytest.mark.parametrize("discover", [True, False])
def test_it_starts_the_program_detached_and_only_once(machine, port, discover):
    write_config(ports=[port], discover=discover)
    machine.install()
    folder = machine.home / "-my project; $HOME"
    folder.mkdir()
    assert f"Started Antigravity with its debug port on {port}" in machine.run("launch", folder)
    assert probe(port).says_antigravity
    assert os.getsid(psutil.pids()[0]) != os.getsid(0)
    assert "already runs" in machine.run("launch")
    assert machine.arguments() == [f"--remote-debugging-port={port}", str(folder)]


@pytest.mark.browser
def test_a_named_program_on_a_named_port(machine, port):
    program, other = machine.install("my build", ELECTRON), free_port()
    assert f"Next: agaa-tui --port {other}" in machine.run("launch", "--program", program, "--port", other)
    assert probe(other).is_electron
    assert "already runs" in machine.run("launch", "--program", program, "--port", other)


def test_a_named_program_that_already_runs_is_not_started_again(machine, port):
    machine.start(program := machine.script("my build", "sleep 600"))
    assert "without a debug port" in machine.run("launch", "--program", program, code=1)


@pytest.mark.browser
def test_the_ide_starts_beside_the_app_on_the_next_port(machine, port):
    write_config(ports=[port, second := free_port()], discover=True)
    machine.install()
    machine.install("antigravity-ide", data="Antigravity IDE")
    machine.run("launch")
    assert f"Antigravity IDE with its debug port on {second}" in machine.run(
        "launch", "--program=antigravity-ide"
    )


def test_one_that_runs_without_a_port_is_explained_and_left_alone(machine, port):
    running = machine.start(machine.script("antigravity", "sleep 600"), "first")
    said = machine.run("launch", code=1)
    assert f"already running (process {running.pid}) without a debug port" in said
    assert f"antigravity --remote-debugging-port={port}" in said
    assert running.poll() is None
    assert machine.arguments() == ["first"]


@pytest.mark.parametrize(
    ("body", "words"), [("exit 7", "exit code 7"), ("exit 0", "already running"), ("sleep 600", "still runs")]
)
def test_a_program_that_opens_no_port_is_tried_once(machine, port, body, words):
    machine.script("antigravity", body)
    assert words in machine.run("launch", "--wait", 1, code=1)
    assert len(machine.arguments()) == 1


def test_a_taken_port_is_named_and_nothing_starts(machine, port, listen, chromium):
    machine.install()
    assert "a web server" in machine.run("launch", "--port", listen(http_reply(b"hi")).port, code=1)
    assert "is taken: Chrome" in machine.run("launch", "--port", chromium.port, code=1)
    assert machine.arguments() == []


def test_what_is_missing_is_named(machine, port):
    assert "--program" in machine.run("launch", code=1)
    assert "no such file" in machine.run("launch", "--program", machine.home / "nothing", code=2)
    assert "does not exist" in machine.run("launch", machine.home / "nowhere", code=2)
    (machine.home / "text").touch()
    assert "not executable" in machine.run("launch", "--program", machine.home / "text", code=2)


@pytest.mark.browser
@pytest.mark.parametrize("ide_picks", [False, True])
def test_the_port_in_argv_json_is_the_one_that_opens(machine, port, ide_picks):
    saved = 0 if ide_picks else free_port()
    argv_file(APP).parent.mkdir()
    argv_file(APP).write_text(f'{{"remote-debugging-port": "{saved}"}}')
    machine.install(port=saved)
    report = launch_ide(Config(ports=(port,)), ())
    assert report.ok
    assert probe(report.port).says_antigravity
    assert "argv.json" in report.message


def test_a_macos_app_is_started_through_open_and_waited_for(machine, port, monkeypatch):
    monkeypatch.setattr(launching, "WAIT_AFTER_EXIT", 0)
    app = machine.script("../Antigravity.app/Contents/MacOS/Electron", "exit 9").resolve().parents[2]
    machine.script("open", "")
    report = launch_ide(Config(ports=(port,)), (), machine.home, app, wait=0.5)
    assert machine.arguments() == ["-a", str(app), "--args", f"{PORT_FLAG}={port}", str(machine.home)]
    assert "did not open in 0.5 s" in report.message


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
@pytest.mark.parametrize("activated", ["ours", "project"])
def test_only_our_own_python_environment_is_left_behind(machine, port, monkeypatch, variable, activated):
    machine.script("antigravity", f'echo "${variable} $PATH" > ~/seen; exit 1')
    folder = machine.home / activated
    monkeypatch.setattr(sys, "prefix", str(machine.home / "ours"))
    monkeypatch.setenv(variable, str(folder))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", activated)
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    launch_ide(Config(ports=(port,)), ())
    seen = (machine.home / "seen").read_text()
    assert seen.count(str(folder)) == (0 if activated == "ours" else 2)
    assert str(machine.home / "bin") in seen


def test_the_variables_of_an_ides_terminal_are_not_passed_on(machine, port, monkeypatch):
    monkeypatch.setenv("ELECTRON_RUN_AS_NODE", "1")
    monkeypatch.setattr(launching, "WAIT_AFTER_EXIT", 0)
    machine.script("antigravity", "exit ${ELECTRON_RUN_AS_NODE:-5}")
    assert "exit code 5" in launch_ide(Config(ports=(port,)), ()).message


def test_the_port_of_the_agents_chrome_comes_last():
    assert usable_ports(Config(), ()) == [9333, 9000, 9222]
