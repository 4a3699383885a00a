import errno
import json

import click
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


def test_two_modes_are_refused():
    assert "choose one" in check("ls", "--safe", "--auto", code=2)


def test_each_verdict_is_explained():
    assert check("wipe-all", code=1) == "ask: the guard found nothing, but no rule covers it\n"
    assert "--safe would run it" in check("ls", code=1)
    assert check("ls -l", "--allow-command", "ls", code=0).startswith("auto: allow ls …")
    assert check("ls", "--auto", "--mute", "run", code=1).startswith("muted:")
    held = check("ls && git reset --hard", "--auto", code=1)
    assert held.startswith("hold:")
    assert "guard: git-work\n  part:  git reset --hard\n" in held


def test_every_finding_is_shown():
    arguments = ("git reset --hard && rm -rf ../old-api", "--shell", "bash")
    assert "part:  git reset --hard\n  guard: delete-outside\n  part:  rm" in check(*arguments, code=1)
    answer = json.loads(check(*arguments, "--json", code=1))
    assert {finding["check"] for finding in answer["findings"]} >= {"git-work", "delete-outside"}


def test_safe_mode_comes_from_a_flag_or_the_config():
    assert json.loads(check("git status", "--safe", "--json", code=0))["rules"] == ["safe mode"]
    assert "safe mode asks because" in check("npm test", "--safe", "--outside-sandbox", code=1)
    product.write_config(safe=True)
    check("git status && npm test", "--allow-command", "npm test", code=0)


def test_a_rule_that_cannot_match_is_a_warning():
    assert "starts with a prompt sign" in check("ls", "--auto", "--allow-command", "$ git push", code=0)


def test_a_batch_takes_the_shell_in_any_case():
    assert (
        batch(b'{"command": "echo \'a & git reset --hard\'", "shell": " Bash"}', "--auto")[0]["verdict"]
        == "auto"
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_batch_in_utf16_is_read(encoding):
    answers = batch(('{"command": "ls"}\r\n' * 2).encode(encoding), "--auto")
    assert [(each["verdict"], each["command"]) for each in answers] == [("auto", "ls")] * 2


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL])
def test_a_closed_pipe_ends_quietly(monkeypatch, code):
    def echo(text):
        raise OSError(code, "closed")

    monkeypatch.setattr(click, "echo", echo)
    assert check("--batch", "--auto", stdin=b'{"command": "ls"}\n', code=1) == ""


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
    assert "agaa_tui.policy.case" in imported
    assert "textual" not in imported


def test_the_fields_of_a_batch_may_be_in_any_letter_case():
    lines = b'{"Command": "rd /s /q src", "Shell": "cmd"}\n{"command": "ls", "COMMAND": "rm a"}\n'
    in_cmd, twice = batch(lines, "--auto")
    assert in_cmd["check"] == "delete-tree" and "twice" in twice["reason"]
