"""How many of a command's first words say what it is: `git -C api push`, `python -m pytest`."""

import re
from collections.abc import Sequence
from itertools import pairwise

from agaa_tui.policy.programs import CATALOGUE
from agaa_tui.policy.programs.packages import GROUP
from agaa_tui.policy.programs.rows import Trait
from agaa_tui.policy.rules.words import texts_of
from agaa_tui.policy.shells.programs import program_name
from agaa_tui.policy.shells.reading import Step

SCRIPT = re.compile(r"(?i).+\.(?:py|[cm]?[jt]s|rb|php|pl|lua|r|jar|sh|ps1|bat|cmd)")  # `tools/seed.py`

_NAME = re.compile(r":?[A-Za-z][\w:.-]*")  # `build`, `test:unit`, `:app:test`
_TAKES_NO_VALUE = re.compile(r"-[sqy]|-j\d+|--(?:no-[\w-]+|silent|quiet|yes|offline|.*=.*)")


def habit(trait: Trait, program: str, *subcommands: str) -> str:
    return CATALOGUE.habit(trait, " ".join((CATALOGUE.program_named(program), *subcommands)))


def runs_anything(program: str) -> bool:
    """Whether the program's name alone says nothing about what will happen."""
    return bool(
        habit("interprets", program) or habit("subcommands", program) or CATALOGUE.is_wrapper(program)
    )


def is_known(program: str) -> bool:
    has_habit = habit("one job", program) or habit("by argument", program)
    return bool(has_habit) or runs_anything(program) or CATALOGUE.has_reading_forms(program)


def takes_subcommand(program: str, texts: list[str]) -> bool:
    return bool(habit("subcommands", program) or habit("subcommands", program, *texts[1:2]))


def passes_on(program: str, texts: list[str]) -> bool:
    """Whether it is an unknown program in front of a known one, as in `rtk git push`."""
    return len(texts) > 1 and not is_known(program) and is_known(program_name(texts[1]))


def wrapped(step: Step, steps: Sequence[Step]) -> Step | None:
    return next((each for each in steps if each.wrapper is step), None)


def words_before(inner: Step, step: Step) -> int:
    """How many words the wrapper has of its own. 0 if its last words are not simply the inner command."""
    count = len(inner.part.words)
    return (
        len(step.part.words) - count if count and texts_of(step.part)[-count:] == texts_of(inner.part) else 0
    )


def naming_length(step: Step, steps: Sequence[Step]) -> int:
    if (inner := wrapped(step, steps)) and (before := words_before(inner, step)):
        return before + naming_length(inner, steps)
    return _naming_length(step.part.program, texts_of(step.part))


def _naming_length(program: str, texts: list[str]) -> int:
    if passes_on(program, texts):
        return 1 + _naming_length(program_name(texts[1]), texts[1:])
    if takes_subcommand(program, texts):
        return (
            through_subcommand(program, texts) or max(_subcommand_places(texts), default=len(texts) - 1) + 1
        )
    if runs_anything(program):
        return min(len(texts), through_script(program, texts) or 2)
    return 1 + mode_length(program, texts, 1)


def mode_length(program: str, texts: list[str], named: int) -> int:
    """How many words after the name belong to it, as `-b` does to `git checkout`."""
    modes = habit("mode", program, *subcommands_in(texts[:named])).split()
    return int("".join(texts[named : named + 1]) in modes)


def through_script(program: str, texts: list[str]) -> int:
    """The words up to the script or module that an interpreter runs; 0 if its code is on the line."""
    if habit("by argument", program):
        return 0
    if texts[1:2] == ["-m"] and len(texts) > 2:
        return 3
    for at, text in enumerate(texts[1:], 2):
        if re.fullmatch(r"-[a-z]?[cep]?|--(?:eval|print)|eval", text) and text not in ("-u", "-f", "-x"):
            return 0
        if SCRIPT.fullmatch(text) or text == "--test" or (at == 2 and not text.startswith("-")):
            return at
    return 0


def subcommands_in(texts: list[str]) -> list[str]:
    """`log` for `git -C api log`."""
    return [texts[at] for at in _subcommand_places(texts)]


def _subcommand_places(texts: list[str]) -> list[int]:
    """A word after a flag may be its value, as in `aws --region eu s3 ls`, and so does not count."""
    return [
        at
        for at, (before, text) in enumerate(pairwise(texts), 1)
        if _NAME.fullmatch(text) and (not before.startswith("-") or _TAKES_NO_VALUE.fullmatch(before))
    ]


def through_subcommand(program: str, texts: list[str]) -> int:
    """0 if the words end before they say what is done, as in `git remote`."""
    wanted = int(habit("subcommands", program) or 1)
    for at in _subcommand_places(texts):
        if depth := habit("subcommands", program, texts[at]):
            wanted = int(depth)
        elif not GROUP.fullmatch(texts[at]) or habit("last subcommand", program, texts[at]):
            wanted -= 1
        if not wanted:
            return at + 1
    return 0
