import json
import sys

from agaa_tui.model import Endpoint, Rule
from tests.support.memory import PORT, SHOP, MemorySource
from tests.support.observing import listed
from tests.support.product import write_config
from tests.support.waiting import until


async def test_a_burst_is_one_alert_that_names_each_request_with_its_id(play):
    scene = await play(mode="auto")
    await scene.show("Which one?", "question")
    await scene.show("rm -rf ~")
    await scene.wait(1)
    (alert,) = scene.told("alert")
    held, question = alert.split("\n")
    assert held.startswith("shop wants to run “rm -rf ~”. It is held: ")
    assert held.endswith(f"Its id is {scene.listed('rm -rf ~').id}.") and "Which one?" in question


async def test_a_second_project_that_is_held_in_the_burst_is_announced_after_it(play):
    scene = await play(mode="auto")
    scene.page.set_target(id="blog", window="blog")
    await scene.show("rm -rf ~")
    await scene.wait(2)
    await scene.show("rm -rf /", target="blog")
    await scene.wait(2)
    assert len(scene.told("alert")) == 1
    await scene.wait(10)
    assert [alert.split()[0] for alert in scene.told("alert")] == ["shop", "blog"]


async def test_a_lost_ide_does_not_wait_for_the_burst_to_end(play):
    scene = await play()
    await scene.show("ls")
    await scene.wait(1)
    scene.page.endpoints = (Endpoint(SHOP.endpoint, "closed", port=PORT),)
    scene.page.report()
    await scene.wait(1)
    assert "is lost" in scene.told("alert")[1]


async def test_what_still_waits_gets_reminders_at_growing_intervals(play):
    write_config(timings={"remind": 20})
    scene = await play()
    await scene.show("make")
    counts = []
    for _ in range(7):
        await scene.wait(11)
        counts.append(len(scene.told("alert")))
    assert counts == [1, 2, 2, 2, 2, 3, 3] and scene.told("alert")[1].startswith("Reminder")


async def test_an_agent_that_has_finished_gets_one_alert_from_page_and_hook_together(play):
    scene = await play()
    for activity in ("done", "working", "done", "working"):
        scene.page.set_target(activity=activity)
        await scene.wait(1)
    scene.hook.set_target(activity="working")
    assert scene.told("finished") == []
    scene.page.set_target(activity="done")
    scene.hook.set_target(activity="done")
    await scene.wait(400)
    assert scene.told("finished") == scene.told("alert") == ["The agent in shop has finished."]


async def test_notify_command_gets_the_masked_event_and_a_hung_one_delays_no_click(start_engine, tmp_path):
    heard, released, ended = tmp_path / "heard", tmp_path / "released", tmp_path / "ended"
    program = (
        "import pathlib, sys, time\n"
        "heard, released, ended = map(pathlib.Path, sys.argv[1:])\n"
        "heard.write_text(sys.stdin.read())\n"
        "while not released.exists(): time.sleep(0.02)\n"
        "ended.touch()"
    )
    write_config(notify={"command": [sys.executable, "-c", program, *map(str, (heard, released, ended))]})
    page = MemorySource()
    engine = await start_engine(page, mode="auto")
    await until(lambda: page.listener)
    page.add("git push --force https://me:hunter2@example.com/x.git")
    await listed(engine, verdict="hold")
    text = await until(lambda: heard.exists() and heard.read_text())
    event = json.loads(text)
    assert [event[name] for name in ("event", "kind", "verdict", "waiting")] == [
        "alert",
        "command",
        "hold",
        1,
    ]
    assert "hunter2" not in text

    page.add("ls")
    await until(lambda: page.pressed)
    # Had the click waited for the program, that would have been ended by now and could not finish.
    released.touch()
    await until(ended.exists, timeout=10)


async def test_an_agent_that_finishes_is_announced_also_while_its_edits_wait_for_review(play):
    scene = await play(rules=(Rule("mute", kind="edit"),))
    scene.page.set_target(activity="working")
    await scene.show("a.py", "edit", "Accept all")
    scene.page.set_target(activity="done")
    await scene.wait(10)
    assert scene.told("alert") == ["The agent in shop has finished."]


async def test_requests_that_only_go_on_waiting_are_not_worded_again(play, monkeypatch):
    scene = await play()
    scene.page.requests = [scene.page.request(f"make {number}") for number in range(100)]
    await scene.show("make")
    await scene.wait(1)
    worded = []
    monkeypatch.setattr("agaa_tui.wording.mask_secrets", lambda text: worded.append(text) or text)
    await scene.wait(60)
    assert worded == []


async def test_an_expand_that_waits_for_a_muted_request_is_announced(play):
    scene = await play(mode="auto", rules=(Rule("mute", kind="edit"),))
    await scene.show("a.py", "edit", "Accept all")
    await scene.show("Step", "expand", "Expand")
    await scene.wait(5)
    assert scene.page.pressed == [] and "folded step" in scene.told("alert")[0]
