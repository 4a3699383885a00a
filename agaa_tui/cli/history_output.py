"""The forms in which `history` prints: a table and a summary that fit the terminal, and CSV."""

import csv
import os
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from agaa_tui.model import Decision
from agaa_tui.store.history import decision_json
from agaa_tui.text import shorten, visible

if TYPE_CHECKING:
    from agaa_tui.summary import Line, Summary

# The columns before the subject. A narrow terminal gets the first set that leaves the subject enough room.
_LAYOUTS: tuple[tuple[str, ...], ...] = (
    ("TIME", "WINDOW", "KIND", "CHOICE", "BY", "OUTCOME"),
    ("WHEN", "WINDOW", "KIND", "RESULT"),
    ("WHEN", "WINDOW", "RESULT"),
    ("WHEN", "RESULT"),
    ("RESULT",),
)
_SUBJECTS_SHARE = 0.5  # Of the width, unless every subject needs less.
_GAP = "  "
# Where `;` is the separator our quotes mean nothing, and a cell starts after each `;` or line break.
_FORMULA_START = re.compile(r'(?:^|(?<=[;\n]))(?=[ "]*+[=+\-@＝＋－＠])')


def terminal_width() -> int | None:
    """None for a file or a pipe, where nothing needs to fit."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() or "COLUMNS" in os.environ else None


def table(decisions: Sequence[Decision], width: int | None) -> Iterator[str]:
    rows = [_cells(decision) for decision in decisions]
    widths = {name: max(len(name), *(cell_len(row[name]) for row in rows)) for name in rows[0]}
    layout, room = _LAYOUTS[0], sys.maxsize
    if width is not None:
        for layout in _LAYOUTS:
            room = width - sum(widths[name] + len(_GAP) for name in layout)
            if room >= min(widths["SUBJECT"], width * _SUBJECTS_SHARE):
                break
    yield _GAP.join([*(name.ljust(widths[name]) for name in layout), "SUBJECT"])
    for row in rows:
        subject = _cut(row["SUBJECT"], room)
        spare = room - cell_len(subject) - len(f"{_GAP}()")
        if row["WHY"] and spare >= min(12, cell_len(row["WHY"])):
            subject += f"{_GAP}({_cut(row['WHY'], spare)})"
        padded = (row[name] + " " * (widths[name] - cell_len(row[name])) for name in layout)
        yield _GAP.join([*padded, subject]).rstrip()


def _cells(decision: Decision) -> dict[str, str]:
    moment = time.localtime(decision.time)
    is_today = date.fromtimestamp(decision.time) == date.today()
    why = f"held: {decision.reason}" if decision.verdict == "hold" else decision.rule
    return {
        "TIME": time.strftime("%Y-%m-%d %H:%M:%S", moment),
        "WHEN": time.strftime("%H:%M" if is_today else "%b %d", moment),
        "WINDOW": shorten(visible(decision.window), 24),
        "KIND": decision.kind,
        "CHOICE": shorten(visible(decision.choice or "-"), 24),
        "BY": decision.by,
        "OUTCOME": decision.outcome,
        "RESULT": _result(decision),
        "SUBJECT": shorten(visible(decision.subject[:201].replace("\n", " ↵ ")), 200),
        "WHY": shorten(visible(why), 100),
    }


def _result(decision: Decision) -> str:
    """The choice, the decider and the outcome in one short column."""
    if decision.outcome != "confirmed":
        return "in IDE" if decision.outcome == "external" else decision.outcome
    if decision.role == "reject":
        return "rejected"
    return "by rule" if decision.by == "rule" else "by you"


def _cut(text: str, room: int) -> str:
    if cell_len(text) <= room:
        return text
    return set_cell_size(text, room - 1).rstrip() + "…" if room > 0 else ""


def summary_lines(summary: "Summary", width: int | None) -> Iterator[str]:
    from agaa_tui.policy import describe
    from agaa_tui.summary import file_sections

    room = width or sys.maxsize
    for heading, lines in file_sections(summary.files):
        yield from (*_section(heading, lines, room), "")
    for heading, value in summary.rows():
        yield f"{heading:<22}{value:>8}"
    for project in summary.projects:
        yield ""
        counts = {"answered": project.decisions, "waiting": len(project.waiting)}
        yield _cut(f"{project.name}: {', '.join(f'{n:,} {word}' for word, n in counts.items() if n)}", room)
        for heading, lines in project.sections():
            yield from _section(f"  {heading}", lines, room)
    if caveat := summary.caveat():
        yield from ("", *textwrap.wrap(caveat, room))
    if summary.suggestions:
        advice = "You keep approving these by hand. To save such a rule, press A on the next one:"
        yield from ("", *textwrap.wrap(advice, room))
    for suggestion in summary.suggestions:
        rules = visible(" and ".join(map(describe, suggestion.rules)))
        yield from textwrap.wrap(f"{suggestion.count:>6} times  {rules}", room, subsequent_indent=" " * 14)


def _section(heading: str, lines: Sequence["Line"], room: int) -> Iterator[str]:
    yield heading
    indent = 4 + max(len(line.lead) for line in lines)
    for line in lines:
        yield from _entry(line, indent, room)
        if line.command:
            yield f"{'':{indent}}{_GAP}{line.command}"


def _entry(line: "Line", indent: int, room: int) -> Iterator[str]:
    """The note follows the subject, or goes below it where there is no room."""
    first = _cut(f"{line.lead:>{indent}}{_GAP}{line.subject}", room)
    both = f"{first}{_GAP}({line.note})" if line.note else first
    if cell_len(both) <= room:
        yield both
        return
    yield first
    margin = " " * (indent + len(_GAP))
    for below in textwrap.wrap(line.note, room, initial_indent=margin, subsequent_indent=margin):
        yield _cut(below, room)


def print_csv(decisions: Iterable[Decision]) -> None:
    # Without the byte order mark, Excel takes the file for the system's old code page.
    print("\ufeff" * (not sys.stdout.isatty()) + ",".join(Decision.__struct_fields__))
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for decision in decisions:
        writer.writerow(_as_text(value) for value in decision_json(decision).values())


def _as_text(value: object) -> object:
    return _FORMULA_START.sub("'", visible(value, keep_newlines=True)) if isinstance(value, str) else value
