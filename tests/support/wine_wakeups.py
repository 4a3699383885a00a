"""Keeps the event loops of a test from sleeping forever under Wine.

A thread wakes a loop by sending it one byte, and asyncio ignores a send that would block, since on a real
system it means that other bytes already wait. On a busy machine Wine 8 also refuses when none does.
"""

from asyncio.proactor_events import BaseProactorEventLoop

import pytest

from tests.support.machine import UNDER_WINE


@pytest.fixture(autouse=True, scope="session")
def no_lost_wakeup():
    make_pipe = BaseProactorEventLoop._make_self_pipe

    def make_blocking_pipe(loop):
        make_pipe(loop)
        loop._csock.setblocking(True)

    with pytest.MonkeyPatch.context() as patch:
        if UNDER_WINE:
            patch.setattr(BaseProactorEventLoop, "_make_self_pipe", make_blocking_pipe)
        yield
