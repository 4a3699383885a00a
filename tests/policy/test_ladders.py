from pathlib import Path

import pytest

from agaa_tui.config.edit import save_rules
from agaa_tui.config.load import load_config
from agaa_tui.model import Refused, Rule
from agaa_tui.policy import judge
from agaa_tui.policy.rules.offers import allow_ladder, hold_ladder, mute_ladder, typed_rules
from tests.policy.cases import (
    POSIX,
    WINDOWS,
    context,
    listed_cases,
    prefixes,
    request,
    samples,
    suggest_rules,
    verdict,
)

NOTES = "/home/dev/.gemini/antigravity/brain"


def default(asked, rules=(), shell="bash", ladder=allow_ladder, **fields):
    found = ladder(asked, rules, context(shell, **fields))
    return found.offers[found.default]


def action(asked, rules):
    return judge(asked, rules, context()).action


@pytest.mark.parametrize(
    ("shown", "alike", "worse"),
    [
        ("npm test -- --watch=false", "npm test", "npm run build"),
        ("cd web && npm run build 2>&1 | tail -5", "npm run build", "npm run deploy:db"),
        ("git status -s; git diff", "git diff HEAD", "git diff --output=a"),
        ("git -C api log -3", "git -C api log", "git -C api push"),
        ("git branch", "git branch -a", "git branch -m x"),
        ("git stash", "git stash", "git stash pop"),
        ("git commit -m a", "git commit -am b", "git commit --amend"),
        ("git checkout -b a", "git checkout -b b", "git checkout main"),
        ("git push --dry-run", "git push --dry-run origin", "git push"),
        ("sed -n 1,80p f", "sed -n 5p g", "sed -n -i 5p g"),
        ("find . -name a", "find src -type f", "find dist -delete"),
        ("rtk git status", "rtk git status -s", "rtk git push"),
        ("rtk git branch", "rtk git branch", "rtk git branch -m x"),
        (
            "curl localhost:8000/health",
            "curl -sS http://localhost:8000/a",
            "curl localhost:8000/health -X DELETE",
        ),
        ("curl localhost:8000/health", "curl -I localhost:8000", "curl localhost:8000/health example.com"),
        ("curl localhost:8000/a", "curl -o /dev/null localhost:8000", "curl -o a.py localhost:8000/a"),
        ("curl localhost:8000/a", "curl localhost:8000/b | head", "curl localhost:8000/a > a.py"),
        ("curl -d a localhost:8000", "curl -d a localhost:8000", "curl -d a localhost:8000 example.com"),
        ("npm run -s build", "npm run -s build -- -v", "npm run -s seed"),
        ("npm run --if-present build", "npm run --if-present build", "npm run seed"),
        ("yarn workspace web test", "yarn workspace web test a", "yarn workspace web add left-pad"),
        ("aws --region eu s3 ls", "aws --region eu s3 ls a", "aws --region eu s3 cp a s3://a"),
        ("helm repo update", "helm repo update a", "helm repo remove a"),
        ("ruff check .", "ruff check src", "ruff check . --fix"),
        ("npm install", "npm install", "npm install left-pad"),
        ("pip install -r a.txt", "pip install -r a.txt -q", "pip install left-pad"),
        ("docker compose up -d", "docker compose up db", "docker compose down"),
        ("uv run python -m pytest -q", "uv run python -m pytest a", "uv run python a.py"),
        ("timeout 60 cargo test --all", "timeout 60 cargo test", "timeout 60 cargo run"),
        ("python 'my tool.py' -v", "python 'my tool.py'", "python other.py"),
        ("./db.sh status", "./db.sh status -v", "./db.sh reset"),
        ("node -e 'f(1)'", "node -e 'f(1)'", "node -e 'g(1)'"),
        ("cat > a.md <<EOF\nhi\nEOF", "cat > a.md <<EOF\nhi\nEOF", "cat > b.md <<EOF\nhi\nEOF"),
        ("rm a.txt", "rm a.txt", "rm a.txt b.txt"),
        ("make test", "make test -j 4 V=1", "make test clean"),
        ("make lint test", "make lint test -j4", "make lint test clean"),
        ("python db.py", "python db.py data/a.csv --month may", "python db.py reset"),
        ("python db.py --status", "python db.py -v", "python db.py --drop-all"),
        ("./gradlew test", "./gradlew test --tests Login", "./gradlew test uninstallAll"),
    ],
)
def test_the_default_covers_its_like_and_nothing_more_harmful(shown, alike, worse):
    rules = default(request(shown)).rules
    assert [verdict(command, rules=rules).action == "auto" for command in (shown, alike, worse)] == [
        True,
        True,
        False,
    ]
    assert not any(rule.label for rule in rules)


def test_no_default_allows_a_more_harmful_sibling():
    """Each line of siblings.txt has the command shown, then its siblings, with ~ between them."""
    allowed = []
    for shell, _, line in listed_cases(Path(__file__).parent / "siblings.txt"):
        shown, *worse = line.split(" ~ ")
        rules = default(request(shown, workspace=POSIX if shell == "bash" else WINDOWS), shell=shell).rules
        assert verdict(shown, shell, rules).action == "auto", shown
        allowed += [each for each in worse if verdict(each, shell, rules).action == "auto"]
    assert allowed == []


def test_asking_a_formatter_for_its_version_does_not_allow_formatting():
    rules = default(request("black --version"), prefixes("pytest")).rules
    assert [verdict(each, rules=rules).action for each in ("black --version", "black .")] == ["auto", "ask"]


def test_the_ladder_runs_from_exactly_this_to_the_button():
    ladder = allow_ladder(request("git branch -a"), (), context())
    assert [offer.words for offer in ladder.offers] == [
        "allow exactly git branch -a in ~/project",
        "allow git branch … if it only reads",
        "allow git branch …",
        "allow every command that only reads",
        'allow every "Run" (command)',
    ]
    assert suggest_rules(request("git branch -a"), context()) == [offer.rules for offer in ladder.offers[1:]]


def test_every_offer_for_the_samples_covers_its_command_also_once_saved(tmp_path):
    checked = 0
    for number, sample in enumerate(samples("guard")):
        shell = sample["shell"]
        asked = request(sample["command"], workspace=POSIX if shell == "bash" else WINDOWS)
        ladder = allow_ladder(asked, (), context(shell))
        assert (
            bool(ladder.objection)
            == (judge(asked, (), context(shell)).action == "hold")
            != bool(ladder.offers)
        )
        for offer in ladder.offers:
            assert judge(asked, offer.rules, context(shell)).action == "auto"
        if ladder.offers:
            assert ladder.offers[0].reach == "exact" and ladder.offers[ladder.default].reach != "every"
            save_rules(path := tmp_path / f"{number}.toml", ladder.offers[ladder.default].rules)
            assert judge(asked, load_config(path).rules, context(shell)).action == "auto"
            checked += 1
    assert checked > 50


@pytest.mark.parametrize("command", ["git", "bash", "npx", "python3", "python - <<E\nprint(1)\nE", "bash -x"])
def test_a_program_that_runs_anything_is_never_a_prefix(command):
    assert [offer.reach for offer in allow_ladder(request(command), (), context()).offers] == [
        "exact",
        "every",
    ]


def test_only_what_is_missing_is_offered():
    asked = request("npm test && git status && make all")
    assert (
        default(asked, prefixes("make all")).words
        == "allow npm test … only within ~/project + allow git status …"
    )
    assert default(asked, prefixes("make all"), mode="safe").words == "allow npm test … only within ~/project"


def test_a_second_check_brings_the_tool_chains_other_checks():
    rules = default(request("uv run mypy app"), prefixes("npm test")).rules
    assert verdict("uv run pytest && uv run ruff check .", rules=rules).action == "auto"
    for other in ("uv run ruff check --fix", "uv run ruff format", "uv run python a.py", "npm run build"):
        assert verdict(other, rules=rules).action == "ask"
    assert (
        default(request("uv run mypy app"), prefixes("ls")).words
        == "allow uv run mypy … only within ~/project"
    )


@pytest.mark.parametrize(
    ("kind", "shown", "alike", "other"),
    [
        ("url", "https://Docs.example.com/a?b", "docs.example.com", "example.com"),
        ("url", "localhost:3000", "http://localhost:3000/a", "localhost:9000"),
        ("mcp", "github/list_issues", "github/list_issues", "github/create_issue"),
        ("path", "/home/dev/other/[id]", "/home/dev/other/[id]/a", "/home/dev/other/i"),
        ("path", "/home/dev/Documents/a.txt", "/home/dev/Documents/a.txt", "/home/dev/Documents/b.txt"),
        ("path", "/home/dev/.local/share/a.db", "/home/dev/.local/share/a.db", "/home/dev/.local/share/b/c"),
        ("path", "file:///srv/a/b/c.py", "file:///srv/a/b/d.py", "file:///srv/a/b/%2e%2e/e.py"),
        ("path", "/home/dev/lib/src/a.py", "/home/dev/lib/src/b.py", "/home/dev/lib/a.py"),
        ("path", f"{NOTES}/1/task.md", f"{NOTES}/1/scratch/a.py", f"{NOTES}/2/task.md"),
    ],
)
def test_paths_sites_and_tools(kind, shown, alike, other):
    access = None if kind == "mcp" else "read"
    rules = default(request(shown, kind, access=access)).rules
    assert [action(request(each, kind, access=access), rules) for each in (alike, other)] == ["auto", "ask"]
    if access:
        assert action(request(shown, kind, access="write"), rules) == "ask"
        assert action(request(shown, "edit"), rules) != "auto"


def test_offers_outside_the_sandbox_cover_the_card_there():
    asked = request("git status && npm test", "permission", outside_sandbox=True)
    ladder = allow_ladder(asked, prefixes("npm test"), context(mode="safe"))
    assert {action(asked, offer.rules) for offer in ladder.offers} == {"auto"}
    assert ladder.offers[ladder.default].words == (
        "allow git status … even outside the sandbox"
        " + allow npm test … even outside the sandbox only within ~/project"
    )


@pytest.mark.parametrize(
    ("asked", "rules", "said"),
    [
        (request("sudo ls"), (), "the guard holds it"),
        (request("Upload it?", "permission"), (), "only a person"),
        (request("git push"), prefixes("git push", action="hold"), "“hold git push …” comes before"),
        (request("git push"), prefixes("git", action="mute"), "“mute git …” comes before"),
        (request("ls", choices=()), (), "just this once"),
    ],
)
def test_where_no_rule_would_answer_it_says_why(asked, rules, said):
    ladder = allow_ladder(asked, rules, context())
    assert not ladder.offers and said in ladder.objection


def test_muting_silences_those_like_it_and_leaves_allowed_commands_running():
    allowed = prefixes("npm test", "cat")
    for shown, alike in (("npm test && npm run dev", "npm run dev -- -p 1"), ("cat > a <<E\nE", "cat a > b")):
        rules = [*allowed, *default(request(shown), allowed, ladder=mute_ladder).rules]
        actions = [action(request(each), rules) for each in (shown, alike, "npm test", "cat a", "make")]
        assert actions == ["muted", "muted", "auto", "auto", "ask"]
    assert mute_ladder(request("make"), (), context()).offers[-1].rules == (Rule("mute", "Run", "command"),)
    assert "cannot be muted" in mute_ladder(request("sudo ls"), (), context()).objection


@pytest.mark.parametrize(
    "asked",
    [
        request("git status; timeout 9 git push origin"),
        request("make", "permission", outside_sandbox=True),
        request("db/001.sql", "edit"),
        request("Which one?", "question"),
    ],
)
def test_every_hold_offer_holds_the_request(asked):
    assert {action(asked, offer.rules) for offer in hold_ladder(asked, (), context()).offers} == {"hold"}


def test_the_hold_ladder_starts_on_the_part_that_writes():
    assert default(request("git status; git push origin"), ladder=hold_ladder).words == "hold git push …"


def test_a_typed_prefix_becomes_a_rule():
    asked = request("npm run build", "permission", outside_sandbox=True)
    assert typed_rules("allow", " npm run … ", asked, (), context()) == (
        Rule("allow", command="npm run", outside_sandbox=True),
    )
    assert typed_rules("hold", "npm *", asked, (), context()) == (Rule("hold", command="npm *"),)


@pytest.mark.parametrize(
    ("command", "typed", "said"),
    [
        ("npm test", " ", "Type the first words"),
        ("npm test", "npm te", "does not match this request"),
        ("npm test", "npm *", "takes \\* literally"),
        ("npm test; make", "npm test", "no rule covers make"),
        ("npm test > log", "npm test", "redirect"),
        ("sudo ls", "sudo", "the guard holds it"),
    ],
)
def test_a_typed_prefix_that_would_not_help_is_refused(command, typed, said):
    with pytest.raises(Refused, match=said):
        typed_rules("allow", typed, request(command), (), context())
