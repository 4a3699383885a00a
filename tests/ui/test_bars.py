import itertools
from pathlib import Path

from agaa_tui.api import Status

from agaa_tui.ui.bars import hint_lines, status_line
from agaa_tui.ui.keys import Keymap


def test_the_status_line_keeps_connection_mode_and_count_at_40_columns():
    for connection, paused, dry_run, read_only in itertools.product(
        ("connected", "disconnected"), *[(False, True)] * 3
    ):
        status = Status(
            connection=connection, mode="auto", paused=paused, dry_run=dry_run, read_only=read_only,
            background=True, auto_retry=True, ports=(9333, 9222), panels=10, waiting=500, muted=20, held=30,
            all_clear=False, stopped="", warnings=(),
        )  # fmt: skip
        line = status_line(status, 38).plain
        assert len(line) == 38
        assert line.startswith("●" if connection == "connected" else "○")
        assert "500 waiting" in line
        assert (
            "PAUSED" if paused else "READ-ONLY" if read_only else "DRY RUN" if dry_run else "auto"
        ) in line


def test_hints_never_overflow_and_always_offer_help():
    hints = [(id, id) for id in ("approve", "reject", "auto_approve", "choices", "pause", "mute")]
    for width, height in itertools.product(range(20, 100), (1, 2)):
        rows = hint_lines(hints, Keymap({}, Path()), width, height).plain.split("\n")
        assert len(rows) <= height
        assert max(map(len, rows)) <= width
        assert rows[0].startswith("a approve")
        assert rows[-1].endswith("? help")
