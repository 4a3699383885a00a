import json
import os
import subprocess

import pytest

from agaa_tui.programs import find_program, start_options
from tests.support.machine import UNDER_WINE, python_program

PRINTS_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:]))"
WITH_PERCENT = pytest.param(
    "100% %PATH%", marks=pytest.mark.skipif(UNDER_WINE, reason="Wine's cmd expands variables twice")
)


def test_a_name_is_found_on_path_and_never_in_the_current_folder(tmp_path, monkeypatch):
    planted = python_program(tmp_path / "project" / "push", "")
    monkeypatch.chdir(planted.parent)
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", str(tmp_path / "tools")]))
    assert find_program("push") is None
    own = python_program(tmp_path / "tools" / "push", "")
    assert find_program("push") == find_program(own.name) == own
    assert find_program(os.path.join(".", "push")) == planted


@pytest.mark.parametrize("word", ["a&b", "two words", "", WITH_PERCENT, "a^b|c>d", "(x)!y!", "déjà 反"])
def test_an_argument_stays_text(tmp_path, word):
    program = python_program(tmp_path / "R&D (x86)" / "show", PRINTS_ARGUMENTS)
    printed = subprocess.check_output(**start_options([program, word, "last"]), cwd=tmp_path)
    assert json.loads(printed) == [word, "last"]
