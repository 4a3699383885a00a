"""The packed bridge, installed through the IDE's own command line."""

import os

import pytest

from agaa_tui.api import SendBridgeCommands
from agaa_tui.bridge import client
from agaa_tui.bridge.addresses import live_addresses
from agaa_tui.model import Refused
from tests.support.extension_host import STEP, TERMINAL
from tests.support.observing import bridge_ready
from tests.support.product import run, run_json
from tests.support.waiting import until

pytestmark = [pytest.mark.workbench, pytest.mark.timeout(600)]

STATE, PAUSE, RETRY = (f'.statusbar-item[id$="agaa.{name}"]' for name in ("state", "pause", "retry"))


@pytest.fixture(scope="module", autouse=True)
def installed_bridge(code_server):
    # This runs outside any test, and so outside its scratch home.
    scratch = os.environ | dict.fromkeys(("HOME", "AGAA_HOME", "AGAA_RUNTIME_DIR"), str(code_server.home))

    def bridge(command):
        return run("bridge", command, "--program", code_server.command_line, env=scratch).stdout

    assert "Installed" in bridge("install")
    yield
    assert "Removed" in bridge("uninstall")
    assert "not installed" in bridge("uninstall")


async def test_the_status_bar_shows_and_steers_the_product(open_window, code_server, port, start_engine):
    window = await open_window("shop")
    await window.shows(STATE, "agaa: off")
    await until(lambda: live_addresses(code_server.runtime))
    installation, running = run_json("bridge", "status", "--program", code_server.command_line)
    assert installation["version"] == running["version"]
    assert (running["window"], running["commands"]) == ("shop", [STEP, TERMINAL])

    engine = await start_engine(ports=(port,), mode="auto")
    await window.shows(STATE, "agaa: auto")
    await window.click(PAUSE)
    await until(lambda: engine.snapshot().status.paused)
    await window.panel.show("run", "npm test")
    await window.shows(STATE, "agaa: paused, 1 waiting")
    assert await window.panel.answers() == []
    await window.click(PAUSE)
    await window.panel.answered()
    await window.shows(STATE, "agaa: auto")

    await window.shows(RETRY, "Retry on")
    await window.click(RETRY)
    await window.shows(RETRY, "Retry off")
    assert not engine.snapshot().status.auto_retry

    await window.click(STATE)
    await window.shows(".part.panel .view-line", "command: npm test")


async def test_the_key_reaches_only_its_own_window_and_never_a_held_request(
    open_window, port, start_engine, monkeypatch
):
    monkeypatch.setattr(client, "DEADLINE", client.TIMEOUT)  # Two workbenches keep a small machine busy.
    shop, blog = await open_window("shop"), await open_window("blog")
    engine = await start_engine(ports=(port,))
    await shop.panel.show("waiting")
    await blog.panel.show("run", "git push --force")
    await until(lambda: len(engine.snapshot().pending) == 2)
    targets = {each.request.window: each.request.target for each in engine.snapshot().pending}
    await bridge_ready(engine, targets["shop"])

    with pytest.raises(Refused, match="held request"):
        await engine.do(SendBridgeCommands(targets["blog"]))
    assert "went away" in await engine.do(SendBridgeCommands(targets["shop"]))
    await until(lambda: shop.panel.js("ide.pressed.length === 2"))
    assert await shop.pressed() == [STEP, TERMINAL]
    assert await blog.pressed() == []
    [row] = run_json("history", "--by", "user")
    assert (row["window"], row["outcome"]) == ("shop", "confirmed")


async def test_blind_commands_answer_what_is_unknown_also_after_a_reload(open_window, port, watch):
    product = watch("--port", port, "--blind-commands")
    window = await open_window("shop")
    await window.shows(STATE, "blind")
    await window.tab.reload()
    await window.ready()
    await window.panel.show("waiting")
    assert STEP in await until(window.pressed)
    await product.sees("decision", rule="--blind-commands", window="shop", outcome="confirmed")


async def test_blind_commands_work_without_a_debug_port(open_window, watch):
    window = await open_window("portless")
    watch("--blind-commands")
    await window.shows(STATE, "no debug port, blind")
    await until(lambda: window.panel.js("ide.pressed.length >= 6"))
    assert set(await window.pressed()) == {STEP, TERMINAL}
    assert len(run_json("history", "--window", "portless")) == 1
