"""The rules that a summary suggests for a request that is often approved by hand."""

from collections.abc import Sequence

from agaa_tui.model import Request, Rule
from agaa_tui.policy.context import Context
from agaa_tui.policy.ladders import allow_ladder


def suggest_rules(request: Request, context: Context, rules: Sequence[Rule] = ()) -> list[tuple[Rule, ...]]:
    """Sets of rules that would each allow the request: the one that `A` starts on, then the wider ones."""
    ladder = allow_ladder(request, rules, context)
    return [offer.rules for offer in ladder.offers[ladder.default :]]
