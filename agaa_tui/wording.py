"""Requests, decisions and the status as a line for a person, and as the public JSON."""

from datetime import datetime
from typing import Any

from msgspec import structs

from agaa_tui.api import Event, Pending, Status
from agaa_tui.model import Conversation, Decision, Endpoint, Request, Target
from agaa_tui.store.history import decision_json
from agaa_tui.text import mask_secrets, shorten, visible

LINE_SUBJECT, ALERT_SUBJECT = 300, 160
LONGEST_DETAIL = 20_000  # Characters of a tool's arguments, or of a diff.
_WANTS = {
    "command": "wants to run",
    "edit": "wants to edit",
    "path": "wants access to",
    "url": "wants to use",
    "mcp": "wants to use the tool",
    "retry": "stopped with an error:",
    "continue": "reached its step limit:",
    "expand": "has a folded step that needs input:",
    "plan": "has a plan:",
    "permission": "asks for a permission:",
    "question": "has a question:",
    "quota": "is out of quota:",
    "unknown": "waits for you:",
}


def _subject(about: Request | Decision, limit: int) -> str:
    subject = about.subject[: 10 * LINE_SUBJECT]
    subject = ", ".join(subject.splitlines()) if about.kind == "edit" else subject
    return shorten(mask_secrets(subject), limit) or about.label


def headline(about: Request | Decision) -> str:
    where = " (outside the sandbox)" if isinstance(about, Request) and about.outside_sandbox else ""
    return f"{about.window}: {about.kind}{where}: {_subject(about, LINE_SUBJECT)}"


def brief(request: Request) -> str:
    return f"“{_subject(request, LINE_SUBJECT)}” in {request.window}"


def sentence(text: str) -> str:
    text = text.strip()
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."


def alert_sentence(pending: Pending) -> str:
    """One line that can be read on a phone, with the id that `approve` and `reject` take."""
    request, verdict = pending.request, pending.verdict
    wants = "wants to leave the sandbox and run" if request.outside_sandbox else _WANTS[request.kind]
    subject = " ".join(_subject(request, ALERT_SUBJECT).split())
    where = "" if pending.place == "in view" else " It is out of sight in the IDE."
    is_routine = verdict.action != "hold" and pending.state == "waiting"
    lead = "It is held: " if verdict.action == "hold" else ""
    why = "" if is_routine else f" {lead}{sentence(shorten(mask_secrets(verdict.reason), ALERT_SUBJECT))}"
    return visible(f"{request.window} {wants} “{subject}”.{why}{where} Its id is {pending.id}.")


def finished_sentence(target: Target) -> str:
    ending = "has stopped with an error" if target.activity == "failed" else "has finished"
    note = shorten(mask_secrets(target.activity_note[: 10 * LINE_SUBJECT]), ALERT_SUBJECT)
    return visible(f"The agent in {target.window} {ending}. {note}".strip())


def waits_in_background(target: Target, conversation: Conversation) -> str:
    about = f"{target.window}: “{conversation.title}” waits in the background. {conversation.note}"
    return visible(about.strip())


def blind_spot(target: Target) -> str:
    """Why we cannot list all that waits there, if we cannot."""
    if target.state in ("not responding", "crashed"):
        trouble = "has crashed" if target.state == "crashed" else "is not responding"
        return visible(f"{target.window} {trouble}, so its prompts cannot be seen.")
    return visible(f"{target.window} has {target.unlisted} more prompts than can be listed.") * bool(
        target.unlisted
    )


def nothing_found(endpoints: tuple[Endpoint, ...]) -> str:
    tried = "".join(
        f" Port {each.port}: {sentence(each.detail or each.state)}" for each in endpoints if each.port
    )
    return f"No Antigravity was found.{tried} Start it with `agaa-tui launch`, or see `agaa-tui doctor`."


def pending_line(pending: Pending, *, dry_run: bool = False) -> str:
    verdict, action = pending.verdict, str(pending.verdict.action)
    if dry_run and verdict.action == "auto" and verdict.choice:
        action = f"auto, would press {verdict.choice.text}"
    elif pending.due:
        action = f"auto in {pending.due - pending.since:.0f} s"
    return f"{headline(pending.request)} [{action}] {mask_secrets(verdict.reason)}"


def decision_line(decision: Decision) -> str:
    if decision.by == "ide":
        return f"{headline(decision)} [answered in the IDE]"
    who = decision.rule if decision.rule.endswith(" mode") else f"the rule {decision.rule}"
    return (
        f"{headline(decision)} [{decision.outcome}] {decision.choice}, by {who if decision.rule else 'you'}"
    )


def mode_words(status: Status) -> str:
    return status.mode + (f" ({status.mode_minutes_left} min left)" if status.mode_minutes_left else "")


def status_line(status: Status) -> str:
    ways = [f"port {port}" for port in status.ports] + ["the hook"] * status.hook
    parts = [
        f"connected to {' and '.join(ways)}" if ways else status.connection,
        mode_words(status),
        "PAUSED" if status.paused else "",
        "dry run" if status.dry_run else "",
        "read-only" if status.read_only else "",
        "all clear" if status.all_clear else f"{status.waiting} waiting",
        f"{status.held} held" if status.held else "",
    ]
    return " · ".join(filter(None, parts))


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="milliseconds")


def pending_json(pending: Pending) -> dict[str, Any]:
    request, verdict = pending.request, pending.verdict
    return {
        "window": request.window,
        "workspace": request.workspace,
        "conversation": request.conversation,
        "kind": request.kind,
        "label": request.label,
        "subject": mask_secrets(request.subject),
        "heading": mask_secrets(request.heading),
        "detail": mask_secrets(request.detail),
        "choices": [mask_secrets(choice.text) for choice in request.choices],
        "verdict": verdict.action,
        "reason": mask_secrets(verdict.reason),
        "check": verdict.finding.check if verdict.finding else None,
        "state": pending.state,
        "since": _moment(pending.since),
        "due": _moment(pending.due) if pending.due else None,
        "id": pending.id,
        "source": request.source,
        "place": pending.place,
        "access": request.access or verdict.access,
        "outside_sandbox": request.outside_sandbox,
        "folder": request.folder,
        "summary": mask_secrets(request.summary),
        "arguments": mask_secrets(shorten(request.arguments, LONGEST_DETAIL)),
        "diff": mask_secrets(shorten(request.diff, LONGEST_DETAIL)),
        "unrecognised": mask_secrets(request.unrecognised),
    }


def event_json(event: Event, now: float) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "event": event.name,
        "time": _moment(now),
        "message": mask_secrets(event.message),
    }
    if event.pending:
        fields |= pending_json(event.pending[0])
    if event.name == "alert":
        fields["ids"] = [each.id for each in event.pending]
    if event.decision:
        # A row that could not be stored has not been masked yet.
        masked = {name: mask_secrets(getattr(event.decision, name)) for name in ("subject", "reason")}
        fields |= decision_json(structs.replace(event.decision, **masked))
    return fields
