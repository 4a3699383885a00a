"""The rules that would have answered what the user keeps approving by hand."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct, structs

from agaa_tui.model import Choice, Decision, Request, Rule
from agaa_tui.policy import Context, is_general, judge, offers
from agaa_tui.store.history import Filter, History
from agaa_tui.text import MASK

SUGGEST_AFTER = 3  # Approvals by hand.
MAX_SUGGESTIONS = 5
_MAX_JUDGED = 300  # Distinct requests, which bounds the time on a long history.


class Suggestion(Struct, frozen=True):
    """`rules` together would have answered `count` requests that were approved by hand."""

    rules: tuple[Rule, ...]
    count: int
    example: str


def suggestions(
    history: History, wanted: Filter, rules: Sequence[Rule], context: Context
) -> tuple[Suggestion, ...]:
    counts: Counter[tuple[Rule, ...]] = Counter()
    examples: dict[tuple[Rule, ...], str] = {}
    for approved in history.approved_by_hand(wanted, _MAX_JUDGED):
        if offer := _narrowest_offer(approved.decision, rules, context):
            counts[offer] += approved.count
            examples.setdefault(offer, approved.decision.subject)
    return tuple(
        Suggestion(offer, count, examples[offer])
        for offer, count in counts.most_common(MAX_SUGGESTIONS)
        if count >= SUGGEST_AFTER
    )


def _narrowest_offer(decision: Decision, rules: Sequence[Rule], context: Context) -> tuple[Rule, ...]:
    request = Request(
        kind=decision.kind,
        label=decision.label,
        subject=decision.subject,
        window=decision.window,
        workspace=decision.workspace,
        choices=(Choice(decision.label, "once"),),
    )
    if judge(request, rules, context).action != "ask":
        return ()
    ladder = offers("allow", request, rules, context)
    offer = ladder.offers[ladder.default].rules if ladder.offers else ()
    # One command approved often is no reason to allow them all, and a masked text would never match.
    allows_any_command = decision.kind == "command" and any(map(is_general, offer))
    is_masked = any(MASK in str(value) for rule in offer for value in structs.astuple(rule))
    return () if allows_any_command or is_masked else offer
