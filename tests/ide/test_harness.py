"""Transcripts that Google's own agent harness has just written, with no network and a scratch home."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from agaa_tui.ide.calls.card_calls import calls_of, with_calls
from agaa_tui.ide.calls.transcripts import TRANSCRIPT, last_calls, transcript_of
from agaa_tui.model import Request
from tests.support.waiting import wait_until

pytestmark = pytest.mark.harness

# Longer than the 2,000 characters at which the shorter transcript cuts, and running until the test lets go.
COMMAND = f"echo first && echo '{'é' * 3000}' && timeout 60 sh -c 'until [ -e go ]; do sleep 0.1; done'"
OWN_NETWORK = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")


def script(workspace):
    file = {"TargetFile": str(workspace / "notes.txt"), "Description": "Notes"}
    change = {"TargetContent": "two", "ReplacementContent": "2", "StartLine": 1, "EndLine": 2}
    calls = {
        "write_to_file": file | {"CodeContent": "one\ntwo\n", "Overwrite": False},
        "replace_file_content": file | change | {"Instruction": "Use a digit", "AllowMultiple": False},
        "view_file": {"AbsolutePath": file["TargetFile"]},
        "run_command": {"CommandLine": COMMAND, "Cwd": str(workspace), "WaitMsBeforeAsync": 10_000},
    }
    return [
        {"name": name, "args": args | {"toolSummary": f"Try {name}", "toolAction": "Trying"}}
        for name, args in calls.items()
    ]


def test_the_harness_writes_what_we_read(scratch_home, tmp_path):
    python = os.environ.get("AGAA_HARNESS_PYTHON")
    assert python, "Set AGAA_HARNESS_PYTHON to a Python that has the package google-antigravity."
    agent = [os.path.abspath(python), "-I", "-"]
    environment = {"HOME": str(scratch_home), "PATH": f"{os.defpath}:/usr/sbin:/sbin"}
    command = [*OWN_NETWORK, *agent, json.dumps(script(tmp_path))]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as harness:
        try:
            pattern = f".gemini/*/brain/*/{TRANSCRIPT}"
            (file,) = wait_until(lambda: list(scratch_home.glob(pattern)), timeout=90)
            conversation = file.parents[2].name
            card = Request(kind="command", label="Run", subject="echo first")
            whole = with_calls(
                card, wait_until(lambda: calls_of(card, last_calls(transcript_of(conversation))))
            )
            (tmp_path / "go").touch()
            assert harness.wait(60) == 0
        finally:
            (tmp_path / "go").touch()
            harness.kill()
    assert (whole.subject, whole.folder, whole.summary) == (COMMAND, str(tmp_path), "Try run_command")
    assert (tmp_path / "notes.txt").read_text() == "one\n2\n"
    assert last_calls(transcript_of(conversation)) == ()

    # The other calls pass too quickly to be caught, so the file is grown again record by record.
    records, seen = file.read_bytes().splitlines(keepends=True), []
    for count in range(len(records)):
        file.write_bytes(b"".join(records[: count + 1]))
        seen += last_calls(transcript_of(conversation))
    assert [call.kind for call in seen] == ["edit", "edit", "path", "command"]
    assert seen[0].diff.endswith("+one\n+two") and seen[1].diff.endswith("-two\n+2")
    assert {call.subject for call in seen[:3]} == {str(tmp_path / "notes.txt")}
