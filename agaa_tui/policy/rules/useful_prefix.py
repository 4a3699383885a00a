"""The widest prefix that covers a command and no more harmful form of it, which `A` offers first."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from agaa_tui.model import Rule
from agaa_tui.policy.case import Case
from agaa_tui.policy.parts import Part
from agaa_tui.policy.programs import CATALOGUE
from agaa_tui.policy.rules.fetches import fetched_urls
from agaa_tui.policy.rules.further_words import further_actions, words_outside
from agaa_tui.policy.rules.matching import host_pattern
from agaa_tui.policy.rules.prefix_tables import (
    ALWAYS_READS,
    DEPTHS,
    GROUPS,
    INTERPRETER,
    NEEDS_AN_OPERAND,
    ONE_JOB,
    RESTRAINING_FLAG,
    SCRIPT_RUNNERS,
    STRONGER_FLAGS,
    TAKES_ACTIONS,
    TWO_FACED,
    WITH_SUBCOMMANDS,
)
from agaa_tui.policy.rules.wording import ANOTHER_ACTION, OUTSIDE
from agaa_tui.policy.rules.words import as_prefix, has_flag, texts_of
from agaa_tui.policy.shells.programs import program_name
from agaa_tui.policy.shells.reading import Step

_NAME = re.compile(r":?[A-Za-z][\w:.-]*")
_SUBCOMMAND = re.compile(r"[a-z][a-z\d:_-]*")
_SCRIPT = re.compile(r".+\.(?:py|[cm]?[jt]s|rb|php|pl|lua|r|jar|sh|ps1|bat|cmd)", re.IGNORECASE)
_TAKES_NO_VALUE = re.compile(r"-[sqy]|-j\d+|--(?:no-[\w-]+|silent|quiet|yes|offline|.*=.*)")


def useful_rule(step: Step, case: Case) -> Rule | None:
    """None where any prefix would grant too much, as for `python -c` or `curl`."""
    part = step.part
    if not part.program or case.line is None:
        return None
    steps = case.line.steps
    if urls := fetched_urls(part):
        hosts = tuple(dict.fromkeys(host_pattern(url, with_port=True) for url in urls))
        return _rule(part, 1, host=hosts if len(hosts) > 1 else hosts[0]) if all(hosts) else None
    if case.only_reads(step) and not (_wrapped(step, steps) and CATALOGUE.is_wrapper(part.program)):
        length = naming_length(step, steps)
        is_plain = _name(part.program, texts_of(part)[:length]) in ALWAYS_READS and not part.substituted
        return _rule(part, length, access=None if is_plain and not _feeds_another(step, steps) else "read")
    length = _length(step, steps)
    if not length:
        return None
    is_open = _takes_actions(step, steps)
    if is_open:
        length = max([length, *(at + 1 for at in further_actions(part, length))])
    length = max([length, *(at + 1 for at in words_outside(part, length, case.line.places))])
    unless = (*_stronger_flags(part, length), *[ANOTHER_ACTION] * is_open, OUTSIDE)
    return _rule(part, length, unless=unless if len(unless) > 1 else OUTSIDE)


def _stronger_flags(part: Part, length: int) -> tuple[str, ...]:
    """The flags that would make the command do more, and that it does not have."""
    texts = texts_of(part)[:length]
    words = [program_name(text) for text in texts]
    names = (*words, *map(" ".join, pairwise(words)), _name(part.program, texts))
    flags = (flag for name in names for flag in STRONGER_FLAGS.get(name, ()))
    return tuple(dict.fromkeys(flag for flag in flags if not has_flag(part, flag.lower())))


def _takes_actions(step: Step, steps: Sequence[Step]) -> bool:
    """Whether one more word could make it do something else, as with `make test` or a script."""
    if inner := _wrapped(step, steps):
        return _ends_with(step.part, inner.part) and _takes_actions(inner, steps)
    program, texts = step.part.program, texts_of(step.part)
    if INTERPRETER.fullmatch(program) and texts[1:2] == ["-m"]:
        program, texts = texts[2], texts[2:]
    elif not _is_known(program) and len(texts) > 1 and _is_known(program_name(texts[1])):
        program, texts = program_name(texts[1]), texts[1:]
    name = " ".join(_name(program, texts).split()[:2])
    names_a_file = "-r" in texts or "-e" in texts
    if program in TAKES_ACTIONS or name in TAKES_ACTIONS or (name in NEEDS_AN_OPERAND and names_a_file):
        return True
    runs_script = not WITH_SUBCOMMANDS.fullmatch(program) and any(map(_SCRIPT.fullmatch, texts[:4]))
    return not _is_known(program) or (runs_anything(program) and runs_script)


def _rule(part: Part, length: int, **fields: object) -> Rule:
    return replace(Rule("allow", command=as_prefix(texts_of(part)[:length])), **fields)


def _feeds_another(step: Step, steps: Sequence[Step]) -> bool:
    return any(part is step.part for other in steps for part in other.part.substituted)


def _wrapped(step: Step, steps: Sequence[Step]) -> Step | None:
    return next((each for each in steps if each.wrapper is step), None)


def _ends_with(part: Part, inner: Part) -> bool:
    return bool(inner.words) and texts_of(part)[-len(inner.words) :] == texts_of(inner)


def runs_anything(program: str) -> bool:
    """Whether the program's name alone says nothing about what will happen."""
    return bool(
        INTERPRETER.fullmatch(program) or CATALOGUE.is_wrapper(program) or WITH_SUBCOMMANDS.fullmatch(program)
    )


def naming_length(step: Step, steps: Sequence[Step]) -> int:
    """How many words say what a command is, such as `git push` or `python -m pytest`, harmful or not."""
    texts = texts_of(step.part)
    if (inner := _wrapped(step, steps)) and _ends_with(step.part, inner.part):
        return len(texts) - len(inner.part.words) + naming_length(inner, steps)
    return _naming_length(step.part.program, texts)


def _naming_length(program: str, texts: list[str]) -> int:
    if len(texts) > 1 and not _is_known(program) and _is_known(program_name(texts[1])):
        return 1 + _naming_length(program_name(texts[1]), texts[1:])
    if program == "sed" and texts[1:2] in (["-n"], ["-i"]):
        return 2
    if WITH_SUBCOMMANDS.fullmatch(program) or (program in SCRIPT_RUNNERS and texts[1:2] == ["run"]):
        return (
            _through_subcommand(program, texts) or max(_subcommand_places(texts), default=len(texts) - 1) + 1
        )
    return min(len(texts), _through_script(program, texts) or 2) if runs_anything(program) else 1


def _length(step: Step, steps: Sequence[Step]) -> int:
    """How many words make the prefix of a command that may write; 0 if no prefix is narrow enough."""
    part, texts = step.part, texts_of(step.part)
    if inner := _wrapped(step, steps):
        if _ends_with(part, inner.part):
            length = _length(inner, steps)
            return length and len(texts) - len(inner.part.words) + length
        return (
            len(texts) if CATALOGUE.is_wrapper(part.program) and len(texts) > 1 and part.stdin is None else 0
        )
    length = _words_needed(part.program, texts)
    restraints = [at + 1 for at, text in enumerate(texts) if RESTRAINING_FLAG.fullmatch(text)]
    if part.program == "new-item":
        restraints += [at + 1 for at, text in enumerate(texts) if text.lower() == "directory"]
    elif (part.program, texts[1:2]) in (("isort", ["-c"]), ("cp", ["-n"])):
        restraints.append(2)
    length = length and max([length, *restraints])
    return 0 if any(word.computed for word in part.words[1:length]) else length


def _is_known(program: str) -> bool:
    return (
        program in ONE_JOB
        or program in TWO_FACED
        or runs_anything(program)
        or CATALOGUE.has_reading_forms(program)
    )


def _words_needed(program: str, texts: list[str]) -> int:
    if program in ONE_JOB or program in ALWAYS_READS:
        return 1
    if program == "sed" and texts[1:2] == ["-i"]:
        return 2
    if WITH_SUBCOMMANDS.fullmatch(program) or (program in SCRIPT_RUNNERS and texts[1:2] == ["run"]):
        return _with_subcommand(program, texts)
    if runs_anything(program):
        if texts[1:2] == ["-m"] and len(texts) > 2:
            length = (
                _words_needed(texts[2], texts[2:]) if _is_known(texts[2]) else 1 + _subcommands(texts[3:])
            )
            return length and 2 + length
        length = _through_script(program, texts)
        return length and length + _subcommands(texts[length:])
    if _is_known(program):
        return 0
    if len(texts) > 1 and _is_known(program_name(texts[1])):  # One that passes a command on, such as rtk.
        length = _words_needed(program_name(texts[1]), texts[1:])
        return length and 1 + length
    if _SCRIPT.fullmatch(texts[0]) or re.search(r"[\\/]", texts[0]):
        return 1 + _subcommands(texts[1:])
    return 1 + _subcommands(texts[1:]) if _subcommands(texts[1:]) else 0


def _subcommands(texts: list[str]) -> int:
    """How many bare words come first: `db.sh status` must not allow `db.sh reset`."""
    return next((at for at, text in enumerate(texts[:2]) if not _SUBCOMMAND.fullmatch(text)), len(texts[:2]))


def _through_script(program: str, texts: list[str]) -> int:
    """The words up to the script or module that an interpreter runs; 0 if its code is on the line."""
    if program in TWO_FACED:
        return 0
    if texts[1:2] == ["-m"] and len(texts) > 2:
        return 3
    for at, text in enumerate(texts[1:], 2):
        if re.fullmatch(r"-[a-z]?[cep]?|--(?:eval|print)|eval", text) and text not in ("-u", "-f", "-x"):
            return 0
        if _SCRIPT.fullmatch(text) or text == "--test" or (at == 2 and not text.startswith("-")):
            return at
    return 0


def _with_subcommand(program: str, texts: list[str]) -> int:
    length = _through_subcommand(program, texts)
    if not length:
        return 0
    name, rest = _name(program, texts[:length]), texts[length:]
    if name in ("git checkout", "git switch") and rest[:1] in (["-b"], ["-c"]):
        return length + 1
    if name in NEEDS_AN_OPERAND and rest[:1] in (["-r"], ["-e"]):
        return min(len(texts), length + 2)
    if name in NEEDS_AN_OPERAND and all(text.startswith("-") for text in rest):
        return 0
    return 0 if " ".join(name.split()[:2]) in TWO_FACED else length


def _name(program: str, texts: list[str]) -> str:
    """A prefix without its options: `git log` for `git -C api log`."""
    return " ".join([program, *(texts[at] for at in _subcommand_places(texts))])


def _subcommand_places(texts: list[str]) -> list[int]:
    """A word after a flag may be its value, as in `aws --region eu s3 ls`, and so does not count."""
    return [
        at
        for at, (before, text) in enumerate(pairwise(texts), 1)
        if _NAME.fullmatch(text) and (not before.startswith("-") or _TAKES_NO_VALUE.fullmatch(before))
    ]


def _through_subcommand(program: str, texts: list[str]) -> int:
    """0 if the words end before they say what is done, as in `npm run`."""
    wanted = DEPTHS.get(program, 1)
    for at in _subcommand_places(texts):
        if (program, texts[at]) == ("yarn", "workspace"):
            wanted += 1
        elif texts[at] not in GROUPS or (
            texts[at] == "run" and program in ("cargo", "go", "dotnet", "flutter")
        ):
            wanted -= 1
        if not wanted:
            return at + 1
    return 0
