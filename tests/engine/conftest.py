import pytest

from tests.support.waiting import until


@pytest.fixture
def engine_on(start_engine, replica):
    """`await engine_on(auto=True)` gives an engine that watches the replica."""

    async def start(**options):
        engine = await start_engine(ports=(replica.port,), **options)
        await until(lambda: engine.status().panels)
        return engine

    return start
