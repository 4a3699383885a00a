import json
import sys

import pytest

from agaa_tui.engine import attention
from agaa_tui.engine.attention import Attention, Need
from tests.support.observing import listed
from tests.support.product import write_config
from tests.support.waiting import until


class Scene:
    def __init__(self, burst):
        self.needs, self.alerts, self.looks = {}, [], 0
        self.attention = Attention(self._look, lambda: burst, lambda event: self.alerts.append(event.message))

    def _look(self):
        self.looks += 1
        return self.needs.values()

    async def change(self, *needs, gone=""):
        self.needs.pop(gone, None)
        self.needs.update((need.key, need) for need in needs)
        looks = self.looks
        self.attention.poke()
        await until(lambda: self.looks > looks)


def need(name, sort="ask", **fields):
    return Need(name, sort, name, **fields)


@pytest.fixture(autouse=True)
def quick_gathering(monkeypatch):
    monkeypatch.setattr(attention, "GATHERING", 0.01)


async def test_a_burst_is_one_alert_but_a_lost_ide_does_not_wait():
    scene = Scene(burst=1000)
    await scene.change(need("a"), need("b"))
    await scene.change(need("c"), need("d", "hold"))
    assert scene.alerts == ["a (and 1 more)"]
    await scene.change(need("lost", "lost", urgent=True))
    assert scene.alerts[1:] == ["lost (and 1 more)"]
    scene.attention.stop()


async def test_what_arrived_in_a_burst_is_not_forgotten():
    scene = Scene(burst=1)
    await scene.change(need("a"))
    await scene.change(need("b"), gone="a")
    await until(lambda: scene.alerts == ["a", "b"])


async def test_a_standing_need_is_announced_once():
    scene = Scene(burst=0)
    await scene.change(need("a"))
    await scene.change()
    await scene.change(need("b"))
    assert scene.alerts == ["a", "b"]


async def test_the_hook_gets_the_masked_event_and_a_hung_one_delays_no_click(engine_on, replica, tmp_path):
    heard = tmp_path / "heard"
    hook = "import sys, time, pathlib; pathlib.Path(sys.argv[1]).write_text(sys.stdin.read()); time.sleep(3)"
    write_config(notify={"command": [sys.executable, "-c", hook, str(heard)]})
    engine = await engine_on(auto=True)
    await replica.show("run", "git push --force https://me:hunter2@example.com/x.git")
    await listed(engine, verdict="hold")
    event = json.loads(await until(lambda: heard.exists() and heard.read_text()))
    assert (event["event"], event["kind"], event["verdict"], event["waiting"]) == (
        "alert",
        "command",
        "hold",
        1,
    )
    assert "hunter2" not in heard.read_text()
    await replica.call("add", {"shape": "run", "subject": "ls"})
    assert [answer["subject"] for answer in await replica.answered()] == ["ls"]
