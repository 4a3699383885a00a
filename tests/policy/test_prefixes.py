import pytest

from agaa_tui.model import Rule
from tests.policy.cases import EVERY_COMMAND, prefixes, verdict

RULES = prefixes("npm test", "uv run pytest", "find", "timeout 60 make", 'git commit -m "wip it"', "ls")


@pytest.mark.parametrize(
    ("shell", "command"),
    [
        ("bash", "cd web && npm test"),
        ("bash", "cd /home/dev/project/web; npm test"),
        ("bash", "npm test 2>&1 | grep -v -A 3 'a b' | sort -u | head -n 5"),
        ("bash", "set -euo pipefail\nCI=true npm test >/dev/null || echo failed $?"),
        ("bash", "export NODE_ENV=test; 'npm' \"test\""),
        ("bash", "uv run pytest -q"),
        ("bash", "timeout 60 make all"),
        ("bash", "git commit -m 'wip it' -q"),
        ("bash", "find . -exec ls {} +"),
        ("powershell", "$env:CI = 'true'; NPM.cmd test 2>$null | select -Last 3"),
        ("powershell", "Get-ChildItem | Where-Object { $_.Length -gt 5 }"),
        ("cmd", "set CI=true&& npm test 2>nul | findstr /i fail"),
        (None, "cd web; npm test"),
    ],
)
def test_covered(shell, command):
    result = verdict(command, shell, RULES)
    assert result.action == "auto", result.reason


@pytest.mark.parametrize(
    ("shell", "command", "reason"),
    [
        ("bash", "cd web", "no rule covers it"),
        ("bash", "NPM test", "no rule covers it"),
        ("bash", "timeout 5 npm test", "no rule covers timeout"),
        ("bash", "cd .. && npm test", "no rule covers cd .."),
        ("bash", "cd && npm test", "no rule covers cd"),
        ("bash", "npm test; head notes.txt", "no rule covers head"),
        ("bash", "npm test | tail notes.txt", "no rule covers tail"),
        ("bash", "npm test | grep -r a", "no rule covers grep"),
        ("bash", "npm test | grep -e a notes.txt", "no rule covers grep"),
        ("bash", "npm test | sort -o out", "no rule covers sort"),
        ("bash", "npm test | ./head", "no rule covers ./head"),
        ("bash", "npm test | tee out", "no rule covers tee"),
        ("bash", "find . -exec ./deploy {} +", "no rule covers ./deploy"),
        ("bash", "npm test > out.log", "redirect"),
        ("bash", "{ npm test; } > out.log", "redirect"),
        ("bash", "npm test < in.txt", "redirect"),
        ("bash", "npm test $(ls)", "output of one command"),
        ("bash", "PATH=. ; npm test", "setting PATH"),
        ("bash", "export PATH=.; npm test", "setting PATH"),
        ("bash", "for PATH in .; do npm test; done", "setting PATH"),
        ("powershell", "$env:Path = '.'; npm test", "setting Path"),
        ("powershell", "npm test >out.txt", "redirect"),
        ("powershell", "npm test (ls)", "output of one command"),
        ("powershell", ".\\npm test", "no rule covers it"),
        ("powershell", "ls | ? { deploy }", "no rule covers deploy"),
        ("cmd", "set PATH=.&& npm test", "setting PATH"),
        (None, "npm test 'a & deploy b'", "no rule covers deploy"),
    ],
)
def test_not_covered(shell, command, reason):
    result = verdict(command, shell, RULES)
    assert result.action == "ask"
    assert reason in result.reason


def test_a_chain_credits_each_rule_it_needs():
    assert verdict("ls && npm test && ls", rules=[*EVERY_COMMAND, *RULES]).rules == (RULES[-1], RULES[0])


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("git push", "hold"),
        ("ls && /usr/bin/git -C api push origin", "hold"),
        ("timeout 5 sh -c 'echo $(git push)'", "hold"),
        ("git $verb", "hold"),
        ("git stash push", "auto"),
        ("git commit -m push", "auto"),
        ("echo git push", "auto"),
    ],
)
def test_a_prefix_that_holds_reads_generously(command, action):
    assert verdict(command, rules=[*EVERY_COMMAND, Rule("hold", command="git push")]).action == action


@pytest.mark.parametrize(
    ("shell", "prefix", "held", "spared"),
    [
        *(
            ("bash", prefix, "git push origin", "git pull")
            for prefix in (
                "git push *",
                "git push*",
                "git push:*",
                "Bash(git push:*)",
                "git push …",
                "*push*",
            )
        ),
        ("bash", "git push *", "git push", "git log"),
        ("bash", "$ git push\u200b", "git push", "git log"),
        ("bash", "git * main", "git merge main", "git merge dev"),
        ("bash", "npm run db:*", "npm run db:seed", "npm run dev"),
        ("bash", "make deploy", "rtk make deploy", "echo make deploy"),
        ("bash", "git push", "echo push | xargs git", "git log $since"),
        *(
            ("bash", "rm -rf", command, "rm -f a.txt")
            for command in ("rm -fr dist", "rm -r -f dist", "rm -Rfv dist", "rm --force --recursive dist")
        ),
        ("bash", "npm install --global", "npm install -g zod", "npm install zod"),
        ("bash", "git commit --amend", "git commit $flags", 'git commit -am "$message"'),
        ("bash", "find -delete", "find dist -delete", "find . -depth -name a -type l"),
        ("powershell", "rm -rf", "Remove-Item dist -Recurse -Force", "Remove-Item a.txt -Force"),
        ("powershell", "Remove-Item -Recurse", "ri dist -r", "ri a.txt"),
        ("cmd", "rd /s /q", "rd /Q/S dist", "rd dist"),
    ],
)
def test_a_hold_rule_matches_however_it_or_the_command_is_spelled(shell, prefix, held, spared):
    rules = [*EVERY_COMMAND, Rule("hold", command=prefix)]
    assert verdict(held, shell, rules).rules == (rules[-1],)
    assert verdict(spared, shell, rules).action == "auto"


def test_a_mute_rule_takes_wildcards_but_does_not_guess():
    rules = prefixes("make lint *", action="mute")
    assert [verdict(command, rules=rules).action for command in ("make lint", "make $goal")] == [
        "muted",
        "ask",
    ]


@pytest.mark.parametrize(
    ("prefix", "command"),
    [
        ("git push *", "git push origin"),
        ("git push:*", "git push"),
        ("Bash(npm test)", "npm test"),
        ("rm -rf", "rm -fr dist"),
        ("git status", "rtk git status"),
        ("npm test", "git status && npm test"),
        ("npm test", "x=1; npm test"),
        ("cat", "cat > a.md <<E\nhi\nE"),
    ],
)
def test_an_allow_rule_covers_no_more_than_it_says(prefix, command):
    assert verdict(command, rules=prefixes(prefix)).action == "ask"


def test_a_list_is_credited_whole_and_named_whole_with_the_items_used_first():
    rule = Rule("allow", command=("ls", "make", "cat"))
    covered = verdict("cat a; ls", rules=[rule])
    assert (covered.rules, covered.reason) == ((rule,), "allow cat …, ls …, make …")


@pytest.mark.parametrize(
    ("shell", "prefix", "command", "action"),
    [
        ("bash", "go test", "go test -exec x ./...", "ask"),
        ("bash", "go test -exec x", "go test -exec x ./...", "auto"),
        ("bash", "make", "make; make() { :; }", "ask"),
        ("bash", "make", "make -j $((2 * 4))", "auto"),
        ("powershell", "npm view", "npm.cmd view 'a&calc'", "ask"),
        ("powershell", "npm test", "npm test -- -t 'a & b'", "auto"),
        ("powershell", "npm test", "npm test; [IO.StreamWriter]'a.txt'", "ask"),
    ],
)
def test_a_prefix_does_not_cover_what_starts_other_code(shell, prefix, command, action):
    assert verdict(command, shell, prefixes(prefix)).action == action


@pytest.mark.parametrize(
    ("shell", "prefix", "command", "action"),
    [
        (None, "if", "if (Test-Path a) { ls }", "hold"),
        (None, "foreach", "ls; foreach($d in 'a') { ls $d }", "hold"),
        ("bash", "for d", "ls && for d in a; do ls; done", "hold"),
        ("bash", "for d", "for dir in a; do ls; done", "auto"),
        ("bash", "if", "ifconfig; grep if a", "auto"),
    ],
)
def test_a_hold_rule_may_start_with_a_keyword(shell, prefix, command, action):
    rules = [*prefixes(prefix, action="hold"), Rule("allow", kind="command")]
    assert verdict(command, shell, rules).action == action
