"""What needs no command prefix of its own, and what no prefix covers."""

import re
from collections.abc import Sequence

from agaa_tui.policy.parts import Part, Word, is_nowhere
from agaa_tui.policy.paths import Places
from agaa_tui.policy.programs import invocation_of
from agaa_tui.policy.programs.builtins import SHELL_OPTIONS
from agaa_tui.policy.programs.effects import INPUT
from agaa_tui.policy.rules.naming import habit
from agaa_tui.policy.safe.settings import is_plain_setting
from agaa_tui.policy.shells.folders import ENTERING, LEAVING, Whereabouts, target_of
from agaa_tui.policy.shells.programs import is_batch_file
from agaa_tui.policy.shells.reading import Step
from agaa_tui.text import shorten

_EXPORTS = ("export", "set")


def without_plain_settings(steps: Sequence[Step]) -> list[Step]:
    """Leaves out a statement such as the one that reloads `Path`, with the calls that make up its value."""
    plain = [
        part
        for part in (step.part for step in steps)
        if part.assignments
        and not (part.words or part.writes or part.reads)
        and all(is_plain_setting(name, value.text) for name, value in part.assignments)
    ]
    left_out = {id(each) for part in plain for each in (part, *part.substituted)}
    return [step for step in steps if id(step.part) not in left_out]


def obstacle(part: Part) -> str:
    """What the part does besides running its words."""
    if any(not is_nowhere(word, part.shell) for word in part.writes + part.reads):
        return "a redirect to or from a file"
    for name, value in part.assignments:
        if not is_plain_setting(name, value.text):
            return f"setting {name}"
    if part.substituted and not _only_filters(part):
        return "the output of one command used in another"
    if part.shell == "powershell" and part.words and is_batch_file(part):
        for word in part.words[1:]:  # PowerShell puts quotes only around an argument that has spaces.
            if re.search("[&|<>]", word.text) and (" " not in word.text or '"' in word.text):
                return f"{shorten(word.text, 40)}, which Windows may split into several commands"
    return ""


def changes_environment(part: Part) -> str:
    """The name of a setting that later programs would see. A shell's own variable is no such setting."""
    for name, value in part.assignments:
        is_local = name.startswith("$") or (part.shell == "bash" and not part.program and name.islower())
        if not is_local and not is_plain_setting(name, value.text):
            return name
    return ""


def _only_filters(part: Part) -> bool:
    """A script block's commands are steps of their own, and hand the cmdlet no arguments."""
    return part.shell == "powershell" and all(
        word.text.startswith("{") for word in part.words if word.computed
    )


def is_helper(part: Part, places: Places) -> bool:
    if not part.program:
        return True  # Only assignments and redirects, which `obstacle` weighs.
    if re.search(r"[\\/]", part.words[0].text) or part.more_arguments:
        return False
    arguments = part.words[1:]
    if part.program in ENTERING:
        folder = Whereabouts(part.folder).after(part).folder
        return target_of(part) is not None and not part.elsewhere and places.inside(".", folder)
    if part.program in _EXPORTS:
        return (
            not arguments
            or re.fullmatch(SHELL_OPTIONS, " ".join(word.text for word in arguments)) is not None
        )
    if habit("idle", part.program) or part.program in LEAVING:
        is_held = any(effect.check for effect in invocation_of(part).effects)
        return not is_held and not any(_expands(word) for word in arguments)
    return bool(part.fed_by) and _is_filter(part)


def _expands(word: Word) -> bool:
    return word.computed and re.search(r"\$(?!\?|LASTEXITCODE\b)|[%`(]", word.text) is not None


def _is_filter(part: Part) -> bool:
    """Whether it only works on what is piped in. A script block's commands are steps of their own."""
    call = invocation_of(part)
    if not habit("filters", part.program):
        return False
    if call.row.style == "cmdlet":  # What is piped in may be files, which Select-String then reads.
        own = (effect for effect in call.effects if effect.target != INPUT)
        reads_piped = all(effect.verb == "reads" and not call.role("path") for effect in own)
        return part.shell == "powershell" and reads_piped
    if any(effect.target != INPUT for effect in call.effects):
        return False
    expands = any(word.computed or (word.wildcard and part.shell == "bash") for word in call.words)
    return not call.words or (not expands and call.incomplete_by() is None)
