"""What a test asks of a running engine and of the history."""

from contextlib import closing

from agaa_tui.api import AnswerRequest, SendBridgeCommands
from agaa_tui.model import Answer, Refused
from agaa_tui.store.history import Filter, History
from agaa_tui.store.paths import Paths
from tests.support.waiting import until


def stored(*fields):
    """The history, oldest first: whole rows, or tuples of the fields named."""
    with closing(History.read_only(Paths.for_user().history)) as history:
        rows = list(history.in_order(Filter()))
    return [tuple(getattr(row, field) for field in fields) if fields else row for row in rows]


async def listed(engine, subject=None, *, verdict=None, state=None, kind=None):
    """Waits for a pending request like that."""

    def match():
        for each in engine.snapshot().pending:
            facts = (each.request.subject, each.verdict.action, each.state, each.request.kind)
            wanted = (subject, verdict, state, kind)
            if all(want in (None, fact) for want, fact in zip(wanted, facts, strict=True)):
                return each
        return None

    return await until(match, f"a pending request {subject} {verdict} {state} {kind}")


async def press(engine, pending, role="once", note="", **options):
    return await engine.do(
        AnswerRequest(pending.id, Answer((pending.request.choice(role),), note), **options)
    )


def messages(engine, name):
    return [event.message for event in engine.events if event.name == name]


def pressed(answers):
    return [(answer["subject"], answer["button"]) for answer in answers]


async def bridge_refusal(engine, target):
    """Why the bridge's commands cannot be sent there, or nothing."""
    try:
        return await engine.do(SendBridgeCommands(target, only_check=True))
    except Refused as refusal:
        return str(refusal)


async def bridge_ready(engine, target):
    async def is_ready():
        return not await bridge_refusal(engine, target)

    await until(is_ready)
    return target
