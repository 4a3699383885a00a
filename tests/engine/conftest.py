import contextlib

import pytest

from tests.engine.disk import Disk
from tests.engine.scene import playing


@pytest.fixture
async def play():
    """`await play(mode="auto")` gives a Scene, until the test ends."""
    async with contextlib.AsyncExitStack() as stack:
        yield lambda **options: stack.enter_async_context(playing(**options))


@pytest.fixture
def disk(monkeypatch):
    return Disk(monkeypatch)
