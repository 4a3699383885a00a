"""Reads a request's command in each shell that may run it, and puts its effects to the guard."""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.model import Finding, Request, Shell
from agaa_tui.policy.context import Context
from agaa_tui.policy.guard import findings
from agaa_tui.policy.line_effects import Walk
from agaa_tui.policy.parts import Binding
from agaa_tui.policy.paths import Places
from agaa_tui.policy.programs.effects import Effect
from agaa_tui.policy.scene import places_of, shells_for, starting_folder
from agaa_tui.policy.shells.line import read, read_on_windows, unfit
from agaa_tui.policy.shells.long_text import TOO_LONG, fits
from agaa_tui.policy.shells.reading import Step

# Operators that PowerShell may take for text and cmd obeys.
_ONLY_CMD_OBEYS = re.compile(r"(?<![&>])&(?!&)|['#`].*[&|<>]")


class Line(Struct, frozen=True):
    """A request's command, read and inspected."""

    places: Places
    folder: str | None = "."
    steps: tuple[Step, ...] = ()  # What prefixes must cover.
    every_step: tuple[Step, ...] = ()  # With those that a second shell or an unknown program may run.
    complete: bool = False  # All of it could be read.
    findings: tuple[Finding, ...] = ()  # Those of the checks that are switched on.
    text: str = ""
    bindings: tuple[Binding, ...] = ()
    syntax: tuple[str, ...] = ()  # What its syntax may do, besides running the steps.
    by_shell: tuple[tuple[Effect, ...], ...] = ()  # Its effects in order, in each shell that may run it.

    @property
    def effects(self) -> list[Effect]:
        return [effect for effects in self.by_shell for effect in effects]

    @property
    def finding(self) -> Finding | None:
        return self.findings[0] if self.findings else None


def check_line(request: Request, context: Context) -> Line:
    places = places_of(request, context)
    line = _check(request.subject, shells_for(request, context), starting_folder(request), places)
    enabled = (finding for finding in line.findings if finding.check not in context.disabled)
    return replace(
        line, findings=tuple(replace(each, span=span_in(request.subject, each.span)) for each in enabled)
    )


def line_in(command: str, places: Places, shell: Shell | None = None, folder: str | None = ".") -> Line:
    """For a command line that stands in a tool's arguments or in a script."""
    usual: tuple[Shell, ...] = ("powershell", "cmd") if places.windows else ("bash",)
    return _check(command, (shell,) if shell else usual, folder, places)


def _check(command: str, shells: tuple[Shell, ...], folder: str | None, places: Places) -> Line:
    text = command.replace("\r\n", "\n")
    if finding := unfit(text):
        return Line(places, findings=(finding,))
    readings = read_on_windows(text, folder) if len(shells) > 1 else [read(text, shells[0], folder)]
    if not fits(text, readings[0].parts_since(0)):
        return Line(places, findings=(Finding("unreadable", TOO_LONG),))
    walks = [Walk(places) for _ in readings]
    by_shell = tuple(tuple(walk.effects(reading)) for walk, reading in zip(walks, readings, strict=True))
    steps = tuple(step for reading in readings for step in reading.steps)
    first_suffices = readings[0].steps and (len(readings) == 1 or not _ONLY_CMD_OBEYS.search(text))
    return Line(
        places,
        folder,
        steps=tuple(readings[0].steps) if first_suffices else steps,
        every_step=(*steps, *(step for walk in walks for step in walk.guessed)),
        complete=not any(reading.doubts for reading in readings),
        findings=findings_by_shell(by_shell, places),
        text=text,
        bindings=tuple(binding for reading in readings for binding in reading.bindings),
        syntax=tuple(effect for reading in readings for effect in reading.effects),
        by_shell=by_shell,
    )


def findings_by_shell(by_shell: Iterable[Iterable[Effect]], places: Places) -> tuple[Finding, ...]:
    found: list[Finding] = []
    for effects in by_shell:
        earlier = list(found)
        found += (
            each for each in findings(effects, places) if not any(_repeats(each, other) for other in earlier)
        )
    return tuple(found)


def _repeats(finding: Finding, earlier: Finding) -> bool:
    """Whether a second shell only makes the same objection to the same text."""
    one, other = finding.span, earlier.span
    overlap = one is None or other is None or (one[0] < other[1] and other[0] < one[1])
    return overlap and finding.check == earlier.check


def span_in(subject: str, span: tuple[int, int] | None) -> tuple[int, int] | None:
    """Readers see a CRLF as one character."""
    if span is None or "\r\n" not in subject:
        return span
    breaks = [match.start() - count for count, match in enumerate(re.finditer("\r\n", subject))]
    start, end = (offset + sum(at < offset for at in breaks) for offset in span)
    return start, end
