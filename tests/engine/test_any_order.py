"""Under any order of reports, keys, pauses, faults and lost replies, the engine keeps its four promises."""

import asyncio
import contextlib
import random
from collections import Counter
from unittest import mock

import pytest
from msgspec.structs import replace

from agaa_tui.api import AnswerRequest, SetMode, SetPaused
from agaa_tui.model import Answer, ClickResult, Refused
from agaa_tui.store.history import History, HistoryError
from tests.engine.scene import playing
from tests.support.memory import MemorySource
from tests.support.observing import stored

COMMANDS = {"ls": "read", "make": "change", "rm -rf ~/": "held"}
REPLIES = ["clicked"] * 4 + [
    "ignored",
    "late",
    "stale",
    "lost before",
    "lost after",
    "crash before",
    "crash after",
]


class UnreliablePage(MemorySource):
    """Checks each answer as it arrives, then carries it out, or not, and says so, or not."""

    def __init__(self, chance):
        super().__init__()
        self.chance, self.scene = chance, None
        self.landed, self.sent, self.broken = Counter(), Counter(), []
        self.confirmed = set()

    async def answer(self, request, answer, *, again):
        self.sent[request.subject] += 1
        self._check(request, answer, again)
        await asyncio.sleep(self.chance.choice([0, 0, 0.1, 2]))
        reply = self.chance.choice(REPLIES) if request.id in [each.id for each in self.requests] else "stale"
        if reply in ("clicked", "ignored", "lost after", "crash after"):
            self.landed[request.subject] += 1
            self.requests = [replace(r, clicked=True) if r.id == request.id else r for r in self.requests]
            self.report() if reply == "ignored" or self.chance.random() < 0.3 else self.withdraw(request)
        if reply.startswith("crash"):
            raise ZeroDivisionError
        return ClickResult({"ignored": "clicked"}.get(reply, reply.split()[0]), "of chance")

    def _check(self, request, answer, again):
        subject, status = request.subject, self.scene.status
        rows = [row for row in stored() if row.subject == subject and row.by != "ide"]
        effect = COMMANDS[subject.rsplit(" ", 1)[0]]
        is_by_rule = bool(rows) and rows[-1].by == "rule"
        allowed = {"auto": ("read", "change"), "safe": ("read",)}.get(status.mode, ())
        promises = {
            "recorded first": len(rows) == self.sent[subject] and rows[-1].outcome == "unconfirmed",
            "answered once": not self.landed[subject] or (again and not is_by_rule),
            "by its verdict": not is_by_rule
            or (effect in allowed and not status.paused and not status.stopped),
            "confirmed if held": effect != "held"
            or answer.choices[0].role == "reject"
            or subject in self.confirmed,
        }
        self.broken += [(name, subject) for name, is_kept in promises.items() if not is_kept]


class Day:
    """Each method whose name starts with `step` is something that can happen next."""

    def __init__(self, scene, chance):
        self.scene, self.page, self.chance = scene, scene.page, chance
        self.seen, self.keys, self.disk_is_full = [], [], False

    def step_request(self):
        subject = f"{self.chance.choice(list(COMMANDS))} x{self.chance.getrandbits(40)}"
        self.page.add(subject, conversation=self.chance.choice(["c1", "c1", "c2"]), may_grow=self.flip())

    step_another_request = step_request

    def step_answered_in_the_ide(self):
        if self.page.requests:
            self.page.withdraw(self.chance.choice(self.page.requests))

    def step_key(self):
        self.seen += self.scene.pending
        if choices := [each for each in self.seen[-6:] if each.request.choices]:
            pending, confirmed = self.chance.choice(choices), self.flip()
            if confirmed:
                self.page.confirmed.add(pending.request.subject)
            self.send(
                AnswerRequest(pending.id, Answer((self.chance.choice(pending.request.choices),)), confirmed)
            )

    def step_pause(self):
        self.send(SetPaused(self.chance.random() < 0.3))

    def step_mode(self):
        self.send(
            SetMode(self.chance.choice(["manual", "safe", "auto", "auto"]), self.chance.choice([None, 2]))
        )

    def step_switch(self):
        self.page.switch_to(self.chance.choice(["c1", "c2"]))

    def step_hang(self):
        self.page.set_target(state="not responding" if self.chance.random() < 0.3 else "watching")

    def step_disk(self):
        self.disk_is_full = self.chance.random() < 0.3

    def flip(self):
        return self.chance.random() < 0.5

    def send(self, command):
        async def quietly():
            with contextlib.suppress(Refused):
                await self.scene.engine.do(command)

        self.keys.append(asyncio.create_task(quietly()))

    def check_that_all_is_counted(self):
        listed = {each.request.subject for each in self.scene.pending}
        conversations = {each.request.conversation for each in self.scene.pending}
        for request in self.page.requests:
            is_shown = request.conversation == self.page.targets["shop"].conversation
            assert request.subject in listed if is_shown else request.conversation in conversations
        assert self.scene.status.waiting == len(self.scene.pending)
        assert not (self.page.requests and self.scene.status.all_clear)


@pytest.mark.parametrize("seed", range(25))
async def test_nothing_is_answered_twice_unrecorded_or_against_its_verdict_and_all_is_counted(seed):
    chance, record = random.Random(seed), History.record
    page = UnreliablePage(chance)

    def record_unless_full(history, decision):
        if day.disk_is_full:
            raise HistoryError("the disk is full")
        return record(history, decision)

    with mock.patch.object(History, "record", record_unless_full):
        async with playing(page, mode="auto", background=seed % 2 == 0) as scene:
            page.scene, day = scene, Day(scene, chance)
            steps = [getattr(day, name) for name in dir(day) if name.startswith("step")]
            while len(page.sent) < 15:
                chance.choice(steps)()
                if chance.random() < 0.7:
                    await scene.wait(chance.choice([0, 0, 0.3, 2]))
                day.check_that_all_is_counted()
                assert page.broken == []
            day.disk_is_full = False
            page.set_target(state="watching")
            await scene.do(SetPaused(True))
            await scene.wait(60)
            await asyncio.gather(*day.keys)
            assert "clicking" not in [each.state for each in scene.pending]
            assert all("answering a request (ZeroDivisionError)" in each for each in scene.status.failures)
    assert page.broken == []
