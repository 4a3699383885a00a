"""What needs no command prefix of its own, and what no prefix covers."""

import re

from agaa_tui.policy.parts import Part, Word, is_nowhere
from agaa_tui.policy.paths import Places
from agaa_tui.policy.programs.builtins import SHELL_OPTIONS
from agaa_tui.policy.safe.settings import is_plain_setting
from agaa_tui.policy.shells.folders import ENTERING, LEAVING, Whereabouts, target_of
from agaa_tui.policy.shells.programs import is_batch_file
from agaa_tui.text import shorten

# A filter, the number of operands it takes before they become files, and its options that take a value.
_FILTERS = {
    "head": (0, "-n -c"),
    "tail": (0, "-n -c"),
    "grep": (1, "-A -B -C -m"),
    "egrep": (1, "-A -B -C -m"),
    "fgrep": (1, "-A -B -C -m"),
    "findstr": (1, ""),
    "wc": (0, ""),
    "sort": (0, "-k -t"),
    "uniq": (0, ""),
    "cut": (0, "-d -f -c -b"),
    "tr": (2, ""),
    "cat": (0, ""),
    "nl": (0, ""),
    "column": (0, "-s"),
    "more": (0, ""),
}
# Options with which a filter reads or writes a file, or runs a program.
_GREP_FILES = r"-[a-zA-Z]*[rRfd].*|--(?:rec|der|file|dir|exclude-from).*"
_FILE_OPTIONS = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP_FILES),
    "sort": r"-[a-zA-Z]*[oT].*|--(?:o|co|te|files0|random-so).*|/[oOtT].*",
    "wc": r"--f.*",
    "findstr": r"(?i)/(?:s|[fgd]:.*)",
}
_CMDLET_FILTERS = frozenset(
    {"select-object", "where-object", "sort-object", "measure-object", "group-object", "select-string"}
    | {"format-table", "format-list", "format-wide", "out-string", "out-null", "out-host"}
    | {"convertto-json", "convertfrom-json"}
)
_IDLE = frozenset({"echo", "write-output", "write-host", "true", ":", "pwd", "get-location", "test", "["})
_EXPORTS = ("export", "set")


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
    if part.program in _IDLE or part.program in LEAVING:
        return not any(_expands(word) for word in arguments)
    return bool(part.fed_by) and _is_filter(part)


def _expands(word: Word) -> bool:
    return word.computed and re.search(r"\$(?!\?|LASTEXITCODE\b)|[%`(]", word.text) is not None


def _is_filter(part: Part) -> bool:
    arguments = part.words[1:]
    if part.program == "select-string":
        texts = [word.text.lower() for word in arguments]
        operands = [text for text in texts if not text.startswith("-") and not text.isdigit()]
        return len(operands) < 2 and not any(text.startswith(("-path", "-lit")) for text in texts)
    if part.program in _CMDLET_FILTERS:
        return part.shell == "powershell"
    if part.program not in _FILTERS or any(word.computed for word in arguments):
        return False
    room, valued = _FILTERS[part.program]
    words = iter(arguments)
    for word in words:
        if re.fullmatch(_FILE_OPTIONS.get(part.program, "(?!)"), word.text):
            return False
        if word.text in valued.split():
            next(words, None)
        elif "grep" in part.program and re.fullmatch(r"-[a-zA-Z]*e.*|--regexp.*", word.text):
            room = min(room, 0)
            if word.text.endswith("e") and len(word.text) == 2:
                next(words, None)
        elif not word.text.startswith(("-", "/") if part.program == "findstr" else "-"):
            room -= 2 if word.wildcard and part.shell == "bash" else 1
    return room >= 0
