"""All that is known of one request, with what decides the answer first."""

import contextlib
import math
import time
from functools import lru_cache

import msgspec
from textual.content import Content

from agaa_tui.api import Pending
from agaa_tui.masking import mask_arguments
from agaa_tui.masking.contents import values_in_arguments
from agaa_tui.model import Choice, Request
from agaa_tui.text import duration
from agaa_tui.ui.drawing import (
    BAD,
    GOOD,
    KEY,
    LONGEST_TEXT,
    MUTED,
    WARN,
    block,
    cut_note,
    facts,
    joined,
    key_line,
    lines,
    paragraphs,
    plain,
    sentence,
    start_of,
)
from agaa_tui.ui.effects import effects
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.subject import objections, request_subject, sandbox_mark, shown_kind
from agaa_tui.ui.view import View

ROLE_NOTES = {"wider": "also next time", "write_in": "your own words"}


def is_only_a_dot(item: Pending) -> bool:
    """A conversation in the background whose request has not been seen."""
    return item.place == "background" and not item.request.choices


def is_teachable(request: Request) -> bool:
    if not request.texts:  # Spares the usual request the import.
        return False
    from agaa_tui.cdp.teaching import can_teach

    return can_teach(request)


def request_lead(item: Pending, view: View, keymap: Keymap, offer: Content) -> Content:
    """Why it waits. This stays in view above a long subject."""
    if is_only_a_dot(item):
        return plain(f"This conversation waits in the background. Press {keymap['open']} to open it.", WARN)
    return lines(
        _state(item, view, keymap),
        sandbox_mark(item.request),
        objections(item) or _reason(item, view, keymap, is_offering=bool(offer)),
        offer,
    )


def request_text(item: Pending, keymap: Keymap, diff: Content | None, *, is_cramped: bool) -> Content:
    """What to read before answering. Where room is short, a diff comes before the agent's words."""
    request = item.request
    if is_only_a_dot(item):
        return plain(item.title, "bold")
    is_news = request.folder and not (is_cramped and request.folder == request.workspace)
    where = plain(f"in {request.folder}", MUTED) if is_news else None
    asked = lines(
        block("" if _heading_can_wait(request) else _heading(request), "bold"),
        request_subject(item),
        joined(" · ", (_access(item), where)),
        plain(f"Question {request.page}", MUTED) if request.page else None,
        block(_detail(request), WARN if request.kind == "quota" else ""),
        _place(item, keymap),
    )
    arguments = lines(plain("Arguments", MUTED), _arguments(request.arguments)) if request.arguments else None
    if is_cramped:
        return lines(asked, effects(item.verdict), arguments, diff)
    return paragraphs(asked, effects(item.verdict), _agents_words(request), arguments, diff)


def _heading(request: Request) -> str:
    return "" if request.heading in request.subject else request.heading


def _heading_can_wait(request: Request) -> bool:
    """The pane's title and the sandbox mark say the same, and the command or the diff needs the room."""
    return shown_kind(request) in ("command", "edit") and bool(request.subject)


def _agents_words(request: Request) -> Content:
    return lines(
        _labelled("Agent said: ", request.said),
        _labelled("Its summary: " if request.said else "Agent's summary: ", request.summary),
    )


def request_background(item: Pending, view: View, keymap: Keymap, *, is_cramped: bool) -> Content:
    request = item.request
    progress, cover = view.progress.get(request.conversation), view.covers.get(request.target)
    return paragraphs(
        _agents_words(request) if is_cramped else None,
        lines(*(_choice(choice, item, keymap) for choice in request.choices)),
        facts(
            ("Heading", _heading(request) if _heading_can_wait(request) else ""),
            ("Workspace", request.workspace),
            ("No undo", cover.why if cover and cover.state in ("none", "failed") else ""),
            ("Remote", request.remote),
            ("Task", f"{progress.done}/{progress.total} {progress.current}" if progress else ""),
            ("Came from", "Antigravity's hook" if request.source == "hook" else ""),
            ("Since", time.strftime("%H:%M:%S", time.localtime(item.since))),
            ("Id", "" if item.read_only or is_only_a_dot(item) else item.id),
        ),
    )


def _labelled(label: str, text: str) -> Content | None:
    return plain(label, MUTED) + block(text.strip(), "italic") if text.strip() else None


def _detail(request: Request) -> str:
    return "" if request.detail in request.subject or request.detail == request.arguments else request.detail


@lru_cache(maxsize=2)
def _arguments(text: str) -> Content:
    with contextlib.suppress(ValueError, RecursionError):  # A card's text is not JSON, and stays as it is.
        text = msgspec.json.format(text, indent=2) if len(text) <= LONGEST_TEXT else text
    shown = start_of(text)
    return lines(
        block(mask_arguments(shown) if any(values_in_arguments(shown)) else shown),
        cut_note(len(text) - len(shown)),
    )


def _access(item: Pending) -> Content | None:
    request = item.request
    access = request.access or item.verdict.access
    if access is None or request.kind not in ("command", "permission", "path", "url"):
        return None
    if access == "read":
        return plain("only reads", GOOD)
    return plain({"url": "acts on the site", "path": "writes"}.get(request.kind, "may write"), WARN)


def _place(item: Pending, keymap: Keymap) -> Content | None:
    if item.place == "in view":
        return None
    if item.place == "background":
        name = f"“{item.title}”" if item.title else "a conversation"
        where = f"It waits in {name} in the background, which your answer opens."
    else:
        where = "Its card is out of view. Scroll to it in the IDE to answer it."
    return plain(f"{where} If it has gone, press {keymap['remove_rule']} to forget it.", MUTED)


def _reason(item: Pending, view: View, keymap: Keymap, *, is_offering: bool) -> Content | None:
    request, verdict = item.request, item.verdict
    if request.unrecognised or request.kind == "question" or item.state != "waiting" or item.busy:
        return None
    if verdict.reason[:1].isupper():  # The engine's own reasons are whole sentences.
        return plain(verdict.reason, MUTED)
    if verdict.stopped_by == "no undo":
        allow = key_line(keymap["auto_approve"], "allows it for this project.")
        return joined(" ", (plain(sentence(verdict.reason[0].upper() + verdict.reason[1:]), WARN), allow))
    if is_offering:
        return None
    if verdict.stopped_by == "sandbox":
        return _why_the_sandbox_matters(view, keymap)
    if verdict.action == "ask" and request.kind in ("retry", "continue") and not view.status.auto_retry:
        return key_line(keymap["retry"], "makes Retry and Continue automatic.")
    if verdict.stopped_by == "safe mode":  # Shorter than the reason, to leave the subject room.
        return plain(sentence(f"Safe mode asks: {verdict.why_not_safe}"), MUTED)
    lead = {"ask": "Waits for you", "muted": "Muted", "auto": "Allowed"}[verdict.action]
    return plain(sentence(f"{lead}: {verdict.reason}"), MUTED)


def _why_the_sandbox_matters(view: View, keymap: Keymap) -> Content:
    if view.status.mode == "manual":
        return plain("Waits for you: no rule covers it.", MUTED)
    if view.mode.name == "manual":
        why = "Your rules stop at the sandbox."
    elif view.context.reads_outside_sandbox:
        why = "Only reads run there by themselves."
    else:
        why = f"{view.mode.name.capitalize()} mode stops at the sandbox."
    return plain(f"{why} ", MUTED) + plain(keymap["outside_sandbox"], KEY) + plain(" changes that.", MUTED)


def _state(item: Pending, view: View, keymap: Keymap) -> Content | None:
    request = item.request
    if item.state == "not responding":
        advice = f"Answer again, or press {keymap['raise_window']} to see its window."
        return plain(f"The prompt did not react to the click. {advice}", BAD)
    if item.state == "clicking":
        return plain("The answer has been sent.", GOOD)
    if item.busy:
        return plain(f"{item.busy.capitalize()}…", MUTED)
    if item.rejects_at:
        at = time.strftime("%H:%M", time.localtime(item.rejects_at))
        return plain(f"It will be rejected at {at} unless you answer.", WARN)
    if item.due:
        left = duration(math.ceil(item.due - time.time()))
        return plain(f"{request.label} in {left}. Press {keymap['pause']} to pause.", GOOD)
    if item.verdict.choice and view.status.dry_run:
        return plain(f"Dry run: would press {item.verdict.choice.text}.", GOOD)
    if request.unrecognised:
        how = f"Press {keymap['choices']} to pick a choice" if request.choices else "Answer it in the IDE"
        how += f", or {keymap['teach']} to teach agaa-tui this prompt." if is_teachable(request) else "."
        return plain(f"{sentence(f'Not recognised: {request.unrecognised}')} {how}", WARN)
    return None


def _choice(choice: Choice, item: Pending, keymap: Keymap) -> Content:
    request = item.request
    if item.read_only:
        key = "·"
    elif choice.role in ("option", "write_in"):
        key = "□" if request.multi_select else "○"
    elif choice == request.choice("once"):
        key = keymap["approve"] + (f", then {keymap['confirm']}:" if item.verdict.action == "hold" else "")
    else:
        key = keymap["reject" if choice == request.choice("reject") else "choices"]
    return plain(f"{key} ", KEY) + choice_text(choice)


def choice_text(choice: Choice) -> Content:
    note = ROLE_NOTES.get(choice.role)
    return plain(choice.text) + plain(f" ({note})" if note else "", WARN if choice.role == "wider" else MUTED)
