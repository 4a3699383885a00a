"""The options --no-browser and --quick, which choose tests by their fixtures and markers."""

import pytest

from tests.support import browser

# For each test, these start other processes or draw the whole interface.
SLOW_FIXTURES = {"watch", "start_host", "open_app"}


def pytest_addoption(parser):
    parser.addoption("--no-browser", action="store_true", help="Leave out the tests that need a browser.")
    parser.addoption("--quick", action="store_true", help="The same, and leave out the slow tests too.")


def pytest_configure(config):
    config.addinivalue_line("markers", "browser: starts a browser without the fixture `chromium`")
    config.option.no_browser |= config.option.quick


def _is_left_out(item, option):
    fixtures, markers = set(item.fixturenames), {marker.name for marker in item.iter_markers()}
    needs_browser = "chromium" in fixtures or "browser" in markers
    is_slow = fixtures & SLOW_FIXTURES or "slow" in markers
    return (option.no_browser and needs_browser) or (option.quick and is_slow)


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if _is_left_out(item, config.option)])
    items[:] = [item for item in items if not _is_left_out(item, config.option)]


@pytest.fixture(autouse=True, scope="session")
def no_unannounced_browser(pytestconfig):
    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.option.no_browser:
            patch.setattr(browser, "browser_program", lambda: pytest.skip("it starts a browser of its own"))
        yield
