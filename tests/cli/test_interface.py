import subprocess

import pytest

from agaa_tui.api import Options
from agaa_tui.cli.interface import run_interface
from agaa_tui.cli.options import BadConfig
from agaa_tui.config.schema import Config
from tests.support.product import run


def test_without_a_terminal_it_points_to_watch():
    assert "agaa-tui watch" in run(code=2, stdin=subprocess.DEVNULL).stderr


@pytest.mark.parametrize("mistake", [{"theme": "drak"}, {"keys": {"aprove": "x"}}])
def test_a_bad_theme_or_key_is_a_config_error(paths, mistake):
    with pytest.raises(BadConfig, match="Did you mean"):
        run_interface(paths, Config(ports=(), discover=False, **mistake), Options())
