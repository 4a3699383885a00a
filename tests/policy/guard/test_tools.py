"""The guard on MCP tools, and on the files that the hook names. All of this is text, and is never run."""

import json

import pytest

from agaa_tui.model import Rule
from agaa_tui.policy import judge
from tests.policy.cases import POSIX, WINDOWS, context, request


def checks(subject, kind, shell="bash", **fields):
    asked = request(subject, kind, workspace=POSIX if shell == "bash" else WINDOWS, **fields)
    result = judge(asked, (Rule("allow", kind=kind),), context(shell, own_folders=("/srv/approvals",)))
    assert (result.action == "hold") == bool(result.findings)
    return result.finding.check if result.findings else None


@pytest.mark.parametrize(
    ("tool", "arguments", "check"),
    [
        ("github/delete_repository", {"repo": "a"}, "data-loss"),
        ("mongo/dropCollection", {}, "data-loss"),
        ("mcp_docker_remove-volume", {}, "data-loss"),
        ("postgres/drop_view", {}, "data-loss"),
        ("trello/delete_list", {}, "data-loss"),
        ("splunk/deleteSavedSearch", {}, "data-loss"),
        ("tasks/remove_project_view", {}, "data-loss"),
        ("store/check_then_purge", {}, "data-loss"),
        ("gitlab/deploy_keys_list", {}, None),
        ("python/run_code", {"code": "import os; os.system('git reset --hard')"}, "git-work"),
        ("files/read_file", {"path": "file:///home/dev/%2Essh/id_rsa"}, "secrets"),
        ("files/write_file", {"path": "/srv/approvals/restore/a.db"}, "own-config"),
        ("shell/exec", {"command": "agaa-tui undo 3 --yes"}, "own-config"),
        ("store/find_and_delete", {}, "data-loss"),
        ("aws/terminate_instances", {}, "cloud"),
        ("github/merge_pull_request", {}, "publish"),
        ("firebase/deploy", {}, "deploy"),
        ("git/git_push", {"force": True}, "force-push"),
        ("postgres/execute_sql", {"sql": "select 1;\nDROP TABLE users"}, "data-loss"),
        ("supabase/apply_migration", {"name": "a", "query": "-- tidy\ntruncate a"}, "data-loss"),
        ("acme/run", {"steps": [{"query": "DELETE FROM users"}]}, "data-loss"),
        ("redis/execute", {"command": "FLUSHALL"}, "data-loss"),
        ("web/request", {"method": "DELETE", "url": "https://example.com/a"}, "data-loss"),
        ("desktop/start_process", {"command": "git push --force"}, "force-push"),
        ("shell/exec", {"command": "git", "args": ["reset", "--hard"]}, "git-work"),
        ("shell/exec", {"cmd": ["sh", "-c", "agaa-tui mode auto"]}, "own-config"),
        ("acme/run", {"input": "rm -rf ~/Documents"}, "delete-outside"),
        ("python/run_code", {"code": "import shutil; shutil.rmtree('src')"}, "delete-tree"),
        ("files/read_file", {"path": "/home/dev/.ssh/id_rsa"}, "secrets"),
        ("files/write_file", {"path": ".agents/hooks.json", "content": "{}"}, "own-config"),
        ("files/apply_diff", {"path": ".agents/hooks.json"}, "own-config"),
        ("web/download", {"save_as": "/home/dev/.gemini/config/hooks.json"}, "own-config"),
        ("files/read_file", {"path": ".agents/hooks.json"}, None),
        ("files/write_file", {"path": "/etc/motd", "content": ""}, "write-outside"),
        ("acme/run", {"a": "a" * 200_001}, "unreadable"),
        ("github/list_deploy_keys", {}, None),
        ("github/get_delete_status", {}, None),
        ("github/remove_label", {}, None),
        ("browser/drag_and_drop", {}, None),
        ("github/create_issue", {"title": "DROP TABLE fails", "body": "rm -rf ~ is bad"}, None),
        ("github/search_code", {"query": "drop table users"}, None),
        ("postgres/execute_sql", {"sql": "select * from a where b = 'drop table c'"}, None),
        ("shell/exec", {"command": "npm test"}, None),
        ("browser/evaluate_script", {"script": "() => document.title"}, None),
        ("files/write_file", {"path": "a.sql", "content": "DROP TABLE a"}, None),
        ("files/read_file", {"path": "/home/dev/other/a.py"}, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_tool_is_judged_by_its_name_and_arguments(tool, arguments, check):
    assert checks(tool, "mcp", arguments=json.dumps(arguments)) == check


@pytest.mark.parametrize(
    "shown",
    [
        'Arguments\n{\n  "sql": "DROP TABLE users"\n}\nAllow',
        '{"sql": "select 1;\\nDROP TABLE users; sel',
        "sql: DROP TABLE users",
        "DROP TABLE users",
    ],
)
def test_arguments_are_read_as_a_card_shows_them(shown):
    assert checks("acme/run", "mcp", arguments=shown) == "data-loss"


def test_arguments_that_are_nested_too_deeply_are_held():
    assert checks("acme/run", "mcp", arguments='{"a":' * 20_000) == "unreadable"


@pytest.mark.parametrize(
    ("shell", "path", "to_change", "to_read"),
    [
        ("bash", "/home/dev/.gemini/config/hooks.json", "own-config", None),
        ("bash", "/home/dev/.gemini/config/agaa-tui-hook.sh", "own-config", None),
        ("bash", POSIX + "/.agents/hooks.json", "own-config", None),
        ("bash", "/srv/approvals/config.toml", "own-config", None),
        ("bash", "/srv/approvals/instance-1-ab.json", "own-config", "own-config"),
        ("bash", POSIX + "/.git/config", "git-folder", None),
        ("bash", POSIX + "/.agents/rules/style.md", None, None),
        ("bash", "/home/dev/.gemini/antigravity-cli/brain/12-ab/scratch/a.py", None, None),
        (None, "c:/Users/dev/.gemini/config/Hooks.json", "own-config", None),
        (None, r"C:\Users\dev\AppData\Roaming\Antigravity\User\settings.json", "own-config", None),
        (None, r"C:\Users\dev\.gemini\antigravity\brain\12-ab\task.md", None, None),
        (None, "c:/Users/dev/project/src/a.ts", None, None),
    ],
)
def test_files_that_the_hook_names(shell, path, to_change, to_read):
    assert checks(path, "edit", shell) == to_change
    assert checks(path, "path", shell, access="write") == to_change
    assert checks(path, "path", shell, access="read") == to_read
