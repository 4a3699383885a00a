import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from agaa_tui import policy


def test_each_name_that_type_checkers_see_is_there():
    tree = ast.parse(Path(policy.__file__).read_text("utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    declared = {name.name: node.module for node in imports for name in node.names if name.asname}
    assert "judge" in declared
    for name, module in declared.items():
        assert getattr(policy, name) is getattr(import_module(module), name)


def test_what_the_first_paint_needs_loads_no_shell_reader():
    code = "import sys; from agaa_tui.policy import CHECKS, Context, describe, merge; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "agaa_tui.policy.context" in loaded
    assert "policy.shells" not in loaded
