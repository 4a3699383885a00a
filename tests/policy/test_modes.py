import pytest

from agaa_tui.model import KINDS, ROUTINE_KINDS, Rule
from agaa_tui.policy import judge
from tests.policy.cases import EVERY_COMMAND, POSIX, WINDOWS, context, prefixes, request

SUBJECTS = {"command": "make", "path": f"{POSIX}/a", "url": "example.com", "mcp": "a/b", "edit": "a.py"}
TESTS = prefixes("npm test")


def outside(command, rules=(), **fields):
    return judge(request(command, "permission", outside_sandbox=True), rules, context(**fields))


@pytest.mark.parametrize("kind", KINDS)
def test_which_kinds_each_mode_answers(kind):
    def is_answered(**fields):
        asked = request(SUBJECTS.get(kind, "text"), kind, access="read")
        return judge(asked, (), context(**fields)).action == "auto"

    assert not is_answered()
    assert is_answered(mode="safe") == (kind in ("path", "expand"))
    assert is_answered(mode="auto", outside_sandbox=True) == (kind in ROUTINE_KINDS)
    without_retries = set(ROUTINE_KINDS) - {"retry", "continue"}
    assert is_answered(mode="auto", mode_retries=False) == (kind in without_retries)


@pytest.mark.parametrize("mode", ["safe", "auto"])
def test_a_mode_comes_last_and_is_named_only_when_it_was_needed(mode):
    def verdict(command, rules):
        result = judge(request(command), rules, context(mode=mode))
        return result.action, result.mode

    assert verdict("ls", ()) == ("auto", mode)
    assert verdict("ls", prefixes("ls")) == ("auto", None)
    assert verdict("ls", prefixes("ls", action="hold")) == ("hold", None)
    assert verdict("ls", prefixes("ls", action="mute")) == ("muted", None)
    assert verdict("cat ~/.ssh/id_rsa", ()) == ("hold", None)


@pytest.mark.parametrize(
    ("shell", "command", "action"),
    [
        ("bash", "git status && npm test", "auto"),
        ("bash", "n=3; npm test | sed -n 1,3p", "auto"),
        (None, 'cmd /c "npm test"', "auto"),
        (None, "$out = npm test; $out | select -Last 3", "auto"),
        ("bash", "git status && npm test && make", "ask"),
        ("bash", "git status; npm test > out.log", "ask"),
        ("bash", "git status > out.log; npm test", "ask"),
        ("bash", "npm test $(cat args)", "ask"),
        ("bash", "ls; NODE_OPTIONS=x npm test", "ask"),
        ("bash", "export npm_config_script_shell=x; npm test", "ask"),
        ("bash", "ls; cd /tmp && npm test", "ask"),
        (None, "$env:NODE_OPTIONS = 'x'; ls; npm test", "ask"),
    ],
)
def test_safe_mode_and_prefixes_cover_a_line_together(shell, command, action):
    asked = request(command, workspace=POSIX if shell else WINDOWS)
    verdict = judge(asked, TESTS, context(shell, mode="safe"))
    assert verdict.action == action, verdict.reason
    assert action == "ask" or (verdict.mode, verdict.rules) == ("safe", tuple(TESTS))


@pytest.mark.parametrize(
    ("asked", "access", "is_safe"),
    [
        (request("git status"), "read", True),
        (request("git status", "permission", outside_sandbox=True), "read", True),
        (request("make"), None, False),
        (request("a.py", "edit"), "write", False),
        (request("example.com", "url", access="read"), "read", False),
    ],
)
def test_a_verdict_says_whether_safe_mode_would_run_it(asked, access, is_safe):
    verdict = judge(asked, (), context())
    assert (verdict.action, verdict.access, verdict.is_safe) == ("ask", access, is_safe)


def test_no_mode_or_ordinary_rule_answers_outside_the_sandbox():
    waiting = outside("npm test", [*TESTS, *EVERY_COMMAND, Rule("allow", label="Allow")], mode="auto")
    assert waiting.action == "ask"
    assert "--outside-sandbox" in waiting.reason


def test_what_answers_outside_the_sandbox():
    assert outside("npm test", outside_sandbox=True).action == "ask"
    assert outside("npm test", TESTS, outside_sandbox=True).action == "auto"
    assert outside("npm test", mode="auto", outside_sandbox=True).action == "auto"
    marked = [Rule("allow", command="npm test", outside_sandbox=True)]
    assert outside("npm test", marked).action == "auto"
    assert outside("npm test; make", [*marked, *prefixes("make")], mode="auto").action == "ask"
    assert outside("git status; npm test", marked, mode="safe").action == "ask"
    assert outside("git status; npm test", marked, mode="safe", reads_outside_sandbox=True).action == "auto"


@pytest.mark.parametrize("mode", ["manual", "safe", "auto"])
def test_reads_outside_the_sandbox_need_a_mode_and_cover_only_reads(mode):
    actions = [outside(command, mode=mode, reads_outside_sandbox=True).action for command in ("ls", "make")]
    assert actions == ["ask" if mode == "manual" else "auto", "ask"]


@pytest.mark.parametrize("fields", [{}, {"mode": "auto", "outside_sandbox": True}])
def test_the_guard_and_hold_rules_see_a_command_outside_the_sandbox(fields):
    assert outside("git reset --hard", **fields).finding.check == "git-work"
    for keys in ({"command": "make"}, {"kind": "command"}, {"kind": "permission"}, {"outside_sandbox": True}):
        assert outside("make", [Rule("hold", **keys)], **fields).action == "hold"
    assert judge(request("make"), [Rule("hold", outside_sandbox=True)], context(**fields)).action != "hold"


def test_other_grants_are_never_answered():
    rules = [Rule("allow", label="Allow", outside_sandbox=True)]
    everything = context(mode="auto", outside_sandbox=True, reads_outside_sandbox=True)
    assert judge(request("ls", "permission"), rules, everything).action == "ask"
    assert judge(request("ls", "unknown", outside_sandbox=True), rules, everything).action == "ask"
