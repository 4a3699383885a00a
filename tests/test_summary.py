import pytest

from agaa_tui.model import Request, Rule, Verdict
from agaa_tui.policy import Context
from agaa_tui.store.history import Filter, History
from agaa_tui.summary import Waiting, notable, summarise
from tests.store.decisions import decision

CONTEXT = Context(shell="bash")


@pytest.fixture
def summary_of(tmp_path):
    history = History(tmp_path / "summed.db")

    def summary_of(decisions, since=None, rules=(), **more):
        for each in decisions:
            history.record(each)
        return summarise(history, since, rules, CONTEXT, **more)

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
        "Left to Antigravity": "1",
        "Other answers": "1",
        "Not confirmed": "2",
        "Held for a person": "2",
        "Agents waited": "3m",
        "Longest wait": "2m",
    }


def held(subject, window, waited, id=""):
    request = Request(kind="command", label="Run", subject=subject, window=window)
    return Waiting.of(request, Verdict("hold", "it is risky"), waited, id)


def listed(summary):
    return {
        project.name: {heading: [line[1:3] for line in lines] for heading, lines in project.sections()}
        for project in summary.projects
    }


def test_requests_that_are_still_held_count(summary_of):
    waiting = [held("a", "shop", 61), held("b", "blog", 130)]
    rows = dict(summary_of([decision(waited=2)], waiting=waiting).rows())
    assert (rows["Held for a person"], rows["Still waiting"]) == ("2", "2")
    assert (rows["Longest wait"], rows["Agents waited"]) == ("2m", "3m")
    assert summary_of([], waiting=waiting, within=Filter(project="Shop")).longest_wait == 61
    assert summary_of([], waiting=waiting, within=Filter(rejected=True)).waiting == 0


def test_each_project_lists_what_waits_was_stopped_or_is_worth_a_look(summary_of):
    by_rule = {"by": "rule", "verdict": "auto"}
    summary = summary_of(
        [
            decision("git push origin main", **by_rule),
            decision("git push origin main", **by_rule),
            decision("npm run deploy", **by_rule),
            decision("npm test", **by_rule),
            decision("git push --tags", outcome="stale", **by_rule),
            decision("git push origin by-hand"),
            decision("rm -rf ~", verdict="hold", reason="deletes home", outcome="stale"),
            decision("rm -rf ~", verdict="hold", reason="deletes home", role="reject", by="rule"),
            decision("a.py\nb.py", kind="edit", role="reject", window="", workspace="C:\\code\\api"),
        ],
        waiting=[held("TOKEN=abc123 \x1b wipe", "blog", 720, "k3f")],
    )
    assert [project.name for project in summary.projects] == ["blog", "shop", "api"]
    assert summary.projects[0].sections()[0][1][0].lead == "12m"
    assert listed(summary) == {
        "blog": {"Still waiting": [("TOKEN=*** \\x1b wipe", "id k3f, held: it is risky")]},
        "shop": {
            "Held or rejected": [("rm -rf ~", "held, then rejected by a rule: deletes home")],
            "Worth a look (nobody was asked)": [
                ("npm run deploy", "deploy"),
                ("git push origin main", "push, 2 times"),
            ],
        },
        "api": {"Held or rejected": [("a.py ↵ b.py", "rejected by you")]},
    }
    assert summary.caveat() == ""


WORTH_A_LOOK = {
    "push": [
        "npm test && git -C api push",
        "bash -c 'git push'",
        "docker push shop:1",
        "gh pr create --fill",
    ],
    "install": [
        "npm i left-pad",
        "python3 -m pip install x",
        "uv add httpx",
        "sudo apt-get -y install jq",
        "yarn",
    ],
    "deploy": [
        "npx vercel --prod",
        "vercel",
        "kubectl -n a apply -f b",
        "./scripts/deploy.sh",
        "bash deploy.sh",
    ],
    "outside path": ["cat ../api/a.md", "cd /srv/api && make", "echo x > ~/notes", "grep -n x /srv/api/a"],
    "": [
        "git commit -m 'git push and npm install'",
        "echo npm run deploy",
        "cat deploy.sh /srv/shop/a.md",
        "git push --dry-run",
        "git stash push",
        "npm run build > /dev/null 2> /tmp/log",
        "grep -rn /api/users src",
        "kubectl get deploy",
        "vercel ls",
        "yarn --version",
    ],
}


@pytest.mark.parametrize("category", WORTH_A_LOOK)
def test_commands_are_read_not_searched(category):
    commands = WORTH_A_LOOK[category]
    found = {each: notable.category_of(decision(each, workspace="/srv/shop"), CONTEXT) for each in commands}
    assert found == dict.fromkeys(commands, category)


@pytest.mark.parametrize(
    ("kind", "subject", "category"),
    [
        ("mcp", "github/create_issue", "writing tool"),
        ("mcp", "slack/postMessage", "writing tool"),
        ("mcp", "shop/refund", "writing tool"),
        ("mcp", "github/get_workflow_run", ""),
        ("mcp", "jira/issue_search", ""),
        ("path", "D:\\data", "outside path"),
        ("path", "c:\\shop\\src", ""),
        ("edit", "a.py\n..\\api\\b.py", "outside path"),
        ("edit", "a.py", ""),
        ("permission", "npm test", "outside the sandbox"),
        ("command", "Set-Location web; npm.cmd install", "install"),
        ("command", "Get-Content C:\\other\\a.txt", "outside path"),
        ("command", "dir /s src", ""),
    ],
)
def test_tools_paths_and_windows(kind, subject, category):
    assert notable.category_of(decision(subject, kind=kind, workspace="C:\\shop"), Context()) == category


def test_a_long_period_reads_likely_commands_first_and_says_what_it_left(summary_of, monkeypatch):
    monkeypatch.setattr(notable, "_MAX_COMMANDS", 3)
    subjects = ["git push", *(f"cat {number}" for number in range(9))]
    summary = summary_of(decision(subject, by="rule") for subject in subjects)
    assert [entry.subject for entry in summary.projects[0].worth_a_look] == ["git push"]
    assert (summary.approved_by_rule, summary.not_examined) == (10, 7)
    assert "7 older decisions" in summary.caveat()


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


def test_what_was_left_to_antigravity_is_listed_and_a_repeated_command_is_one_line(summary_of):
    turbo = {"by": "ide", "role": "", "outcome": "external", "source": "hook", "waited": 0}
    summary = summary_of([decision(subject=each, **turbo) for each in ["pytest"] * 25 + ["npm run deploy"]])
    assert summary.rows() == [("Left to Antigravity", "26")]
    assert list(*listed(summary).values()) == ["Worth a look (nobody was asked)", "Ran again and again"]
    assert [(each.subject, each.count) for each in summary.projects[0].repeated] == [("pytest", 25)]
