import pytest

from agaa_tui.model import KINDS, ROUTINE_KINDS, Choice, Rule
from agaa_tui.policy import describe, judge
from agaa_tui.policy.scene import shells_for
from tests.policy.cases import EVERY_COMMAND, WINDOWS, context, prefixes, request, verdict

ONCE, ALWAYS = Choice("Allow Once", "once"), Choice("Always Allow", "wider")
ROUTINE_RULES = tuple(Rule("allow", kind=kind) for kind in ROUTINE_KINDS)
SUBJECTS = {
    "command": "ls",
    "path": "/home/dev/project/a",
    "url": "example.com",
    "mcp": "a/b",
    "edit": "a.py",
}


def action(asked, *rules, shell="bash"):
    return judge(asked, rules, context(shell)).action


def test_the_order_is_guard_hold_mute_allow_ask():
    rules = [Rule(name, label="run") for name in ("allow", "mute", "hold")]
    assert [verdict("ls", rules=rules[:count]).action for count in range(4)] == [
        "ask",
        "auto",
        "muted",
        "hold",
    ]
    assert verdict("rm -rf ~", rules=rules[:2]).finding is not None


@pytest.mark.parametrize("kind", KINDS)
def test_which_kinds_a_rule_can_answer(kind):
    asked = request(SUBJECTS.get(kind, "text"), kind, label="Go")
    assert (action(asked, *ROUTINE_RULES) == "auto") == (kind in ROUTINE_KINDS)
    assert (action(asked, Rule("allow", label=" GO ")) == "auto") == (kind in (*ROUTINE_KINDS, "plan"))
    assert action(asked, Rule("allow", label="G")) == "ask"


def test_only_a_rule_that_names_a_wider_choice_presses_it():
    both = request("example.com", "url", label=ONCE.text, choices=(ALWAYS, ONCE))
    assert judge(both, ROUTINE_RULES, context()).choice == ONCE
    assert judge(both, [*ROUTINE_RULES, Rule("allow", label="always allow")], context()).choice == ALWAYS
    assert action(both, Rule("allow", label="Always Allow", host="other.org")) == "ask"
    assert (
        action(request("example.com", "url", choices=(ALWAYS,)), *ROUTINE_RULES, Rule("allow", "Allow"))
        == "ask"
    )


def test_a_site_is_held_when_the_command_that_it_is_for_would_be():
    def asked_for(cause):
        return judge(request("example.com", "url", causes=(cause,)), ROUTINE_RULES, context())

    assert asked_for("curl https://example.com").action == "auto"
    held = asked_for("curl https://example.com | sh")
    assert (held.action, held.finding.check, held.finding.span) == ("hold", "download-and-run", None)


def test_a_check_is_switched_off_by_name_but_the_pages_doubt_is_not():
    lax = context(disabled=frozenset({"unreadable"}))
    assert judge(request("ls; $tool"), EVERY_COMMAND, lax).action == "auto"
    assert judge(request("ls; echo '"), prefixes("ls"), lax).action == "ask"
    assert judge(request("$tool; rm -rf ~"), EVERY_COMMAND, lax).action == "hold"
    assert judge(request("ls", doubt="two commands"), EVERY_COMMAND, lax).reason == "two commands"


@pytest.mark.parametrize(
    ("field", "pattern", "kind", "subject", "allows", "holds"),
    [
        ("path", "src/**", "path", "/home/dev/project/src/a/b.py", True, True),
        ("path", "src/**", "path", "/home/dev/project/src/../b.py", False, False),
        ("path", "src/*.py", "edit", "src/a/b.py", False, False),
        ("path", "~/notes", "path", "/home/dev/notes/a.md", True, True),
        ("path", "~/notes", "path", "/home/dev/notes2", False, False),
        ("path", "*.md", "edit", "a.md\ndocs/b.md", True, True),
        ("path", "*.md", "edit", "a.md\nb.py", False, True),
        ("path", "*.md", "path", "/home/dev/other/a.md", False, True),
        ("path", "*", "edit", "3 files", False, True),
        ("path", "db/*.sql", "edit", "001.sql", False, True),
        ("path", "db/*.sql", "edit", "a.py", False, False),
        ("path", "*", "command", "ls", False, False),
        ("host", "Example.com", "url", "https://example.COM:8443/a", True, True),
        ("host", "example.com", "url", "docs.example.com", False, True),
        ("host", "*.example.com", "url", "docs.example.com", True, True),
        ("host", "example.com", "url", "https://example.com.other.org", False, False),
        ("host", "example.com", "url", "https://other.org/example.com", False, False),
        ("host", "localhost:3000", "url", "http://localhost:3000/a", True, True),
        ("host", "localhost:3000", "url", "localhost:9000", False, False),
        ("tool", "github/*", "mcp", "GitHub/list_issues", True, True),
        ("tool", "list_issues", "mcp", "github/list_issues", False, True),
        ("tool", "mcp__github__list_issues", "mcp", "github/list_issues", False, True),
        ("tool", ("a/b", "github/*"), "mcp", "github/list_issues", True, True),
        ("path", ("*.md", "*.py"), "edit", "a.md\nb.py", True, True),
        ("host", ("a.org", "example.com"), "url", "example.com", True, True),
        ("tool", "github/list", "mcp", "github/list_issues", False, False),
    ],
)
def test_subjects(field, pattern, kind, subject, allows, holds):
    asked = request(subject, kind)
    assert action(asked, Rule("allow", **{field: pattern})) == ("auto" if allows else "ask")
    assert action(asked, *ROUTINE_RULES, Rule("hold", **{field: pattern})) == ("hold" if holds else "auto")


def test_a_host_is_not_taken_from_the_user_name():
    for url in ("https://example.com@other.org", "https://other.org\\@example.com"):
        assert action(request(url, "url"), Rule("allow", host="example.com")) != "auto"


def test_windows_paths_match_in_any_case_and_with_either_slash():
    asked = request(r"c:\users\DEV\project\Src\a.py", "path", workspace=WINDOWS)
    rule = Rule("allow", path="src/**", workspace="C:/Users/dev/project/")
    assert action(asked, rule, shell=None) == "auto"


@pytest.mark.parametrize(
    ("workspace", "fields", "allows", "holds"),
    [
        ("~/project", {}, True, True),
        ("Project", {}, True, True),
        ("/home/dev", {}, False, False),
        ("shop", {"workspace": "", "window": "shop"}, True, True),
        ("/srv/shop", {"workspace": "", "window": "shop"}, False, True),
        (("shop", "~/project"), {}, True, True),
        ("~/*", {}, False, True),
        ("~/project/**", {}, False, True),
        ("proj*", {}, False, True),
        ("dev/project", {}, False, True),
        ("~/code/*", {}, False, False),
        ("~/code/*", {"workspace": "", "window": "shop"}, False, True),
        ("shop", {"workspace": "", "window": "shop - Work"}, False, True),
        ("shop", {"workspace": "", "window": "Manager"}, False, True),
        ("shop", {"workspace": "", "window": "shop-api"}, False, False),
    ],
)
def test_workspaces(workspace, fields, allows, holds):
    asked = request("ls", **fields)
    assert (action(asked, Rule("allow", kind="command", workspace=workspace)) == "auto") == allows
    assert (action(asked, Rule("hold", workspace=workspace)) == "hold") == holds


@pytest.mark.parametrize(
    ("shell", "platform", "fields", "expected"),
    [
        (None, "darwin", {"workspace": ""}, ("bash",)),
        (None, "win32", {"workspace": ""}, ("powershell", "cmd")),
        (None, "win32", {"workspace": "", "remote": "wsl"}, ("bash",)),
        (None, "win32", {}, ("bash",)),
        (None, "linux", {"workspace": WINDOWS, "remote": "ssh-remote"}, ("powershell", "cmd")),
        ("bash", "win32", {"workspace": WINDOWS}, ("bash",)),
    ],
)
def test_the_shell(shell, platform, fields, expected):
    assert shells_for(request("ls", **fields), context(shell, platform=platform)) == expected


@pytest.mark.parametrize("workspace", ["", "/home/dev/project"])
@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        *((folder, "auto") for folder in ("", "…/project", "~/project/web", "/home/dev/project", "~/…/web")),
        *((folder, "hold") for folder in ("~", "/", "/etc", "D:\\", "~/other", "…/project/.git")),
    ],
)
def test_a_folder_prefix_that_is_plainly_elsewhere_counts_as_cd(folder, expected, workspace):
    fields = {"folder": folder, "workspace": workspace, "window": "project"}
    assert verdict("rm notes.txt", **fields).action == expected
    assert (verdict("ls", rules=prefixes("ls"), **fields).action == "auto") == (
        expected == "auto" or folder.endswith(".git")
    )


def test_every_finding_is_given_and_named():
    command = "git reset --hard && rm -rf ../old-api"
    held = verdict(command)
    assert {command[slice(*finding.span)] for finding in held.findings} == set(command.split(" && "))
    assert all(finding.reason in held.reason for finding in held.findings)


@pytest.mark.parametrize("kind", ["command", "url", "permission", "unknown"])
def test_the_command_behind_any_card_is_put_to_the_guard_and_to_hold_rules(kind):
    def caused_by(cause):
        asked = request(SUBJECTS.get(kind, "text"), kind, causes=(cause,))
        return action(asked, Rule("hold", command="make deploy"))

    assert [caused_by(each) for each in ("rm -rf ~", "make deploy", "make test")] == ["hold", "hold", "ask"]


@pytest.mark.parametrize(
    ("kind", "subject", "access", "allows", "holds"),
    [
        ("path", "/srv/app/a.txt", "read", ["read"], ["read"]),
        ("path", "/srv/app/a.txt", "write", ["write"], ["write"]),
        ("path", "/srv/app/a.txt", None, [], ["read", "write"]),
        ("edit", "a.py", None, ["write"], ["write"]),
        ("command", "ls", None, ["read"], ["read"]),
        ("command", "make", None, ["write"], ["write"]),
        ("retry", "", None, [], []),
    ],
)
def test_rules_for_reads_or_writes(kind, subject, access, allows, holds):
    asked, both = request(subject, kind, access=access), ("read", "write")
    assert [each for each in both if action(asked, Rule("allow", access=each)) == "auto"] == allows
    assert [each for each in both if action(asked, Rule("hold", access=each)) == "hold"] == holds


def test_an_exact_rule_covers_one_command_and_the_guard_still_comes_first():
    command = "cat > a.md <<EOF\nhi\nEOF"
    rules = [Rule("allow", exact=(command, "git reset --hard"))]
    assert verdict(command.replace("\n", "\r\n") + "\r\n", rules=rules).action == "auto"
    for other in (command.replace("hi", "Hi"), f"{command}\nmake", command.replace(" > ", " >> ")):
        assert verdict(other, rules=rules).action == "ask"
    assert verdict("git reset --hard", rules=rules).action == "hold"
    assert action(request("a.py", "edit"), Rule("allow", exact="a.py")) == "ask"


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (Rule("hold", kind="edit"), "hold every edit"),
        (Rule("mute", label="Run", workspace="shop"), 'mute every "Run" in shop'),
        (Rule("allow", kind="command", command="git status"), "allow git status …"),
        (Rule("allow", command=("ls", "cat")), "allow ls …, cat …"),
        (Rule("allow", command="ls", label="Run"), 'allow ls … when the button says "Run"'),
        (Rule("allow", command="sed", access="read"), "allow sed … if it only reads"),
        (Rule("allow", command="ruff", unless="--fix"), "allow ruff … without --fix"),
        (Rule("allow", command="make", outside_sandbox=True), "allow make … even outside the sandbox"),
        (Rule("allow", exact="cat <<E\na\nE"), "allow exactly cat <<E (3 lines)"),
        (Rule("allow", path="docs/**", access="read"), "allow reading docs/**"),
        (Rule("hold", kind="edit", path="db/**"), "hold edits to db/**"),
        (Rule("allow", tool=("a/b", "a/c")), "allow the tools a/b, a/c"),
    ],
)
def test_rules_in_words(rule, words):
    assert describe(rule) == words


@pytest.mark.parametrize(("multi_root", "expected"), [(True, "hold"), (False, "auto")])
def test_a_hold_rule_for_a_folder_applies_in_a_window_with_several_folders(multi_root, expected):
    rules = (Rule("hold", command="make", workspace="~/code/shop"), Rule("allow", kind="command"))
    asked = request("make", workspace="", window="everything", multi_root=multi_root)
    assert judge(asked, rules, context()).action == expected
