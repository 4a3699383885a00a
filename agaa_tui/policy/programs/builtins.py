"""The commands that shells have built in. rows.py explains the notation."""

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
        if not (call.program == "set" and call.texts) and not call.has("-f -F"):  # Options, or functions.
            yield Effect("prints", EVERY_VARIABLE)
    elif call.part.shell == "cmd" and len(call.texts) == 1 and "=" not in call.texts[0]:
        yield Effect("prints", Word(f"{call.texts[0]}*"))


def its_words(call: Invocation) -> list[Word]:
    return [Word(text, word.computed) for word in call.words for text in word.text.split() if text[0] != "-"]


def _not_an_alias(call: Invocation) -> bool:
    """In PowerShell these names are aliases of cmdlets, or nothing."""
    return call.part.shell != "powershell"


def _only_sets(call: Invocation) -> bool:
    """What it sets is among the part's assignments, which are weighed like any others."""
    sets_options = call.program == "set" and spelled(SHELL_OPTIONS, "bash")(call)
    return sets_options or (not call.words and bool(call.part.assignments) and _not_an_alias(call))


_PRINTF = spelled(r"(?:-- |(?![-$`]))(?!.*%[-\d.]*n).+", "bash")  # `-v` and `%n` set a variable.
_TEST = spelled(r"(?!.*(?<!\S)-[vR] ).*", "bash")

ROWS: list[Row] = [
    Program("echo", "", "prose*", "plain", does=prints_variables, complete=_not_an_alias, lists=its_words),
    Program("true|false|:|basename|dirname", "", "prose*", "plain", complete=_not_an_alias),
    Program("break|continue|exit", "", "prose*", "plain", complete=_not_an_alias),
    Program("printf", "", "prose*", "plain", does=prints_variables, complete=_PRINTF),
    Program("test|[", "", "tested*", "plain", does=checks_existence, complete=_TEST),
    Program("cd|chdir|pushd", "", "names*", "plain"),
    Program("popd", style="plain", complete=_not_an_alias),
    Program("export|set", "", "private*", "plain", does=prints_environment, complete=_only_sets),
    Program("declare|typeset", does=prints_environment),
    Program("read", "-r", "variable*", complete=spelled(".*", "bash")),
    Program("printenv", "", "prints*", does=prints_environment, complete=lambda call: len(call.words) == 1),
    Habit("only reads", "pwd|echo"),
    Habit("idle", "echo|true|:|pwd|test|["),
    Habit("one job", "sleep"),
]
