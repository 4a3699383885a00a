"""A path is judged by where it leads and by what is there."""

import pytest

from agaa_tui.model import Rule


@pytest.fixture
def linked(project):
    for name in (
        "../.ssh/id_ed25519",
        "../.zshrc",
        "../taxes/2024.txt",
        "../store/node_modules/a/i.js",
        "a.md",
    ):
        project.write(name, "text\n")
    project.link("key.txt", "../.ssh/id_ed25519")
    project.link("notes.md", project.home / ".zshrc")
    project.link("later.md", project.home / ".bashrc")
    project.link("docs", "../taxes")
    project.link("node_modules/a", "../../store/node_modules/a")
    project.link("same.md", "a.md")
    return project


@pytest.mark.parametrize(
    ("mode", "command", "action"),
    [
        ("auto", "cat key.txt", "hold"),
        ("auto", "head *.txt", "hold"),
        ("auto", "cat docs/../.ssh/id_ed25519", "hold"),
        ("auto", "echo x >> notes.md", "hold"),
        ("auto", "echo x > later.md", "hold"),
        ("auto", "cp a.md docs/new.txt", "hold"),
        ("auto", "rm docs/2024.txt", "hold"),
        ("auto", "rm notes.md", "auto"),
        ("auto", "echo x >> same.md", "auto"),
        ("safe", "cat notes.md", "ask"),
        ("safe", "cat docs/../.zshrc", "ask"),
        ("safe", "cd docs && cat 2024.txt", "ask"),
        ("safe", "cat same.md", "auto"),
        ("safe", "cat node_modules/a/i.js", "auto"),
    ],
)
def test_a_command_is_judged_by_where_a_link_leads(linked, mode, command, action):
    verdict = linked.verdict(command, mode)
    assert verdict.action == action, verdict.reason


@pytest.mark.parametrize(
    ("mode", "fields", "name", "action"),
    [
        ("safe", {"kind": "path", "access": "read"}, "key.txt", "hold"),
        ("safe", {"kind": "path", "access": "read"}, "docs/2024.txt", "ask"),
        ("safe", {"kind": "path", "access": "read"}, "node_modules/a/i.js", "auto"),
        ("auto", {"kind": "edit"}, "notes.md", "hold"),
        ("auto", {"kind": "edit"}, "docs/new.txt", "hold"),
        ("auto", {"kind": "edit"}, "same.md", "auto"),
    ],
)
def test_so_is_a_read_or_an_edit_by_a_tool(linked, mode, fields, name, action):
    assert linked.verdict(linked.folder / name, mode, source="hook", **fields).action == action


def test_a_hold_rule_for_a_path_catches_a_link_to_it(linked):
    rules = [Rule("hold", path="a.md")]
    assert linked.verdict("echo x >> same.md", rules=rules).action == "hold"
    assert linked.verdict(linked.folder / "same.md", kind="edit", rules=rules).action == "hold"


def test_a_workspace_behind_a_link_is_still_the_workspace(project):
    project.write("a.md", "text\n")
    project.link("../shortcut", project.folder)
    for mode, command in (("safe", "cat a.md"), ("auto", "echo x > b.md")):
        assert project.verdict(command, mode, workspace=str(project.home / "shortcut")).action == "auto"


def test_a_write_is_held_if_it_replaces_the_env_file(project):
    def actions():
        edits = (
            project.verdict(project.folder / ".env", kind="edit", overwrites=each) for each in (True, False)
        )
        return [verdict.action for verdict in edits]

    assert actions() == ["auto", "auto"]
    project.write(".env", "KEY=abc\n")
    assert actions() == ["hold", "auto"]
    assert project.verdict("cp .env api").action == "auto"
    project.write("api/.env", "KEY=def\n")
    assert project.verdict("cp .env api").action == "hold"


@pytest.mark.parametrize(
    ("shell", "command", "action"),
    [
        ("bash", "rm -rf notes.md", "auto"),
        ("powershell", "Remove-Item -Recurse -Force notes.md", "auto"),
        ("bash", "rm -rf notes.md src", "hold"),
        ("bash", "rm -rf absent", "hold"),
        ("bash", "rm -rf .env", "hold"),
        ("bash", "rm -rf *.md", "hold"),
        ("bash", "rm notes.md; mv src notes.md; rm -rf notes.md", "hold"),
        ("cmd", "del /s notes.md", "hold"),
    ],
)
def test_a_recursive_flag_on_a_plain_file_is_a_plain_delete(project, shell, command, action):
    for name in ("notes.md", "src/notes.md", ".env"):
        project.write(name, "text\n")
    assert project.verdict(command, shell=shell).action == action


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("grep -r KEY .", "ask"),
        ("grep -rn KEY", "ask"),
        ("grep -r KEY api", "ask"),
        ("grep -r KEY *", "ask"),
        ("rg --hidden KEY", "ask"),
        ("diff -rN . src", "ask"),
        ("cat api/*", "ask"),
        ("cat src/*", "auto"),
        ("grep -r KEY src", "auto"),
        ("grep -rl KEY .", "auto"),
        ("grep -rn KEY . --include=*.py", "auto"),
        ("rg KEY", "auto"),
    ],
)
def test_safe_mode_asks_before_a_search_that_takes_in_a_secret_file(project, command, action):
    for name in (".env", "api/deep/.env.local", "api/a.key", "src/a.py", "src/.env.example"):
        project.write(name, "KEY=abc\n")
    verdict = project.verdict(command, "safe")
    assert verdict.action == action, verdict.reason


@pytest.mark.parametrize(
    ("shell", "command", "on_this_disk", "on_an_unknown_one"),
    [
        ("bash", "grep -r KEY .", "ask", "ask"),
        ("bash", "grep -r TODO .", "ask", "auto"),
        ("bash", "find . -type f -exec cat {} +", "ask", "ask"),
        ("powershell", "Get-ChildItem -Recurse | Get-Content", "ask", "ask"),
        ("powershell", "Get-ChildItem -Recurse | Select-String API_KEY", "ask", "ask"),
        ("powershell", "Get-ChildItem -Recurse | Select-String TODO", "ask", "auto"),
        ("powershell", "Get-ChildItem -Recurse -Filter *.py | Select-String KEY", "auto", "auto"),
        ("cmd", "findstr /s KEY *.*", "ask", "ask"),
        ("cmd", "findstr /s KEY *.py", "auto", "auto"),
    ],
)
def test_a_dump_or_a_search_for_keys_asks_where_nobody_can_look(
    project, shell, command, on_this_disk, on_an_unknown_one
):
    project.write("api/.env", "KEY=abc\n")
    assert project.verdict(command, "safe", shell=shell).action == on_this_disk
    assert project.verdict(command, "safe", shell=shell, remote="ssh").action == on_an_unknown_one


@pytest.mark.parametrize("command", ["echo x > {}/file", "rm {}/folder/a.md"])
def test_a_link_from_the_agents_scratch_files_into_the_workspace_is_no_housekeeping(project, command):
    project.write("a.md", "text\n")
    project.link("../.gemini/antigravity/scratch/file", project.folder / "a.md")
    project.link("../.gemini/antigravity/scratch/folder", project.folder)
    verdict = project.verdict(command.format("~/.gemini/antigravity/scratch"))
    assert (verdict.is_safe, verdict.may_change_files) == (False, True)
