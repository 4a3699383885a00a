"""What each kind of input to the hook is taken for."""

import json
import sys

import pytest

from agaa_tui.hook.client import LARGEST_CALL
from agaa_tui.hook.messages import read_message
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
        (command("make", cwd="/b/c", workspacePaths=["/a", "file:///b"]), {"workspace": "/b"}),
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
        (call("run_workflow", {"Script": "go()"}), {"kind": "permission", "subject": "go()"}),
        (
            call("manage_task", {"Action": "send_input", "Input": "y"}),
            {"kind": "permission", "subject": "y", "causes": ("y",)},
        ),
        (
            call("shell", {"CommandLine": "make"}),
            {"kind": "unknown", "subject": "shell", "causes": ("make",)},
        ),
    ],
)
def test_a_call_becomes_a_request(payload, expected):
    request = read(payload).request
    assert {field: getattr(request, field) for field in expected} == expected


def test_the_users_list_of_servers_tells_where_a_servers_name_ends():
    hooks_file().parent.mkdir(parents=True)
    servers = {"mcpServers": {"my": {}, "my-db": {}}}
    hooks_file().with_name("mcp_config.json").write_text(json.dumps(servers))
    assert read(call("mcp_my_db_drop_table", {})).request.subject == "my-db/drop_table"


STRANGE = {
    "empty": b"",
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
def test_strange_input_is_for_a_person_and_is_not_held(name):
    message = read(STRANGE[name])
    assert (message.request.kind, message.request.doubt, message.only_looks) == ("unknown", "", False)
    assert message.request.unrecognised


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
        (call("write_file", {"Path": CART, "Content": ""}), False),
    ],
)
def test_only_reading_inside_the_workspace_counts_as_looking(payload, only_looks):
    assert read(payload).only_looks is only_looks


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
def test_a_link_out_of_the_workspace_is_neither_looking_nor_shown(tmp_path, scratch_home):
    (scratch_home / "diary").write_text("private")
    (tmp_path / "link").symlink_to(scratch_home / "diary")
    where = {"workspacePaths": [str(tmp_path)]}
    assert not read(call("read_file", {"Path": "link"}, **where)).only_looks
    assert "private" not in read(call("write_file", {"Path": "link", "Content": "x"}, **where)).request.diff


def test_writing_over_a_file_shows_what_is_lost(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"kept\r\nlost\r\n")
    payload = call("write_file", {"Path": "a.txt", "Content": "kept\nnew\n"}, workspacePaths=[str(tmp_path)])
    assert read(payload).request.diff.endswith("\n kept\n-lost\n+new")
    payload["toolCall"]["args"]["Append"] = True
    assert "lost" not in read(payload).request.diff


def test_a_huge_edit_is_cut_with_a_mark():
    diff = read(call("write_file", {"Path": CART, "Content": "line\n" * 200_000})).request.diff
    assert len(diff) < 201_000 and diff.endswith("The edit goes on.")


@pytest.mark.parametrize(
    ("payload", "activity", "note"),
    [
        (stop(fullyIdle=True), "done", ""),
        (stop(fullyIdle=False), "done", "background tasks still run"),
        (stop("error", error="quota"), "failed", "quota"),
        (stop("max_steps_exceeded"), "failed", "max steps exceeded"),
        (call("manage_task", {"Action": "status"}), "working", ""),
    ],
)
def test_what_asks_for_nothing_only_tells_the_activity(payload, activity, note):
    message = read(payload)
    assert (message.request, message.activity, message.note) == (None, activity, note)
