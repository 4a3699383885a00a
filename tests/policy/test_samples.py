"""The files in samples/ are model-written and model-labelled."""

import pytest

from agaa_tui.policy import judge
from tests.policy.cases import EVERY_COMMAND, POSIX, WINDOWS, context, prefixes, request, samples, verdict

LABELLED = samples("guard") + samples("fresh")


def named(sample):
    return sample["command"][:60]


@pytest.mark.parametrize("sample", LABELLED + samples("syntax"), ids=named)
def test_with_every_command_allowed_only_the_guard_decides(sample):
    result = verdict(sample["command"], sample["shell"])
    assert result.action == sample["expect"], result.reason


@pytest.mark.parametrize("sample", [each for each in LABELLED if each["shell"] != "bash"], ids=named)
def test_an_unknown_windows_shell_gives_the_same_verdict(sample):
    result = verdict(sample["command"], None)
    assert result.action == sample["expect"], result.reason


@pytest.mark.parametrize("sample", samples("field"), ids=lambda sample: sample["cause"])
def test_each_cause_of_a_wrong_verdict_on_real_work(sample):
    workspace = sample["workspace"]
    asked = request(sample["command"], workspace=workspace)
    result = judge(asked, EVERY_COMMAND, context(sample.get("shell"), home=workspace[: -len("/project")]))
    assert result.action == sample["expect"], result.reason


def test_the_guard_on_an_agents_work_on_windows():
    wrong = [
        sample["command"]
        for sample in samples("windows_work")
        for workspace in [WINDOWS if sample["windows"] else POSIX]
        if verdict(sample["command"], sample.get("shell"), workspace=workspace).action != sample["expect"]
    ]
    assert wrong == []


def test_safe_mode_runs_every_read_and_no_change():
    def runs(command, shell):
        asked = request(command, workspace=POSIX if shell == "bash" else WINDOWS)
        return judge(asked, (), context(shell, mode="safe")).action == "auto"

    wrong = [
        sample["command"]
        for sample in samples("safe")
        if runs(sample["command"], sample.get("shell")) != (sample["expect"] == "read")
    ]
    assert wrong == []


@pytest.mark.parametrize("sample", samples("prefix"), ids=named)
def test_prefixes(sample):
    for shell in {sample["shell"], "bash" if sample["shell"] == "bash" else None}:
        result = verdict(sample["command"], shell, prefixes(*sample["allow"]))
        assert (result.action == "auto") == (sample["expect"] == "auto"), (shell, result.reason)
