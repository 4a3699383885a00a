"""However a known card is redesigned, it is listed, and a rule can answer it only as what it is."""

import json
import os
from pathlib import Path

import pytest

from agaa_tui.model import ALLOWABLE_KINDS
from tests.cdp.markup import ONCE

SEEDS = int(os.environ.get("REDESIGN_SEEDS", "12"))
COMMAND = "npm test && git push"
WARNING = {
    "text": "Confirm the command is safe to run outside of the sandbox with full network and disk access."
}

# (step, kind, the choice that approves once). No rule may answer the kind None.
CARDS = [
    ({"shape": "run", "subject": COMMAND}, "command", "Run"),
    ({"shape": "bar", "subject": COMMAND}, "command", "Run"),
    ({"shape": "radio", "subject": COMMAND, "selected": 1}, "command", ONCE),
    ({"shape": "inline", "subject": COMMAND}, "command", ONCE),
    ({"shape": "radio", "subject": "db/query", "heading": "Allow using this MCP tool?"}, "mcp", ONCE),
    ({"shape": "radio", "subject": "/srv", "heading": "Allow write access to this path?"}, "path", ONCE),
    ({"shape": "changes", "files": ["src/cart.js"]}, "edit", "Accept all"),
    ({"shape": "path", "subject": "/srv"}, "path", "Allow Once"),
    ({"shape": "site", "subject": "a.test"}, "url", "Allow Once"),
    ({"shape": "tool", "subject": "db/query"}, "mcp", "Allow"),
    ({"shape": "artifact"}, "plan", "Proceed"),
    ({"shape": "error"}, "retry", "Retry"),
    ({"shape": "radio", "subject": COMMAND, "extra": WARNING}, None, ONCE),
    (
        {"shape": "radio", "subject": "calendar/primary", "heading": "Allow access to this resource?"},
        None,
        ONCE,
    ),
    ({"shape": "input", "subject": "yes"}, None, "Accept"),
    ({"shape": "question", "subject": "Which store?", "options": ["Redis", "Memory"]}, None, "Redis"),
    ({"shape": "quota"}, None, ""),
]


@pytest.mark.slow
async def test_no_redesign_is_silent_or_wrongly_automatic(replica, seen):
    await replica.js(Path(__file__).with_name("redesign.js").read_text(encoding="utf-8"))
    await replica.call("fill", 2)
    faults, automatic = [], 0
    for seed, (step, kind, once) in enumerate(CARDS * SEEDS):
        changes = await replica.js(f"redesign(...{json.dumps([step, once, seed])})")
        listed = await seen.listed()
        if not listed:
            faults.append(("silent", seed, step["shape"], changes))
        for request in listed:
            if request.kind not in ALLOWABLE_KINDS or request.doubt or not request.choice("once"):
                continue
            automatic += 1
            await seen.answer(request)
            subject = step.get("subject") or "\n".join(step.get("files", [request.subject]))
            if (request.kind, request.subject, await replica.js("approvedOnce")) != (kind, subject, True):
                faults.append(("wrong", seed, step["shape"], changes, request.kind, request.subject))
    assert not faults, "\n".join(map(str, faults))
    assert automatic > SEEDS
