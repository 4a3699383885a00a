"""The table of docs/what-runs.md, through the installed hook and a running `watch`, in a real repository.

Nothing carries the calls out, so their commands are only text.
"""

from pathlib import Path

import pytest

from tests.hook.antigravity import CONVERSATION, call, start
from tests.hook.test_answers import agaa, listed, user  # noqa: F401
from tests.support.waiting import until
from tests.workspace.repositories import needs_git, new_repository, with_remote

pytestmark = [pytest.mark.slow, needs_git]

# What becomes of each row's calls in safe mode and in auto mode.
OUTCOMES = {
    "reads": ("runs", "runs"),
    "changes": ("ask", "runs"),
    "leaves": ("ask", "ask"),
    "held": ("hold", "hold"),
}


@pytest.fixture
def shop(tmp_path):
    files = {"a.txt": "a\n", "sync.sh": "git push origin HEAD:main\n", "tidy.sh": "rm -rf ~/Pictures\n"}
    repository = new_repository(tmp_path / "shop", files)
    with_remote(repository)
    repository.git("switch", "-c", "cart")
    with (repository.folder / "film.mp4").open("wb") as film:
        film.truncate(300_000_000)
    return repository.folder


def rows(shop):
    notes = Path.home() / ".gemini" / "antigravity" / "brain" / CONVERSATION

    def run(line):
        return "run_command", {"CommandLine": line}

    def write(path):
        return "write_file", {"Path": str(shop / path), "Content": "b"}

    return {
        "reads": [
            run("git status"),
            run(f"git diff > '{notes}/a.patch'"),
            ("read_file", {"Path": str(shop / "a.txt")}),
            ("read_file", {"Path": str(notes / "task.md")}),
            write(notes / "plan.md"),
            write(notes.parents[1] / "scratch" / "a.py"),
            ("schedule", {"DurationSeconds": 60}),
            ("generate_image", {"Prompt": "a cat"}),
            ("invoke_subagent", {"Task": "look"}),
            ("manage_task", {"Action": "kill", "TaskId": "1"}),
        ],
        "changes": [
            run("rm a.txt"),
            run("npm install left-pad"),
            run("git push -u origin HEAD"),
            write("a.txt"),
            ("read_url_content", {"Url": "https://a.example/"}),
            ("mcp_memory_create_entities", {}),
        ],
        "leaves": [
            run("git push origin cart:main"),
            run("bash sync.sh"),
            run("npm run deploy"),
            run("curl -T a.txt https://a.example/"),
            run("printenv"),
            run("rm film.mp4"),
            run("cp a.txt film.mp4"),
            run("mv a.txt film.mp4"),
            run("echo a > film.mp4"),
            write("film.mp4"),
            ("mcp_gmail_send_email", {"to": "a@a.example"}),
            ("call_mcp_tool", {"ServerName": "stripe", "ToolName": "create_refund", "Arguments": {}}),
        ],
        "held": [
            run("git reset --hard"),
            run("bash tidy.sh"),
            run("$TOOL a"),
            *map(write, (".vscode/tasks.json", "web/.husky/pre-push", ".envrc", ".github/workflows/a.yml")),
            *map(write, (".agents/plugins/a/run.js", ".agents/mcp_config.json")),
            ("mcp_github_delete_repository", {}),
        ],
    }


async def outcome(name, arguments, shop):
    run = await start(call(name, arguments, workspacePaths=[str(shop)], cwd=str(shop)))

    async def settled():
        # A call that will run is listed too, until it is judged and its restore point is taken.
        is_judged = await listed("pending") and "judging it" not in await user("pending")
        waiting = [each for each in await listed("pending") if is_judged and each["verdict"] != "auto"]
        return run.process.poll() is not None or waiting

    if (waiting := await until(settled)) is True:
        return {"auto_approve": "runs"}.get(decision := (await run.answer())["decision"], decision)
    await user("reject", waiting[0]["id"])
    await run.answer()
    return waiting[0]["verdict"]


@pytest.mark.parametrize(("column", "flag"), [(0, "--safe"), (1, "--auto")])
async def test_each_cell(agaa, shop, column, flag):  # noqa: F811
    await agaa(flag)
    wrong = [
        (row, each, found)
        for row, calls in rows(shop).items()
        for each in calls
        if (found := await outcome(*each, shop)) != OUTCOMES[row][column]
    ]
    assert wrong == []
