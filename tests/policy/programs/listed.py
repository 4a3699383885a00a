"""The cases of the catalogue. Each family of programs has a file here, and `syntax.txt` has what shells do.

A heading such as `[bash safe]` gives the shell and the outcome for the commands below it:

    safe            It runs in safe mode.
    auto            Safe mode asks, and auto mode runs it.
    asks            Auto mode asks too, since it cannot be undone.
    a check's name  That check of the guard holds it.

After ` => ` may follow how it is read: each command's name, and what it does. ⏎ is a line break.

The commands are text, and are never run. They are model-written and model-labelled.
"""

from pathlib import Path
from typing import NamedTuple

from agaa_tui.policy import judge
from agaa_tui.policy.line_check import check_line
from agaa_tui.policy.programs.effects import ADDS_NO_TEXT, CHECKED, REDIRECT, SEARCH, WITHIN
from tests.policy.cases import POSIX, WINDOWS, context, listed_cases, request

OUTCOMES = ("safe", "auto", "asks")


class Listed(NamedTuple):
    family: str
    shell: str
    outcome: str
    command: str
    reading: str


CASES = [
    Listed(file.stem, shell, outcome, *line.partition("  => ")[::2])
    for file in sorted(Path(__file__).parent.glob("*.txt"))
    for shell, outcome, line in listed_cases(file)
]


def scene(command, shell, **fields):
    asked = request(command, workspace=POSIX if shell == "bash" else WINDOWS)
    return asked, context(shell, mode="auto", own_folders=("/srv/approvals",), **fields)


def outcomes(command, shell):
    """One of OUTCOMES, or the checks that hold it."""
    asked, around = scene(command, shell)
    verdict = judge(asked, (), around)
    if verdict.findings:
        return {finding.check for finding in verdict.findings}
    return {"safe" if verdict.is_safe else "auto" if verdict.action == "auto" else "asks"}


def reading_of(command, shell):
    """For instance `cp: reads a, writes b; git status`."""
    line = check_line(*scene(command, shell))
    told = {}
    for effect in line.effects:
        if effect.by and effect.verb != "handles" and effect.tag not in (CHECKED, WITHIN):
            is_guess = not any(step.part.words[-1:] == effect.by.part.words[-1:] for step in line.steps[1:])
            if is_guess and effect.verb == "starts" and told:
                break
            doings = told.setdefault(" ".join(effect.by.name), {})
            tag = "" if effect.tag in (SEARCH, REDIRECT, ADDS_NO_TEXT) else effect.tag
            if effect.verb != "starts":
                doings[" ".join(filter(None, (effect.verb, effect.target.text, tag and f"({tag})")))] = None
    return "; ".join(f"{name}: {', '.join(doings)}" if doings else name for name, doings in told.items())


def is_as_listed(case):
    found = outcomes(case.command, case.shell)
    return case.outcome in found and case.reading in (
        "",
        case.reading and reading_of(case.command, case.shell),
    )
