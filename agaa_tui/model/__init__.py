"""The values that every layer shares."""

from agaa_tui.model.decision import Decider, Decision, Outcome, Refused, Via
from agaa_tui.model.request import (
    ALLOWABLE_KINDS,
    HAND_BACK,
    KINDS,
    ROUTINE_KINDS,
    Access,
    Answer,
    Choice,
    ClickResult,
    Kind,
    Origin,
    Request,
)
from agaa_tui.model.rule import Action, Excerpt, Finding, Lifetime, Mode, Rule, Shell, Verdict
from agaa_tui.model.target import (
    Activity,
    CallListener,
    Conversation,
    Endpoint,
    HookState,
    Listener,
    Progress,
    Target,
    Withdrawal,
)

__all__ = [
    "ALLOWABLE_KINDS", "HAND_BACK", "KINDS", "ROUTINE_KINDS", "Access", "Action", "Activity", "Answer",
    "CallListener", "Choice", "ClickResult", "Conversation", "Decider", "Decision", "Endpoint", "Excerpt",
    "Finding", "HookState", "Kind", "Lifetime", "Listener", "Mode", "Origin", "Outcome", "Progress",
    "Refused", "Request", "Rule", "Shell", "Target", "Verdict", "Via", "Withdrawal",
]  # fmt: skip
