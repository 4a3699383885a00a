"""The name of a program, and the text that the simplest ones print."""

import re

from agaa_tui.model import Shell
from agaa_tui.policy.parts import Part, Word

_EXTENSION = re.compile(r"(?<=.)\.(?:exe|com|cmd|bat)$")
_FOLDER_VARIABLE = (
    r"(?:\w*HOME|PWD|VIRTUAL_ENV|CONDA_PREFIX|GOPATH|GOROOT|ANDROID_SDK_ROOT|USERPROFILE|(?:LOCAL)?APPDATA"
    r"|ProgramFiles(?:\(x86\))?|SystemRoot|windir|PSScriptRoot|CD)"
)
_UNDER_KNOWN_FOLDER = re.compile(
    rf"(?:\$(?:env:)?{_FOLDER_VARIABLE}|\$\{{(?:env:)?{_FOLDER_VARIABLE}\}}|%{_FOLDER_VARIABLE}%|\$\(pwd\))"
    r"[\\/][^$%`!*?]+",
    re.IGNORECASE,
)
_PROGRAM_PATH = re.compile(r"[\w.~:-]*(?:[/\\][\w.+-]+)+|[A-Za-z]:\\[\w .\\()+-]+\.(?:exe|cmd|bat)")
# `$(which node)`, `(Get-Command node).Source`, or `(Join-Path $env:ProgramFiles 'nodejs\node.exe')`.
_LOOKED_UP = re.compile(
    r"""(?ix) \$\((?:which|command\ -v)\ ([\w.-]+)\)
    | \(get-command\ ([\w.-]+)(?:\ -\w+\ \w+)?\)\.(?:source|path)
    | \(join-path\ (\$[\w:]+)\ ['"]?([\w\\ .-]+)['"]?\)"""
)
_BATCH_FILE = re.compile(
    r".*\.(?:cmd|bat)|np[mx]|pnpm|yarn|conda|mamba|gem|bundle|composer|scoop|pyenv|poetry|mvn|gradle|az|gcloud"
)
ECHOES = frozenset({"echo", "printf", "print", "write-output"})


def program_name(written: str) -> str:
    name = written.replace("\\", "/").rpartition("/")[2].lower()
    return _EXTENSION.sub("", name)


def program_in(value: Word, rest: str, shell: Shell) -> str:
    """The program that a variable's value names, with `rest` of a path after it. Empty if that is unsure."""
    path = value.text + rest
    if found := value.computed and not rest and _LOOKED_UP.fullmatch(path):
        path = "/".join(filter(None, found.groups())) if found[3] else f"/bin/{found[1] or found[2]}"
    elif re.fullmatch(
        r"[\w.+-]+" if shell == "bash" else r"(?i)[\w.+-]+\.exe|python[\d.]*|py|node|git", path
    ):
        path = f"/bin/{path}"
    may_split = shell == "bash" and " " in path
    is_path = _PROGRAM_PATH.fullmatch(path) or (value.computed and _UNDER_KNOWN_FOLDER.fullmatch(path))
    return program_name(path) if is_path and not may_split and not value.wildcard else ""


def is_batch_file(part: Part) -> bool:
    """On Windows, cmd reads the arguments of such a program once more, operators included."""
    return _BATCH_FILE.fullmatch(part.words[0].text.lower()) is not None


def is_computed(part: Part) -> bool:
    """Whether the shell works out which program runs. `$HOME/bin/tool` is as plain as `~/bin/tool`."""
    name = part.words[0]
    if part.more_arguments and "{}" in name.text:
        return True
    if part.shell == "powershell" and not name.computed and re.fullmatch(r"[.*+?]+", name.text):
        return False  # Such as `(.*?)` after a `\"` that ended its string. No program has this name.
    return name.wildcard or (name.computed and not _UNDER_KNOWN_FOLDER.fullmatch(name.text))


def printed_by(part: Part) -> str | None:
    """What an `echo`, a bare string or a `cat` of a heredoc writes; None for any other command."""
    texts = [word.text for word in part.words[1:]]
    if part.program == "cat" and texts in ([], ["-"]) and not part.fed_by:
        return part.stdin
    if part.program not in ECHOES and (part.program or not texts):
        return None
    while texts and re.fullmatch(r"-[neE]+|--", texts[0]):
        del texts[0]
    if part.program == "printf" and texts:
        values = iter(texts[1:])
        texts = [re.sub(r"%[sbd]", lambda _: next(values, ""), texts[0]), *(f"\n{rest}" for rest in values)]
    text = " ".join(texts)
    return text.replace("\\n", "\n") if part.shell == "bash" else text
