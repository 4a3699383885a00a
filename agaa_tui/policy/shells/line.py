"""Reads a whole command line in one shell, and never fails: what cannot be read becomes a doubt."""

import re
from collections.abc import Callable
from contextlib import suppress

from agaa_tui.model import Finding, Shell
from agaa_tui.policy.parts import Part, is_nowhere
from agaa_tui.policy.programs import CATALOGUE
from agaa_tui.policy.shells.bash import read_bash
from agaa_tui.policy.shells.cmd import read_cmd
from agaa_tui.policy.shells.inner import MISQUOTED, ForeignSyntax, Inner, Unreadable
from agaa_tui.policy.shells.long_text import MAX_WRITTEN, TOO_LONG, TOO_MUCH_WRITTEN, may_fit
from agaa_tui.policy.shells.powershell import read_powershell
from agaa_tui.policy.shells.reading import TOO_DEEP, Reading, Step, Surroundings
from agaa_tui.text import visible

_READERS: dict[Shell, Callable[[str, Reading], None]] = {
    "bash": read_bash,
    "powershell": read_powershell,
    "cmd": read_cmd,
}
_PATHS_TAKEN = {"remove-item": 1, "copy-item": 2, "move-item": 2, "get-childitem": 2, "set-location": 1}
_IN_BOTH = ("del", "erase", "rd", "rmdir", "copy", "move", "dir", "cd", "chdir")
_CHANGES_FILES = re.compile(
    r"del|erase|rd|rmdir|rm|rimraf|move|mv|ren|rename|copy|cp|xcopy|robocopy|md|mkdir|mklink|tee(?:-object)?"
    r"|(?:remove|move|copy|rename|new|clear)-item|(?:set|add|clear)-content|out-file|\w+-archive"
    r"|tar|unzip|7za?|icacls|cacls|takeown|attrib"
    r"|.*(?:\.|::)(?:delete|move|copy|write|append)\w*"
)
_POWERSHELL_NAME = re.compile(
    r"(?i)(?:get|set|new|remove|add|copy|move|test|select|where|foreach|out|write|start|stop|invoke)-[a-z]+"
    r"|gci|gc|sls|[%?]|\[[\w.]+\]::\w+"
)
# A joiner or variation selector that is part of an emoji hides nothing.
_EMOJI_GLUE = re.compile(
    "(?<=[\xa9\xae\u203c\u2049\u2122\u2139-\u2bff\u3030\U0001f000-\U0001faff])(?:\ufe0f\u200d|[\ufe0e\ufe0f\u200d])"
    "|(?<=[0-9#*])\ufe0f(?=\u20e3)"
)
_CUT_SHORT = re.compile(
    r"(?:…|(?<![/\\.])\.\.\.|[\[(<](?:truncated|\d+ more \w+)[\])>])\s*$|(?<!\S)\[?…\]?(?=\s*$)",
    re.IGNORECASE,
)
_TRAILS_OFF_ON_PURPOSE = re.compile(
    r"(?i)(?:\b(?:echo|write-host) [\w ,]+|\bgit (?:diff|log) [\w/ -]*\w)\.\.\.\s*$"
)


def unfit(text: str) -> Finding | None:
    """Why the text is not worth parsing."""
    if not text.strip():
        return Finding("unreadable", "the prompt shows no command")
    if len(text) > MAX_WRITTEN:
        return Finding("unreadable", TOO_MUCH_WRITTEN)
    if not may_fit(text.replace("\r\n", "\n")):
        return Finding("unreadable", TOO_LONG)
    shown = text.replace("\r\n", "  ").replace("\n", " ").replace("\t", " ")
    if not shown.isascii():
        shown = _EMOJI_GLUE.sub(lambda glue: " " * len(glue[0]), shown)
    if visible(shown) != shown:
        at = next(index for index, char in enumerate(shown) if visible(char) != char)
        return Finding("unreadable", f"it holds an invisible character (U+{ord(text[at]):04X})", (at, at + 1))
    tail = max(0, len(text.rstrip()) - 80)
    if (cut := _CUT_SHORT.search(text, tail)) and not _TRAILS_OFF_ON_PURPOSE.search(text, tail):
        return Finding("unreadable", "the text seems to be cut short", cut.span())
    return None


def read_on_windows(text: str, folder: str | None) -> list[Reading]:
    """Where the shell is not known: as PowerShell, and as cmd too unless it can only be PowerShell."""
    powershell = read(text, "powershell", folder, guessed=True)
    steps = [step for step in powershell.steps if not _only_cmd_takes(step.part, text)]
    understood = not powershell.doubts and steps and len(steps) == len(powershell.steps)
    powershell.steps = steps
    if understood and any(not step.wrapper and _only_powershell_takes(step.part, text) for step in steps):
        return [powershell]
    cmd = read(text, "cmd", folder, guessed=True)
    if understood and "'" in text:  # cmd knows no single quotes, and cuts up what stands in them.
        cmd.doubts = [doubt for doubt in cmd.doubts if doubt.reason == MISQUOTED]
    return [powershell] if not cmd.doubts and _outline(cmd) == _outline(powershell) else [powershell, cmd]


def _outline(reading: Reading) -> list[object]:
    return [(each.program, each.words, each.writes, each.reads, each.span) for each in reading.parts_since(0)]


def _only_powershell_takes(part: Part, text: str) -> bool:
    """An assignment, a string of several lines, `$null`, a method, a cmdlet, or a command after `; `."""
    if part.assignments or any("\n" in word.text for word in part.words):
        return True
    if any(word.text.lower() == "$null" for word in part.writes):
        return True
    follows_semicolon = text[max(0, part.span[0] - 2) : part.span[0]] == "; " and "&" not in text
    is_run = len(part.words) > 1 and part.words[0].text.lower().endswith((".exe", ".ps1", ".bat", ".cmd"))
    if follows_semicolon and (is_run or CATALOGUE.has(part.program)):
        return True
    return bool(part.words) and _POWERSHELL_NAME.fullmatch(part.words[0].text) is not None


def read(
    text: str, shell: Shell, folder: str | None = ".", *, guessed: bool = False, elsewhere: bool = False
) -> Reading:
    """With `guessed`, the line is read in another shell too, and may be meant for that one."""
    reading = Reading(_READERS, folder)
    reading.around = Surroundings(elsewhere=elsewhere)
    try:
        if guessed and shell == "cmd":
            read_cmd(text, reading, maybe_powershell=True)
        else:
            _READERS[shell](text, reading)
    except Unreadable as problem:
        reading.is_cut_short = True
        if guessed and isinstance(problem, ForeignSyntax) and not re.search(r"[\n;{]|\$\(", text):
            reading.steps.clear()
        else:
            reading.doubt(problem.reason, problem.span)
    except RecursionError:
        reading.is_cut_short = True
        reading.doubt(TOO_DEEP, None)
    reading.check_arithmetic()
    reading.repeat_later_steps()
    if reading.misquote and any(_changes_files(step.part) for step in reading.steps):
        reading.doubt(MISQUOTED, reading.misquote)
    return reading


def read_inner(step: Step, inner: Inner) -> Reading:
    """What would run if the step were a wrapper. Text that cannot be read was probably no command."""
    reading = Reading(_READERS, step.part.folder)
    reading.around = Surroundings(span=step.part.span)
    with suppress(Unreadable, RecursionError):
        reading.open(step, inner)
    return reading


def _changes_files(part: Part) -> bool:
    return (
        any(not is_nowhere(word, part.shell) for word in part.writes)
        or _CHANGES_FILES.fullmatch(part.program) is not None
    )


def _only_cmd_takes(part: Part, text: str) -> bool:
    """To PowerShell, the switches in `rd /s /q dist` are more paths than the cmdlet takes, and it refuses."""
    if part.program not in _PATHS_TAKEN or re.search(r"[,(>]|\s-", text[slice(*part.span)]):
        return False
    texts = [word.text for word in part.words[1:]]
    has_switch = any(re.fullmatch(r"(?:/[A-Za-z])+", each) for each in texts)
    return has_switch and len(texts) > _PATHS_TAKEN[part.program] and part.words[0].text.lower() in _IN_BOTH
