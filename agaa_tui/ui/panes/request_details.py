"""All that is known of one request, with what decides the answer first."""

import math
import time

from textual.content import Content

from agaa_tui.api import Pending
from agaa_tui.model import Choice, Request
from agaa_tui.text import duration
from agaa_tui.ui.drawing import BAD, GOOD, KEY, MUTED, WARN, block, facts, lines, paragraphs, plain
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.subject import judged_subject
from agaa_tui.ui.view import View

ROLE_NOTES = {"wider": "wider", "write_in": "your own words"}


def request_text(item: Pending, view: View, keymap: Keymap) -> Content:
    """What to read before answering."""
    request = item.request
    return lines(
        _state(item, view, keymap),
        block(request.heading if request.heading not in request.subject else "", "bold"),
        judged_subject(item),
        plain(f"in {request.folder}", MUTED) if request.folder else None,
        plain(f"Question {request.page}", MUTED) if request.page else None,
        block(request.detail if request.detail not in request.subject else "", _detail_style(request)),
    )


def request_background(item: Pending, view: View, keymap: Keymap) -> Content:
    request = item.request
    progress = view.progress.get(request.conversation)
    return paragraphs(
        lines(*(_choice(choice, item, keymap) for choice in request.choices)),
        None if item.verdict.action == "hold" else _reason(item),
        facts(
            ("Workspace", request.workspace),
            ("Remote", request.remote),
            ("Task", f"{progress.done}/{progress.total} {progress.current}" if progress else ""),
            ("Since", time.strftime("%H:%M:%S", time.localtime(item.since))),
        ),
    )


def _detail_style(request: Request) -> str:
    return WARN if request.kind == "quota" else ""


def _reason(item: Pending) -> Content:
    lead = {"ask": "Waits for you", "muted": "Muted", "auto": "Allowed"}[item.verdict.action]
    return plain(f"{lead}: {item.verdict.reason}", MUTED)


def _state(item: Pending, view: View, keymap: Keymap) -> Content | None:
    request = item.request
    if item.state == "not responding":
        advice = f"Answer again, or press {keymap['raise_window']} to see its window."
        return plain(f"Not responding. {advice}", BAD)
    if item.due:
        left = duration(math.ceil(item.due - time.time()))
        return plain(f"{request.label} in {left}. {keymap['pause']} pauses.", GOOD)
    if item.verdict.action == "auto" and view.status.dry_run:
        return plain(
            f"Dry run: would press {(item.verdict.choice or Choice(request.label, 'once')).text}.", GOOD
        )
    if request.kind == "unknown":
        how = f"{keymap['choices']} presses one of its buttons" if request.choices else "Answer it in the IDE"
        return plain(f"The agent waits, but this prompt is not one we know. {how}.", WARN)
    return None


def _choice(choice: Choice, item: Pending, keymap: Keymap) -> Content:
    request = item.request
    if choice.role in ("option", "write_in"):
        key = "□" if request.multi_select else "○"
    elif choice == request.choice("once"):
        key = keymap["approve"] + (f" {keymap['confirm']}" if item.verdict.action == "hold" else "")
    else:
        key = keymap["reject" if choice == request.choice("reject") else "choices"]
    width = len(keymap["approve"]) + len(keymap["confirm"]) + 2 if item.verdict.action == "hold" else 2
    return plain(f"{key} ".ljust(width), KEY) + choice_text(choice)


def choice_text(choice: Choice) -> Content:
    note = ROLE_NOTES.get(choice.role)
    return plain(choice.text) + plain(f" ({note})" if note else "", WARN if choice.role == "wider" else MUTED)
