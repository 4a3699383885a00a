import json

from tests.support.browser import free_port
from tests.support.product import write_config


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
    paths.config.write_text("prots = []\n")
    [config, *rest] = checks(machine, "--port", replica.port, code=1)
    assert (config["status"], rest[-1]["surface"]) == ("fail", "app")
    assert "prots" in config["detail"]


def test_a_named_port_that_is_something_else(machine, listen):
    assert "another protocol" in failures(machine, "--port", listen(b"220 mail\r\n").port)["port"]["detail"]


def test_a_config_that_tries_no_port_is_named_as_the_cause(machine):
    write_config(ports=[], discover=False)
    assert "No port is tried" in failures(machine)["port"]["fix"]
