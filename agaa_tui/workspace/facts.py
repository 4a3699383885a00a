"""The verdict on a request once the disk has answered the policy's questions."""

from collections.abc import Iterable

from agaa_tui.model import Request, Rule, Verdict
from agaa_tui.policy import Context, judge


def examine(request: Request, rules: Iterable[Rule], context: Context) -> Verdict:
    """Blocks for a bounded time, and never sets `needs_facts`."""
    return judge(request, rules, context)
