"""Reads a request's command in each shell that may run it, and puts every part to the guard."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.model import Finding, Request, Shell
from agaa_tui.policy.context import Context
from agaa_tui.policy.guard.commands import inspect, note_loop
from agaa_tui.policy.guard.fronts import guesses
from agaa_tui.policy.parts import Binding, Part
from agaa_tui.policy.paths import Places
from agaa_tui.policy.scene import places_of, shells_for, starting_folder
from agaa_tui.policy.shells.line import read, read_inner, read_on_windows, unfit
from agaa_tui.policy.shells.long_text import TOO_LONG, fits
from agaa_tui.policy.shells.programs import program_name
from agaa_tui.policy.shells.reading import MAX_DEPTH, TOO_DEEP, Reading, Step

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
    effects: tuple[str, ...] = ()  # What its syntax may do, besides running the steps.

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


def findings_in(command: str, places: Places, shell: Shell | None = None) -> tuple[Finding, ...]:
    """For a command that stands in a tool's arguments."""
    usual: tuple[Shell, ...] = ("powershell", "cmd") if places.windows else ("bash",)
    return _check(command, (shell,) if shell else usual, ".", places).findings


def _check(command: str, shells: tuple[Shell, ...], folder: str | None, places: Places) -> Line:
    text = command.replace("\r\n", "\n")
    if finding := unfit(text):
        return Line(places, findings=(finding,))
    readings = read_on_windows(text, folder) if len(shells) > 1 else [read(text, shells[0], folder)]
    if not fits(text, readings[0].parts_since(0)):
        return Line(places, findings=(Finding("unreadable", TOO_LONG),))
    findings: list[Finding] = []
    guessed: list[Step] = []
    for reading in readings:
        earlier = list(findings)
        for finding in dict.fromkeys(_findings(reading, places, 0, guessed)):
            if not any(_repeats(finding, other) for other in earlier):
                findings.append(finding)
    steps = tuple(step for reading in readings for step in reading.steps)
    first_suffices = readings[0].steps and (len(readings) == 1 or not _ONLY_CMD_OBEYS.search(text))
    return Line(
        places,
        folder,
        steps=tuple(readings[0].steps) if first_suffices else steps,
        every_step=(*steps, *guessed),
        complete=not any(reading.doubts for reading in readings),
        findings=tuple(findings),
        text=text,
        bindings=tuple(binding for reading in readings for binding in reading.bindings),
        effects=tuple(effect for reading in readings for effect in reading.effects),
    )


def _repeats(finding: Finding, earlier: Finding) -> bool:
    """Whether a second shell only makes the same objection to the same text."""
    one, other = finding.span, earlier.span
    overlap = one is None or other is None or (one[0] < other[1] and other[0] < one[1])
    return overlap and finding.check == earlier.check


def _findings(reading: Reading, places: Places, depth: int, guessed: list[Step]) -> Iterator[Finding]:
    """The guard's come first: `curl … | sh` is better called a download than unreadable."""
    loops = [binding for binding in reading.bindings if binding.loop]
    for step in reading.steps:
        while loops and loops[0].position <= step.position:
            note_loop(loops.pop(0), step.part, places)
        yield from inspect(step.part, places, partial(_nested, step.part, places, depth + 1))
        for inner, likely in guesses(step.part) if depth < MAX_DEPTH else ():
            if likely:
                guess = read_inner(step, inner)
                guessed += guess.steps
                if inner.script is not None:
                    guess.doubts.clear()
                yield from _findings(guess, places, depth + 1, guessed)
            else:
                name = program_name(inner.words[0].text)
                guessed.append(Step(replace(step.part, program=name, words=inner.words), step))
    yield from reading.doubts


def _nested(part: Part, places: Places, depth: int, text: str, shell: Shell) -> Iterator[Finding]:
    if depth > MAX_DEPTH:
        yield Finding("unreadable", TOO_DEEP, part.span)
        return
    for finding in _findings(read(text, shell, part.folder, elsewhere=part.elsewhere), places, depth, []):
        yield replace(finding, span=part.span)


def span_in(subject: str, span: tuple[int, int] | None) -> tuple[int, int] | None:
    """Readers see a CRLF as one character."""
    if span is None or "\r\n" not in subject:
        return span
    breaks = [match.start() - count for count, match in enumerate(re.finditer("\r\n", subject))]
    start, end = (offset + sum(at < offset for at in breaks) for offset in span)
    return start, end
