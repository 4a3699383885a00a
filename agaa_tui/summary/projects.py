"""The summary's lists for each project: what still waits, what was stopped, and what is worth a look."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from agaa_tui.model import Decision, Kind, Request, Verdict
from agaa_tui.policy import Context
from agaa_tui.store.history import Filter, History, Repeated
from agaa_tui.store.history_filter import is_in_project, project_name
from agaa_tui.summary.files import HEADINGS, FileNote
from agaa_tui.summary.notable import CATEGORIES, find_notable
from agaa_tui.text import clock_time, duration, mask_secrets, shorten, visible

MAX_LINES = 12  # Of one list as it is shown. JSON has every entry.
_MAX_STOPPED = 1000  # Distinct requests. These two limits bound the time on a long history.
_MAX_APPROVED = 20_000
_MAX_SUBJECT = 500
_OFTEN = 10


class Waiting(Struct, frozen=True, kw_only=True):
    """A request that nobody has answered yet, and so is not in the history."""

    id: str = ""  # The short id that `approve` and `reject` take.
    window: str
    workspace: str = ""
    kind: Kind
    subject: str
    held: bool
    reason: str
    waited: float  # Seconds.

    @classmethod
    def of(cls, request: Request, verdict: Verdict, waited: float, id: str = "") -> "Waiting":
        return cls(
            id=id,
            window=request.window,
            workspace=request.workspace,
            kind=request.kind,
            subject=shorten(mask_secrets(request.subject[:20_000] or request.label), _MAX_SUBJECT),
            held=verdict.action == "hold",
            reason=mask_secrets(verdict.reason),
            waited=max(0.0, waited),
        )

    def matches(self, wanted: Filter) -> bool:
        return (
            not (wanted.by or wanted.outcome or wanted.rejected)
            and wanted.kind in (None, self.kind)
            and (self.held or not wanted.held)
            and wanted.window.casefold() in self.window.casefold()
            and (not wanted.project or is_in_project(wanted.project, self.window, self.workspace))
            and wanted.has_words(self.window, self.workspace, self.kind, self.subject, self.reason)
        )


class Entry(Struct, frozen=True, kw_only=True):
    """A request that was answered in the same way `count` times, last at `time`."""

    time: float
    kind: Kind
    subject: str
    count: int
    what: str  # How it ended, or why it is worth a look.
    reason: str = ""


class Line(NamedTuple):
    """One entry in words, safe to show."""

    lead: str  # How long it has waited, or when it was answered.
    subject: str
    note: str
    command: str = ""  # To be printed whole.


class Project(Struct, frozen=True, kw_only=True):
    name: str
    decisions: int
    waiting: tuple[Waiting, ...]
    held_or_rejected: tuple[Entry, ...]
    worth_a_look: tuple[Entry, ...]
    repeated: tuple[Entry, ...]  # Other commands that ran unasked again and again.

    def sections(self) -> list[tuple[str, list[Line]]]:
        """The lists that are not empty, each with its heading."""
        lists = {
            "Still waiting": [_waiting_line(each) for each in self.waiting],
            "Held or rejected": _entry_lines(self.held_or_rejected),
            "Worth a look (nobody was asked)": _entry_lines(self.worth_a_look),
            "Ran again and again": _entry_lines(self.repeated),
        }
        return [(heading, lines) for heading, lines in lists.items() if lines]


def _waiting_line(waiting: Waiting) -> Line:
    notes = (waiting.id and f"id {waiting.id}", waiting.held and f"held: {waiting.reason}")
    return _line(duration(waiting.waited), waiting.subject, ", ".join(note for note in notes if note))


def _entry_lines(entries: Sequence[Entry]) -> list[Line]:
    lines = []
    for entry in entries[:MAX_LINES]:
        note = ", ".join(filter(None, (entry.what, f"{entry.count:,} times" * (entry.count > 1))))
        lines.append(
            _line(clock_time(entry.time), entry.subject, note + (entry.reason and f": {entry.reason}"))
        )
    return lines + _more(entries)


def file_sections(notes: Sequence[FileNote]) -> Iterator[tuple[str, list[Line]]]:
    for what, heading in HEADINGS.items():
        if listed := [note for note in notes if note.what == what]:
            lines = [
                _line(
                    clock_time(note.time),
                    f"{note.project}: {note.path} {note.outcome()}",
                    note.origin(),
                    note.undo,
                )
                for note in listed[:MAX_LINES]
            ]
            yield heading, lines + _more(listed)


def _more(entries: Sequence[object]) -> list[Line]:
    return [Line("", f"and {len(entries) - MAX_LINES:,} more", "")] if len(entries) > MAX_LINES else []


def _line(lead: str, subject: str, note: str, command: str = "") -> Line:
    return Line(lead, visible(subject.strip().replace("\n", " ↵ ")), visible(note), visible(command))


def by_project(
    history: History, wanted: Filter, waiting: Iterable[Waiting], context: Context
) -> tuple[tuple[Project, ...], int]:
    """The projects, those that wait longest first, and how many decisions were examined for them."""
    waits: defaultdict[str, list[Waiting]] = defaultdict(list)
    for each in sorted(waiting, key=lambda each: -each.waited):
        waits[project_name(each.window, each.workspace)].append(each)

    stopped = history.held_or_rejected(wanted, _MAX_STOPPED)
    unasked = history.approved_by_rule(wanted, _MAX_APPROVED)
    notable, examined = find_notable(unasked, context)
    notable.sort(key=lambda found: CATEGORIES.index(found[1]))
    stops = _entries((each, _ending(each.decision)) for each in stopped)
    looks, listed = _entries(notable), {each.decision.id for each, _ in notable}
    repeats = _entries(
        (each, "")
        for each in sorted(unasked, key=lambda each: -each.count)
        if each.count >= _OFTEN and each.decision.kind == "command" and each.decision.id not in listed
    )

    counts = history.count_by_project(wanted)
    projects = tuple(
        Project(
            name=visible(name) or "No project",
            decisions=counts[name],
            waiting=tuple(waits[name]),
            held_or_rejected=tuple(stops[name]),
            worth_a_look=tuple(looks[name]),
            repeated=tuple(repeats[name]),
        )
        for name in dict.fromkeys([*waits, *(name for name, _ in counts.most_common())])
    )
    return projects, examined + sum(each.count for each in stopped)


def _entries(described: Iterable[tuple[Repeated, str]]) -> defaultdict[str, list[Entry]]:
    entries: defaultdict[str, list[Entry]] = defaultdict(list)
    for repeated, what in described:
        decision = repeated.decision
        entries[project_name(decision.window, decision.workspace)].append(
            Entry(
                time=decision.time,
                kind=decision.kind,
                subject=shorten(decision.subject or decision.label, _MAX_SUBJECT),
                count=repeated.count,
                what=what,
                reason=decision.reason if decision.verdict == "hold" else "",
            )
        )
    return entries


def _ending(decision: Decision) -> str:
    if decision.outcome == "external":
        ending = "left to Antigravity" if decision.source == "hook" else "answered in the IDE"
    else:
        verb = {"reject": "rejected", "once": "approved", "wider": "approved"}.get(decision.role, "answered")
        ending = f"{verb} by {'a rule' if decision.by == 'rule' else 'you'}"
        if decision.outcome == "unconfirmed":
            ending += " but not confirmed"
    return f"held, then {ending}" if decision.verdict == "hold" else ending
