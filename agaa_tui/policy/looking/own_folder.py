"""Fills in the usual ways in which a shell script finds its own folder. The lines keep their numbers."""

import re

from agaa_tui.model import Shell

_HERE = "/\0"  # Stands for the folder until the end, as its real name may need quotes.

# Each pattern with what it becomes, in this order.
_IDIOMS: dict[Shell, dict[str, str]] = {
    "bash": {
        # $(dirname "$0"), $(dirname "$(realpath "${BASH_SOURCE[0]}")") or ${0%/*}
        r"""(?x) (?:\$\(|`)\ ?dirname\ (?:--\ )?"?(\$\((?:realpath|readlink\ -f)\ "?)?
            \$(?:0|\{0\}|BASH_SOURCE|\{BASH_SOURCE(?:\[0\])?\})"?(?(1)\)"?)\ ?[)`]
          | \$\{(?:0|BASH_SOURCE)%/\*\}""": _HERE,
        # $(cd "HERE/.." >/dev/null && pwd)
        r"""(?x) \$\(\ ?cd\ (?:-P\ |--\ )?"?(/\0[\w./-]*)"?(/[./]*)?(?:\ &?\d?>\S*\ ?\S*){0,2}
            \ ?(?:&&|;)\ ?pwd(?:\ -P)?\ ?\)""": r"\1\2",
    },
    "powershell": {
        # $PSScriptRoot, or $MyInvocation.MyCommand.Path
        r"(?i)\$(?:PSScriptRoot\b|\{PSScriptRoot\})(?! *=)": _HERE,
        r"(?i)\$(?:PSCommandPath|MyInvocation\.MyCommand\.(?:Path|Definition))\b": f"{_HERE}/script",
        # (Split-Path -Parent HERE)
        r"(?i)(\()?Split-Path (?:-Parent |-Path )*(/\0[\w./]*)(?: -Parent)?(?! -)(?(1)\))": r"\2/..",
        # (Join-Path HERE 'src')
        r"""(?i)(\()?Join-Path (?:-Path )?(/\0[\w./]*) (?:-ChildPath )?(['"]?)(?!-)([\w./\\*-]+)\3"""
        r"(?(1)\)|(?= *$))": r"\2/\4",
    },
    "cmd": {"%~dp0": _HERE + "/"},
}


def with_own_folder(text: str, shell: Shell, folder: str) -> str:
    if not re.search(r"(?i)\$\{?(?:0|BASH_SOURCE|PS|MyInvocation)|%~dp0", text) or re.search(
        r'["$`%]', folder
    ):
        return text
    for pattern, meaning in _IDIOMS[shell].items():
        text = re.sub(pattern, meaning, text, flags=re.M)
    if shell == "cmd":  # It adds no quotes either.
        return text.replace(f"{_HERE}/", folder.replace("/", "\\") + "\\")

    def written(use: re.Match[str]) -> str:
        before = use.string[max(0, use.start() - 500) : use.start()].rpartition("\n")[2]
        if before.count('"') % 2:
            return folder + use[1]
        return f'"{folder}"{use[1]}' if shell == "bash" else f'"{folder}{use[1]}"'

    return re.sub(rf"{_HERE}([\w./\\*-]*)", written, text)
