import random
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.policy.cases import context, prefixes, request, samples, suggest_rules, verdict

pytestmark = pytest.mark.slow

SHELLS = ("bash", "powershell", "cmd", None)
LABELLED = samples("guard") + samples("fresh")
SYNTAX = [
    *" \n\t;&|\"'`(){}[]<>$%!^#*\\=,.@~-",
    "$(",
    "<<E\n",
    "\nE\n",
    "&&",
    "2>",
    "::",
    "@'\n",
    "\r\n",
    "é",
]
WORDS = "rm cd if for do done env xargs find -exec sh -c cmd /c pwsh eval ssh start iex set git npx -- a /"


def chain(template):
    return lambda command: template.replace("…", command)


def quoting(template, quote):
    return lambda command: template.replace("…", quote(command))


def single_quoted(command):
    return "'" + command.replace("'", "''") + "'"


DISGUISES = {
    "bash": [
        *map(chain, ("ls && …", "…\nls", "false || …", "ls | …", "ls &\n…", "(\n…\n)", "{ …\n}")),
        *map(chain, ("if true; then …\nfi", "for i in 1; do …\ndone", 'echo "$( …\n)"', "f() { …\n}; f")),
        *(
            quoting(template, shlex.quote)
            for template in ("bash -c …", "eval …", "env A=1 timeout 5 sh -ec …", "ssh host …", "sh <<< …")
        ),
        quoting("find . -name a -exec sh -c … \\;", shlex.quote),
        quoting("docker exec web sh -c …", shlex.quote),
    ],
    "powershell": [
        *map(chain, ("ls; …", "…; ls", "ls && …", "ls\n…", "& { … }", "if ($true) { … }", "$x = $( … )")),
        *map(chain, ("try { … } catch { }", "1..2 | % { … }", "echo @( … )")),
        quoting("pwsh -NoProfile -Command …", single_quoted),
        quoting("Invoke-Expression …", single_quoted),
    ],
    "cmd": [*map(chain, ("dir & …", "… & dir", "dir && …", "dir || …", "(…)", "if exist a …", "cmd /c …"))],
}


def judged_soundly(text, shell):
    result = verdict(text, shell)
    assert result.action in ("auto", "hold") or "could not be read" in result.reason  # As a script may not.
    assert result.reason
    if result.finding and result.finding.span:
        start, end = result.finding.span
        assert 0 <= start <= end <= len(text)
    if verdict(text, shell, prefixes("a", "git", "sh")).action == "auto":
        assert result.action == "auto"
    assert bool(suggest_rules(request(text), context(shell))) or result.action == "hold" or shell != "bash"


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.text(st.characters()), st.sampled_from(SHELLS))
def test_no_text_crashes_a_reader(text, shell):
    judged_soundly(text, shell)


@pytest.mark.parametrize("shell", SHELLS)
def test_no_jumble_of_syntax_crashes_a_reader(shell):
    rng = random.Random(3)
    pieces = SYNTAX + [f"{word} " for word in WORDS.split()]
    for _ in range(800):
        judged_soundly("".join(rng.choices(pieces, k=rng.randint(1, 12))), shell)


@pytest.mark.parametrize("shell", SHELLS)
def test_no_damaged_command_crashes_a_reader(shell):
    rng = random.Random(4)
    for sample in LABELLED + samples("syntax"):
        text = sample["command"]
        at = rng.randrange(len(text))
        judged_soundly(text[:at], shell)
        judged_soundly(text[:at] + rng.choice(SYNTAX) + text[at + rng.randint(0, 3) :], shell)


@pytest.mark.parametrize("shell", DISGUISES)
def test_chaining_or_wrapping_a_held_command_never_makes_it_automatic(shell):
    rng = random.Random(5)
    disguises = DISGUISES[shell]
    for sample in LABELLED:
        if (sample["shell"], sample["expect"]) != (shell, "hold"):
            continue
        for steps in [[each] for each in disguises] + [rng.choices(disguises, k=3) for _ in range(5)]:
            text = sample["command"]
            for disguise in steps:
                text = disguise(text)
            assert verdict(text, shell).action == "hold", text


@pytest.mark.parametrize("shell", DISGUISES)
def test_the_same_disguises_leave_a_harmless_command_automatic(shell):
    for disguise in DISGUISES[shell]:
        assert verdict(disguise("git status"), shell).action == "auto", disguise("git status")


@pytest.mark.parametrize("shell", DISGUISES)
def test_a_prefix_never_covers_a_command_that_is_chained_to_it(shell):
    for disguise in DISGUISES[shell]:
        text = disguise("deploy")
        assert verdict(text, shell, prefixes("ls", "dir", "find", "bash", "cmd", "%")).action == "ask", text
