import itertools
import time
from pathlib import Path

from msgspec.structs import replace

from agaa_tui.api import ActiveMode
from agaa_tui.ui.bars import hint_lines, status_line
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.layout import share_rows
from agaa_tui.ui.panes.nothing_pending import headline


async def test_the_status_line_keeps_connection_mode_and_count_at_40_columns(ui):
    usual, timed = ui.app.main.view, ActiveMode("auto", ends=time.time() + 3600)
    for connection, paused, dry_run, read_only in itertools.product(
        ("connected", "disconnected"), *[(False, True)] * 3
    ):
        status = replace(
            usual.status, connection=connection, mode="auto", paused=paused, dry_run=dry_run,
            read_only=read_only, background=True, ports=(9333, 9222), waiting=500, muted=20, held=30,
        )  # fmt: skip
        line = status_line(replace(usual, status=status, mode=timed), 38).plain
        assert len(line) == 38
        assert line.startswith("●" if connection == "connected" else "○")
        assert "500 waiting" in line
        assert (
            "PAUSED" if paused else "READ-ONLY" if read_only else "DRY RUN" if dry_run else "auto 60m"
        ) in line


def test_the_rows_are_shared_without_overflow():
    for total, focused, lengths in itertools.product(
        range(15, 60, 4), "abcd", ((0, 1, 100, 2), (50, 9, 100, 30))
    ):
        wanted = dict(zip("abcd", lengths, strict=True))
        shares = share_rows(total, wanted, focused)
        assert sum(shares.values()) <= total
        assert min(shares.values()) >= 3
        assert shares[focused] >= wanted[focused] + 2 or shares[focused] >= max(shares.values())


def test_hints_never_overflow_and_always_offer_help():
    hints = [(id, id) for id in ("approve", "reject", "auto_approve", "choices", "pause", "mute")]
    for width, height in itertools.product(range(20, 100), (1, 2)):
        rows = hint_lines(hints, Keymap({}, Path()), width, height).plain.split("\n")
        assert len(rows) <= height
        assert max(map(len, rows)) <= width
        assert rows[0].startswith("a approve")
        assert rows[-1].endswith("? help")


async def test_at_50_columns_a_waiting_request_gets_the_rows_of_what_is_said_elsewhere(open_app):
    ui = await open_app((50, 24))
    await ui.press("p")
    await ui.sees("PAUSED. p resumes")
    await ui.show("make")
    await ui.loses("PAUSED. p resumes")
    await ui.sees("PAUSED", "While paused", "p resume")


async def test_beside_an_instance_that_has_only_the_hook_no_panel_is_missed(ui):
    view = ui.app.main.view
    view = replace(view, status=replace(view.status, read_only=True, ports=(), panels=0, all_clear=False))
    assert "hook only" in status_line(view, 78).plain and "No tool call waits" in headline(view).plain
