"""pending, approve, reject, mode and status, against an engine in this process."""

import asyncio
import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from agaa_tui.api import NoteLostWork
from agaa_tui.cli.main import cli
from agaa_tui.control.instances import running_instances
from tests.engine.disk import SCRIPT, Disk
from tests.support.memory import RADIO, MemoryCalls, MemorySource
from tests.support.observing import stored
from tests.support.product import PROGRAM
from tests.support.waiting import until

HELD = "git push --force"


async def command(*arguments, code=0):
    result = await asyncio.to_thread(CliRunner().invoke, cli, arguments, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


async def ids(count=1):
    """Waits until that many are judged and listed."""

    async def judged():
        rows = map(json.loads, (await command("pending", "--json")).splitlines())
        found = {row["subject"]: row["id"] for row in rows}
        return len(found) >= count and "judging it" not in await command("pending") and found

    return await until(judged)


@pytest.fixture
async def page(start_engine, paths):
    source = MemorySource()
    engine = await start_engine(source)
    await until(lambda: source.listener and running_instances(paths.runtime))
    await engine.do(NoteLostWork(""))
    return source


async def test_nothing_is_all_clear_while_work_is_lost_or_may_be(start_engine, paths):
    async def told():
        return [(await command(*line.split())).lower() for line in ("status", "pending", "status --short")]

    engine = await start_engine(MemorySource())
    await until(lambda: engine.snapshot().status.all_clear and running_instances(paths.runtime))
    assert all("checking files" in each and "all clear" not in each for each in await told())
    await engine.do(NoteLostWork("shop: \x1b[2J.md was deleted"))
    for each in await told():
        assert "lost work" in each and "all clear" not in each and "\x1b" not in each
    assert json.loads(await command("status", "--json"))["all_clear"]  # It is about what waits.
    await engine.do(NoteLostWork(""))
    assert all("all clear" in each for each in await told())


@pytest.mark.parametrize(
    "arguments", ["pending", "mode", "mode auto", "approve abcde", "reject abcde", "status"]
)
async def test_each_is_a_no_when_nothing_runs(arguments):
    assert "not running" in await command(*arguments.split(), code=1)


async def test_approve_and_reject_answer_exactly_the_request_that_was_listed(page):
    assert "All clear" in await command("pending")
    page.add("make")
    page.add(HELD, choices=RADIO)
    changing = page.add("npm test")
    listed = await ids(3)
    assert f"{listed[HELD]}  shop, command, HELD" in await command("pending")
    assert "\n  Held: " in await command("pending")
    page.withdraw(changing)
    page.add("npm test")

    assert "gone or changed" in await command("approve", listed["npm test"], code=1)
    assert "--held" in await command("approve", listed[HELD], code=1)
    assert "no box for a note" in await command("reject", listed["make"], "--note", "No", code=1)
    assert page.pressed == []
    assert "Approved" in await command("approve", f"{listed['make'].upper()}.")
    await command("approve", listed["make"], code=1)
    await command("reject", listed[HELD], "--note", "Open a pull request")
    assert page.answers[1][1].note == "Open a pull request"
    page.add(HELD)
    await command("approve", (await ids(2))[HELD], "--held")
    rows = [row for row in stored("role", "by", "via") if row[1] != "ide"]
    assert rows == [(role, "user", "command") for role in ("once", "reject", "once")]


async def test_a_conversation_that_has_not_shown_its_request_is_opened_and_not_answered(page):
    page.add("make", conversation="api")
    assert "It is open now" in await command("approve", (await ids())["About api"], code=1)
    assert (list(await ids()), page.pressed) == (["make"], [])


async def test_approve_never_picks_an_option_or_a_wider_grant(page):
    page.add("Which?", "question", choices=RADIO)
    page.add("make", choices=RADIO[1:])
    for each in (await ids(2)).values():
        assert "no way to approve" in await command("approve", each, code=1)
    assert page.pressed == []


async def test_page_text_stays_text_and_secrets_are_masked(page):
    page.add("curl -H 'Authorization: Bearer abcdef123456' x \x1b]0;owned\x07")
    await ids()
    output = await command("pending")
    assert "owned" in output and "\x1b" not in output and "abcdef123456" not in output


async def test_a_second_instance_adds_only_what_it_answers_itself(page, start_engine, paths):
    second, hook = MemorySource(), MemoryCalls()
    await start_engine(second, hook)
    await until(lambda: second.listener and len(running_instances(paths.runtime)) == 2)
    for source in (page, second):
        source.add(HELD)
    await ids()
    assert len((await command("pending", "--json")).splitlines()) == 1
    assert await command("status", "--short") == "agaa: manual, 1 waiting, 1 held\n"
    for source in (page, second):
        source.withdraw(source.requests[0])
    hook.add(HELD)
    await ids()
    assert len((await command("pending", "--json")).splitlines()) == 1
    assert await command("status", "--short") == "agaa: manual, 1 waiting, 1 held\n"


async def test_an_edit_is_listed_with_its_diff_and_the_agents_summary(page):
    diff = "@@ -1 +1,60 @@\n-DEBUG=1\n+DB_PASSWORD=hunter2hunter2\n" + "+more\n" * 10_000
    page.add(".env", "edit", "Accept", diff=diff, summary="Set up the database")
    await ids()
    text, row = await command("pending"), json.loads(await command("pending", "--json"))
    assert "    -DEBUG=" in text and "The agent says: Set up the database" in text
    assert len(text.splitlines()) < 50 and "-DEBUG=" in row["diff"] and len(row["diff"]) < 21_000
    assert "hunter2" not in text + row["diff"]


@pytest.mark.parametrize("verb", ["approve", "reject"])
async def test_several_ids_are_answered_and_one_that_fails_stops_no_other(page, verb):
    for subject in ("make", HELD, "npm test"):
        page.add(subject)
    listed = await ids(3)
    output = await command(verb, listed["make"], "zzzzz", f"{listed[HELD]},", listed["npm test"], code=1)
    answered = ["make", "npm test"] if verb == "approve" else list(listed)
    assert [each[0] for each in page.pressed] == answered and "No request has the id zzzzz" in output
    assert (f"approve {listed[HELD]} --held" in output) == (verb == "approve")


async def test_no_value_of_a_secret_file_and_no_typed_input_is_printed_or_kept(page):
    diff = "--- a/.env\n+++ b/.env\n@@ -1,2 +1,2 @@\n REGION=plainone\n-STRIPE=oldone\n+STRIPE=newone\n"
    page.add(".env", "edit", "Accept", diff=diff)
    page.add("typedone", "permission", "Allow", is_typed=True)
    await ids(2)
    output = await command("pending") + await command("pending", "--json")
    output += await command("reject", *(await ids(2)).values()) + str(stored())
    assert "STRIPE=" in output and not re.search("plainone|oldone|newone|typedone", output)


async def test_what_a_request_would_do_is_listed(page, monkeypatch):
    Disk(monkeypatch).script = "dangerous"
    page.add(SCRIPT)
    await ids()
    assert "  It runs build.sh.\n  build.sh:\n      1 first line\n  >   2 dangerous\n" in await command(
        "pending"
    )
    assert json.loads(await command("pending", "--json"))["effects"] == ["It runs build.sh."]


async def test_status_says_what_will_happen(page):
    assert "\n  Every prompt waits here." in await command("status")


async def test_mode_is_shown_and_set_for_good_or_for_a_time(page):
    page.add("make")
    assert await command("mode") == "manual\n"
    assert await command("mode", "SAFE") == "safe\n"
    assert page.pressed == []
    assert await command("mode", "auto", "--for", "1h 30 min") == "auto (90 min left), then safe\n"
    await until(lambda: page.pressed)
    assert json.loads(await command("mode", "--json"))["mode"] == "auto"


@pytest.mark.parametrize(
    "arguments", ["mode --for 5m", "mode auto --for 60", "mode auto --for 0m", "watch --safe --auto"]
)
async def test_wrong_usage_exits_with_2(arguments):
    await command(*arguments.split(), code=2)


def test_the_short_status_imports_no_engine():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], "status", "--short"],
        capture_output=True,
        text=True,
    )
    assert (result.stdout, result.returncode) == ("agaa: off\n", 1)
    assert "agaa_tui.control" in result.stderr and "agaa_tui.engine" not in result.stderr
