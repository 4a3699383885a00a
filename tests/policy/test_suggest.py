import pytest

from agaa_tui.model import Rule
from agaa_tui.policy.judge import judge
from agaa_tui.policy.suggest import suggest_rules
from tests.policy.cases import context, prefixes, request


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("npm test -- --watch=false", ["npm test"]),
        ("cd web && npm run build 2>&1 | tail -5", ["npm run build"]),
        ("git status -s; git diff; git status", ["git status", "git diff"]),
        ("git -C api log -3", ["git -C api log"]),
        ("git --version", ["git --version"]),
        ("git stash list", ["git stash list"]),
        ("docker compose up -d", ["docker compose up"]),
        ("gh pr view 3", ["gh pr view"]),
        ("ls -la src", ["ls"]),
        ("npx tsc --noEmit", ["npx tsc"]),
        ("uv run python -m pytest -q", ["uv run python -m pytest"]),
        ("timeout 60 cargo test --all", ["timeout 60 cargo test"]),
        ("python 'my tool.py' a", ['python "my tool.py"']),
        ("bash scripts/test.sh -v", ["bash scripts/test.sh"]),
        ("bash -c 'make all'", ['bash -c "make all"']),
        ("node -e 'f(\"a\")'", ["node -e 'f(\"a\")'"]),
        ("cd web", ["cd"]),
    ],
)
def test_the_narrowest_useful_prefixes_come_first(command, expected):
    narrow, every = suggest_rules(request(command), context())
    assert [rule.command for rule in narrow] == expected
    assert every == (Rule("allow", label="Run", kind="command"),)
    assert judge(request(command), narrow, context()).action == "auto"


@pytest.mark.parametrize("command", ["git", "bash", "npx", "python3", "python - <<E\nprint(1)\nE"])
def test_a_program_that_runs_anything_is_never_a_prefix(command):
    assert suggest_rules(request(command), context()) == [(Rule("allow", label="Run", kind="command"),)]


def test_only_what_is_missing_is_offered():
    narrow, _ = suggest_rules(request("npm test && git status"), context(), prefixes("npm test"))
    assert [rule.command for rule in narrow] == ["git status"]


@pytest.mark.parametrize(
    ("kind", "subject", "field"),
    [
        ("url", "https://Docs.example.com/a?b", {"host": "docs.example.com"}),
        ("mcp", "github/list_issues", {"tool": "github/list_issues"}),
        ("path", "/home/dev/other/[id]", {"path": "/home/dev/other/[[]id]"}),
        ("edit", "a.py", {}),
    ],
)
def test_other_kinds(kind, subject, field):
    first = suggest_rules(request(subject, kind), context())[0]
    assert first == (Rule("allow", label="Allow", kind=kind, **field),)


def test_nothing_is_offered_where_no_rule_would_answer():
    assert suggest_rules(request("sudo ls"), context()) == []
    assert suggest_rules(request("Leave the sandbox?", "permission"), context()) == []
    assert suggest_rules(request("git push"), context(), prefixes("git push", action="hold")) == []
