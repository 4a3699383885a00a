"""The lines around the panes: status, standing warnings, tabs and key hints."""

from collections.abc import Mapping

from textual.content import Content

from agaa_tui.api import Status
from agaa_tui.ui.drawing import (
    BAD,
    GOOD,
    KEY,
    MUTED,
    WARN,
    badge,
    block,
    clickable,
    counted,
    fitted,
    hint,
    joined,
    lines,
    plain,
)
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.panes.rows import Hints


def status_line(status: Status, width: int) -> Content:
    """Drops what matters least until it fits. Connection, mode and count always stay."""
    for detail in (3, 2, 1, 0):
        left = joined(" ", (_connection(status, detail), *_modes(status, detail)))
        right = _count(status, detail)
        if left.cell_length + right.cell_length < width:
            break
    return fitted(left, width - right.cell_length) + right


def _connection(status: Status, detail: int) -> Content:
    if status.connection == "connecting":
        return plain("◌ connecting" if detail else "◌ wait", WARN)
    if status.connection == "disconnected":
        return plain("○ disconnected" if detail else "○ offline", f"bold {BAD}")
    ports = ",".join(f" {port}" for port in status.ports if port)  # The demo can play without one.
    where = f"{ports} · {counted(status.panels, 'panel')} "
    return plain("● connected" if detail else "● on", GOOD) + plain(where if detail == 3 else "", MUTED)


def _modes(status: Status, detail: int) -> list[Content]:
    limits = (
        ("PAUSED", WARN, status.paused),
        ("STOPPED", BAD, status.stopped),
        ("READ-ONLY", WARN, status.read_only),
        ("DRY RUN", "$accent", status.dry_run),
    )
    badges = [badge(text, colour) for text, colour, applies in limits if applies]
    if badges:
        return [*badges, plain(status.mode, MUTED)] if detail > 1 else badges
    extras = (("+retry", status.auto_retry and status.mode != "auto"), ("+background", status.background))
    return [
        badge(status.mode, GOOD if status.mode == "auto" else "$primary"),
        *(plain(text, MUTED) for text, applies in extras if applies and detail > 1),
    ]


def _count(status: Status, detail: int) -> Content:
    if not status.waiting:
        return plain("all clear", GOOD) if status.all_clear else plain("none seen", MUTED)
    held = plain(f"{status.held:,} held", f"bold {BAD}") if status.held and detail > 1 else None
    muted = plain(f"{status.muted:,} muted", MUTED) if status.muted and detail > 1 else None
    return joined(" · ", (plain(f"{status.waiting:,} waiting", f"bold {WARN}"), held, muted))


def banner(status: Status, keymap: Keymap) -> Content:
    paused = f" PAUSED: no automatic clicks. {keymap['pause']} resumes "
    return lines(
        plain(paused, f"bold $background on {WARN}") if status.paused else None,
        block(f"Automatic clicks have stopped. {status.stopped}", BAD) if status.stopped else None,
        *(block(f"▲ {warning}", WARN) for warning in status.warnings if warning != status.stopped),
    )


def terminal_title(status: Status) -> str:
    count = f"({status.waiting}) " if status.waiting else ""
    state = "disconnected" if status.connection == "disconnected" else "paused" if status.paused else ""
    return f"{count}agaa-tui{f' - {state}' if state else ''}"


def tabs(names: Mapping[str, str], active: str, calling: set[str], keymap: Keymap) -> Content:
    """`calling` are the panes in which something waits."""

    def tab(id: str) -> Content:
        style = f"underline {KEY}" if id == active else f"bold {WARN}" if id in calling else MUTED
        return clickable(
            plain(keymap[id], KEY if id == active else MUTED) + " " + plain(names[id], style), id
        )

    return joined(" ", map(tab, names))


def hint_lines(hints: Hints, keymap: Keymap, width: int, height: int) -> Content:
    """As many hints as fit, in order. Help is always the last."""
    *wanted, help_hint = (clickable(hint(keymap[id], text), id) for id, text in (*hints, ("help", "help")))
    rows: list[list[Content]] = [[]]
    for item in wanted:
        last_row = len(rows) == height
        if joined("  ", (*rows[-1], item, help_hint if last_row else None)).cell_length <= width:
            rows[-1].append(item)
        elif not last_row:
            fits = len(rows) + 1 < height or item.cell_length + 2 + help_hint.cell_length <= width
            rows.append([item] if fits else [])
    if len(rows) < height and joined("  ", (*rows[-1], help_hint)).cell_length > width:
        rows.append([])
    rows[-1].append(help_hint)
    return lines(*(joined("  ", row) for row in rows))
