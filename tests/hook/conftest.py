import asyncio

import pytest

from agaa_tui import tasks
from agaa_tui.config.schema import Config
from agaa_tui.hook import source as hook_source
from agaa_tui.model import HAND_BACK, Answer
from tests.support.waiting import until


class Instance:
    """A running HookSource whose requests wait until the test answers them."""

    def __init__(self, paths, config, ask_all):
        self.endpoints, self.fault, self.targets, self.activities = (), "", {}, []
        self.state, self.withdrawals = None, []
        self.source = hook_source.HookSource(paths, config, ask_all=ask_all)
        self.task = asyncio.create_task(self.source.run(self))

    def endpoints_changed(self, endpoints):
        self.endpoints = endpoints

    def target_changed(self, target, requests):
        self.targets[target.id] = (target, requests)
        self.activities.append(target.activity)

    def target_gone(self, target_id):
        del self.targets[target_id]

    def hook_changed(self, state):
        self.state = state

    def withdrawn(self, request, why):
        assert request in self.requests
        self.withdrawals.append((request.subject, why))

    def warning(self, message):
        self.fault = message

    @property
    def requests(self):
        return [request for _, requests in self.targets.values() for request in requests]

    async def next_request(self):
        return (await until(lambda: self.requests))[0]

    async def hand_back(self, request):
        return (await self.source.answer(request, HAND_BACK, again=False)).state

    async def answer(self, request, role, note=""):
        return (await self.source.answer(request, Answer((request.choice(role),), note), again=False)).state


@pytest.fixture
async def start_instance(paths, monkeypatch):
    monkeypatch.setattr(hook_source, "CHECK_INTERVAL", 0.05)
    started = []

    async def start(config=None, ask_all=False):
        started.append(Instance(paths, config or Config(), ask_all))
        await started[-1].source.settled()
        return started[-1]

    yield start
    assert not [each for each in started if each.task.done() and not each.task.cancelled()]
    await tasks.stop(*(each.task for each in started))
