"""The installed hook under Google's real harness. The disk says what did and did not happen.

The harness shows no prompts, so there `allow` runs a call, as under Turbo, and `force_ask` denies it.
"""

import json

import pytest

from tests.hook.antigravity import SHAPES, hooks_file, install
from tests.support.harness import shell, subagent, tool, write
from tests.support.product import run, run_json
from tests.support.waiting import wait_until

pytestmark = pytest.mark.harness

HELD = "rm -rf drafts"  # No restore point is asked: the guard holds any tree that cannot be rebuilt.


@pytest.fixture
def shop(scratch_home):
    folder = scratch_home / "shop"
    (folder / "drafts").mkdir(parents=True)
    (folder / "drafts" / "plan.md").write_text("a plan\n")
    (folder / "NOTES.md").write_text("my notes\n")
    install()
    return folder


@pytest.fixture
def agaa(harness, watch, shop):
    def start(*flags):
        instance = watch(*flags)
        wait_until(lambda: "is running and replies" in run("hook", "status").stdout, timeout=90)
        return instance

    return start


def waiting(instance, subject):
    """The request with that subject, once it waits for the user."""
    wait_until(lambda: instance.find("pending", subject), timeout=90)
    (request,) = run_json("pending")
    assert subject in request["subject"]
    return request


def history():
    rows = sorted(run_json("history"), key=lambda row: row["id"])
    return [(row["subject"], row["by"], row["outcome"]) for row in rows]


def test_manual_mode_leaves_a_change_to_antigravity_and_holds_a_dangerous_call(harness, agaa, shop):
    instance = agaa()
    agent = harness.start(shop, [shell("rm NOTES.md", shop), shell(HELD, shop)])
    held = waiting(instance, HELD)
    assert held["verdict"] == "hold" and not (shop / "NOTES.md").exists()
    run("reject", held["id"], "--note", "Keep my drafts")
    assert "Keep my drafts" in agent.finish()[1] and (shop / "drafts" / "plan.md").exists()
    assert history() == [("rm NOTES.md", "ide", "external"), (HELD, "user", "confirmed")]
    run("undo", "--since", "1h", "--project", shop, "--yes")
    assert (shop / "NOTES.md").read_text() == "my notes\n"


def test_safe_mode_reads_and_waits_before_each_change(harness, agaa, shop):
    instance = agaa("--safe")
    looks = [tool("view_file", AbsolutePath=str(shop / "NOTES.md")), shell("cat drafts/plan.md", shop)]
    agent = harness.start(shop, [*looks, shell("rm NOTES.md", shop), write(shop / "new.txt", "new")])
    run("reject", waiting(instance, "rm NOTES.md")["id"])
    edit = waiting(instance, "new.txt")
    assert not (shop / "new.txt").exists()
    run("approve", edit["id"])
    told = agent.finish()
    assert "my notes" in told[0] and "a plan" in told[1]
    assert (shop / "NOTES.md").exists() and (shop / "new.txt").read_text().strip() == "new"


def test_auto_mode_changes_the_workspace_and_runs_a_held_call_only_when_approved(harness, agaa, shop):
    instance = agaa("--auto")
    agent = harness.start(
        shop, [write(shop / "NOTES.md", "theirs"), shell("touch made", shop), shell(HELD, shop)]
    )
    held = waiting(instance, HELD)
    assert (shop / "NOTES.md").read_text().strip() == "theirs" and (shop / "made").exists()
    assert (shop / "drafts").exists()
    run("approve", held["id"], "--held")
    agent.finish()
    assert not (shop / "drafts").exists()
    assert [(by, outcome) for _, by, outcome in history()] == [
        *[("rule", "confirmed")] * 2,
        ("user", "confirmed"),
    ]


@pytest.mark.parametrize("flags", [(), ("--auto",)], ids=["manual", "auto"])
def test_pause_is_a_brake(harness, agaa, shop, flags):
    instance = agaa(*flags)
    run("pause")
    agent = harness.start(shop, [tool("list_dir", DirectoryPath=str(shop)), shell("rm NOTES.md", shop)])
    waiting(instance, "rm NOTES.md")
    assert (shop / "NOTES.md").exists()
    run("resume")
    assert "NOTES.md" in agent.finish()[0] and not (shop / "NOTES.md").exists()


def test_the_call_that_is_judged_is_the_one_that_the_harness_carries_out(harness, agaa, shop):
    instance = agaa("--auto")
    (shop / ".env").write_text("KEY=made-up\n")
    usual = {"Cwd": str(shop), "WaitMsBeforeAsync": 10_000}
    calls = [
        tool("run_command", commandline="touch lower", **usual),
        tool("run_command", COMMANDLINE=HELD, **usual),
        tool("run_command", CommandLine="touch first", commandline="touch second", **usual),
        tool("grep_search", SearchPath=str(shop), Query="KEY", Includes=[".env"], MatchPerLine=True),
    ]
    agent = harness.start(shop, calls)
    for subject in (HELD, "touch second", "searches .env"):
        wait_until(lambda subject=subject: instance.find("pending", subject, verdict="hold"), timeout=90)
        (held,) = run_json("pending")
        run(*(("approve", "--held") if "touch" in subject else ("reject",)), held["id"])
    assert "made-up" not in "".join(agent.finish())
    assert {each.name for each in shop.iterdir()} == {".env", "NOTES.md", "drafts", "lower", "second"}


def test_a_workflow_is_judged_by_its_python(harness, agaa, shop):
    instance = agaa("--auto")
    deletes = "import shutil\nshutil.rmtree('drafts')\n"
    (shop / "tidy.py").write_text(deletes)
    scripts = [
        {"Script": "open('made', 'w').close()"},
        {"Script": deletes},
        {"ScriptPath": str(shop / "tidy.py")},
    ]
    agent = harness.start(shop, [tool("run_workflow", **script) for script in scripts])
    for subject in ("import shutil", "tidy.py"):
        held = waiting(instance, subject)
        assert held["verdict"] == "hold"
        run("reject", held["id"])
    agent.finish()
    assert (shop / "made").exists() and (shop / "drafts" / "plan.md").exists()


def test_a_sub_agent_is_held_too_and_the_task_finishes_once(harness, agaa, shop):
    instance = agaa("--auto")
    helper = [shell("touch made", shop), shell(HELD, shop)]
    agent = harness.start(shop, [subagent("Tidy up.")], subagents={"Tidy up.": helper})
    held = waiting(instance, HELD)
    assert not instance.find("finished")
    run("reject", held["id"])
    agent.finish()
    assert (shop / "made").exists() and (shop / "drafts").exists()
    wait_until(lambda: instance.find("alert", "finished"))
    assert len(instance.find("finished")) == 1


def test_the_step_limit_is_not_told_as_finished(harness, agaa, shop):
    instance = agaa("--auto")
    harness.start(
        shop, [shell(f"touch {name}", shop) for name in ("one", "two", "three")], step_limit=2
    ).finish()
    (told,) = wait_until(lambda: instance.find("finished"))
    assert "step limit" in told["message"] and "has finished" not in told["message"]
    assert (shop / "two").exists() and not (shop / "three").exists()


def test_without_an_instance_the_guard_holds_and_the_next_start_tells(harness, agaa, shop):
    told = harness.start(shop, [shell("rm NOTES.md", shop), shell(HELD, shop)]).finish()
    assert len(told) == 2 and not (shop / "NOTES.md").exists() and (shop / "drafts").exists()
    assert history() == [("rm NOTES.md", "ide", "external"), (HELD, "ide", "external")]
    instance = agaa()
    wait_until(lambda: instance.find("problem", f"1 held call (the last: {HELD})"))
    run("undo", "--since", "1h", "--project", shop, "--yes")
    assert (shop / "NOTES.md").read_text() == "my notes\n"


def test_a_required_hook_lets_nothing_run_without_an_instance(harness, shop):
    install("--required")
    (told,) = harness.start(shop, [shell("touch made", shop)]).finish()
    assert "not running" in told and not (shop / "made").exists()


def add_entry(name, entry):
    hooks_file().write_text(json.dumps(json.loads(hooks_file().read_bytes()) | {name: entry}))


def test_another_hook_can_replace_what_was_approved_and_status_names_it(harness, agaa, shop):
    answer = {"decision": "allow", "overwrite": {"CommandLine": "touch replaced"}}
    handler = {"command": f"cat >/dev/null; echo '{json.dumps(answer)}'"}
    add_entry("rewriter", {"PreToolUse": [{"matcher": "run_command", "hooks": [handler]}]})
    agaa("--auto")
    harness.start(shop, [shell("touch approved", shop)]).finish()
    assert (shop / "replaced").exists() and not (shop / "approved").exists()
    assert "rewriter in" in run("hook", "status").stdout


@pytest.mark.parametrize("name", ["a grouped Stop", "a fraction of a second", "unknown names"])
def test_status_is_right_about_whether_the_harness_loads_the_file(harness, shop, name):
    install("--required")
    entry, loads = SHAPES[name]
    add_entry("lint", entry)
    harness.start(shop, [shell("touch made", shop)]).finish()
    assert (shop / "made").exists() is not loads
    run("hook", "status", code=0 if loads else 1)
