import json

import pytest
from click.testing import CliRunner

from agaa_tui.cli.main import cli
from tests.support import product


def check(*arguments, code, stdin=None):
    result = CliRunner().invoke(cli, ["check", *arguments], input=stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def batch(stdin, *arguments):
    return [json.loads(line) for line in check("--batch", *arguments, code=0, stdin=stdin).splitlines()]


def test_each_verdict_is_explained():
    assert check("ls", code=1) == "ask: harmless, but no rule covers it\n"
    assert check("ls -l", "--allow-command", "ls", code=0).startswith('auto: allow command "ls"')
    assert check("ls", "--auto", "--mute", "run", code=1).startswith("muted:")
    held = check("ls && git reset --hard", "--auto", code=1)
    assert held.startswith("hold:")
    assert "guard: git-work\n  part:  git reset --hard\n" in held


def test_json():
    answer = json.loads(check("ls; git reset --hard", "--shell", "bash", "--json", code=1))
    assert (answer["verdict"], answer["check"], answer["span"]) == ("hold", "git-work", [4, 20])


def test_the_config_gives_rules_the_shell_and_disabled_checks():
    rules = [{"action": "hold", "command": "npm install"}]
    product.write_config(auto=True, shell="cmd", rules=rules, guard={"disable": ["publish"]})
    check("npm publish", code=0)
    check("npm install", code=1)
    check("echo 'a & git reset --hard & echo b'", code=1)
    check("echo 'a & git reset --hard & echo b'", "--shell", "bash", code=0)


def test_a_windows_workspace_works_on_any_system():
    arguments = (r"Remove-Item D:\shop\a.txt", "--auto", "--shell", "PowerShell", "--workspace")
    check(*arguments, r"D:\shop", code=0)
    check(*arguments, r"D:\other", code=1)


def test_a_relative_workspace_is_below_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    product.write_config(rules=[{"action": "allow", "kind": "command", "workspace": str(tmp_path)}])
    check("ls", "--workspace", ".", code=0)
    check("ls", code=1)


def test_control_characters_never_reach_the_terminal():
    for flags in ((), ("--json",)):
        assert "\x1b" not in check("echo \x1b[2J", *flags, code=1)


@pytest.mark.parametrize("arguments", [(), ("ls", "--batch"), ("ls", "--shell", "fish"), ("git", "status")])
def test_wrong_usage(arguments):
    assert "Error" in check(*arguments, code=2)


def test_a_bad_config_is_named():
    product.write_config(guard={"disable": ["publsh"]})
    assert "publish" in check("ls", code=2)


def test_a_batch_may_have_a_bom_crlf_and_more_fields():
    lines = [
        {"command": "rm /srv/a/b", "shell": "bash", "expect": "auto"},
        {"command": "rm /srv/a/b", "shell": "bash", "workspace": "/srv/c"},
        {"command": "rd /s /q C:\\", "shell": "cmd"},
    ]
    stdin = "\r\n".join(map(json.dumps, lines)).encode("utf-8-sig")
    assert [each["verdict"] for each in batch(stdin, "--auto", "--workspace", "/srv/a")] == [
        "auto",
        "hold",
        "hold",
    ]


@pytest.mark.parametrize(
    "line",
    [
        b"",
        b"ls",
        b"[]",
        b"{}",
        b'{"command": 1}',
        b'{"command": "ls", "shell": "x"}',
        b"\xff",
        b"x" * 2_500_000,
    ],
    ids=lambda line: ascii(line[:20]),
)
def test_a_bad_line_is_held_and_the_next_is_answered(line):
    bad, good = batch(line + b'\n{"command": "ls"}\n', "--auto")
    assert (bad["verdict"], good["verdict"]) == ("hold", "auto")
    assert bad["reason"].startswith("this line cannot be read: ")


def test_the_interface_is_not_imported(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = product.run("check", "ls", "--auto").stderr
    assert "agaa_tui.policy.judge" in imported
    assert "textual" not in imported
