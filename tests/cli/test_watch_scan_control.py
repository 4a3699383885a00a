import asyncio
import json
import signal
import subprocess
import sys

import pytest

from tests.support.browser import free_port
from tests.support.product import PROGRAM, run, run_json

HOSTILE = "echo [b]$HOME[/x] \x1b]0;owned\x07 \u202e"
SCAN_FIELDS = {"window", "kind", "label", "subject", "verdict", "reason"}
HISTORY_FIELDS = {"time", "window", "kind", "label", "subject", "by", "rule", "choice", "outcome"}


async def test_scan_lists_every_window_and_clicks_nothing(open_replica, paths):
    first, second = await open_replica("app"), await open_replica("side panel")
    await first.show("radio", "npm test")
    await second.show("run", "rm -rf /")
    rows = run_json("scan", "--port", first.port, "--auto")
    assert sorted((row["subject"], row["verdict"]) for row in rows) == [
        ("npm test", "auto"),
        ("rm -rf /", "hold"),
    ]
    assert all(row.keys() >= SCAN_FIELDS for row in rows)
    assert await first.clicks() == await second.clicks() == []
    assert not paths.history.exists()


def test_scan_does_not_call_a_card_with_a_disabled_yes_nothing(tmp_path, chromium):
    file = tmp_path / "card.html"
    buttons = "<button>Reject</button><button disabled>Run</button>"
    file.write_text(f"<div><div>Run command?</div><pre>ls</pre>{buttons}</div>", encoding="utf-8")
    shown = run("scan", "--file", file).stdout
    # On a slow machine the card has been disabled for long enough to be listed.
    assert "is waiting" in shown or "stayed disabled" in shown


async def test_scan_says_what_an_empty_list_means(browser, open_replica):
    assert "No agent panel" in run("scan", "--port", browser.port).stdout
    replica = await open_replica()
    assert "Nothing is pending" in run("scan", "--port", browser.port).stdout
    await replica.call("addConversation", "other", "Tidy up")
    await replica.show("run", "ls", "other")
    result = run("scan", "--port", browser.port, "--json")
    assert result.stdout == "" and "Tidy up" in result.stderr


def test_scan_without_an_ide_names_the_next_step():
    port = free_port()
    result = run("scan", "--port", port, code=1)
    assert str(port) in result.stderr and "agaa-tui launch" in result.stderr


async def test_page_text_stays_text(replica):
    await replica.show("run", HOSTILE)
    for flags in ([], ["--json"]):
        output = run("scan", "--port", replica.port, *flags).stdout
        assert "[b]$HOME[/x]" in output and not {"\x1b", "\x07", "\u202e"} & set(output)
    assert json.loads(output)["subject"] == HOSTILE


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
async def test_watch_prints_each_event_and_ends_on_a_signal(replica, watch, ending):
    running = watch("--port", replica.port, "--allow-command", "deploy")
    await replica.show("run", "deploy --token=abc123secret")
    decision = await running.sees("decision", outcome="confirmed", by="rule")
    assert decision.keys() >= HISTORY_FIELDS and running.find("pending")[0].keys() >= SCAN_FIELDS
    running.process.send_signal(ending)
    assert running.process.wait(30) == 0
    assert [event["event"] for event in running.events] == ["connected", "panel", "pending", "decision"]
    assert "abc123secret" not in json.dumps(running.events)


async def test_watch_ends_when_its_reader_does(replica):
    command = [*PROGRAM, "watch", "--port", str(replica.port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "connected" in process.stdout.readline()
            process.stdout.close()
            await replica.show("run", "ls")
            assert (process.wait(30), process.stderr.read()) == (0, "")
        finally:
            process.kill()


async def test_watch_goes_on_and_can_be_ended_while_nobody_reads_its_output(replica):
    await replica.queue(*({"shape": "run", "subject": f"echo {n} {'x' * 5000}"} for n in range(30)))
    command = [*PROGRAM, "watch", "--auto", "--json", "--port", str(replica.port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            await replica.answered(30)
            process.terminate()
            process.wait(30)
            assert process.stderr.read() == b""
        finally:
            process.kill()


async def test_pause_outlasts_a_restart_and_says_so(replica, watch):
    assert "next start will be paused" in run("pause").stdout
    running = watch("--port", replica.port, "--auto")
    await running.sees("paused", "PAUSED")
    await replica.show("run", "ls")
    await running.sees("pending", verdict="ask")
    assert "PAUSED" in run("status").stdout
    await asyncio.to_thread(run, "resume")
    await running.sees("decision", outcome="confirmed")


async def test_watch_warns_of_blind_commands(watch):
    await watch("--blind-commands").sees("problem", "the guard does not apply")


def test_status_is_a_no_when_nothing_runs():
    assert "not running" in run("status", code=1).stdout


@pytest.mark.parametrize("arguments", [["--help"], ["check", "ls"], ["scan"], ["status"]])
def test_commands_never_import_textual(arguments):
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], *arguments]
    imports = subprocess.run(command, capture_output=True, text=True).stderr
    assert "agaa_tui.cli" in imports and "textual" not in imports
