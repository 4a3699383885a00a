"""Each habit in the catalogue, by what it does to a rule. In habits.txt, `a|b` is a command with each word.

prefix     `A` starts on a rule of so many words, with these exceptions. `always` has no condition at all.
code       No offer is for the program's name alone.
covered    A rule for `make` is enough.
diverted   A rule for its first two words is not enough.
"""

from itertools import product
from pathlib import Path

import pytest

from agaa_tui.model.rule import listed
from agaa_tui.policy.programs import CATALOGUE, FAMILIES
from agaa_tui.policy.programs.rows import Habit, names_in
from tests.policy.cases import (
    POSIX,
    WINDOWS,
    context,
    listed_cases,
    prefixes,
    request,
    suggest_rules,
    verdict,
)


def cases():
    for shell, kind, line in listed_cases(Path(__file__).parent / "habits.txt"):
        commands, _, expected = line.partition(" => ")
        for words in product(*(word.split("|") if word != "|" else word for word in commands.split())):
            yield (
                shell,
                kind,
                " ".join(words),
                expected or {"code": "narrow", "covered": "auto", "diverted": "ask"}[kind],
            )


CASES = list(cases())


def outcome(shell, kind, command):
    if kind in ("covered", "diverted"):
        prefix = "make" if kind == "covered" else " ".join(command.split()[:2])
        return verdict(command, shell, prefixes(prefix)).action
    asked = request(command, workspace=POSIX if shell == "bash" else WINDOWS)
    offered = [rules[0] for rules in suggest_rules(asked, context(shell))]
    if kind == "code":
        return "wide" if any(rule.command == command.split()[0] for rule in offered) else "narrow"
    rule = offered[0]
    if rule.exact:
        return "exact"
    unless = [
        item.removeprefix("another ") for item in listed(rule.unless) if item != "outside the workspace"
    ]
    return " ".join([str(len(rule.command.split())), *(unless if rule.unless else [rule.access or "always"])])


def test_each_command_has_its_outcome():
    wrong = {case[2]: found for case in CASES if (found := outcome(*case[:3])) != case[3]}
    assert wrong == {}


@pytest.mark.slow
def test_no_habit_of_any_program_can_be_left_out_unnoticed(monkeypatch):
    habits = (row for rows in FAMILIES.values() for row in rows if isinstance(row, Habit))
    unnoticed = []
    for trait, name in ((row.trait, name) for row in habits for name in names_in(row.names)):
        near = (case for case in CASES if name.split()[0] in case[2].lower())
        with monkeypatch.context() as patch:
            patch.delitem(CATALOGUE._habits, (trait, name))
            if all(outcome(*case[:3]) == case[3] for case in near):
                unnoticed.append(f"{trait}: {name}")
    assert unnoticed == []
