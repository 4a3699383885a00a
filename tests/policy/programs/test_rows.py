"""listed.py explains the files of cases."""

import random
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

from agaa_tui.policy import CHECKS, judge
from agaa_tui.policy.line_check import check_line
from agaa_tui.policy.programs import CATALOGUE, FAMILIES
from agaa_tui.policy.programs.effects import Pattern
from agaa_tui.policy.programs.rows import Inquiry, Program, names_in
from tests.policy.programs.listed import CASES, OUTCOMES, is_as_listed, outcomes, reading_of, scene

FILES = sorted({case.family for case in CASES})


def test_each_family_has_a_file():
    assert FAMILIES.keys() - set(FILES) == set()


@pytest.mark.parametrize("family", FILES)
def test_each_command_has_its_outcome_and_its_reading(family):
    wrong = [
        (case.command, case.outcome, outcomes(case.command, case.shell), reading_of(case.command, case.shell))
        for case in CASES
        if case.family == family and not is_as_listed(case)
    ]
    assert wrong == []


@pytest.mark.parametrize("check", sorted(CHECKS.keys() - {"subject-shape"}))
def test_each_check_holds_its_commands_with_all_others_switched_off(check):
    cases = [case for case in CASES if case.outcome == check]
    assert cases
    for case in cases:
        asked, around = scene(case.command, case.shell, disabled=frozenset(CHECKS.keys() - {check}))
        assert judge(asked, (), around).action == "hold", case.command
    manual = (Path(__file__).parents[3] / "docs" / "guard.md").read_text(encoding="utf-8")
    assert f"| `{check}` |" in manual


def test_where_no_shell_is_set_powershell_gets_the_same_outcomes():
    def kind(found):
        return found & set(OUTCOMES)

    cases = (case for case in CASES if case.shell == "powershell")
    assert [
        case.command for case in cases if kind(outcomes(case.command, None)) != kind({case.outcome})
    ] == []


def switches(rows):
    """For each name and pattern of the rows: its program, what it is, and a context in which it is off."""
    for row in rows:
        for name in names_in(row.names):
            program = name.partition(" ")[0]
            if isinstance(row, Program):
                table = CATALOGUE._windows_rows if row.style == "slash" else CATALOGUE._rows
                yield program, name, without(table, name)
            elif isinstance(row, Inquiry):
                for spelled in (f"{name} {word}" for word in row.words.split()):
                    yield (
                        program,
                        spelled,
                        patch.object(CATALOGUE, "inquiries", CATALOGUE.inquiries - {spelled}),
                    )
            elif isinstance(row, Pattern):
                patterns = [pattern.strip() for pattern in row.patterns.split(",")]
                for pattern in patterns:
                    rest = [row._replace(patterns=other) for other in patterns if other != pattern]
                    others = [other for other in CATALOGUE._patterns[name] if other is not row]
                    yield program, f"{name}: {pattern}", without(CATALOGUE._patterns, name, others + rest)


@contextmanager
def without(table, name, instead=None):
    before = table.pop(name)
    table |= {} if instead is None else {name: instead}
    try:
        yield
    finally:
        table[name] = before


def programs_in(case):
    calls = (effect.by for effect in check_line(*scene(case.command, case.shell)).effects if effect.by)
    return {CATALOGUE._listed_as(call.program) for call in calls}


@pytest.fixture(scope="module")
def by_program():
    found = defaultdict(list)
    for case in CASES:
        for program in programs_in(case):
            found[program].append(case)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_switching_off_any_row_fails_a_case(family, by_program):
    unnoticed = []
    for program, row, switched_off in switches(FAMILIES[family]):
        words = set(row.replace("|", " ").split())
        likely_first = sorted(by_program[program], key=lambda case: -len(words & set(case.command.split())))
        with switched_off:
            if all(map(is_as_listed, likely_first)):
                unnoticed.append(row)
    assert unnoticed == []


@pytest.mark.slow
def test_no_arguments_crash_a_row():
    chance = random.Random(3)
    texts = sorted(
        {text for case in CASES for text in case.command.split() if not {*"'\"`(){};&|<>"} & {*text}}
    )
    texts += ["''", "-", "--", "' '", "http://[", "$x", "{}"] * 100
    for name in sorted({name for rows in FAMILIES.values() for row in rows for name in names_in(row.names)}):
        for _ in range(3):
            words = chance.sample(texts, chance.randrange(5))
            line = check_line(*scene(" ".join([name, *words]), chance.choice(["bash", "powershell", "cmd"])))
            assert {finding.check for finding in line.findings} <= CHECKS.keys()
