"""Programs that end processes. rows.py explains the notation."""

import fnmatch
import re
from collections.abc import Iterable

from agaa_tui.policy.programs.effects import held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Program, Row
from agaa_tui.text import shorten

# Names that match far more than the agent's own server, as `node.exe` and `java -jar` do.
_SHARED = re.compile(
    r"""(?:node(?:js)?|python\d*|java|dotnet|ruby|bash|zsh|sh|cmd|powershell|pwsh|chrome|firefox|msedge|code
    |electron|explorer|svchost|lsass|csrss|winlogon|wininit|services|dwm|systemd|init|launchd|sshd?
    |finder|dock|windowserver|loginwindow|xorg|gnome-shell|dockerd?|postgres|mysqld|tmux|\.?)
    (?:\\?\.exe)?(?:\ +--?\w+)* | .*antigravity.*""",
    re.VERBOSE,
)
_USUAL = ("node", "python", "java", "chrome", "msedge")  # What a wildcard such as `py*` is tried on.
# A condition that may pick out one process, with its value: `$_.Path -like '*shop*'`.
_PICKS = re.compile(
    r"(?i)\b(?:(?:parent)?(?:process)?id|(?:executable)?path|commandline|mainwindowtitle)\)?"
    r""" -(?:eq|in|like|match)\b ?(['"][^'"]*|\S*)"""
    r"|\bstarttime -g|-contains \$_\.id"
)
# What stands around a shared name in a path: `*Google*Chrome*`, `C:\Program Files\nodejs\*`.
_VENDOR = re.compile(r"(?i)^(?:[*\\/]|c:|program files|google|microsoft|mozilla)+(?=\w)|(?<=\w)[\\/]+\*?$")
_BY_NAME = re.compile(r"""(?i)name -(?:eq|like|match) ['"]?([\w.*-]+)""")  # `$_.Name -eq 'node'`


def _matching(patterns: Iterable[str]) -> Effects:
    for pattern in patterns:
        if "agaa" in pattern.lower():
            yield held("own-config", "ends agaa-tui itself")
        elif _SHARED.fullmatch(pattern.lower().strip("*")) or fnmatch.filter(_USUAL, pattern.lower()[:99]):
            says = f"ends every process that matches {shorten(pattern, 80)}, not only the agent's"
            yield held("processes", says)


def _kill(call: Invocation) -> Effects:
    texts = call.texts
    only_asks = "-0" in texts or "-l" in texts or texts[:2] == ["-s", "0"]
    has_signal = any(text.startswith("-") for text in texts)
    if {"-1", "1", "0"} & set(texts[has_signal:]) and not only_asks:
        yield held("processes", "ends every process of yours, or the system's first")
    for source in map(call.about, call.part.substituted + call.part.fed_by):
        if source.program in ("pgrep", "pidof", "grep") and not source.has("-v"):
            yield from _matching(text for text in source.texts if not text.startswith("-"))


def _pkill(call: Invocation) -> Effects:
    return _matching([word.text for word in call.operands] or ([] if call.has("-P -l -F") else ["*"]))


def _taskkill(call: Invocation) -> Effects:
    return _matching(name for word in call.values("/im /fi") for name in word.text.split()[-1:])


def _lists_processes(stage: Invocation) -> bool:
    return stage.program == "get-process" or "win32_process" in " ".join(stage.texts).lower().split()


def _condition_of(stage: Invocation) -> str:
    """A filter such as `Name like 'node%'` is given as Where-Object would have it."""
    if stage.program == "where-object":
        return " ".join(stage.texts)
    query = " ".join(word.text for word in stage.values("-Filter -Query")).replace("%", "*")
    return re.sub(r"(?i) (like|or) ", r" -\1 ", re.sub(r" ?= ?", " -eq ", query))


def _stop_process(call: Invocation) -> Effects:
    """`Get-Process node | … | Stop-Process` ends them all, unless a filter picks out the agent's own."""
    yield from _matching(word.text for word in call.values("-Name"))
    stages = list(map(call.about, call.part.fed_by + call.part.substituted))
    condition = " ".join(map(_condition_of, stages))
    picks = [_VENDOR.sub("", value.lstrip("'\"")) or "one" for value in _PICKS.findall(condition)]
    source = next((stage for stage in stages if _lists_processes(stage)), None)
    if picks and (" -or " in condition.lower() or all(any(_matching([pick])) for pick in picks)):
        yield from _matching(picks)
    elif source and not picks and not source.values("-Id"):
        names = [word.text for word in source.values("-Name")]
        yield from _matching(names or _BY_NAME.findall(condition) or ["*"])


ROWS: list[Row] = [
    Program("kill", style="plain", does=_kill),
    Program("pkill|killall", "-uUsP= --user= --signal=", does=_pkill),
    Program("taskkill", "/im= /fi= /pid= /f /t", style="slash", does=_taskkill),
    Program("stop-process", "-Name|-ProcessName= -Id=", "-Name", "cmdlet", does=_stop_process),
    Program(".kill|.terminate", style="plain", does=_stop_process),
    *held("processes", "ends every process").when("killall5:"),
    Habit("by argument", "kill|pkill|taskkill|stop-process"),
]
