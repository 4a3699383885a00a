"""The engine, the replica in Chromium and the real extension together."""

import asyncio
import socket

import pytest
from msgspec.structs import replace

from agaa_tui.api import SendBridgeCommands, SetPaused
from agaa_tui.bridge import blind as bridge_blind
from agaa_tui.bridge import client
from agaa_tui.bridge import link as bridge
from agaa_tui.bridge.extension_host import LABEL
from agaa_tui.model import Refused, Rule
from agaa_tui.store.history import History, HistoryError
from tests.support.browser import drive, start_browser
from tests.support.extension_host import STEP
from tests.support.memory import SHOP, MemorySource
from tests.support.observing import bridge_ready, bridge_refusal, stored
from tests.support.pages import Replica
from tests.support.product import write_config
from tests.support.waiting import until

HELD = "git push --force"


@pytest.fixture(autouse=True)
def rounds(monkeypatch):
    """Quickens the blind senders. `await rounds()` returns when they have had several more chances."""
    monkeypatch.setattr(bridge, "SEARCH_INTERVAL", 0.05)
    monkeypatch.setattr(bridge_blind, "INTERVAL", 0.02)
    monkeypatch.setattr(bridge_blind, "UNKNOWN_FOR", 0)
    monkeypatch.setattr(bridge_blind, "PORTLESS_FOR", 0)
    monkeypatch.setattr(client, "DEADLINE", 30)
    done, one_round = [], bridge_blind.BlindSender._round

    async def counted(sender):
        done.append(fault := await one_round(sender))
        return fault

    monkeypatch.setattr(bridge_blind.BlindSender, "_round", counted)

    async def several_more():
        wanted = len(done) + 10
        await until(lambda: len(done) >= wanted)

    return several_more


@pytest.fixture
async def panel(open_replica):
    return await open_replica("side panel")


def rows():
    return [row for row in stored() if row.label == LABEL]


def warns(engine, text):
    return until(lambda: text in " ".join(engine.snapshot().status.warnings), f"a warning with {text!r}")


async def usable_target(engine):
    return await bridge_ready(engine, engine.snapshot().pending[0].request.target)


async def stays_quiet(host, rounds):
    await rounds()
    sent = len(host.ran)
    await rounds()
    return len(host.ran) == sent


async def test_without_a_bridge_it_says_how_to_get_one(start_engine, paths):
    engine = await start_engine(blind_commands=True)
    await warns(engine, "bridge install")
    with pytest.raises(Refused, match="bridge install"):
        await engine.do(SendBridgeCommands(None))


async def test_the_key_sends_once_and_is_recorded_with_its_outcome(panel, start_host, start_engine):
    write_config(timings={"confirm": 60})
    host = start_host()
    await panel.show("waiting")
    engine = await start_engine(ports=(panel.port,), mode="auto")
    await until(lambda: engine.snapshot().pending)
    sending = asyncio.create_task(engine.do(SendBridgeCommands(await usable_target(engine))))
    await until(lambda: host.ran)
    assert [(row.by, row.outcome) for row in rows()] == [("user", "unconfirmed")]
    await panel.call("clear")
    assert "went away" in await sending
    assert [(row.window, row.outcome) for row in rows()] == [("project", "confirmed")]
    assert host.ran == [STEP]
    assert engine.snapshot().status.warnings == ()


async def test_the_key_says_when_the_prompt_stays(panel, start_host, start_engine):
    write_config(timings={"confirm": 0.1})
    start_host()
    await panel.show("waiting")
    engine = await start_engine(ports=(panel.port,))
    await until(lambda: engine.snapshot().pending)
    assert "still there" in await engine.do(SendBridgeCommands(await usable_target(engine)))
    assert [row.outcome for row in rows()] == ["unconfirmed"]


async def test_the_key_without_a_port_needs_a_single_bridge(start_host, start_engine):
    host = start_host()
    engine = await start_engine()
    await bridge_ready(engine, None)
    assert "Sent 1 accept command to project" in await engine.do(SendBridgeCommands(None))
    other = start_host(name="blog")
    assert "several windows" in await until(lambda: bridge_refusal(engine, None))
    assert (host.ran, other.ran) == ([STEP], [])


async def test_blind_commands_go_only_to_the_window_with_a_lone_unknown(
    panel, start_host, start_engine, rounds
):
    host, elsewhere = start_host(), start_host(name="blog")
    await panel.show("run", "npm test")
    engine = await start_engine(ports=(panel.port,), blind_commands=True)
    await until(lambda: "1 waiting" in host.bar["state"])
    await rounds()
    assert host.ran == []
    await panel.call("clear")
    await until(lambda: not engine.snapshot().pending)

    await panel.show("waiting")
    await until(lambda: len(host.ran) >= 5)
    assert [(row.by, row.rule) for row in rows()] == [("rule", "--blind-commands")]
    await panel.call("clear")
    await until(lambda: rows()[0].outcome == "confirmed")
    assert await stays_quiet(host, rounds)

    await panel.show("waiting")
    await until(lambda: len(rows()) == 2)
    await panel.call("add", {"shape": "run", "subject": HELD})
    await until(lambda: engine.snapshot().status.held)
    assert await stays_quiet(host, rounds)
    assert elsewhere.ran == []


@pytest.mark.parametrize(
    "options", [{"dry_run": True}, {"rules": (Rule("hold", kind="unknown"),)}], ids=["dry run", "hold rule"]
)
async def test_blind_commands_obey(panel, start_host, start_engine, rounds, options):
    host = start_host()
    await panel.show("waiting")
    engine = await start_engine(ports=(panel.port,), blind_commands=True, **options)
    await until(lambda: "1 waiting" in host.bar["state"])
    await rounds()
    with pytest.raises(Refused):
        await engine.do(SendBridgeCommands(engine.snapshot().pending[0].request.target))
    assert (host.ran, rows()) == ([], [])


async def test_pause_stops_blind_commands_but_not_the_key(panel, start_host, start_engine, rounds):
    host = start_host()
    await panel.show("waiting")
    engine = await start_engine(ports=(panel.port,), blind_commands=True)
    await until(lambda: host.ran)
    await engine.do(SetPaused(True))
    assert await stays_quiet(host, rounds)
    assert await bridge_refusal(engine, engine.snapshot().pending[0].request.target) == ""


async def test_a_request_must_have_been_unknown_for_a_while(
    panel, start_host, start_engine, rounds, monkeypatch
):
    monkeypatch.setattr(bridge_blind, "UNKNOWN_FOR", 600)
    host = start_host()
    await panel.show("waiting")
    await start_engine(ports=(panel.port,), blind_commands=True)
    await until(lambda: "1 waiting" in host.bar["state"])
    await rounds()
    assert host.ran == []


async def test_two_windows_of_one_name_get_nothing(panel, open_replica, start_host, start_engine, rounds):
    await open_replica("side panel")
    host = start_host()
    engine = await start_engine(ports=(panel.port,), blind_commands=True)
    await until(lambda: len(engine.snapshot().targets) == 2)
    await panel.show("waiting")
    await until(lambda: "1 waiting" in host.bar["state"])
    await warns(engine, "cannot be matched")
    await rounds()
    assert host.ran == []


async def test_without_a_port_they_never_overlap_obey_pause_and_take_one_row(
    start_host, start_engine, rounds
):
    host = start_host(takes=60)
    engine = await start_engine(blind_commands=True)
    await until(lambda: len(host.ran) >= 5)
    await warns(engine, "the guard does not apply")
    assert {each["alongside"] for each in host.all("ran")} == {0}
    assert len(rows()) == 1
    await engine.do(SetPaused(True))
    assert await stays_quiet(host, rounds)
    await engine.do(SetPaused(False))
    await until(lambda: len(rows()) == 2)


async def test_nothing_is_sent_that_cannot_be_recorded(start_host, start_engine, rounds, monkeypatch):
    def fail(history, decision):
        raise HistoryError("the disk is full")

    engine = await start_engine(blind_commands=True)
    monkeypatch.setattr(History, "record", fail)
    host = start_host()
    await until(lambda: "agaa: off" not in host.bar["state"])
    await rounds()
    with pytest.raises(Refused, match="disk is full"):
        await engine.do(SendBridgeCommands(None))
    assert host.ran == []


async def test_of_two_instances_only_one_sends(start_host, start_engine):
    host = start_host()
    await start_engine(blind_commands=True)
    await until(lambda: host.ran)
    second = await start_engine(blind_commands=True)
    await warns(second, "another agaa-tui sends them")
    assert len(rows()) == 1


async def test_an_instance_without_a_port_does_not_accept_what_another_holds(panel, start_host, start_engine):
    host = start_host()
    await panel.show("run", HELD)
    await start_engine(ports=(panel.port,))
    await until(lambda: "1 waiting" in host.bar["state"])
    await warns(await start_engine(blind_commands=True), "another agaa-tui watches")
    assert host.ran == []


@pytest.mark.browser
async def test_a_port_that_is_lost_does_not_release_a_held_request(site, start_host, start_engine, rounds):
    with start_browser() as browser:
        async with drive(browser.port) as driver:
            await Replica(await driver.open(site.url("/workbench/workbench.html"))).show("run", HELD)
            engine = await start_engine(ports=(browser.port,), blind_commands=True)
            await until(lambda: engine.snapshot().pending)
            host = start_host(name="not what the title says")
            await until(lambda: "1 waiting" in host.bar["state"])
            browser.close()
    await warns(engine, "stopped answering")
    await rounds()
    assert host.ran == []


async def test_the_status_bar_follows_and_steers_the_engine(panel, start_host, start_engine):
    host = start_host()
    assert host.bar == {"state": "$(circle-slash) agaa: off", "pause": None, "retry": None}
    engine = await start_engine(ports=(panel.port,), mode="auto")
    await until(lambda: host.bar["state"].endswith("agaa: auto"))
    host.order(press="agaa.togglePause")
    await until(lambda: engine.snapshot().status.paused)
    await panel.show("run", "API_TOKEN=hunter2hunter2 npm test")
    await until(lambda: host.bar["state"].endswith("paused, 1 waiting"))
    host.order(press="agaa.togglePause")
    await until(lambda: "API_TOKEN=*** npm test" in host.output)
    assert "hunter2" not in host.output
    await until(lambda: host.bar["retry"].endswith("on"))
    host.order(press="agaa.toggleRetry")
    await until(lambda: host.bar["retry"].endswith("off"))
    assert not engine.snapshot().status.auto_retry


async def test_a_bridge_that_dies_is_dropped_and_its_successor_found(start_host, start_engine):
    first = start_host()
    engine = await start_engine(blind_commands=True)
    await until(lambda: first.ran)
    first.process.kill()
    first.process.wait()
    await warns(engine, "no bridge is running")
    second = start_host()
    await until(lambda: second.ran)


@pytest.mark.parametrize(
    "card",
    [
        {"subject": "Shall we go on with `git push --force`?", "unrecognised": "new wording"},
        {"subject": "Command: make deploy", "unrecognised": "new wording"},
        {"subject": "Enter your password in the terminal"},
    ],
    ids=["a held command", "a hold rule's command", "for a person only"],
)
async def test_blind_commands_leave_a_card_that_a_person_must_see(start_host, start_engine, rounds, card):
    page, host = MemorySource(), start_host(name="shop")
    page.targets = {SHOP.id: replace(SHOP, workspace="")}
    await start_engine(page, blind_commands=True, rules=(Rule("hold", command="make deploy"),))
    await until(lambda: page.listener)
    request = page.add(kind="unknown", **card)
    await until(lambda: "1 waiting" in host.bar["state"])
    await rounds()
    assert host.ran == []
    page.withdraw(request)
    page.add("Waiting for user input", "unknown", unrecognised="no card was found")
    await until(lambda: host.ran)


async def test_blind_commands_are_not_sent_beside_a_port_that_is_open_and_silent(start_host, start_engine):
    host = start_host()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        engine = await start_engine(ports=(silent.getsockname()[1],), blind_commands=True)
        await warns(engine, "stopped answering")
    assert host.ran == []
