"""Requests, decisions and the status as a line for a person, and as the public JSON."""

from datetime import datetime
from typing import Any

from msgspec import structs

from agaa_tui.engine.views import Event, Pending, Status
from agaa_tui.model import Conversation, Decision, Endpoint, Request, Target
from agaa_tui.store.history import decision_json
from agaa_tui.text import mask_secrets, shorten

LINE_SUBJECT = 300


def gist(about: Request | Decision) -> str:
    subject = shorten(mask_secrets(about.subject[: 10 * LINE_SUBJECT]), LINE_SUBJECT)
    return f"{about.kind}: {subject or about.label}"


def headline(about: Request | Decision) -> str:
    return f"{about.window}: {gist(about)}"


def waits_in_background(target: Target, conversation: Conversation) -> str:
    return f"{target.window}: “{conversation.title}” waits in the background. {conversation.note}".strip()


def blind_spot(target: Target) -> str:
    """Why we cannot list all that waits there, if we cannot."""
    if target.state in ("not responding", "crashed"):
        trouble = "has crashed" if target.state == "crashed" else "is not responding"
        return f"{target.window} {trouble}, so its prompts cannot be seen."
    return f"{target.window} has {target.unlisted} more prompts than can be listed." * bool(target.unlisted)


def nothing_found(endpoints: tuple[Endpoint, ...]) -> str:
    tried = "".join(f" Port {each.port}: {(each.detail or each.state).rstrip('.')}." for each in endpoints)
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
    who = f"the rule {decision.rule}" if decision.by == "rule" else "you"
    return f"{headline(decision)} [{decision.outcome}] {decision.choice}, by {who}"


def status_line(status: Status) -> str:
    ports = ", ".join(map(str, status.ports))
    parts = [
        f"connected to port {ports}" if status.ports else status.connection,
        status.mode,
        "PAUSED" if status.paused else "",
        "dry run" if status.dry_run else "",
        "read-only" if status.read_only else "",
        "all clear" if status.all_clear else f"{status.waiting} waiting",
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
    }


def event_json(event: Event, now: float) -> dict[str, Any]:
    fields = {"event": event.name, "time": _moment(now), "message": mask_secrets(event.message)}
    if event.pending:
        fields |= pending_json(event.pending)
    if event.decision:
        # A row that could not be stored has not been masked yet.
        masked = {name: mask_secrets(getattr(event.decision, name)) for name in ("subject", "reason")}
        fields |= decision_json(structs.replace(event.decision, **masked))
    return fields
