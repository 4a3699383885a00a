"""What happened while the user was away, and which rules would have spared them some keys."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from agaa_tui.model import Choice, Decision, Request, Rule
from agaa_tui.policy.context import Context
from agaa_tui.policy.judge import judge
from agaa_tui.policy.suggest import suggest_rules
from agaa_tui.store.history import Filter, History, Tally
from agaa_tui.text import MASK, duration

SUGGEST_AFTER = 3  # Approvals by hand.
MAX_SUGGESTIONS = 5
_MAX_JUDGED = 300  # Distinct requests, which bounds the time on a long history.


class Suggestion(Struct, frozen=True):
    """`rules` together would have answered `count` requests that were approved by hand."""

    rules: tuple[Rule, ...]
    count: int
    example: str


class Summary(Struct, frozen=True, kw_only=True):
    """Each decision is in exactly one of the first seven counts. `held` cuts across them."""

    approved_by_rule: int
    approved_by_hand: int
    retried: int  # Retry and Continue, by a rule or by hand.
    rejected: int
    answered: int  # Questions, and buttons that neither approve nor reject.
    in_ide: int
    not_confirmed: int  # Stale, or clicked without effect.
    held: int
    total: int
    total_wait: float  # In seconds, as is `longest_wait`.
    longest_wait: float
    suggestions: tuple[Suggestion, ...]

    def rows(self) -> list[tuple[str, str]]:
        """Headings and values to show. The rare counts appear only when there are some."""
        rare = {"Other answers": self.answered, "Not confirmed": self.not_confirmed}
        counts = {
            "Approved by a rule": self.approved_by_rule,
            "Approved by hand": self.approved_by_hand,
            "Retried or continued": self.retried,
            "Rejected": self.rejected,
            "Answered in the IDE": self.in_ide,
            **{heading: count for heading, count in rare.items() if count},
            "Held for a person": self.held,
        }
        return [
            *((heading, f"{count:,}") for heading, count in counts.items()),
            ("Agents waited", duration(self.total_wait)),
            ("Longest wait", duration(self.longest_wait)),
        ]


def summarise(
    history: History,
    since: float | None,
    rules: Sequence[Rule],
    context: Context,
    within: Filter | None = None,
) -> Summary:
    """Raises HistoryError."""
    wanted = structs.replace(within or Filter(), since=since)
    tallies = history.tally(wanted)
    counts: Counter[str] = Counter()
    for tally in tallies:
        counts[_ending(tally)] += tally.count
    # A stale decision left its request waiting, and the decision that follows has the whole wait.
    ended = [tally for tally in tallies if tally.outcome != "stale"]
    return Summary(
        approved_by_rule=counts["rule"],
        approved_by_hand=counts["user"],
        retried=counts["retried"],
        rejected=counts["rejected"],
        answered=counts["answered"],
        in_ide=counts["ide"],
        not_confirmed=counts["not confirmed"],
        held=sum(tally.count for tally in ended if tally.verdict == "hold"),
        total=counts.total(),
        total_wait=sum(tally.total_wait for tally in ended),
        longest_wait=max((tally.longest_wait for tally in ended), default=0.0),
        suggestions=_suggestions(history.approved_by_hand(wanted, _MAX_JUDGED), rules, context),
    )


def _ending(tally: Tally) -> str:
    if tally.outcome == "external":
        return "ide"
    if tally.outcome != "confirmed":
        return "not confirmed"
    if tally.role == "reject":
        return "rejected"
    if tally.kind in ("retry", "continue"):
        return "retried"
    return "answered" if tally.role in ("option", "write_in", "other") else tally.by


def _suggestions(
    approvals: Iterable[tuple[Decision, int]], rules: Sequence[Rule], context: Context
) -> tuple[Suggestion, ...]:
    counts: Counter[tuple[Rule, ...]] = Counter()
    examples: dict[tuple[Rule, ...], str] = {}
    for decision, count in approvals:
        if offer := _narrowest_offer(decision, rules, context):
            counts[offer] += count
            examples.setdefault(offer, decision.subject)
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
    offer = next(iter(suggest_rules(request, context, rules)), ())
    # One command approved often is no reason to allow them all, and a masked text would never match.
    allows_any_command = decision.kind == "command" and not all(rule.command for rule in offer)
    is_masked = any(MASK in str(value) for rule in offer for value in structs.astuple(rule))
    return () if allows_any_command or is_masked else offer
