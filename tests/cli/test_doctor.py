import json
import platform
import sys

import pytest

from agaa_tui.cdp.probe import Browser, probe
from agaa_tui.hook.launcher import client_path
from agaa_tui.ide.launch.products import APP, data_folder, read_port_file
from agaa_tui.ide.setup.argv_json import argv_file
from tests.support.browser import free_port
from tests.support.machine import python_program
from tests.support.ports import http_reply
from tests.support.product import write_config
from tests.support.waiting import wait_until


def checks(machine, *flags, code):
    found = [json.loads(line) for line in machine.run("doctor", "--json", *flags, code=code).splitlines()]
    assert all(each["fix"] for each in found if each["status"] == "fail")
    return found


def failures(machine, *flags):
    return {each["check"]: each for each in checks(machine, *flags, code=1) if each["status"] == "fail"}


def test_each_step_from_nothing_to_an_open_port(machine, chromium):
    write_config(ports=[chromium.port, port := free_port()], discover=True)
    assert failures(machine).keys() == {"installed", "running", "port"}

    program = machine.script("antigravity", "sleep 600")
    assert f"--remote-debugging-port={port}" in failures(machine)["running"]["fix"]

    machine.start(program)
    assert "without a debug port" in failures(machine)["running"]["detail"]

    machine.stop_all()
    machine.install()
    machine.run("launch")
    assert failures(machine).keys() == {"panel"}
    said = machine.run("doctor", code=1)
    assert f"{port}: connected to Antigravity 2.35.2" in said
    assert f"{chromium.port}: a browser (Chrome" in said
    assert "Fix: Open the agent panel" in said


async def test_panels_are_listed_by_surface_and_nothing_is_clicked(machine, open_replica):
    write_config(auto=True)
    app, _ = await open_replica("app"), await open_replica("side panel")
    await app.show("run", "ls")
    panels = [each for each in checks(machine, "--port", app.port, code=0) if each["check"] == "panel"]
    assert {(each["surface"], each["detail"][-9:]) for each in panels} == {
        ("app", "1 pending"),
        ("side panel", "0 pending"),
    }
    assert await app.clicks() == []


async def test_a_bad_config_or_selector_is_a_problem_and_the_rest_is_still_checked(machine, replica, paths):
    write_config(profile={"selectors": {"root": ["[oops"]}})
    assert "[oops" in failures(machine, "--port", replica.port)["config"]["detail"]
    write_config(theme="no-such-theme")
    assert "no-such-theme" in failures(machine, "--port", replica.port)["config"]["detail"]
    paths.config.write_text("prots = []\n")
    [config, *rest] = checks(machine, "--port", replica.port, code=1)
    assert (config["status"], rest[-1]["surface"]) == ("fail", "app")
    assert "prots" in config["detail"]


def test_a_named_port_that_is_something_else(machine, listen):
    assert "another protocol" in failures(machine, "--port", listen(b"220 mail\r\n").port)["port"]["detail"]


def test_a_config_that_tries_no_port_is_named_as_the_cause(machine):
    write_config(ports=[], discover=False)
    assert "No port is tried" in failures(machine)["port"]["fix"]


def details(found, check):
    return "\n".join(each["detail"] for each in found if each["check"] == check)


def test_a_port_that_does_not_reply_is_called_frozen(machine, listen):
    assert "frozen" in failures(machine, "--port", listen(None).port)["port"]["fix"]


@pytest.mark.browser
@pytest.mark.parametrize(("set_in", "ide_picks"), [("argv.json", False), ("argv.json", True), ("flag", True)])
def test_a_port_that_the_command_line_does_not_show_is_accepted(machine, set_in, ide_picks):
    write_config(discover=True)
    given = 0 if ide_picks else free_port()
    if set_in == "argv.json":
        argv_file(APP).parent.mkdir()
        argv_file(APP).write_text(f'// Mine.\n{{"remote-debugging-port": "{given}",}}')
    machine.start(machine.install(port=given), *["--remote-debugging-port=0"] * (set_in == "flag"))
    port = given or wait_until(lambda: read_port_file(data_folder(APP)))[0]
    wait_until(lambda: isinstance(probe(port), Browser))
    found = checks(machine, code=1)
    assert [each["check"] for each in found if each["status"] == "fail"] == ["panel"]
    assert f"has its debug port on {port}" in details(found, "running")


def test_an_ide_that_started_before_argv_json_was_changed_is_told_to_restart(machine):
    write_config(discover=True)
    machine.start(machine.script("antigravity", "sleep 600"))
    argv_file(APP).parent.mkdir()
    argv_file(APP).write_text(f'{{"remote-debugging-port": "{free_port()}"}}')
    assert "read only at the start" in failures(machine)["running"]["fix"]


async def test_each_prompt_is_described_with_why_it_was_not_recognised(machine, open_replica):
    known, odd = await open_replica("app"), await open_replica("side panel")
    await known.show("run", "TOKEN=hunter2 make")
    await odd.show("waiting", "Deploy?", buttons=["No", "Go"])
    found = [each for each in checks(machine, "--port", known.port, code=0) if each["check"] == "prompt"]
    said = {each["status"]: each["detail"] for each in found}
    assert "of the kind command waits" in said["ok"]
    assert 'the text "TOKEN=*** make"; the choices "Run", "Reject"' in said["ok"]
    assert "a prompt was not recognised: " in said["note"]
    assert "Deploy?" in said["note"]


def test_the_hook_alone_is_enough_until_it_breaks(machine):
    write_config(discover=True)
    machine.run("hook", "install", "--yes", "--required")
    found = checks(machine, code=0)
    assert "every tool call is denied" in details(found, "hook")
    assert "cannot see or answer Antigravity's own prompts" in details(found, "port")
    assert "port" in failures(machine, "--port", free_port())
    client_path().unlink()
    assert "hook install" in failures(machine)["hook"]["fix"]


def test_a_test_alert_goes_through_each_channel_and_only_when_asked(machine, listen):
    assert "every channel is off" in failures(machine, "--test-alert")["alert"]["detail"]
    server, program = listen(http_reply(b"{}")), python_program(machine.home / "push", "exit(3)")
    write_config(notify={"ntfy": f"http://127.0.0.1:{server.port}/topic", "command": [str(program)]})
    assert (details(checks(machine, code=1), "alert"), server.requests) == ("", [])
    found = [each for each in checks(machine, "--test-alert", code=1) if each["check"] == "alert"]
    statuses = {each["detail"].partition(":")[0]: each["status"] for each in found}
    assert (statuses, len(server.requests)) == ({"notify.ntfy": "ok", "notify.command": "fail"}, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="WSL is Linux")
def test_in_wsl_doctor_and_launch_say_on_which_side_to_run(machine, monkeypatch):
    write_config(ports=[free_port()], discover=True)
    monkeypatch.setattr(platform, "release", lambda: "6.6.87.2-microsoft-standard-WSL2")
    assert "run agaa-tui on Windows" in failures(machine)["running"]["fix"]
    assert "run agaa-tui on Windows" in machine.run("launch", code=1)
