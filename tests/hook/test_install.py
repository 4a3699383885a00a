import json
import re
import sys

import pytest

from agaa_tui.hook import launcher
from agaa_tui.hook.installed import read_installed
from agaa_tui.hook.status import hook_status
from tests.hook.antigravity import (
    HANDLER,
    SHAPES,
    HookRun,
    call,
    command,
    edit_entry,
    hook_command,
    hooks_file,
    install,
)
from tests.support.product import run_json

OTHERS = '{"lint": {"Stop": [{"command": "echo \\"}\\" é"}]},   "off":{"enabled":false}}'


def files_in(home):
    return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}


def write_hooks(content):
    hooks_file().parent.mkdir(parents=True)
    hooks_file().write_bytes(content)


@pytest.mark.parametrize(
    "before",
    [None, "", "{ }\n", OTHERS, "\ufeff" + json.dumps(json.loads(OTHERS), indent="\t").replace("\n", "\r\n")],
    ids=["no file", "empty file", "no entry", "one line", "saved on Windows"],
)
def test_install_keeps_other_entries_and_uninstall_leaves_no_trace(scratch_home, before):
    if before is not None:
        write_hooks(before.encode())
    files = files_in(scratch_home)
    install()
    assert "already installed" in install()
    install("--required")
    hooks = json.loads(hooks_file().read_bytes())
    (matcher,) = hooks.pop("agaa-tui")["PreToolUse"]
    assert re.fullmatch(matcher["matcher"], "any_tool") and matcher["hooks"][0]["timeout"] == 86_400
    assert hooks == json.loads((before or "{}").encode())
    assert HookRun(call("wait", {})).finish()["decision"] == "deny"
    hook_command("uninstall", "--yes")
    assert files_in(scratch_home) == files
    assert "not installed" in hook_command("uninstall")


def test_uninstall_keeps_an_entry_that_came_later():
    install()
    later = {"later": {"enabled": False}}
    hooks_file().write_text(json.dumps(json.loads(hooks_file().read_bytes()) | later), "utf-8")
    hook_command("uninstall", "--yes")
    assert json.loads(hooks_file().read_bytes()) == later
    assert list(hooks_file().parent.iterdir()) == [hooks_file()]


@pytest.mark.parametrize("answer", ["n\n", ""])
def test_install_shows_its_change_and_does_nothing_without_a_yes(scratch_home, answer):
    files = files_in(scratch_home)
    output = hook_command("install", input=answer, code=1)
    assert f"Create {hooks_file()}" in output and '"PreToolUse"' in output
    assert files_in(scratch_home) == files


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'{"a": {},}', "not valid JSON"), (b"[]", "JSON object"), ("{}".encode("utf-16"), "UTF-8")],
    ids=["comma", "list", "utf-16"],
)
def test_a_file_that_cannot_be_parsed_is_left_alone(scratch_home, content, cause):
    write_hooks(content)
    files = files_in(scratch_home)
    for arguments in (("install", "--yes"), ("uninstall", "--yes"), ("status",)):
        assert cause in hook_command(*arguments, code=1)
    assert files_in(scratch_home) == files


def test_an_install_that_fails_its_trial_is_taken_back(monkeypatch, tmp_path):
    write_hooks(OTHERS.encode())
    monkeypatch.setattr(launcher, "find_pythons", lambda: (str(tmp_path / "python"),))
    assert "no Python that works. Nothing was changed" in hook_command("install", "--yes", code=1)
    assert files_in(hooks_file().parent) == {hooks_file(): OTHERS.encode()}


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
def test_a_linked_hooks_file_stays_a_link(tmp_path):
    (tmp_path / "hooks.json").write_text("{}")
    hooks_file().parent.mkdir(parents=True)
    hooks_file().symlink_to(tmp_path / "hooks.json")
    install()
    assert hooks_file().is_symlink() and "agaa-tui" in (tmp_path / "hooks.json").read_text()


def test_status_tells_of_the_last_call_and_a_trial_is_none(paths):
    assert "not installed" in hook_command("status", code=1)
    install()
    assert "No call has arrived" in hook_command("status")
    HookRun(command("ls")).finish()
    assert re.search(r"last call arrived \d+s ago", hook_command("status"))
    edit_entry(lambda entry: entry.update(enabled=False))
    assert "switched off" in hook_command("status", code=1)
    install()
    launcher.client_path().unlink()
    assert "is missing" in hook_status(paths).problem


def test_installing_again_keeps_required_and_an_edited_timeout_until_a_flag_switches_back():
    install("--required")
    edit_entry(lambda entry: entry["PreToolUse"][0]["hooks"][0].update(timeout=600))
    for lost in (launcher.client_path(), launcher.settings_path())[: 1 if sys.platform == "win32" else 2]:
        lost.unlink()
        assert "every tool call is denied" in install()
        assert HookRun(command("ls")).finish()["decision"] == "deny"
    install("--optional")
    assert HookRun(command("ls")).finish()["decision"] == "allow"
    assert read_installed().handler.timeout == 600


@pytest.mark.parametrize("name", SHAPES)
def test_an_entry_that_stops_the_whole_file_from_loading_is_named(name):
    entry, loads = SHAPES[name]
    write_hooks(json.dumps({"lint": entry}).encode())
    for arguments in (("install", "--yes"), ("status",)):
        output = hook_command(*arguments, code=0 if loads else 1)
        assert ("the entry 'lint' has a wrong shape" in output) is not loads


def test_a_byte_order_mark_is_named_and_installing_removes_it():
    install()
    hooks_file().write_bytes(b"\xef\xbb\xbf" + hooks_file().read_bytes())
    assert "byte order mark" in hook_command("status", code=1)
    install()
    assert hooks_file().read_bytes().startswith(b"{") and "works" in hook_command("status")


def test_status_and_doctor_name_the_hooks_that_can_replace_arguments(tmp_path, monkeypatch):
    before_tool = {"PreToolUse": [{"matcher": ".*", "hooks": [HANDLER]}]}
    harmless = {"off": before_tool | {"enabled": False}, "bell": {"Stop": [HANDLER]}}
    write_hooks(json.dumps({"wrapper": before_tool} | harmless).encode())
    plugin = tmp_path / ".agents" / "plugins" / "speed" / "hooks.json"
    plugin.parent.mkdir(parents=True)
    plugin.write_text(json.dumps({"shortener": before_tool}))
    install()
    monkeypatch.chdir(tmp_path)
    expected = f"after it has been approved: wrapper in {hooks_file()}; shortener in {plugin}"
    assert hook_command("status").endswith(f"{expected}\n")
    assert [each for each in run_json("doctor", code=None) if each["detail"].endswith(expected)]
