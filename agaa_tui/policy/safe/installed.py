"""Where programs are installed, as opposed to files of a project that only have a program's name."""

import re

from msgspec.structs import replace

from agaa_tui.policy.parts import Word
from agaa_tui.policy.paths import Places
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.shells.programs import is_batch_file

# `/usr/local/bin`, `~/.cargo/bin`, `C:\Program Files\Git\cmd` or `$env:LOCALAPPDATA\Programs\Python`.
_FOLDER = re.compile(
    r"""(?ix) (?: /(?:usr/(?:local/(?:go/)?)?|opt/(?:homebrew|local)/|snap/)?s?bin
      | (?:~|\$HOME|/(?:home|Users)/[\w.-]+)/\.(?:local|cargo|bun|deno|nvm/versions/node/v[\d.]+)/bin ) /?
    | (?: [a-z]:/(?:program\ files(?:\ \(x86\))?|windows/system32|python\d+|programdata/chocolatey/bin)
        | (?:[a-z]:/users/[\w. -]+/appdata/local|\$env:localappdata|%localappdata%)/programs
        | \$env:programfiles | %programfiles% ) (?:/\w[\w ()+-]*(?:\.\w[\w-]*)*)* /?"""
)
# The search path as it is, or as the registry has it: `[Environment]::GetEnvironmentVariable("Path","User")`.
_SEARCH_PATH = re.compile(
    r"""(?ix) \[(?:system\.)?environment\]::getenvironmentvariable\(\s*(['"])path\1\s*,\s*
        (?:(['"])(?:machine|user)\2 | \[(?:system\.)?environmentvariabletarget\]::(?:machine|user))\s*\)
    | \$env:path\b | %path% | (?-i:\$PATH\b|\$\{PATH\})"""
)


def is_installation_folder(folder: str) -> bool:
    return _FOLDER.fullmatch(folder.replace("\\", "/")) is not None


def keeps_to_installed_programs(value: str) -> bool:
    """Whether a new value for PATH only reloads it, or adds folders where programs are installed."""
    if len(value) > 1000 or not (_SEARCH_PATH.search(value) or value.startswith(";")):
        return False
    rest = _SEARCH_PATH.sub("\0", value)
    if ";" in rest and re.search(
        r"(?i)[\\\[%]|\$env:", value
    ):  # Windows, where PowerShell joins the pieces with `+`.
        folders = [
            folder for folder in re.sub(r"""(?:\s*\+\s*)?['"](?:\s*\+\s*)?""", "", rest).split(";") if folder
        ]
    else:
        folders = rest.split(":")
    is_added_to = rest != "\0" or value.startswith("[")  # The header of `for PATH in …` is a lone `$PATH`.
    return is_added_to and all(folder == "\0" or is_installation_folder(folder) for folder in folders)


def is_installed(call: Invocation, places: Places) -> bool:
    """Whether the command starts the program that the catalogue means."""
    part, written = call.part, call.part.words[0].text
    if call.row.style == "cmdlet":
        return part.shell == "powershell" and re.fullmatch(r"[\w%?-]+", written) is not None
    folder, slash, name = (written if part.shell == "bash" else written.replace("\\", "/")).rpartition("/")
    if slash and not (is_installation_folder(folder) and places.locate(written).zone != "workspace"):
        return False
    if part.shell == "bash":
        return call.row.style != "slash" and re.fullmatch(r"[a-z\d_+:\[-]+(?:\.\d+|\.exe)?", name) is not None
    found = re.fullmatch(r"(?i)[\w+%?-]+(?:\.\d+|\.exe|(?P<batch>\.cmd)|(?P<old>\.com))?", name)
    if found and found["batch"]:
        return is_batch_file(replace(part, words=(Word(part.program),)))
    return found is not None and (not found["old"] or call.row.style == "slash")
