"""The guard on commands, beyond the cases in programs/. They are text, and are never run."""

import pytest
from msgspec.structs import replace

from agaa_tui.model import Choice, Request, Rule
from agaa_tui.policy import judge
from agaa_tui.policy.context import Context

POSIX = Context(platform="linux", home="/home/dev", own_folders=("/srv/approvals",))
WINDOWS = Context(platform="win32", home=r"C:\Users\dev")


def verdict(command, shell="bash", disabled=(), workspace=None):
    context, usual = (POSIX, "/home/dev/project") if shell == "bash" else (WINDOWS, r"C:\Users\dev\project")
    request = Request(
        kind="command",
        label="Run",
        subject=command,
        workspace=usual if workspace is None else workspace,
        choices=(Choice("Run", "once"),),
    )
    context = replace(context, shell=shell, disabled=frozenset(disabled))
    return judge(request, (Rule("allow", kind="command"),), context)


def test_switching_off_one_check_leaves_the_others():
    assert verdict("rm ../a.txt", disabled={"delete-outside"}).action == "auto"
    assert verdict("rm -r ../a", disabled={"delete-outside"}).finding.check == "delete-tree"


def test_one_target_gets_one_finding():
    assert [finding.check for finding in verdict("rm -rf ~").findings] == ["delete-outside"]
    assert [finding.check for finding in verdict("rm -rf ~ src").findings] == [
        "delete-outside",
        "delete-tree",
    ]


def test_the_finding_marks_the_part_and_names_the_target():
    command = "npm test && rm -rf ~/Documents && echo done"
    finding = verdict(command).finding
    assert command[slice(*finding.span)] == "rm -rf ~/Documents"
    assert finding.reason == "deletes ~/Documents, which is outside the workspace"


@pytest.mark.parametrize(
    ("path", "shown"),
    [("~/notes", "~/notes"), ("/srv/notes", "/srv/notes"), ("notes", "notes (from /opt/app)")],
)
def test_the_folder_is_named_only_where_the_path_depends_on_it(path, shown):
    reason = verdict(f"cd /opt/app && rm -rf {path}").finding.reason
    assert reason == f"deletes {shown}, which is outside the workspace"


@pytest.mark.parametrize(
    ("workspace", "command", "action"),
    [
        ("", "rm -rf dist a.log", "auto"),
        ("", "rm ../a.txt", "hold"),
        ("", "rm /home/dev/project/a.txt", "hold"),
        ("/tmp/project", "rm -rf src", "hold"),
        ("/tmp/project", "rm -rf ../other", "hold"),
        ("/tmp/a/project", "rm -rf /tmp/a", "hold"),
        ("/home/dev", "echo x >> .bashrc", "hold"),
        ("/home/dev", "cat .ssh/id_rsa", "hold"),
        ("/home/dev/build/project", "rm -rf src", "hold"),
        ("/home/dev/dotfiles", "echo x >> .bashrc", "auto"),
        ("/home/dev/.dotfiles", "echo x >> .bashrc", "auto"),
        ("/home/dev/agaa-tui", "rm -rf dist", "auto"),
        ("/", "rm /etc/hosts", "hold"),
    ],
)
def test_the_workspace_decides(workspace, command, action):
    assert verdict(command, workspace=workspace).action == action


@pytest.mark.parametrize(
    "command",
    [
        "find " + "dist " * 1000 + "-o " * 1000 + "-delete",
        'python -c "' + "open('a'); " * 61 + '"',
    ],
    ids=["find", "inline"],
)
def test_more_than_can_be_weighed_is_held(command):
    assert verdict(command).action == "hold"
