"""The commands that shells have built in, and programs that tell about the machine and change nothing."""

import re

from agaa_tui.policy.parts import Word
from agaa_tui.policy.programs.effects import EVERY_VARIABLE, Effect
from agaa_tui.policy.programs.files import checks_existence
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Program, Row, spelled

SHELL_OPTIONS = r"(?:[-+][eux]+ ?|[-+][eux]*o (?:pipefail|errexit|nounset) ?)+"
# `$NAME`, `${NAME}`, `$env:NAME` or `%NAME%`, but not `${NAME:+set}`, which only tells whether it is set.
VARIABLE = re.compile(r"(?i)(?:\$\{?(?:env:)?|%)(\w++)(?!:?\+)")


def prints_variables(call: Invocation) -> Effects:
    for word in call.words:
        yield from (Effect("prints", Word(name)) for name in VARIABLE.findall(word.text) if word.computed)


def prints_environment(call: Invocation) -> Effects:
    """As `env`, `set` and `export` do when they are given nothing to do."""
    if not call.part.assignments and all(text.startswith("-") for text in call.texts):
        if not re.fullmatch(SHELL_OPTIONS, " ".join(call.texts)):
            yield Effect("prints", EVERY_VARIABLE)
    elif call.part.shell == "cmd" and len(call.texts) == 1 and "=" not in call.texts[0]:
        yield Effect("prints", Word(f"{call.texts[0]}*"))


def its_words(call: Invocation) -> list[Word]:
    return [Word(text, word.computed) for word in call.words for text in word.text.split() if text[0] != "-"]


def _outside_powershell(call: Invocation) -> bool:
    return call.part.shell != "powershell"


def _only_sets(call: Invocation) -> bool:
    """What it sets is among the part's assignments, which are weighed like any others."""
    sets_options = call.program == "set" and spelled(SHELL_OPTIONS, "bash")(call)
    return sets_options or (not call.words and bool(call.part.assignments) and _outside_powershell(call))


def _tells(names: str, flags: str = "", operands: str = "", **shapes: str) -> Program:
    return Program(names, flags, operands, shapes=shapes, complete=True)


ROWS: list[Row] = [
    Program(
        "echo", "", "prose*", "plain", does=prints_variables, complete=_outside_powershell, lists=its_words
    ),
    Program(
        "true|false|:|basename|dirname|break|continue|exit",
        "",
        "prose*",
        "plain",
        complete=_outside_powershell,
    ),
    Program(
        "printf",
        operands="prose*",
        style="plain",
        does=prints_variables,
        complete=spelled(r"(?:-- |(?![-$`]))(?!.*%[-\d.]*n).+", "bash"),  # `-v` and `%n` set a variable.
    ),
    Program(
        "test|[|[[",
        operands="tested*",
        style="plain",
        does=checks_existence,
        complete=spelled(r"(?!.*(?<!\S)-[vR] ).*", "bash"),
    ),
    Program("cd|chdir|pushd", "", "names*", "plain"),
    Program("popd", style="plain", complete=_outside_powershell),
    Program("export|set", "", "private*", "plain", does=prints_environment, complete=_only_sets),
    Program("declare|typeset", does=prints_environment),
    Program("read", "-r", "variable*", complete=spelled(".*", "bash")),
    Program("printenv", "", "prints*", does=prints_environment, complete=lambda call: len(call.words) == 1),
    _tells("pwd", "-LP"),
    _tells("whoami|uptime|nproc|sw_vers|groups|locale|tty|clear"),
    _tells("id", "-ugGn"),
    _tells("uname", "-amnoprsv"),
    _tells("hostname", "-fsiI"),
    _tells("nvidia-smi", "-L --query-gpu= --format="),
    _tells("lsb_release", "-acdrs"),
    _tells("free", "-hmgk"),
    _tells("date", "-uRI -d= --utc --iso-8601", "format", format=r"\+.*"),
    _tells("df", "-hHkmiT", "text*"),
    # With `e`, ps prints each process's environment.
    _tells("ps", "-aAefFlwxu -opC= --sort= --no-headers --forest", "columns*", columns=r"[auxwf]+|\d+"),
    _tells("pgrep", "-aflxinc -u=", "pattern"),
    _tells("lsof", "-nPt -isp=", "name*"),
    _tells("ss|netstat", "-altunpoerb46"),
    _tells("which|whereis|type", "-apt", "name*"),
    _tells("sleep", "", "number"),
    _tells("seq", "-w -s=", "number*"),
    Habit("only reads", "pwd|echo"),
    Habit("idle", "echo|true|:|pwd|test|["),
    Habit("one job", "sleep"),
]
