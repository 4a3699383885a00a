"""Under any order of reports, keys, pauses, faults and lost replies, the engine keeps its four promises.

The test keeps its own account of the pause, the mode, the config and the lock, and never asks the engine.
"""

import asyncio
import contextlib
import math
import random
import sys
from collections import Counter
from unittest import mock

import pytest
from msgspec.structs import replace

from agaa_tui.api import AnswerRequest, SetMode, SetPaused
from agaa_tui.model import HAND_BACK, Answer, ClickResult, Refused
from agaa_tui.store.history import History, HistoryError
from agaa_tui.store.locks import Lock
from tests.engine.scene import playing
from tests.support.memory import SHOP, MemoryCalls
from tests.support.observing import stored
from tests.support.product import write_config

SEEDS = range(20)
COMMANDS = {"ls": "read", "make": "change", "rm -rf ~/": "held"}
ALLOWED = {"manual": (), "safe": ("read",), "auto": ("read", "change")}
LANDS = ["clicked", "clicked", "clicked", "ignored", "lost after", "crash after"]
MISSES = ["late", "stale", "lost before", "crash before"]
CONFIGS = {
    "plain": {},
    "holds make": {"rules": [{"action": "hold", "command": "make"}]},
    "broken": {"mode": 7},
}


def name_of(request):
    """Of a request or a row of history. No two requests of one source have the same subject."""
    return request.source, request.subject


class Day:
    """Each method whose name starts with `step` is something that can happen next."""

    def __init__(self, scene, chance, paths):
        self.scene, self.page, self.hook, self.chance = scene, scene.page, scene.hook, chance
        self.page.answer = self.hook.answer = self.answer_unreliably
        self.lock_file, self.rival = paths.runtime / f"{SHOP.endpoint}.lock", None
        self.paused, self.disk_is_full, self.config = False, False, "plain"
        self.lasting_mode, self.timed_mode, self.timed_until = "auto", "", -math.inf
        self.sent, self.landed, self.arrivals = Counter(), Counter(), {}
        self.confirmed, self.approved_calls, self.were_shown = set(), set(), set()
        self.seen, self.keys, self.calls, self.broken = [], [], [], []

    # What can happen

    def step_request(self):
        conversation = self.chance.choice(["c1", "c1", "c2"])
        self.page.add(self.new_command(), conversation=conversation, may_grow=self.odds(0.5))

    step_another_request = step_request

    def step_call(self):
        self.calls.append(self.hook.add(self.new_command()))

    def step_card_of_a_call(self):
        if answered := [each for each in self.calls if each not in self.hook.requests]:
            self.calls.remove(answered[-1])
            self.page.add(answered[-1].subject, conversation="c1")

    def step_answered_elsewhere(self):
        source = self.chance.choice([self.page, self.hook])
        if source.requests:
            source.withdraw(self.chance.choice(source.requests))

    def step_key(self):
        self.seen += self.scene.pending
        if choices := [each for each in self.seen[-6:] if each.request.choices]:
            pending, confirmed = self.chance.choice(choices), self.odds(0.5)
            if confirmed:
                self.confirmed.add(name_of(pending.request))
            answer = Answer((self.chance.choice(pending.request.choices),))
            self.send(AnswerRequest(pending.id, answer, confirmed))

    step_another_key = step_key

    def step_pause(self):
        self.send(SetPaused(self.odds(0.25)))

    def step_mode(self):
        mode = self.chance.choice(["manual", "safe", "auto", "auto"])
        self.send(SetMode(mode, self.chance.choice([None, 0.5, 2])))

    def step_switch(self):
        self.page.switch_to(self.chance.choice(["c1", "c2"]))

    def step_hang(self):
        self.page.set_target(state="not responding" if self.odds(0.2) else "watching")

    def step_disk(self):
        self.disk_is_full = self.odds(0.2)

    def step_config(self):
        self.config = self.chance.choice(["plain", "plain", *CONFIGS])
        write_config(**CONFIGS[self.config])

    def step_lock(self):
        """A cleaner deletes our lock file, and another instance takes the lock. Or that instance ends."""
        if self.rival:
            self.end_rival()
        elif self.odds(0.3) and sys.platform != "win32":  # Windows cannot delete a file that is open.
            self.lock_file.unlink(missing_ok=True)
            self.rival = Lock(self.lock_file)
            assert self.rival.hold()

    def end_rival(self):
        if self.rival:
            self.rival.release()
        self.rival = None

    def odds(self, share):
        return self.chance.random() < share

    def new_command(self):
        return f"{self.chance.choice(list(COMMANDS))} x{self.chance.getrandbits(40)}"

    def send(self, command):
        async def quietly():
            match command:
                case SetPaused(paused):
                    self.paused = paused
                case SetMode(mode, None):
                    self.lasting_mode, self.timed_until = mode, -math.inf
                case SetMode(mode, seconds):
                    self.timed_mode, self.timed_until = mode, asyncio.get_running_loop().time() + seconds
            with contextlib.suppress(Refused):
                await self.scene.engine.do(command)

        self.keys.append(asyncio.create_task(quietly()))

    async def answer_unreliably(self, request, answer, *, again):
        """Checks the answer as it arrives, then carries it out, or not, and says so, or not."""
        source = self.hook if request.source == "hook" else self.page
        if answer == HAND_BACK:
            self.broken += [("not handed back while paused", name_of(request))] * self.paused
            return await MemoryCalls.answer(source, request, answer, again=again)
        self.sent[name_of(request)] += 1
        self.check_answer(request, answer.choices[0].role, again)
        await asyncio.sleep(self.chance.choice([0, 0, 0.1, 2]))
        shown = [each.id for each in source.shown()]
        reply = self.chance.choice(LANDS + MISSES) if request.id in shown else "stale"
        if reply in LANDS:
            self.landed[name_of(request)] += 1
            if source is self.hook and answer.choices[0].role == "once":
                self.approved_calls.add(request.subject)
            source.requests = [replace(r, clicked=True) if r.id == request.id else r for r in source.requests]
            source.report() if reply == "ignored" or self.odds(0.3) else source.withdraw(request)
        if reply.startswith("crash"):
            raise ZeroDivisionError
        return ClickResult({"ignored": "clicked"}.get(reply, reply.split()[0]), "of chance")

    # The promises

    def effect_of(self, subject):
        effect = COMMANDS[subject.rsplit(" ", 1)[0]]
        return "held" if effect == "change" and self.config == "holds make" else effect

    def check_answer(self, request, role, again):
        name, effect = name_of(request), self.effect_of(request.subject)
        rows = [row for row in stored() if name_of(row) == name and row.by != "ide"]
        by = "key" if role == "reject" else (rows[-1].via or rows[-1].by) if rows else ""
        is_timed = asyncio.get_running_loop().time() < self.timed_until
        mode = self.timed_mode if is_timed else self.lasting_mode
        promises = {
            "recorded first": role == "reject" or (rows and rows[-1].outcome == "unconfirmed"),
            "answered once": not self.landed[name] or (again and by == "key"),
            "by the instance with the lock": request.source == "hook" or not self.rival,
            "not while paused or faulty": by == "key" or not (self.paused or self.config == "broken"),
            "by its verdict": by != "rule" or effect in ALLOWED[mode],
            "approved as a call": by != "hook" or request.subject in self.approved_calls,
            "confirmed if held": by != "key"
            or effect != "held"
            or role == "reject"
            or name in self.confirmed,
        }
        self.broken += [(promise, name) for promise, is_kept in promises.items() if not is_kept]

    def check_that_all_is_counted(self):
        pending, status = self.scene.pending, self.scene.status
        listed = {name_of(each.request) for each in pending}
        calls = [each for each in self.hook.requests if each.subject not in self.hook.handed_back]
        on_show, now = (*self.page.shown(), *calls), asyncio.get_running_loop().time()
        assert not (on_show and status.all_clear)
        # What is being judged, or on its way back to Antigravity, is not listed in its first second.
        self.arrivals = {each.id: (name_of(each), now) for each in on_show} | self.arrivals
        passing = {name for name, arrived in self.arrivals.values() if now < arrived + 1}
        shown = {name_of(each) for each in on_show}
        self.were_shown |= shown
        known = {name_of(each) for each in self.page.requests if not each.clicked} & self.were_shown
        assert shown - passing <= listed
        if self.page.shows_dots:
            waiting = {each.conversation for each in self.page.requests}
            if not passing:
                assert waiting <= {each.request.conversation for each in pending}
        else:
            assert known - passing <= listed
        assert status.waiting == len(pending) and not (pending and status.all_clear)
        assert not any(subject.startswith("rm") for subject in self.hook.handed_back)

    async def check_that_all_comes_to_rest_and_is_announced(self):
        self.end_rival()
        self.disk_is_full = False
        self.page.set_target(state="watching")
        self.send(SetPaused(True))
        await self.scene.wait(60)
        await asyncio.gather(*self.keys)
        alerts = "\n".join(self.scene.told("alert"))
        for each in self.scene.pending:
            assert each.state != "clicking"
            assert (each.id if each.request.choices else each.title) in alerts or "more. `agaa" in alerts
        assert all("answering a request (ZeroDivisionError)" in each for each in self.scene.status.failures)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
async def test_nothing_is_answered_twice_unrecorded_or_against_its_verdict_and_all_is_counted(seed, paths):
    chance, record = random.Random(seed), History.record

    def record_unless_full(history, decision):
        if day.disk_is_full:
            raise HistoryError("the disk is full")
        return record(history, decision)

    with mock.patch.object(History, "record", record_unless_full):
        async with playing(mode="auto", background=seed % 2 == 0) as scene:
            day, scene.page.shows_dots = Day(scene, chance, paths), seed % 3 > 0
            steps = [getattr(day, name) for name in dir(day) if name.startswith("step")]
            while len(day.sent) < 15:
                chance.choice(steps)()
                if chance.random() < 0.7:
                    await scene.wait(chance.choice([0, 0, 0.3, 2]))
                day.check_that_all_is_counted()
                assert day.broken == []
            await day.check_that_all_comes_to_rest_and_is_announced()
            assert Counter(name_of(row) for row in stored() if row.by != "ide") == day.sent
    assert day.broken == []
