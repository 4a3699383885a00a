"""The summary as a whole: how many requests ended in each way, and how long agents waited."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from agaa_tui.model import Rule
from agaa_tui.policy import Context
from agaa_tui.store.history import Filter, History, Tally
from agaa_tui.summary.files import FileNote, file_notes
from agaa_tui.summary.projects import Project, Waiting, by_project
from agaa_tui.summary.suggestions import Suggestion, suggestions
from agaa_tui.text import duration, visible
from agaa_tui.workspace.restore.points import RestorePoints


class Summary(Struct, frozen=True, kw_only=True):
    """Each decision is in exactly one of the first seven counts, which add up to `total`.

    `held` and the waits cover those decisions and also the requests that still wait.
    """

    files: tuple[FileNote, ...]
    problems: tuple[str, ...]  # Why `files` may be incomplete.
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
    waiting: int
    projects: tuple[Project, ...]
    not_examined: int  # Decisions that were left out of `projects`, to keep a long period quick.

    def rows(self) -> list[tuple[str, str]]:
        """Headings and values to show. Zeros are left out."""
        counts = {
            "Approved by a rule": self.approved_by_rule,
            "Approved by hand": self.approved_by_hand,
            "Retried or continued": self.retried,
            "Rejected": self.rejected,
            "Left to Antigravity": self.in_ide,
            "Other answers": self.answered,
            "Not confirmed": self.not_confirmed,
            "Held for a person": self.held,
            "Still waiting": self.waiting,
        }
        waits = {"Agents waited": self.total_wait, "Longest wait": self.longest_wait}
        return [
            *((heading, f"{count:,}") for heading, count in counts.items() if count),
            *((heading, duration(seconds)) for heading, seconds in waits.items() if seconds >= 1),
        ]

    def caveat(self) -> str:
        if not (self.files or self.problems or self.rows()):
            return "No request and no loss of files is on record for this period."
        unexamined = (
            f"The counts are complete, but {self.not_examined:,} older decisions were not examined for the "
            "lists by project. Choose a shorter period or one project to see them."
        )
        return visible(" ".join([*self.problems, unexamined] if self.not_examined else self.problems))


def summarise(
    history: History,
    since: float | None,
    rules: Sequence[Rule],
    context: Context,
    within: Filter | None = None,
    waiting: Iterable[Waiting] = (),
    points: RestorePoints | None = None,
) -> Summary:
    """Blocks, and raises HistoryError. What still waits is included however long ago it began."""
    wanted = structs.replace(within or Filter(), since=since)
    tallies = history.tally(wanted)
    counts: Counter[str] = Counter()
    for tally in tallies:
        counts[_ending(tally)] += tally.count
    # A stale decision left its request waiting, and the decision that follows has the whole wait.
    ended = [tally for tally in tallies if tally.outcome != "stale"]
    still = [each for each in waiting if each.matches(wanted)]
    projects, examined = by_project(history, wanted, still, context)
    files, problems = file_notes(points, wanted) if points else ([], [])
    return Summary(
        files=tuple(files),
        problems=tuple(problems),
        approved_by_rule=counts["rule"],
        approved_by_hand=counts["user"],
        retried=counts["retried"],
        rejected=counts["rejected"],
        answered=counts["answered"],
        in_ide=counts["ide"],
        not_confirmed=counts["not confirmed"],
        held=sum(tally.count for tally in ended if tally.verdict == "hold")
        + sum(each.held for each in still),
        total=counts.total(),
        total_wait=sum(tally.total_wait for tally in ended) + sum(each.waited for each in still),
        longest_wait=max([0.0, *(tally.longest_wait for tally in ended), *(each.waited for each in still)]),
        suggestions=suggestions(history, wanted, rules, context),
        waiting=len(still),
        projects=projects,
        not_examined=max(0, sum(tally.count for tally in ended if _may_be_listed(tally)) - examined),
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


def _may_be_listed(tally: Tally) -> bool:
    by_rule = tally.by == "rule" and tally.role in ("once", "wider")
    return by_rule or tally.verdict == "hold" or tally.role == "reject"
