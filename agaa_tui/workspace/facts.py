"""The verdict on a request once the disk has answered the policy's questions."""

import threading
import time
from collections.abc import Iterable, Sequence

from agaa_tui.model import Request, Rule, Verdict
from agaa_tui.model.facts import Discarded, Facts, FilesIn, Push, Question, TextOf, Unseen, WhatIs
from agaa_tui.policy import Context, inquire
from agaa_tui.workspace import disk

TIME_LIMIT = 0.3  # Seconds at the disk, after which counting stops and git is ended.
GRACE = 0.3  # How much longer a drive gets to say what a path is, or to hand over a script.


def examine(request: Request, rules: Iterable[Rule], context: Context) -> Verdict:
    """Blocks for a bounded time, and never sets `needs_facts`."""
    rules, time_left = tuple(rules), TIME_LIMIT
    facts: dict[Question[object], object] = {}
    while True:  # An answer can raise further questions, as when one script starts another.
        verdict, questions = inquire(request, rules, context, facts)
        if not questions:
            return verdict
        deadline = time.monotonic() + time_left
        facts |= answers(questions, deadline)
        time_left = deadline - time.monotonic()


def answers(questions: Sequence[Question[object]], deadline: float) -> Facts:
    """An answer to each. They are fetched in a thread, which is left behind if a drive keeps it waiting."""
    found: dict[Question[object], object] = dict.fromkeys(
        questions, Unseen("the disk did not answer in time")
    )
    give_up = deadline + GRACE

    def fetch() -> None:
        # What decides a verdict comes before what only explains it.
        for question in sorted(
            questions, key=lambda each: (type(each) not in (WhatIs, TextOf), type(each) is not Push)
        ):
            if time.monotonic() < give_up:
                found[question] = _answer(question, deadline)

    thread = threading.Thread(target=fetch, name="looking at the disk", daemon=True)
    thread.start()
    thread.join(give_up - time.monotonic())
    return dict(found)


def _answer(question: Question[object], deadline: float) -> object:
    try:
        match question:
            case WhatIs():
                return disk.what_is(question)
            case TextOf():
                return disk.script_text(question)
            case FilesIn(asks_git=False):
                return disk.files_in(question, deadline)
        return _from_git(question, deadline)
    except (OSError, ValueError) as error:
        return Unseen(str(getattr(error, "strerror", None) or error))


def _from_git(question: Question[object], deadline: float) -> object:
    # These take long to import, and most requests need none of them.
    from agaa_tui.workspace import losses, pushes
    from agaa_tui.workspace.git import NoAnswer

    try:
        match question:
            case FilesIn():
                halfway = (time.monotonic() + deadline) / 2
                return losses.with_git(disk.files_in(question, halfway), question.paths, deadline)
            case Discarded():
                return losses.discarded(question, deadline)
            case Push():
                return pushes.pushed(question, deadline)
    except NoAnswer as why:
        return Unseen(str(why))
    raise TypeError(f"nothing answers {question!r}")
