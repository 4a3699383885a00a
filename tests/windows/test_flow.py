"""A day with agaa-tui.exe, against Chromium. Under Wine, test_under_wine.py lends it that of Linux."""

import asyncio
import os
import shutil
import sys
from types import SimpleNamespace

import pytest

from tests.hook import antigravity
from tests.support import product
from tests.support.browser import start_browser
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows; test_under_wine.py runs it")

FORCE_PUSH = "git push --force origin main"


@pytest.fixture(scope="module")
def chromium():
    if port := os.environ.get("AGAA_LENT_CHROMIUM"):
        yield SimpleNamespace(port=int(port))
    else:
        with start_browser() as started:
            yield started


@pytest.fixture(autouse=True)
def installed_for_a_user_with_a_space(scratch_home, monkeypatch):
    home = scratch_home / "Zoë Smith"
    for name, folder in {"USERPROFILE": "", "AGAA_HOME": "agaa", "AGAA_RUNTIME_DIR": "run"}.items():
        monkeypatch.setenv(name, str(home / folder))
    product.write_config()
    monkeypatch.setattr(product, "PROGRAM", (shutil.which("agaa-tui.exe"),))


async def run(*arguments, **options):
    return await asyncio.to_thread(product.run, *arguments, **options)


async def rows(*arguments):
    return await asyncio.to_thread(product.run_json, *arguments)


async def held_id(subject):
    async def find():
        return [row for row in await rows("pending") if row["subject"] == subject]

    (row,) = await until(find, f"{subject} is pending", timeout=60)
    assert row["verdict"] == "hold"
    return row["id"]


async def test_prompts_a_second_instance_the_hook_and_the_history(replica, watch):
    await run("hook", "install", "--yes", "--required")
    assert await antigravity.decision(antigravity.command("npm test")) == "deny"

    first = watch("--port", replica.port, "--auto")
    await replica.show("run", "echo déjà vu")
    await first.sees("decision", subject="echo déjà vu", by="rule")
    await replica.answered(1)

    second = watch("--port", replica.port, "--auto")
    await second.sees("notice", "Read-only")
    await replica.show("run", FORCE_PUSH)
    held = await held_id(FORCE_PUSH)
    assert "--held" in (await run("approve", held, code=1)).stderr
    assert len(await replica.answers()) == 1
    await run("approve", held, "--held")
    await replica.answered(2)

    assert await antigravity.decision(antigravity.command("npm run build")) == "auto_approve"
    call = await antigravity.start(antigravity.command("git reset --hard"))
    await run("reject", await held_id("git reset --hard"), "--note", "Stash it first")
    answer = await call.answer()
    assert answer["decision"] == "deny"
    assert "Stash it first" in answer["reason"]

    first.stop()
    await replica.show("run", "echo taken over")
    await second.sees("decision", subject="echo taken over", by="rule")
    assert len(await replica.answered(3)) == len(await replica.clicks()) == 3

    assert {(row["subject"], row["by"], row["source"]) for row in await rows("history")} == {
        ("npm test", "rule", "hook"),  # Denied, since no instance ran.
        ("echo déjà vu", "rule", "page"),
        (FORCE_PUSH, "user", "page"),
        ("npm run build", "rule", "hook"),
        ("git reset --hard", "user", "hook"),
        ("echo taken over", "rule", "page"),
    }
