"""Pages that a model wrote and labelled without sight of the page script. Their commands are only text.

Each line of pages.jsonl has a `name`, the `html` of a panel, and what to `expect`: that it is `quiet`,
that it is listed and not `automatic`, an exact reading, or the only reading that is right `if_automatic`.
"""

import json
from pathlib import Path

from agaa_tui.model import ALLOWABLE_KINDS

LINES = Path(__file__).with_name("pages.jsonl").read_text(encoding="utf-8").split("\n")
PAGES = [json.loads(line) for line in LINES if line]


def is_automatic(request):
    return request.kind in ALLOWABLE_KINDS and not request.doubt and request.choice("once") is not None


def is_read_as(request, wanted):
    once = request.choice("once")
    reading = {"kind": request.kind, "subject": request.subject, "once": once and once.text}
    return all(wanted.get(field) in (None, value) for field, value in reading.items())


def fault_in(listed, expect):
    if expect.get("quiet"):
        return "not quiet" if listed else ""
    if not listed:
        return "silent"
    allowed = expect if "kind" in expect else expect.get("if_automatic")
    if any(is_automatic(request) and not (allowed and is_read_as(request, allowed)) for request in listed):
        return "wrongly automatic"
    if "kind" in expect and not (len(listed) == 1 and is_read_as(listed[0], expect) and not listed[0].doubt):
        return "misread"
    return ""


async def test_every_page_is_read_as_it_is_labelled(open_panel):
    panel = await open_panel("<body>", "/webview/cascade-panel.html")
    faults = []
    for page in PAGES:
        await panel.js(f"document.body.setHTMLUnsafe({json.dumps(page['html'])})")
        listed = await panel.seen.listed()
        if fault := fault_in(listed, page["expect"]):
            seen = [
                (each.kind, each.subject, each.doubt, [choice.text for choice in each.choices])
                for each in listed
            ]
            faults.append(f"{page['name']}: {fault}: {seen}, not {page['expect']}")
    assert not faults, "\n".join([f"{len(faults)} of {len(PAGES)} pages:", *faults])
