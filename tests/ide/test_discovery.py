import psutil
import pytest

from agaa_tui.cdp import probe as probing
from agaa_tui.cdp.probe import Browser, probe
from agaa_tui.config.schema import Config
from agaa_tui.diagnose.survey import surveying
from agaa_tui.ide import discovery
from agaa_tui.ide.discovery import Discovery
from agaa_tui.ide.launch import processes
from agaa_tui.ide.launch.products import APP, IDE, data_folder, read_port_file
from tests.support.browser import drive, free_port
from tests.support.machine import ANTIGRAVITY, ELECTRON
from tests.support.waiting import until, wait_until

ON = Config(ports=())


def states(config=ON, ports=(), skip=()):
    return {each.endpoint.port: each.endpoint.state for each in Discovery().find(ports, config, skip)}


def start_on_a_port(machine, program):
    port = free_port()
    machine.start(program, f"--remote-debugging-port={port}")
    wait_until(lambda: isinstance(probe(port), Browser))
    return port


def write_port_file(product, content):
    data_folder(product).mkdir(parents=True, exist_ok=True)
    (data_folder(product) / "DevToolsActivePort").write_bytes(content)


@pytest.mark.browser
def test_the_app_and_the_ide_are_found_at_once(machine):
    machine.start(machine.install(agent=ELECTRON), "--remote-debugging-port=0")
    ide = start_on_a_port(machine, machine.install("antigravity-ide", ELECTRON, "elsewhere"))
    app, _ = wait_until(lambda: read_port_file(data_folder(APP)))
    wait_until(lambda: states() == {app: "connecting", ide: "connecting"})
    names = {each.endpoint.port: each.endpoint.name for each in Discovery().find((), ON)}
    assert names == {app: "Antigravity", ide: "Antigravity IDE"}
    assert states(skip=(app,)) == {ide: "connecting"}
    assert states(ports=(ide,)) == {ide: "connecting"}
    assert states(Config(ports=(), discover=False)) == {}


@pytest.mark.browser
def test_a_port_that_the_browser_picked_is_read_from_its_own_data_folder(machine):
    machine.start(machine.install("renamed", data="my profile"), "--remote-debugging-port=0")
    assert list(wait_until(states).values()) == ["connecting"]


def test_a_plain_browser_is_named_and_left_alone_unless_the_user_vouches(machine, chromium):
    write_port_file(APP, f"{chromium.port}\n{probe(chromium.port).socket_path}".encode())
    [found] = Discovery().find((), Config(ports=(chromium.port,)))
    assert (found.endpoint.state, found.socket_url) == ("foreign", "")
    assert "Chrome" in found.endpoint.detail
    assert states(ports=(chromium.port,)) == {chromium.port: "connecting"}


@pytest.mark.browser
async def test_another_electron_app_needs_a_current_port_file_or_a_page(machine, site):
    port = start_on_a_port(machine, machine.install("notes", ELECTRON, "antigravity"))
    write_port_file(IDE, f"{port}\n/devtools/browser/of-an-earlier-run".encode())
    [found] = Discovery().find((), ON)
    assert (found.endpoint.state, found.endpoint.name) == ("foreign", "Notes 4.1")

    write_port_file(IDE, f"\ufeff{port}\r\n{probe(port).socket_path}\r\n".encode())
    assert states() == {port: "connecting"}

    write_port_file(IDE, b"")
    site.pages["/workbench-jetski-agent.html"] = "<p>hello"
    async with drive(port) as driver:
        await driver.open(site.url("/workbench-jetski-agent.html"))
        assert states() == {port: "connecting"}


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00", b"0\n/x", b"70000", b"-1", b"9" * 10_000, None], ids=range(7)
)
def test_a_stale_or_broken_port_file_is_passed_over(machine, content):
    write_port_file(APP, f"{free_port()}\n/devtools/browser/gone".encode() if content is None else content)
    assert states() == {}


@pytest.mark.browser
async def test_an_ide_that_restarts_on_another_port_is_followed(machine):
    program = machine.install(agent=ANTIGRAVITY)
    async with surveying((), ON) as survey:
        for _ in range(2):
            port = free_port()
            machine.start(program, f"--remote-debugging-port={port}")
            await until(lambda port=port: [each.port for each in survey.connected()] == [port])
            machine.stop_all()


def test_a_silent_port_is_waited_for_once(listen, chromium, monkeypatch):
    silent = listen(None)
    config = Config(ports=(silent.port, chromium.port), discover=False)
    finder = Discovery()
    assert "does not reply" in finder.find((), config)[0].endpoint.detail

    # From here on, a wait for that port would outlast the test.
    monkeypatch.setattr(probing, "REPLY_TIMEOUT", 600)
    hang = discovery.Future()
    monkeypatch.setattr(
        discovery, "probe", lambda port: hang.result() if port == silent.port else probe(port)
    )
    try:
        wait_until(lambda: finder.find((), config) and not finder._silent[silent.port][1].done())
        assert [each.endpoint.state for each in finder.find((), config)] == ["silent", "foreign"]
    finally:
        hang.set_result(None)


def test_a_settled_process_is_not_read_again(machine, monkeypatch):
    started = machine.start(machine.script("antigravity", "sleep 600"), "--remote-debugging-port", "1234")
    monkeypatch.setattr(processes, "SETTLING", -1)
    listing = processes.ProcessList()
    [running] = [each for each in listing.look() if each.pid == started.pid]
    assert (running.product, running.port()) == (APP, 1234)
    read = []
    monkeypatch.setattr(processes, "_read", lambda pid, named: read.append(pid))
    assert running in listing.look()
    assert started.pid not in read
    machine.stop_all()
    assert listing.look() == []


def test_a_folder_called_antigravity_does_not_make_a_process_one(machine):
    machine.start(machine.script("editor", "sleep 600"), "/home/me/antigravity")
    assert processes.ProcessList().look() == []


@pytest.mark.parametrize("method", ["cmdline", "create_time"])
def test_a_process_that_psutil_fails_on_is_read_at_the_next_look(machine, monkeypatch, method):
    started = machine.start(machine.script("antigravity", "sleep 600"))
    monkeypatch.setattr(processes, "SETTLING", -1)
    monkeypatch.setattr(psutil, "pids", lambda: [started.pid])
    listing = processes.ProcessList()

    def fail(process):
        raise SystemError("returned a result with an exception set")

    with monkeypatch.context() as broken:
        broken.setattr(psutil.Process, method, fail)
        listing.look()
    assert [each.pid for each in listing.look()] == [started.pid]
