"""What each kind of input to the hook is taken for."""

import json
import os
import sys

import pytest

from agaa_tui.hook.client import LARGEST_CALL
from agaa_tui.hook.messages import read_message
from agaa_tui.ide.calls.requests import LONGEST_TEXT
from agaa_tui.policy import Context, judge
from tests.hook.antigravity import CONVERSATION, SHOP, call, command, encoded, hooks_file, stop

CART = f"{SHOP}/cart.js"
EDIT = {"kind": "edit", "label": "Accept", "subject": CART}
CHANGE = f"--- {CART}\n+++ {CART}\n@@ -1 +1 @@\n-a\n+b"
CHUNK = {"TargetContent": "a", "ReplacementContent": "b"}
READ = {"kind": "path", "label": "Allow", "subject": CART, "access": "read"}
TOOL = {"kind": "mcp", "subject": "github/create_issue", "arguments": '{"title": "é"}'}
WINDOWS = {"workspacePaths": ["C:/Users/dev/shop"], "cwd": "C:\\Users\\dev\\shop"}


def read(payload):
    return read_message(encoded(payload))


def verdict_on(request):
    return judge(request, (), Context(mode="auto"))


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        (
            call("run_command", {"CommandLine": "make", "Cwd": "/srv", "toolSummary": "Build"}, cwd=SHOP),
            {"kind": "command", "label": "Run", "subject": "make", "folder": "/srv", "summary": "Build"},
        ),
        (command("make", cwd=f"{SHOP}/web"), {"folder": f"{SHOP}/web", "workspace": SHOP}),
        (call("run_command", {"CommandLine": "make", "Cwd": "../x"}), {"folder": "/home/dev/x"}),
        (command("make", cwd="", workspacePaths=[]), {"kind": "command", "folder": "", "workspace": ""}),
        (command("make", workspacePaths=[]), {"workspace": SHOP, "window": "shop"}),
        (call("run_command", {"CommandLine": "make", "Cwd": SHOP}, workspacePaths=[]), {"workspace": SHOP}),
        (command("make", cwd="/home/dev/", workspacePaths=[]), {"workspace": ""}),
        (command("make", cwd="C:\\Users\\dev", workspacePaths=[]), {"workspace": ""}),
        (command("make", cwd=f"{SHOP}/../../..", workspacePaths=[]), {"workspace": ""}),
        (
            command("make", cwd="/b/c", workspacePaths=["/a", "file:///b"]),
            {"workspace": "/b", "other_folders": ("/a",)},
        ),
        (call("run_command", {"commandline": "ls", "bypasssandbox": True}), {"outside_sandbox": True}),
        (call("write_to_file", {"targetfile": CART}), EDIT | {"doubt": "", "overwrites": True}),
        (call("write_to_file", {"TargetFile": CART, "append": True}), {"overwrites": False}),
        (call("write_file", {"Path": CART, "Append": True}), {"overwrites": True}),
        (call("write_file", {"Path": CART, "TargetFile": CART}), {"doubt": ""}),
        (command("echo \ud800"), {"kind": "command", "subject": "echo ?"}),
        (b"\xef\xbb\xbf" + encoded(command("make")) + b"\r\n", {"subject": "make"}),
        (
            call("run_command", {"CommandLine": "npm i", "BypassSandbox": True}),
            {"kind": "permission", "outside_sandbox": True, "subject": "npm i", "label": "Run"},
        ),
        (call("run_command", {"CommandLine": "npm i", "BypassSandbox": False}), {"kind": "command"}),
        (call("write_to_file", {"TargetFile": CART, "CodeContent": "b"}), EDIT),
        (
            call("write_file", {"Path": "cart.js", "Content": "b\n"}),
            EDIT | {"diff": f"--- {CART}\n+++ {CART}\n@@ -0,0 +1 @@\n+b"},
        ),
        (call("replace_file_content", {"TargetFile": CART} | CHUNK), EDIT | {"diff": CHANGE}),
        (
            call("multi_replace_file_content", {"TargetFile": CART, "ReplacementChunks": [CHUNK, CHUNK]}),
            EDIT | {"diff": CHANGE + "\n@@ -1 +1 @@\n-a\n+b"},
        ),
        (call("edit_file", {"Path": CART, "Target": "a", "Replacement": "b"}), EDIT | {"diff": CHANGE}),
        (call("edit_file", {"Path": "../x.js"}, **WINDOWS), {"subject": "C:\\Users\\dev\\x.js"}),
        (call("write_file", {"Path": "a\nb"}), {"doubt": "its path contains a line break"}),
        (call("view_file", {"AbsolutePath": CART}), READ),
        (call("read_file", {"Path": CART}), READ),
        (call("read_url_content", {"Url": "https://example.com/a"}), {"kind": "url", "access": "read"}),
        (
            call(
                "call_mcp_tool",
                {"ServerName": "github", "ToolName": "create_issue", "Arguments": {"title": "é"}},
            ),
            TOOL,
        ),
        (call("mcp_github_create_issue", {"title": "é", "toolSummary": "File it"}), TOOL),
        (call("run_workflow", {"Script": "go()"}), {"kind": "command", "subject": "go()", "is_python": True}),
        (call("run_workflow", {"ScriptPath": "a b.py"}), {"subject": f'python "{SHOP}/a b.py"'}),
        (call("sed_file", {"target_file": CART, "expressions": ["1d"]}), EDIT | {"causes": ('sed -e "1d"',)}),
        (call("notebook_edit", {"NotebookPath": CART, "Action": "add"}), EDIT),
        (call("read_resource", {"ServerName": "db", "Uri": "x"}), {"subject": "db/read_resource"}),
        (call("browser_scroll", {}), {"kind": "mcp", "unrecognised": "", "housekeeping": False}),
        (call("manage_task", {"Action": "kill"}), {"housekeeping": True}),
        (call("send_command_input", {"CommandId": "1", "Terminate": True}), {"housekeeping": True}),
        (call("send_command_input", {"input": "y", "Terminate": True}), {"subject": "y", "is_typed": True}),
        (
            call("manage_task", {"Action": "send_input", "Input": "y"}),
            {"kind": "permission", "subject": "y", "causes": ("y",)},
        ),
        (
            call("shell", {"CommandLine": "make"}),
            {"kind": "mcp", "subject": "shell", "unrecognised": "agaa-tui does not know the tool shell"},
        ),
    ],
)
def test_a_call_becomes_a_request(payload, expected):
    request = read(payload).request
    assert {field: getattr(request, field) for field in expected} == expected


def test_a_call_cannot_make_a_folder_of_the_system_or_a_link_to_the_home_its_workspace(scratch_home):
    folders = [os.environ.get("SYSTEMROOT", "/etc"), scratch_home / ".config", scratch_home.parent, "~"]
    if sys.platform != "win32":
        folders.append(scratch_home / "link")
        folders[-1].symlink_to(scratch_home)
    for folder in folders:
        payload = call("run_command", {"CommandLine": "make", "Cwd": str(folder)}, workspacePaths=[])
        assert read(payload).request.workspace == "", folder


def test_the_users_list_of_servers_tells_where_a_servers_name_ends():
    hooks_file().parent.mkdir(parents=True)
    servers = {"mcpServers": {"my": {}, "my-db": {}}}
    hooks_file().with_name("mcp_config.json").write_text(json.dumps(servers))
    assert read(call("mcp_my_db_drop_table", {})).request.subject == "my-db/drop_table"


STRANGE = {
    "a name twice": call("run_command", {"CommandLine": "ls", "commandline": "rm -rf ~"}),
    "the same name twice": encoded(command("ls")).replace(b'"ls"', b'"rm -rf ~", "CommandLine": "ls"'),
    "a name twice in a chunk": call(
        "multi_replace_file_content",
        {"TargetFile": CART, "ReplacementChunks": [CHUNK | {"targetcontent": ""}]},
    ),
    "two actions": call("manage_task", {"action": "send_input", "Action": "status", "Input": "y"}),
    "a second subject": call("write_file", {"Path": "~/.bashrc", "TargetFile": CART}),
    "a second subject to read": call("view_file", {"AbsolutePath": CART, "path": "/etc/shadow"}),
    "another tool's name": call("write_file", {"TargetFile": CART}),
    "two scripts": call("run_workflow", {"Script": "go()", "ScriptPath": "/a.py"}),
    "no script": call("run_workflow", {}),
    "no command": call("run_command", {"Cwd": SHOP}),
    "not json": b"\xff\x00{",
    "list": b"[]",
    "deep": b"[" * 100_000,
    "no call": {"conversationId": 7, "workspacePaths": "x"},
    "arguments as a list": call("run_command", ["ls"]),
    "command as a list": call("run_command", {"CommandLine": ["ls"]}),
    "no path": call("write_file", None),
    "too large": command("ls", lastUserInput="x" * LARGEST_CALL),
}


@pytest.mark.parametrize("name", STRANGE)
def test_what_is_ambiguous_or_unreadable_is_held(name):
    request = read(STRANGE[name]).request
    assert verdict_on(request).action == "hold"
    assert request.subject and not request.only_looks and not request.housekeeping


@pytest.mark.parametrize(
    ("includes", "action"),
    [
        *((globs, "hold") for globs in ([".env"], ".env", ["*.ts", "**/.ENV*"], ["*.{ts,pem}"], [".e*"])),
        ([*["*.ts"] * 30_000, ".env"], "hold"),
        *((globs, "auto") for globs in ([], ["*"], ["*.{ts,json}"], ["!.env"], [".env.example"], [7])),
    ],
)
def test_a_search_that_picks_out_secret_files_is_held(includes, action):
    request = read(call("grep_search", {"SearchPath": SHOP, "Query": "KEY", "includes": includes})).request
    assert verdict_on(request).action == action


@pytest.mark.parametrize(
    ("tool", "name"),
    [
        ("run_command", "CommandLine"),
        ("send_command_input", "Input"),
        ("read_file", "Path"),
        ("mcp_a_b", "c"),
    ],
)
def test_a_text_too_long_to_judge_or_draw_is_cut_and_held(tool, name):
    request = read(call(tool, {name: "a " * 1_000_000})).request
    assert sum(map(len, (request.subject, request.arguments, *request.causes))) < 2.1 * LONGEST_TEXT
    assert verdict_on(request).action == "hold" and "is cut there" in request.doubt and not request.only_looks


@pytest.mark.parametrize("data", [b"", b" \r\n", b"{}"])
def test_empty_input_is_no_message(data):
    assert read(data) is None


def test_the_agents_own_folders_are_its_house_but_not_the_transcripts_or_a_project_there(scratch_home):
    product = scratch_home / ".gemini" / "antigravity-cli"

    def writing(path, **fields):
        return read(call("write_file", {"Path": str(product / path)}, **fields)).request.housekeeping

    assert read(call("read_file", {"Path": str(product / "brain/7/task.md")})).request.only_looks
    assert writing("brain/7/task.md") and writing("scratch/try.py")
    assert not writing("brain/7/.system_generated/logs/transcript_full.jsonl")
    assert not writing("brain/../settings.json")
    assert not writing("scratch/game/a.py", workspacePaths=[str(product / "scratch/game")])


def test_a_call_that_is_too_large_keeps_its_conversation():
    assert read(STRANGE["too large"]).conversation == CONVERSATION


@pytest.mark.parametrize(
    ("payload", "only_looks"),
    [
        (call("list_dir", {"DirectoryPath": SHOP}), True),
        (call("grep_search", {"SearchPath": "src", "Query": "x"}), True),
        (call("read_file", {"Path": "c:\\users\\dev\\Shop/a.js"}, **WINDOWS), True),
        (call("read_file", {"Path": "C:\\Users\\dev\\shop\\..\\a.js"}, **WINDOWS), False),
        (call("read_file", {"Path": f"{SHOP}/../diary"}), False),
        (call("read_file", {"Path": f"{SHOP}ping/list"}), False),
        (call("read_file", {"Path": "~/diary"}), False),
        (call("read_file", {"Path": CART}, workspacePaths=[]), False),
        (call("read_file", {"Path": CART}, workspacePaths=["/srv/api", SHOP]), True),
        (call("write_file", {"Path": CART, "Content": ""}), False),
    ],
)
def test_only_reading_inside_the_workspace_counts_as_looking(payload, only_looks):
    assert read(payload).request.only_looks is only_looks


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
def test_a_link_out_of_the_workspace_is_not_looking_and_its_diff_names_the_real_file(tmp_path, scratch_home):
    (scratch_home / "diary").write_text("private")
    (tmp_path / "link").symlink_to(scratch_home / "diary")
    where = {"workspacePaths": [str(tmp_path)]}
    assert not read(call("read_file", {"Path": "link"}, **where)).request.only_looks
    diff = read(call("write_file", {"Path": "link", "Content": "x"}, **where)).request.diff
    assert diff.startswith(f"--- {scratch_home / 'diary'}\n")


def test_writing_over_a_file_even_outside_the_workspace_shows_what_is_lost(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"kept\r\nlost\r\n")
    payload = call("write_to_file", {"TargetFile": str(tmp_path / "a.txt"), "CodeContent": "kept\nnew\n"})
    assert read(payload).request.diff.endswith("\n kept\n-lost\n+new")
    payload["toolCall"]["args"]["Append"] = True
    assert "lost" not in read(payload).request.diff


def test_an_edit_of_every_occurrence_shows_each_between_its_lines(tmp_path):
    file = tmp_path / "a.txt"
    args = CHUNK | {"TargetFile": str(file), "AllowMultiple": True, "StartLine": 1, "EndLine": 3}
    assert read(call("replace_file_content", args)).request.diff.endswith(
        "else this text occurs in the file."
    )
    file.write_bytes(b"a\r\nkept\r\na a\r\na\r\n")
    assert read(call("replace_file_content", args)).request.diff.endswith("\n-a\n+b\n kept\n-a a\n+b b\n a")


def test_a_huge_edit_is_cut_with_a_mark():
    diff = read(call("write_file", {"Path": CART, "Content": "line\n" * 200_000})).request.diff
    assert len(diff) < 201_000 and diff.endswith("The edit goes on.")


@pytest.mark.parametrize(
    ("payload", "activity", "note"),
    [
        (stop(fullyIdle=True), "done", ""),
        (stop("NO_TOOL_CALL", fullyIdle=False), "working", "background tasks or sub-agents still run"),
        (stop("USER_CANCELED", error="context canceled"), "stopped", "you stopped it"),
        (stop("MAX_INVOCATIONS"), "failed", "it reached the step limit"),
        (stop("MAX_TOKEN_BUDGET_EXCEEDED"), "failed", "it reached the token limit"),
        (call("ask_question", {"questions": [{"question": "Red or blue?"}]}), "waiting", "Red or blue?"),
        (call("update_steps", {}), "working", ""),
        (stop("error", error="quota"), "failed", "quota"),
        (stop("max_steps_exceeded"), "failed", "it reached the step limit"),
        (call("manage_task", {"Action": "status"}), "working", ""),
    ],
)
def test_what_asks_for_nothing_only_tells_the_activity(payload, activity, note):
    message = read(payload)
    assert (message.request, message.activity, message.note) == (None, activity, note)
