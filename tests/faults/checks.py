"""What must hold after every fault."""

import asyncio

from tests.support.observing import stored
from tests.support.product import run_json
from tests.support.waiting import until


async def status(pid=None):
    rows = await asyncio.to_thread(run_json, "status")
    (row,) = (row for row in rows if pid in (None, row["pid"]))
    return row


async def answers_again(replica, subject="echo recovered"):
    """A new prompt gets exactly one click and its row, without the user."""
    await replica.show("run", subject)
    await until(lambda: (subject, "confirmed") in stored("subject", "outcome"), f"{subject} confirmed")
    assert [answer["subject"] for answer in await replica.answers()].count(subject) == 1


async def clicked_once_and_recorded(replica):
    subjects = [answer["subject"] for answer in await replica.answers()]
    assert len(subjects) == len(set(subjects))
    rows = [row.subject for row in stored() if row.outcome in ("confirmed", "unconfirmed")]
    assert set(subjects) <= set(rows)
    return subjects
