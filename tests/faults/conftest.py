import pytest

from tests.faults.relay import Relay


@pytest.fixture(autouse=True)
def no_traceback_in_the_log(paths):
    yield
    assert not paths.log.exists() or "Traceback" not in paths.log.read_text(encoding="utf-8")


@pytest.fixture
async def relay(browser):
    async with Relay(browser.port) as started:
        yield started
