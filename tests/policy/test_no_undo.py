"""Auto mode asks before what no restore point takes back, and a rule can answer."""

import pytest

from agaa_tui.model import Rule
from agaa_tui.policy import judge
from tests.policy.cases import context, request, suggest_rules

AUTO = context(mode="auto")
LEAVING = """
    gmail/send_email slack/slack_post_message slack/chat_postMessage slack/conversations_add_message
    stripe/create_refund stripe/refund_payment stripe/create_payment_intent bank/transfer_funds
    shop/place_order drive/share_file drive/create_permission s3/upload_object github/push_files
    github/add_issue_comment github/create_pull_request x/tweet twilio/sendSMS gmail/send_draft
    mail/reply_to_thread mail/find_and_forward
"""
STAYING = """
    stripe/list_refunds stripe/stripe_get_charge gmail/search_messages gmail/create_draft blog/get_post
    playwright/browser_navigate_forward selenium/send_keys github/get_pull_request_comments
    memory/create_entities chrome-devtools/click postgres/query filesystem/write_file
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
