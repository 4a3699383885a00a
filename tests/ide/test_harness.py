"""Transcripts that Google's own agent harness has just written, with no network and a scratch home."""

import pytest

from agaa_tui.ide.calls.card_calls import calls_of, with_calls
from agaa_tui.ide.calls.transcripts import TRANSCRIPT, last_calls, transcript_of
from agaa_tui.model import Request
from tests.support.harness import shell, tool, write
from tests.support.waiting import wait_until

pytestmark = pytest.mark.harness

# Longer than the 2,000 characters at which the shorter transcript cuts, and running until the test lets go.
COMMAND = f"echo first && echo '{'é' * 3000}' && timeout 60 sh -c 'until [ -e go ]; do sleep 0.1; done'"


def script(workspace):
    file = str(workspace / "notes.txt")
    change = {"TargetContent": "two", "ReplacementContent": "2", "StartLine": 1, "EndLine": 2}
    captions = {"Description": "Notes", "Instruction": "Use a digit"}
    return [
        write(file, "one\ntwo\n"),
        tool("replace_file_content", TargetFile=file, AllowMultiple=False, **change, **captions),
        tool("view_file", AbsolutePath=file),
        shell(COMMAND, workspace),
    ]


def test_the_harness_writes_what_we_read(harness, scratch_home, tmp_path):
    agent = harness.start(tmp_path, script(tmp_path))
    try:
        (file,) = wait_until(lambda: list(scratch_home.glob(f".gemini/*/brain/*/{TRANSCRIPT}")), timeout=90)
        conversation = file.parents[2].name
        card = Request(kind="command", label="Run", subject="echo first")
        calls = wait_until(lambda: calls_of(card, last_calls(transcript_of(conversation))))
    finally:
        (tmp_path / "go").touch()
    agent.finish()
    whole = with_calls(card, calls)
    assert (whole.subject, whole.folder, whole.summary) == (COMMAND, str(tmp_path), "Try run_command")
    assert (tmp_path / "notes.txt").read_text() == "one\n2\n"
    assert last_calls(transcript_of(conversation)) == ()

    # The other calls pass too quickly to be caught, so the file is grown again record by record.
    (tmp_path / "notes.txt").unlink()
    records, seen = file.read_bytes().splitlines(keepends=True), []
    for count in range(len(records)):
        file.write_bytes(b"".join(records[: count + 1]))
        seen += last_calls(transcript_of(conversation))
    assert [call.kind for call in seen] == ["edit", "edit", "path", "command"]
    assert seen[0].diff.endswith("+one\n+two") and seen[1].diff.endswith("-two\n+2")
    assert {call.subject for call in seen[:3]} == {str(tmp_path / "notes.txt")}
