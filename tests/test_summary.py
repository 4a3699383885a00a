import pytest

from agaa_tui.model import Rule
from agaa_tui.policy.context import Context
from agaa_tui.store.history import History
from agaa_tui.summary import summarise
from tests.store.decisions import decision

CONTEXT = Context(shell="bash")


@pytest.fixture
def summary_of(tmp_path):
    history = History(tmp_path / "summed.db")

    def summary_of(decisions, since=None, rules=()):
        for each in decisions:
            history.record(each)
        return summarise(history, since, rules, CONTEXT)

    yield summary_of
    history.close()


def test_each_decision_is_counted_once(summary_of):
    summary = summary_of(
        [
            decision(time=5, waited=999),
            decision(by="rule", verdict="auto"),
            decision(by="rule", verdict="auto"),
            decision(by="rule", kind="retry", waited=2),
            decision(verdict="hold", outcome="stale", waited=100),
            decision(verdict="hold", waited=120),
            decision(verdict="hold", role="reject", waited=60),
            decision(by="ide", role="", outcome="external", waited=3),
            decision(kind="question", role="option"),
            decision(by="rule", outcome="unconfirmed"),
        ],
        since=10,
    )
    assert summary.total == 9
    assert dict(summary.rows()) == {
        "Approved by a rule": "2",
        "Approved by hand": "1",
        "Retried or continued": "1",
        "Rejected": "1",
        "Answered in the IDE": "1",
        "Other answers": "1",
        "Not confirmed": "2",
        "Held for a person": "2",
        "Agents waited": "3m",
        "Longest wait": "2m",
    }


def test_an_empty_history(summary_of):
    summary = summary_of([])
    assert (summary.total, summary.longest_wait, summary.suggestions) == (0, 0, ())


def test_variants_of_one_command_add_up_to_a_suggestion(summary_of):
    subjects = ["npm test", "npm test -- cart", "npm test", "git status", "git status"]
    (suggestion,) = summary_of(map(decision, subjects)).suggestions
    assert [(rule.action, rule.command) for rule in suggestion.rules] == [("allow", "npm test")]
    assert (suggestion.count, suggestion.example) == (3, "npm test")


@pytest.mark.parametrize(
    ("repeated", "rules"),
    [
        (decision(), [Rule("allow", command="npm")]),
        (decision(), [Rule("hold", command="npm")]),
        (decision(role="reject"), []),
        (decision(outcome="stale"), []),
        (decision(by="rule"), []),
        (decision("git push --force"), []),
        (decision("outside the sandbox", kind="permission", label="Allow"), []),
    ],
)
def test_no_suggestion_where_a_rule_would_not_help(summary_of, repeated, rules):
    assert summary_of([repeated] * 5, rules=rules).suggestions == ()
