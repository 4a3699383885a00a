"""The rules that would have answered what the user keeps approving by hand."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from agaa_tui.model import Decision, Rule, Verdict
from agaa_tui.policy import Context, is_general, judge, offers, request_of
from agaa_tui.store.history import Filter, History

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
        if offer := _default_offer(approved.decision, rules, context):
            counts[offer] += approved.count
            examples.setdefault(offer, approved.decision.subject)
    return tuple(
        Suggestion(offer, count, examples[offer])
        for offer, count in counts.most_common(MAX_SUGGESTIONS)
        if count >= SUGGEST_AFTER
    )


def _default_offer(decision: Decision, rules: Sequence[Rule], context: Context) -> tuple[Rule, ...]:
    request = request_of(decision)
    if judge(request, rules, context).action != "ask":
        return ()
    ladder = offers("allow", request, rules, context, Verdict("ask", decision.reason))
    offer = ladder.offers[ladder.default].rules if ladder.offers else ()
    # One command approved often is no reason to allow them all.
    return () if request.kind == "command" and any(map(is_general, offer)) else offer
