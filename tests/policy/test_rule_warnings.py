import pytest

from agaa_tui.model import Rule
from agaa_tui.policy import rule_warnings


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (Rule("hold", command="$ git push"), "prompt sign, which is no part of a command. Write git push."),
        (Rule("allow", command=("ls", "git push\u200b")), "“allow git push\\u200b …” has an invisible"),
        (Rule("hold", label="Run\ufeff"), "(U+FEFF)"),
        *((Rule("allow", command=f"git push{end}"), "Write git push;") for end in (" *", "*", ":*")),
        (Rule("allow", command="Bash(npm test:*)"), "first words: npm test."),
        (Rule("hold", command="git add . && git push"), "one command without &&"),
        (Rule("hold", command="/^git push/"), "not a regular expression"),
        (Rule("allow", command="CI=1 npm test"), "starts at the program"),
        (Rule("allow", kind="edit", workspace="~/code/*"), "List the folders"),
        (Rule("allow", host="a b"), "names no host"),
        (Rule("allow", tool="mcp__github__list"), "server/tool"),
    ],
)
def test_a_rule_that_misses_its_aim_gets_one_warning(rule, said):
    (warning,) = rule_warnings([rule])
    assert said in warning


def test_sound_rules_get_none():
    rules = [
        Rule("hold", command=("git push *", "Bash(rm:*)"), workspace="~/code/*"),
        Rule("allow", command=("git commit -m 'a; b'", "ls *.py", r"C:\tools\a.exe")),
        Rule("allow", exact="a && b\nc"),
        Rule("allow", host=("*.example.com", "http://localhost:3000", "[::1]")),
    ]
    assert rule_warnings(rules) == []
