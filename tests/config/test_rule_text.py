import pytest

from agaa_tui.config.rule_text import rule_from_text, rule_to_text
from agaa_tui.model import Refused, Rule


@pytest.mark.parametrize(
    "rule",
    [
        Rule("allow", command="python 'my tool.py'"),
        Rule("allow", command="CI=1 make"),
        Rule("allow", command="every one"),
        Rule("allow", command=("ls", "cat"), workspace=r"C:\temp\new", access="read", outside_sandbox=True),
        Rule("allow", command="curl", host="localhost:8000"),
        Rule("allow", exact="cat <<'E'\n\t\"a\" = }\nE"),
        Rule("hold", kind=("edit", "path"), path="db/**"),
        Rule("mute", label="Weiter ➜"),
    ],
)
def test_a_rule_comes_back_from_its_one_line(rule):
    text = rule_to_text(rule)
    assert text.isprintable()
    assert rule_from_text(text) == rule


def test_a_prefix_needs_no_keys():
    assert rule_to_text(Rule("allow", command="npm test")) == "allow npm test"
    assert rule_from_text("  Hold  git push … ") == Rule("hold", command="git push")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "Start with allow, hold or mute"),
        ("permit ls", "Start with allow, hold or mute"),
        ("allow", "Say what to allow"),
        ("hold every edit", 'hold kind = "edit"'),
        ("allow command = ls", "Put the text in quotes"),
        ('allow comand = "ls"', 'comand: unknown key. Did you mean "command"?'),
        ('allow command = "ls" workspace = "a"', "Put a comma"),
        ('allow workspace = "a"', "Say what to allow"),
        ('allow kind = "quota"', "kind: no rule can allow"),
    ],
)
def test_a_mistake_is_named(text, said):
    with pytest.raises(Refused) as raised:
        rule_from_text(text)
    assert said in str(raised.value)
    assert "rules[" not in str(raised.value)
