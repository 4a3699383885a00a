"""Reads a request's command in each shell that may run it, and puts every part to the guard."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.model import Finding, Request, Shell
from agaa_tui.policy.context import Context
from agaa_tui.policy.guard.commands import inspect
from agaa_tui.policy.guard.places import Places
from agaa_tui.policy.parts import Binding, Part
from agaa_tui.policy.scene import on_windows, shells_for, starting_folder
from agaa_tui.policy.shells.line import read, read_on_windows, unfit
from agaa_tui.policy.shells.reading import MAX_DEPTH, TOO_DEEP, Reading, Span, Step

# Operators that PowerShell may take for text and cmd obeys.
_ONLY_CMD_OBEYS = re.compile(r"(?<![&>])&(?!&)|['#`].*[&|<>]")


class Line(Struct, frozen=True):
    """A request's command, read and inspected."""

    places: Places
    folder: str | None = "."
    steps: tuple[Step, ...] = ()  # What prefixes must cover.
    every_step: tuple[Step, ...] = ()  # With those that only a second shell would run.
    complete: bool = False  # All of it could be read.
    findings: tuple[Finding, ...] = ()  # Those of the checks that are switched on.
    text: str = ""
    bindings: tuple[Binding, ...] = ()
    effects: tuple[str, ...] = ()  # What its syntax may do, besides running the steps.

    @property
    def finding(self) -> Finding | None:
        return self.findings[0] if self.findings else None


def check_line(request: Request, context: Context) -> Line:
    windows = on_windows(request, context)
    places = Places(request.workspace, context, windows)
    if finding := unfit(request.subject):
        return Line(places, findings=() if finding.check in context.disabled else (finding,))
    text = request.subject.replace("\r\n", "\n")
    folder, shells = starting_folder(request), shells_for(request, context)
    readings = read_on_windows(text, folder) if len(shells) > 1 else [read(text, shells[0], folder)]
    findings: list[Finding] = []
    for reading in readings:
        marked = [finding.span for finding in findings]  # A second shell need not object to the same text.
        findings += (
            finding
            for finding in dict.fromkeys(_findings(reading, places, 0))
            if finding.check not in context.disabled and not any(_overlap(finding.span, s) for s in marked)
        )
    every_step = tuple(step for reading in readings for step in reading.steps)
    first_suffices = readings[0].steps and not _ONLY_CMD_OBEYS.search(text)
    return Line(
        places,
        folder,
        steps=tuple(readings[0].steps) if first_suffices else every_step,
        every_step=every_step,
        complete=not any(reading.doubts for reading in readings),
        findings=tuple(replace(each, span=span_in(request.subject, each.span)) for each in findings),
        text=text,
        bindings=tuple(binding for reading in readings for binding in reading.bindings),
        effects=tuple(effect for reading in readings for effect in reading.effects),
    )


def _overlap(one: Span | None, other: Span | None) -> bool:
    return one is None or other is None or (one[0] < other[1] and other[0] < one[1])


def _findings(reading: Reading, places: Places, depth: int) -> Iterator[Finding]:
    """The guard's come first: `curl … | sh` is better called a download than unreadable."""
    places.variables.note_loops(reading.bindings)
    for step in reading.steps:
        for finding in inspect(step.part, places, partial(_nested, step.part, places, depth + 1)):
            yield finding if finding.span else replace(finding, span=step.part.span)
    yield from reading.doubts


def _nested(part: Part, places: Places, depth: int, text: str, shell: Shell) -> Iterator[Finding]:
    if depth > MAX_DEPTH:
        yield Finding("unreadable", TOO_DEEP, part.span)
        return
    for finding in _findings(read(text, shell, part.folder, elsewhere=part.elsewhere), places, depth):
        yield replace(finding, span=part.span)


def span_in(subject: str, span: tuple[int, int] | None) -> tuple[int, int] | None:
    """Readers see a CRLF as one character."""
    if span is None or "\r\n" not in subject:
        return span
    breaks = [match.start() - count for count, match in enumerate(re.finditer("\r\n", subject))]
    start, end = (offset + sum(at < offset for at in breaks) for offset in span)
    return start, end
