import logging
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from agaa_tui.store.paths import Paths

pytest_plugins = [
    "tests.support.browser",
    "tests.support.disks",
    "tests.support.extension_host",
    "tests.support.pages",
    "tests.support.ports",
    "tests.support.product",
    "tests.support.selection",
    "tests.support.wine_wakeups",
    "tests.support.harness",  # After the product, which it imports.
]
pytest.register_assert_rewrite("tests.ui.stage")


@pytest.fixture(autouse=True)
def scratch_home(monkeypatch):
    """Every test has a home of its own, whose config probes no port and raises no notification."""
    from tests.support.product import write_config  # Not before pytest has rewritten its asserts.

    # Outside tmp_path, which tests expect to find empty, and short enough for a browser's socket.
    home = Path(tempfile.mkdtemp(prefix="agaa-")).resolve()
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    folders = {
        "HOME": home,
        "USERPROFILE": home,
        "APPDATA": home / "AppData" / "Roaming",
        "AGAA_HOME": home / "agaa",
        "AGAA_RUNTIME_DIR": home / "run",
    }
    for name, folder in folders.items():
        monkeypatch.setenv(name, str(folder))
    write_config()
    handlers = list(logging.root.handlers)
    yield home
    logging.root.handlers[:] = handlers  # A log that the test started would create the home again.
    shutil.rmtree(home, ignore_errors=True)


@pytest.fixture
def paths():
    return Paths.for_user()
