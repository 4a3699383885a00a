import os
import subprocess
import sys

import pytest

from agaa_tui import __version__
from agaa_tui.cli.main import COMMANDS, RARELY_NEEDED
from tests.support.product import run


@pytest.fixture
def on_path(machine):
    machine.script("agaa-tui", f'exec "{sys.executable}" -m agaa_tui "$@"')


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.slow
@pytest.mark.parametrize(("words", "expected"), [("doc", "doctor"), ("setup --un", "--undo")])
def test_bash_completes_commands_and_flags(on_path, words, expected):
    script = f"""eval "$(agaa-tui completion bash)"
        COMP_WORDS=(agaa-tui {words}); COMP_CWORD={len(words.split())}
        _agaa_tui_completion agaa-tui; echo "${{COMPREPLY[@]}}" """
    assert output("bash", "-c", script) == [expected]


@pytest.mark.powershell
def test_powershell_completes_commands_and_flags(on_path):
    script = """agaa-tui completion powershell | Out-String | Invoke-Expression
        foreach ($line in 'agaa-tui doc', 'agaa-tui setup --un', 'agaa-tui completion ') {
            (TabExpansion2 $line $line.Length).CompletionMatches[0].CompletionText
        }"""
    assert output(os.environ["AGAA_PWSH"], "-NoProfile", "-Command", script) == ["doctor", "--undo", "bash"]


def test_the_shell_is_the_users_unless_named(machine, monkeypatch):
    monkeypatch.setenv("SHELL", "/usr/bin/zsh")
    assert machine.run("completion").startswith("#compdef agaa-tui")
    monkeypatch.setenv("SHELL", "/bin/tcsh")
    assert "name your shell" in machine.run("completion", code=2)


def test_version_and_help():
    assert __version__ in run("--version").stdout
    listed = run("--help").stdout
    assert all(f"\n  {name} " in listed for name in COMMANDS if name not in RARELY_NEEDED)
    assert "Examples:" in listed
    assert "...\n" not in listed.partition("Commands:")[2]


def test_a_mistyped_command_gets_a_suggestion(machine):
    assert "Did you mean 'history'?" in machine.run("histroy", code=2)
    assert "Did you mean" not in machine.run("xyzzy", code=2)
