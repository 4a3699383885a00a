import logging
import subprocess
import sys

import pytest

from agaa_tui.store import log as log_file
from agaa_tui.store.log import OLD_FILES, start_logging
from agaa_tui.store.paths import Paths

log = logging.getLogger("agaa_tui.example")


@pytest.fixture
def paths(tmp_path):
    return Paths.under(tmp_path / "ours")


def test_an_entry_is_one_masked_and_escaped_line(paths):
    start_logging(paths)
    start_logging(paths)
    log.info("clicked %s", "TOKEN=hunter2 \x1b[2J\nforged entry")
    (line,) = paths.log.read_text().splitlines()
    assert line.endswith("INFO agaa_tui.example: clicked TOKEN=*** \\x1b[2J\\nforged entry")


def test_a_trace_is_masked_and_indented(paths):
    start_logging(paths)
    log.error("failed", exc_info=ValueError("https://me:hunter2@host\nforged entry"))
    assert paths.log.read_text().splitlines()[1:] == [
        "    ValueError: https://me:***@host",
        "    forged entry",
    ]


def test_rotation_bounds_the_size_and_keeps_files_private(paths, monkeypatch):
    monkeypatch.setattr(log_file, "MAX_BYTES", 1000)
    start_logging(paths)
    for _ in range(40):
        log.info("x" * 200)
    files = [file.stat() for file in paths.log.parent.glob("*.log*")]
    assert len(files) == OLD_FILES + 1
    assert all(file.st_size <= 1000 for file in files)
    assert sys.platform == "win32" or all(file.st_mode & 0o077 == 0 for file in files)


def entries(paths):
    lines = [line for file in paths.log.parent.glob("*.log*") for line in file.read_text().splitlines()]
    return sorted(line.rpartition(" ")[2] for line in lines)


@pytest.mark.slow
def test_two_instances_lose_no_entry_while_the_log_rotates(paths):
    writer = """
import logging, pathlib, sys
from agaa_tui.store import log, paths
log.MAX_BYTES, log.LOCK_WAIT = 8000, 60
log.start_logging(paths.Paths.under(pathlib.Path(sys.argv[1])))
print(flush=True), input()
for number in range(200):
    logging.getLogger("agaa_tui").info("%s%d", sys.argv[2], number)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    both = [subprocess.Popen([sys.executable, "-c", writer, paths.state, name], **pipes) for name in "ab"]
    for each in both:
        each.stdout.readline()
    for each in both:
        each.stdin.write(b"\n")
        each.stdin.close()
    assert [each.wait() for each in both] == [0, 0]
    assert entries(paths) == sorted(f"{name}{number}" for name in "ab" for number in range(200))


def test_nothing_is_lost_while_another_program_has_the_log_open(paths, monkeypatch):
    monkeypatch.setattr(log_file, "MAX_BYTES", 200)
    start_logging(paths)
    log.info("0")
    with paths.log.open():
        for number in range(1, 10):
            log.info(number)
    assert entries(paths) == list("0123456789")


def test_a_log_that_cannot_be_written_is_silent_and_resumes(paths, capsys):
    paths.state.touch()
    start_logging(paths)
    log.error("lost")
    assert capsys.readouterr() == ("", "")
    paths.state.unlink()
    log.error("kept")
    assert "kept" in paths.log.read_text()
