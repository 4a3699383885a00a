import logging

import pytest

from agaa_tui.store.log import MAX_BYTES, OLD_FILES, start_logging
from agaa_tui.store.paths import Paths

log = logging.getLogger("agaa_tui.example")


@pytest.fixture
def paths(tmp_path):
    root = logging.getLogger()
    before = list(root.handlers)
    yield Paths.under(tmp_path / "ours")
    for handler in set(root.handlers) - set(before):
        root.removeHandler(handler)
        handler.close()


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


def test_rotation_bounds_the_size_and_keeps_files_private(paths):
    start_logging(paths)
    for _ in range(1300):
        log.info("x" * 5000)
    files = [file.stat() for file in paths.log.parent.iterdir()]
    assert len(files) == OLD_FILES + 1
    assert all(file.st_size <= MAX_BYTES * 1.01 and file.st_mode & 0o077 == 0 for file in files)


def test_a_log_that_cannot_be_written_is_silent_and_resumes(paths, capsys):
    paths.state.touch()
    start_logging(paths)
    log.error("lost")
    assert capsys.readouterr() == ("", "")
    paths.state.unlink()
    log.error("kept")
    assert "kept" in paths.log.read_text()
