"""Follows the steps of every workspace, for a front end that must tell of a loss without being asked."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from agaa_tui.files import write_atomically
from agaa_tui.model import Refused
from agaa_tui.model.restore import Step
from agaa_tui.summary.files import FileNote, notes_on
from agaa_tui.text import shorten
from agaa_tui.workspace.restore.points import RestorePoints

LOOKS_BACK = 86_400.0  # Seconds before the start.
PEEKS = (1.0, 10.0)  # Seconds after a request at which to see what it has done. Points come only each minute.
NAMED = 3
Name = tuple[int, bytes]  # Of a loss: its step, and its path.


class Recent(Struct, frozen=True):
    steps: tuple[Step, ...] = ()  # Newest first.
    by_row: Mapping[int, list[Step]] = {}
    losses: tuple[FileNote, ...] = ()  # One for each file. They are neither undone nor dismissed.


def name_of(note: FileNote) -> Name:
    return note.step, note.path.encode(errors="surrogatepass")


def one_for_each_file(notes: Collection[FileNote]) -> tuple[FileNote, ...]:
    """The greatest loss of each file, and the greatest of these first."""
    kept: dict[tuple[str, str], FileNote] = {}
    for note in sorted(notes, key=lambda note: (not note.is_loss, -note.lines_lost)):
        kept.setdefault((note.workspace, note.path), note)
    return tuple(kept.values())


def losses_in_brief(losses: Sequence[FileNote]) -> str:
    """Such as "shop: app.py lost 120 lines, notes.md was deleted (3 lines)". Empty if there is none."""
    named = losses[:NAMED]
    project = f"{named[0].project}: " if len({each.project for each in named}) == 1 else ""
    told = (
        f"{each.project}/" * (not project) + f"{shorten(each.path, 60)} {each.outcome()}" for each in named
    )
    return project + ", ".join(told) + f", and {len(losses) - NAMED:,} more" * (len(losses) > NAMED)


class Follower:
    """Reads the store, so it sees the work of any instance, and of the hook alone. Every call blocks."""

    def __init__(self, points: RestorePoints) -> None:
        self._points, self._since = points, time.time() - LOOKS_BACK
        self._dismissals = points.folder / "dismissed"
        self._read: dict[str, tuple[object, list[Step], list[FileNote]]] = {}
        self._peeked: dict[str, float] = {}

    def look(self, *, may_peek: bool) -> Recent:
        folders = self._points.workspaces()
        for folder in folders:
            with suppress(Refused):  # Its target shows the fault, and so does the summary.
                self._follow(folder, may_peek)
        read = [self._read[folder] for folder in folders if folder in self._read]
        steps = sorted((step for _, steps, _ in read for step in steps), key=lambda step: -step.time)
        by_row = defaultdict(list)
        for step in steps:
            by_row[step.row].append(step)
        dismissed = self._dismissed()
        standing = [note for *_, notes in read for note in notes if name_of(note) not in dismissed]
        return Recent(tuple(steps), dict(by_row), one_for_each_file(standing))

    def _follow(self, folder: str, may_peek: bool) -> None:
        asked, now = self._points.last_request(folder), time.time()
        is_due = any(self._peeked.get(folder, 0) < asked + delay <= now for delay in PEEKS)
        if may_peek and is_due and asked > self._since:
            self._peeked[folder] = now
            with suppress(Refused):
                self._points.peek(folder)
        version = self._points.last_change(folder)
        if folder not in self._read or self._read[folder][0] != version:
            steps = list(self._points.steps(folder, self._since, count_lost=True))
            # Step by step, so that a dismissed loss hides no later one of the same command.
            notes = notes_on(steps, joins_repeats=False)
            self._read[folder] = version, steps, [note for note in notes if note.is_loss and not note.undone]

    def dismiss(self, shown: Collection[FileNote]) -> None:
        """Also the lesser losses of the same files. The summary goes on listing them all."""
        files = {(note.workspace, note.path) for note in shown}
        notes = [note for *_, notes in list(self._read.values()) for note in notes]
        names = self._dismissed() & set(map(name_of, notes))
        names |= {name_of(note) for note in notes if (note.workspace, note.path) in files}
        try:
            write_atomically(self._dismissals, msgspec.msgpack.encode(names), durable=False)
        except OSError as error:
            raise Refused(f"{self._dismissals} cannot be written: {error.strerror}.") from None

    def _dismissed(self) -> set[Name]:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.msgpack.decode(self._dismissals.read_bytes(), type=set[Name])
        return set()
