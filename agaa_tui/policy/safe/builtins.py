"""Shell built-ins that change nothing, and wrappers that add nothing to the command that they run."""

import re

from agaa_tui.policy.guard.names import words
from agaa_tui.policy.parts import Part, spelled_arguments
from agaa_tui.policy.safe.arguments import NotSafe
from agaa_tui.policy.safe.settings import SHELL_OPTIONS, is_scratch_in_bash

# Whatever their arguments turn out to be, these only print or compare them.
_TAKE_ANYTHING = words("echo true false : basename dirname break continue exit")
# Matched against the arguments, joined by spaces.
_BUILTINS = {
    "printf": r"(?:-- |(?![-$`]))(?!.*%[-\d.]*n).+",
    "test": r"(?!.*(?<!\S)-[vR] ).*",
    "[": r"(?!.*(?<!\S)-[vR] ).*",
    "set": SHELL_OPTIONS,
    "command": r"-[vV](?: [\w.+$-]+)+",
}
_POWERSHELL = r"(?i)(?:-(?:nop(?:rofile)?|nol(?:ogo)?|noni(?:nteractive)?|(?:ep|executionpolicy) \w+) )*"
_WRAPPERS = {
    "cmd": r"(?i)(?:/[dsq] )*//?c .+",
    "powershell": _POWERSHELL + r"(?:-c(?:ommand)? )?[^-/].*",
    "pwsh": _POWERSHELL + r"-c(?:ommand)? [^-].*",
    **dict.fromkeys(("bash", "sh", "zsh"), r"-[leu]*c \S+"),
    "env": r"(?:\w+=\S* )*[a-z][\w-]*(?: .*)?",
    "time": r"(?:-p )?[a-z].*",
    "timeout": r"[\d.]+[smh]? [a-z].*",
    "xargs": r"(?:-[0rt]+ |--null |--no-run-if-empty |-[nLP] ?\d+ |-I ?(?:\{\}|%) |-d \\n )*[a-z].*",
}
_SHELLS = words("cmd powershell pwsh bash sh zsh")


def is_idle_builtin(part: Part) -> bool:
    if part.shell == "powershell":
        return False
    if part.program in _TAKE_ANYTHING or (part.program == "popd" and len(part.words) == 1):
        return True
    if part.program in ("export", "set") and len(part.words) == 1:
        return bool(part.assignments)  # Alone, they print the whole environment.
    if part.shell != "bash":
        return False
    if part.program == "read":
        return all(word.text == "-r" or is_scratch_in_bash(word.text) for word in part.words[1:])
    return (
        part.program in _BUILTINS
        and re.fullmatch(_BUILTINS[part.program], spelled_arguments(part)) is not None
    )


def is_plain_wrapper(part: Part, *, in_block: bool) -> bool:
    """Raises NotSafe where a second shell would read the value of a variable as commands."""
    if part.program not in _WRAPPERS or part.more_arguments:
        return False
    if part.program not in _SHELLS:
        return (
            part.shell == "bash"
            and re.fullmatch(_WRAPPERS[part.program], spelled_arguments(part)) is not None
        )
    if any(word.computed and not _is_left_to_inner_shell(word.text, part, in_block) for word in part.words):
        raise NotSafe(f"its variables are filled in first, and {part.program} would run whatever they hold")
    return re.fullmatch(_WRAPPERS[part.program], spelled_arguments(part)) is not None


def _is_left_to_inner_shell(text: str, part: Part, in_block: bool) -> bool:
    if part.shell == "cmd":
        return not re.search(r"%\w+[%:]|!\w+!", text)
    # Outside a block `$_` is empty, so the common slip `powershell -c "… { $_.Name }"` brings nothing in.
    is_empty = part.shell == "powershell" and not part.fed_by and not in_block
    return is_empty and not re.search(r"^[(@$]|\$(?!_\b(?![\w.]*[/\\]))", text)
