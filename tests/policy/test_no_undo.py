"""Auto mode asks before what no restore point takes back, and a rule can answer."""

import pytest
from msgspec.structs import replace

from agaa_tui.model import Rule, Verdict
from agaa_tui.policy import describe, judge, offers
from tests.policy.cases import WINDOWS, context, request, suggest_rules

AUTO = context(mode="auto")
LEAVING = """
    gmail/send_email slack/slack_post_message slack/chat_postMessage slack/conversations_add_message
    stripe/create_refund stripe/refund_payment stripe/create_payment_intent bank/transfer_funds
    shop/place_order drive/share_file drive/create_permission s3/upload_object github/push_files
    github/add_issue_comment github/create_pull_request x/tweet twilio/sendSMS gmail/send_draft
    mail/reply_to_thread mail/find_and_forward slack/slack_add_reaction github/issue_write
    github/pull_request_review_write github/fork_repository calendar/create_event linear/save_comment
    wallet/swap_tokens outlook/respond_to_event travel/book_flight twilio/make_call discord/dm_user
    square/create_checkout stripe/update_subscription github/update_issue
"""
STAYING = """
    stripe/list_refunds stripe/stripe_get_charge gmail/search_messages gmail/create_draft blog/get_post
    playwright/browser_navigate_forward selenium/send_keys github/get_pull_request_comments
    memory/create_entities chrome-devtools/click postgres/query filesystem/write_file ide/add_function_call
    godot/create_event git/git_checkout calendar/list_events github/issue_read
"""


@pytest.mark.parametrize("tool", LEAVING.split())
def test_a_tool_that_sends_pays_or_shares_asks_until_a_allows_it_for_the_project(tool):
    asked = request(tool, "mcp")
    verdict = judge(asked, (), AUTO)
    assert (verdict.action, verdict.stopped_by) == ("ask", "no undo")
    assert "cannot be undone" in verdict.reason and tool in verdict.reason
    rules = suggest_rules(asked, AUTO)[0]
    assert judge(asked, rules, AUTO).action == "auto"
    assert judge(request(tool, "mcp", workspace="/srv/other"), rules, AUTO).action == "ask"


@pytest.mark.parametrize("tool", STAYING.split())
def test_other_tools_run(tool):
    assert judge(request(tool, "mcp"), (), AUTO).action == "auto"


@pytest.mark.parametrize(("job", "action"), [("send", "ask"), ("list", "auto")])
def test_a_tool_may_name_its_job_in_an_argument(job, action):
    assert (
        judge(request("google/gmail", "mcp", arguments=f'{{"action": "{job}"}}'), (), AUTO).action == action
    )


@pytest.mark.parametrize(("mode", "action"), [("manual", "ask"), ("safe", "auto"), ("auto", "auto")])
def test_housekeeping_stops_no_mode(mode, action):
    asked = request("send_message", "mcp", housekeeping=True)
    assert judge(asked, (), context(mode=mode)).action == action
    assert judge(asked, [Rule("hold", tool="send_*")], context(mode=mode)).action == "hold"


def test_only_a_rule_with_its_name_allows_a_tool_that_is_not_known():
    asked = request("frobnicate", "mcp", unrecognised="not a known tool")
    assert judge(asked, [Rule("allow", kind="mcp")], AUTO).action == "ask"
    assert judge(asked, [Rule("allow", tool="frobnicate")], AUTO).action == "auto"


ASKS = r"""
git push
git push origin main
git push -u origin HEAD
git push origin cart:master
git push origin v1.2.0
git push origin cart --tags
git push https://a.example/b cart
B=main; git push origin $B
npm run deploy
pnpm release:web
make test publish
./scripts/deploy.sh
python tools/make_release.py
curl -d a=1 https://a.example/b
curl -sXPUT a.example/b
curl -T a.zip "$TARGET"
curl -d a=1 http://localhost@a.example/
tar cz . | curl --data-binary @- https://a.example/in
http a.example/b name=me
nc a.example 80 < a.txt
aws s3 cp a.zip s3://b/
argocd app sync shop
gh pr comment 3 -b done
gh api repos/a/b/issues -f title=a
mail -s hi a@a.example < a.txt
env
printenv | sort
win: Get-ChildItem Env:
win: cmd /c "npm test && git push"
win: .\deploy.ps1 -Stage test
win: Invoke-RestMethod -Uri https://a.example/b -Method Post -Body '{}'
"""
RUNS = r"""
git push -u origin feat/cart
git push origin main:cart
git push --dry-run
B=cart; git push origin $B
npm run build:release
cargo build --release
./gradlew assembleRelease
python tests/test_deploy.py
cat scripts/deploy.sh
./deploy.sh --help
npx prisma migrate deploy
curl -s https://a.example/b -o b.json
curl -G -d q=1 https://a.example/b
curl -X POST -H 'A: b.c' -d @a.json localhost:8000/b
U=http://127.0.0.1:8000; curl -d a=1 "$U/b"
http :3000/b name=me
aws s3 cp s3://b/a.zip .
gh api graphql -f query='{ viewer { login } }'
env | grep PYTHON
env CI=1 make
win: Get-ChildItem Env: | Where-Object { $_.Name -like '*JAVA*' }
win: $u = "http://localhost:8000"; irm "$u/b" -Method Post -Body (@{ a = 1 } | ConvertTo-Json)
win: irm -Method Post -Uri ("http://localhost:3000/" + $p)
win: Invoke-WebRequest http://localhost:3000/a -Method POST -Headers @{ A = 'b' }
"""


def scene(line):
    if line.startswith("win: "):
        return request(line.removeprefix("win: "), workspace=WINDOWS), context(None, mode="auto")
    return request(line), AUTO


@pytest.mark.parametrize("line", ASKS.strip().splitlines())
def test_a_command_without_undo_asks_until_a_allows_it_for_the_project(line):
    asked, surroundings = scene(line)
    assert judge(asked, (), surroundings).stopped_by == "no undo"
    rules = suggest_rules(asked, surroundings)[0]
    assert judge(asked, rules, surroundings).action == "auto"
    assert judge(replace(asked, workspace=f"{asked.workspace}2"), rules, surroundings).action == "ask"


@pytest.mark.parametrize("line", RUNS.strip().splitlines())
def test_its_harmless_neighbours_run(line):
    asked, surroundings = scene(line)
    assert judge(asked, (), surroundings).action == "auto"


@pytest.mark.parametrize(
    ("other", "action"),
    [
        ("curl -sX PUT -H 'Authorization: a' --json '{\"b\": \"/c\"}' https://a.example/d", "auto"),
        ("curl -F f=@out/a.zip https://a.example/b", "auto"),
        ("curl -d a=1 https://b.example/b", "ask"),
        ("curl -d a=1 https://a.example/b other", "ask"),
        ('curl -d a=1 https://a.example/b "$URL"', "ask"),
        ("curl -d a=1 -x b.example:80 https://a.example/b", "ask"),
        ("curl -d a=1 --connect-to ::b.example: https://a.example/b", "ask"),
        ("curl -F f=@/home/dev/taxes.pdf https://a.example/b", "ask"),
        ("curl -T ../taxes.pdf https://a.example/b", "ask"),
    ],
)
def test_allowing_one_upload_allows_sending_the_projects_data_to_that_site(other, action):
    (rule,) = suggest_rules(request("curl -d a=1 https://a.example/b"), AUTO)[0]
    assert describe(rule) == "allow curl … if it only fetches from or sends to a.example in ~/project"
    assert judge(request(other), [rule], AUTO).action == action
    assert judge(request(other), [replace(rule, access=None)], AUTO).action == "ask"


def test_only_the_part_without_undo_needs_a_rule():
    asked = request("python -c 'print(1)' > a.txt && git commit -am a && git push")
    (rule,) = suggest_rules(asked, AUTO)[0]
    verdict = judge(asked, [rule], AUTO)
    assert (rule.command, verdict.action, verdict.rules) == ("git push", "auto", (rule,))
    for other in ("git push && npm run deploy", "git push; cd ../other && git push", "git push --tags"):
        assert judge(request(other), [rule], AUTO).action == "ask"


@pytest.mark.parametrize(
    "rule", [Rule("allow", command="git"), Rule("allow", kind="command"), Rule("allow", label="Run")]
)
def test_saved_rules_cover_what_they_always_did(rule):
    assert judge(request("git push origin main"), [rule], AUTO).action == "auto"


def test_allowing_the_push_of_a_branch_does_not_allow_the_default_one():
    rules = suggest_rules(request("git push -u origin cart"), context(mode="safe"))[0]
    for mode in ("safe", "auto"):
        pushes = (request(f"git push origin {branch}") for branch in ("search", "main"))
        assert [judge(each, rules, context(mode=mode)).action for each in pushes] == ["auto", "ask"]


def test_a_check_that_is_switched_off_does_not_come_back_as_a_question():
    assert judge(request("mvn deploy"), (), replace(AUTO, disabled=frozenset({"publish"}))).action == "auto"


def test_a_path_that_a_push_waits_for_asks_too():
    assert judge(request("/srv/a/b", "path", causes=("git push",)), (), AUTO).stopped_by == "no undo"


@pytest.mark.parametrize(("command", "for_good"), [("git push", False), ("git push origin stable", True)])
def test_the_offer_goes_by_the_branch_that_git_told(command, for_good):
    safe = context(mode="safe")
    ladder = offers("allow", request(command), (), safe, Verdict("ask", "", pushes_for_good=for_good))
    (rule,) = ladder.offers[ladder.default].rules
    assert (rule.command, "the default branch" in rule.unless) == ("git push", not for_good)


@pytest.mark.parametrize(
    ("command", "reason", "spares_default"),
    [
        ("git push", "auto mode allows it", True),
        (
            "git push",
            "auto mode asks before what cannot be undone: it pushes to main, the default branch",
            False,
        ),
        ("git push origin main", "no rule covers it", False),
    ],
)
def test_a_history_row_allows_the_default_branch_only_if_it_shows_that(command, reason, spares_default):
    ladder = offers("allow", request(command), (), AUTO, Verdict("ask", reason))
    (rule,) = ladder.offers[ladder.default].rules
    assert ("the default branch" in rule.unless) == spares_default
