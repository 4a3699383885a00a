"""The values that every layer shares."""

from agaa_tui.model.decision import Decider, Decision, Outcome, Refused, Via
from agaa_tui.model.request import (
    ALLOWABLE_KINDS,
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
from agaa_tui.model.target import Activity, Conversation, Endpoint, Listener, Progress, Target

__all__ = [
    "ALLOWABLE_KINDS", "KINDS", "ROUTINE_KINDS", "Access", "Action", "Activity", "Answer", "Choice",
    "ClickResult", "Conversation", "Decider", "Decision", "Endpoint", "Excerpt", "Finding", "Kind",
    "Lifetime", "Listener", "Mode", "Origin", "Outcome", "Progress", "Refused", "Request", "Rule", "Shell",
    "Target", "Verdict", "Via",
]  # fmt: skip
