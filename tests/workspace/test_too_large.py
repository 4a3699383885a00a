"""Auto mode asks before a file is lost that no restore point holds, whatever replaces it."""

import pytest

from agaa_tui.policy import offers
from agaa_tui.workspace.facts import examine


@pytest.fixture
def around(project):
    for name in ("a.mp4", "b.mp4"):
        project.write(name, "x" * 101)
    return lambda shell="bash": project.context(shell=shell, largest_restorable=100)


@pytest.mark.parametrize(
    ("shell", "command"),
    [
        ("bash", "curl -o {} https://a.example/a"),
        ("bash", "wget -O {} https://a.example/a"),
        ("bash", "dd if=a.md of={}"),
        ("bash", "tar cf {} src"),
        ("bash", "ln -sf a.md {}"),
        ("powershell", "iwr https://a.example/a -OutFile {}"),
        ("powershell", "New-Item {} -Force"),
        ("cmd", "move /y a.md {}"),
    ],
)
def test_a_command_that_replaces_it_asks(project, around, shell, command):
    requests = (project.request(command.format(name)) for name in ("a.mp4", "new.mp4"))
    assert [examine(each, (), around(shell)).stopped_by for each in requests] == ["no undo", None]


@pytest.mark.parametrize(("tool", "action"), [("fs/write_file", "ask"), ("fs/read_file", "auto")])
def test_a_tool_that_replaces_it_asks(project, around, tool, action):
    assert examine(project.request(tool, "mcp", arguments='{"path": "a.mp4"}'), (), around()).action == action


@pytest.mark.parametrize(("subject", "kind"), [("cp a.md {}", "command"), ("{}", "edit")])
def test_allowing_the_loss_of_one_does_not_allow_the_next(project, around, subject, kind):
    first, other = (
        project.request(subject.format(name), kind, overwrites=True) for name in ("a.mp4", "b.mp4")
    )
    ladder = offers("allow", first, (), around(), examine(first, (), around()))
    rules = ladder.offers[ladder.default].rules
    assert [examine(each, rules, around()).action for each in (first, other)] == ["auto", "ask"]
