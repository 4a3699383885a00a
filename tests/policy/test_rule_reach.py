"""How far a rule reaches: the one that `A` starts on, and those that people type."""

import unicodedata

import pytest

from agaa_tui.config.edit import save_rules
from agaa_tui.config.rule_check import check_rule
from agaa_tui.config.rule_text import rule_from_text
from agaa_tui.model import Decision, Refused, Rule
from agaa_tui.policy import judge, offers, request_of, rule_warnings, typed_rules
from tests.policy.cases import POSIX, WINDOWS, context, request, suggest_rules, verdict

TOKEN = "ghp_" + "a1B2" * 9


def default(asked, shell="bash"):
    return suggest_rules(asked, context(shell))[0]


def action(asked, rules):
    return judge(asked, rules, context()).action


@pytest.mark.parametrize(
    ("shown", "alike", "other"),
    [
        ("git commit -m a", "git commit -m '/a, see https://a.example'", "git commit --am"),
        ("git commit -m a", "git commit --all -m b", "git commit --no-v -m b"),
        ("cp a b", "cp src/a /tmp/b", "cp ~/taxes.pdf public/"),
        ("cp a b", f"cp {POSIX}/a b", "cp ../other/a b"),
        ("cp ../lib/a.js .", "cp ../lib/a.js src", "cp ../lib/b.js ."),
        ("npm install x", "npm install -D @types/y", "npm install https://a.example/y.tgz"),
        ("npm install x", "npm install y@2", "npm install y@github:a/y"),
        ("pnpm add x", "pnpm add ./lib/y", "pnpm add someone/y"),
        ("pip install x", "pip install y", "pip install y --index-url=https://a.example"),
        ("pip install x", "pip install 'y >= 2'", "pip install 'y @ https://a.example/y.whl'"),
        ("git fetch", "git fetch origin", "git fetch git@a.example:a/b"),
        ("pytest", "pytest tests/a.py::b", "pytest --rootdir=/srv/a"),
    ],
)
def test_a_default_that_changes_stays_in_its_project_and_takes_no_url(shown, alike, other):
    rules = default(request(shown))
    assert [action(request(each), rules) for each in (shown, alike, other)] == ["auto", "auto", "ask"]
    assert action(request(shown, workspace="/home/dev/other"), rules) == "ask"


def test_a_windows_switch_is_no_path():
    rules = default(request("dotnet build", workspace=WINDOWS), None)
    assert verdict("dotnet build /p:A=1", None, rules).action == "auto"
    assert verdict(r"dotnet build D:\other\a.sln", None, rules).action == "ask"


@pytest.mark.parametrize(
    ("subject", "kind", "access", "elsewhere"),
    [
        ("src/a.py", "edit", None, "ask"),
        ("git add . && git commit -m a && git push", "command", None, "ask"),
        ("python -c 'print(1)'", "command", None, "ask"),
        ("github/create_issue", "mcp", None, "ask"),
        ("https://a.example", "url", "write", "ask"),
        ("github/list_issues", "mcp", None, "auto"),
        ("https://a.example", "url", "read", "auto"),
        ("git log -3", "command", None, "auto"),
    ],
)
def test_only_a_default_that_reads_is_for_every_project(subject, kind, access, elsewhere):
    rules = default(request(subject, kind, access=access))
    assert action(request(subject, kind, access=access), rules) == "auto"
    assert action(request(subject, kind, access=access, workspace="/srv/other"), rules) == elsewhere


def test_without_a_folder_the_window_names_the_project():
    rules = default(request("a.py", "edit", workspace="", window="shop"))
    asked = [request("b.py", "edit", workspace="", window=name) for name in ("shop", "blog")]
    assert [action(each, rules) for each in asked] == ["auto", "ask"]


@pytest.mark.parametrize(
    "command",
    [
        f"curl -H 'Authorization: Bearer {TOKEN}' https://a.example/v1",
        f"API_TOKEN={TOKEN} npm test",
        f"git clone https://me:{TOKEN}@a.example/b",
    ],
)
def test_no_offer_keeps_a_secret(command, tmp_path):
    for kind in ("allow", "hold", "mute"):
        for offer in offers(kind, request(command), (), context()).offers:
            save_rules(tmp_path / "config.toml", offer.rules)
            assert TOKEN not in offer.words
    assert TOKEN not in (tmp_path / "config.toml").read_text("utf-8")
    rules = default(request(command))
    assert [action(request(each), rules) for each in (command, f"{command} x")] == ["auto", "ask"]


def test_a_typed_rule_with_a_secret_is_refused():
    command = f"deliver --token {TOKEN}"
    with pytest.raises(Refused, match="must not keep"):
        typed_rules("allow", command, request(command), (), context())
    with pytest.raises(Refused, match="must not keep"):
        rule_from_text(f"allow {command}")


@pytest.mark.parametrize("access", ["read", "write"])
def test_a_history_row_gets_the_offer_that_its_request_got(access):
    asked = request("https://a.example/b", "url", access=access)
    reason = judge(asked, (), context()).reason
    shown = {"window": "", "workspace": POSIX, "kind": "url", "label": "Allow", "subject": asked.subject}
    row = Decision(time=0, by="user", outcome="confirmed", reason=reason, **shown)
    assert default(request_of(row)) == default(asked)


@pytest.mark.parametrize(
    ("fields", "asked"),
    [
        ({"command": "git push, npm install"}, request("npm install a")),
        ({"command": "git commit \u2013amend"}, request("git commit --amend")),
        ({"command": "tar \u2013x"}, request("tar -xf a.tar")),
        ({"command": "git commit -m \u201cwip\u201d"}, request("git commit -m wip")),
        ({"command": "make", "workspace": "$HOME/project"}, request("make")),
        ({"command": "make", "workspace": r"%USERPROFILE%\project"}, request("make")),
        ({"path": "db/**, docs/**"}, request("docs/a.md", "edit")),
        ({"host": "a.example, b.example"}, request("https://b.example", "url")),
    ],
)
def test_a_slip_still_holds_and_warns_where_it_would_allow(fields, asked):
    assert action(asked, [Rule("hold", **fields)]) == "hold"
    assert action(asked, [Rule("allow", **fields)]) == "ask"
    assert (len(rule_warnings([Rule("hold", **fields)])), len(rule_warnings([Rule("allow", **fields)]))) == (
        0,
        1,
    )


def test_an_accent_matches_however_it_is_encoded():
    name = unicodedata.normalize("NFD", "café")
    assert action(request("ls", workspace=f"/srv/{name}"), [Rule("hold", workspace="café")]) == "hold"
    assert action(request(f"{name}/a", "edit"), [Rule("hold", path="café/**")]) == "hold"
    assert action(request(f"make {name}"), [Rule("hold", command="make café")]) == "hold"


def test_a_variable_that_no_rule_expands_gets_a_warning():
    assert "does not expand" in rule_warnings([Rule("hold", workspace="$CODE/shop")])[0]


def test_a_verdict_with_findings_names_the_hold_rule_too():
    rule = Rule("hold", command="git push")
    assert verdict("git push --force", rules=[rule]).rules == (rule,)


@pytest.mark.parametrize(
    ("asked", "held"),
    [
        (request("rm db/migrations/1.sql"), True),
        (request("echo a >> db/migrations/1.sql"), True),
        (request("cd db && sed -i s/a/b/ migrations/*.sql"), True),
        (request("cp a.sql db/migrations"), True),
        (request("mv db old"), True),
        (request("find db -name '*.sql' -exec sed -i s/a/b/ {} +"), True),
        (request("find src -name '*.sql' -exec sed -i s/a/b/ {} +"), False),
        (request("find . -name '*.pyc' -delete"), False),
        (request("git rm db/migrations/1.sql"), True),
        (request("rm db/migrations/1.sql", workspace=""), True),
        (request(r"Set-Content DB\Migrations\1.sql a", workspace=WINDOWS), True),
        (request("fs/write_file", "mcp", arguments='{"path": "db/migrations/1.sql", "content": "a"}'), True),
        (request(f"file://{POSIX}/db/migrations/1.sql", "edit"), True),
        (request("cat db/migrations/1.sql > all.sql"), False),
        (request("cp db/migrations/1.sql a.sql"), False),
        (request("rm db/seed.sql; mkdir -p db; git pull; make migrations"), False),
        (request("fs/read_file", "mcp", arguments='{"path": "db/migrations/1.sql"}'), False),
    ],
)
def test_a_hold_rule_for_a_path_catches_what_is_seen_to_change_it(asked, held):
    surroundings = context(None if asked.workspace == WINDOWS else "bash", mode="auto")
    verdict = judge(asked, [Rule("hold", path="db/migrations/**")], surroundings)
    assert (verdict.action, verdict.findings) == ("hold" if held else "auto", ())


@pytest.mark.parametrize("mode", ["manual", "safe"])
def test_a_line_that_first_reloads_path_gets_a_prefix(mode):
    read = '[System.Environment]::GetEnvironmentVariable("Path","{}")'.format
    reload = f'$env:Path = {read("Machine")} + ";" + {read("User")}'
    rules = suggest_rules(request(f"{reload}; npm run build", workspace=WINDOWS), context(None, mode=mode))[0]
    assert [rule.command for rule in rules] == ["npm run build"]
    assert verdict('$env:Path = ".;" + $env:Path; npm run build', None, rules).action == "ask"


@pytest.mark.parametrize("more", ["left-pad", "-D left-pad", "@a/b", "./a.tgz", "-g"])
def test_allowing_a_bare_install_allows_no_package(more):
    rules = suggest_rules(request("npm install && npm run build"), context())[0]
    assert verdict("npm install --no-audit", rules=rules).action == "auto"
    assert verdict(f"npm install {more}", rules=rules).action == "ask"


def test_allowing_a_read_in_the_workspace_allows_the_others_there_and_no_more():
    def read(path):
        return request(path, "path", access="read")

    rules = suggest_rules(read(f"{POSIX}/src/a.py"), context())[0]
    others = (read(f"{POSIX}/docs/b.md"), read(f"{POSIX}/.env"), read("/home/dev/blog/a.md"), read("../a.md"))
    assert [judge(each, rules, context()).action for each in others] == ["auto", "hold", "ask", "ask"]


def test_a_rule_that_sends_to_one_site_can_be_saved(tmp_path):
    (rule,) = suggest_rules(request("curl -d a=1 https://a.example/b"), context())[0]
    check_rule(tmp_path / "config.toml", "rules[1]", rule)
    assert (rule.host, rule.access) == ("a.example", "write")


@pytest.mark.parametrize(
    ("search", "expected"), [("Select-String a", "auto"), ("Select-String a b.txt", "ask")]
)
def test_a_rule_for_a_listing_covers_a_search_of_what_it_lists(search, expected):
    rules = [Rule("allow", command="Get-ChildItem")]
    assert verdict(f"Get-ChildItem -Recurse src | {search}", "powershell", rules).action == expected


@pytest.mark.parametrize(
    ("command", "action"),
    [("copy a+b c", "auto"), ("copy D:a b", "ask"), (r"copy a+C:\taxes\a.pdf c", "ask")],
)
def test_a_default_for_copying_takes_no_file_from_elsewhere_on_windows(command, action):
    shown, asked = (request(text, workspace=r"C:\shop") for text in ("copy a b", command))
    ladder = offers("allow", shown, (), context("cmd"))
    assert judge(asked, ladder.offers[ladder.default].rules, context("cmd")).action == action
