"""Requests, decisions and the status as a line for a person, and as the public JSON."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import structs

from agaa_tui.api import Event, Pending, Status
from agaa_tui.masking import mask_typed
from agaa_tui.model import Conversation, Decision, Endpoint, HookState, Request, Target, Verdict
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


def subject_for_the_record(request: Request) -> str:
    return mask_typed(request.subject) if request.is_typed else request.subject


def for_output(request: Request) -> Request:
    """Without the secrets that only the whole request gives away, and then without its bulk."""
    request = request.for_the_record()
    bulky = ("subject", "detail", "arguments", "diff")
    return structs.replace(
        request, **{name: shorten(getattr(request, name), LONGEST_DETAIL) for name in bulky}
    )


def _subject(about: Request | Decision, limit: int) -> str:
    subject = (subject_for_the_record(about) if isinstance(about, Request) else about.subject)[
        : 10 * LINE_SUBJECT
    ]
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
    effect = "".join(
        f" {sentence(shorten(mask_secrets(each), ALERT_SUBJECT))}" for each in verdict.effects[:1]
    )
    return visible(f"{request.window} {wants} “{subject}”.{why}{effect}{where} Its id is {pending.id}.")


def question_sentence(target: Target) -> str:
    question = " ".join(
        shorten(mask_secrets(target.activity_note[: 10 * LINE_SUBJECT]), ALERT_SUBJECT).split()
    )
    return visible(f"{target.window} has a question: “{question}”. Answer it in Antigravity.")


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
        how = "left to Antigravity" if decision.source == "hook" else "answered in the IDE"
        return f"{headline(decision)} [{'no longer waits' if decision.outcome == 'stale' else how}]"
    who = decision.rule if decision.rule.endswith(" mode") else f"the rule {decision.rule}"
    who = (
        "you" if decision.by == "user" else decision.rule if decision.rule.startswith("an exception") else who
    )
    return f"{headline(decision)} [{decision.outcome}] {decision.choice}, by {who}"


def effect_lines(verdict: Verdict, most: int) -> Iterator[str]:
    """What it would lose, send or run. Of a long excerpt, the marked lines are shown first."""
    yield from (sentence(mask_secrets(effect)) for effect in verdict.effects)
    for excerpt in verdict.excerpts:
        yield f"{mask_secrets(excerpt.title)}:"
        shown = sorted(list(dict.fromkeys((*excerpt.marked, *range(len(excerpt.lines)))))[:most])
        for index in shown:
            mark, number = ">" if index in excerpt.marked else " ", f"{index + 1:3} " * excerpt.numbered
            yield f"{mark} {number}{mask_secrets(shorten(excerpt.lines[index], LINE_SUBJECT))}"
        if left_out := len(excerpt.lines) - len(shown):
            yield f"  … and {left_out} more lines"


def outlook(
    status: Status | None, hook: HookState, *, ask_all: bool = False, reads_outside: bool = False
) -> str:
    """What will happen to the agent's next request. There is no status if no instance runs."""
    if status is None:
        if hook.works and hook.required:
            return "The hook denies every call."
        if hook.works and not hook.outdated:
            return "The hook has Antigravity ask about dangerous calls. Antigravity decides the rest."
        return "Antigravity decides everything."
    if status.dry_run:
        return "This is a dry run, which answers and holds nothing."
    has_hook = status.hook and (hook.works or not hook.installed)
    if not (has_hook or status.ports):
        unwatched = "Nothing is connected, so Antigravity decides everything."
        return "Another agaa-tui answers." if status.read_only else unwatched
    words = _what_runs(status, has_hook=has_hook, ask_all=ask_all, reads_outside=reads_outside)
    if has_hook:
        return words
    if status.read_only and hook.installed:
        return f"{words} Another agaa-tui answers the hook."
    return f"{words} Calls without a prompt run unseen."


def _what_runs(status: Status, *, has_hook: bool, ask_all: bool, reads_outside: bool) -> str:
    each = "command, edit and web or MCP call" if has_hook else "prompt"
    outside = ", also outside the sandbox" * status.outside_sandbox
    if status.paused or status.stopped:
        return f"{'While paused' if status.paused else 'Until the fault is over'}, every {each} waits here."
    if status.mode == "auto":
        leaves = "makes changes outside" if reads_outside else "leaves"
        more = " or cannot be undone" if outside else f", cannot be undone or {leaves} the sandbox"
        return f"Work in the project runs{outside}. What is dangerous{more} waits here."
    if status.mode == "safe":
        where = ", also outside the sandbox" if outside or reads_outside else " in the sandbox"
        return f"Reads run{where}. The rest waits here, unless a rule allows it."
    rules = f"What your rules allow runs{outside}. " * (status.mode == "rules")
    if not has_hook or ask_all:
        return f"{rules}Every {'other ' * bool(rules)}{each} waits here."
    prompts = " and Antigravity's prompts" * bool(status.ports)
    return f"{rules}Dangerous calls{prompts} wait here. Antigravity decides the rest."


def mode_words(status: Status) -> str:
    return status.mode + (f" ({status.mode_minutes_left} min left)" if status.mode_minutes_left else "")


def clear_words(*statuses: Status) -> str:
    """For when nothing waits, which is all clear only if no work is lost."""
    lost = {each.lost_work for each in statuses}
    return "all clear" if lost == {""} else "0 waiting" if any(lost) else "checking files"


def lost_work_line(status: Status) -> str:
    way_back = "`agaa-tui history --summary` says how to put it back."
    return f"There is lost work. {status.lost_work}. {way_back}" if status.lost_work else ""


def status_line(status: Status) -> str:
    ways = [f"port {port}" for port in status.ports] + ["the hook"] * status.hook
    parts = [
        f"connected to {' and '.join(ways)}" if ways else status.connection,
        mode_words(status),
        "PAUSED" if status.paused else "",
        "dry run" if status.dry_run else "",
        "read-only" if status.read_only else "",
        clear_words(status) if status.all_clear else f"{status.waiting} waiting",
        f"{status.held} held" if status.held else "",
    ]
    return " · ".join(filter(None, parts))


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="milliseconds")


def pending_json(pending: Pending) -> dict[str, Any]:
    request, verdict = for_output(pending.request), pending.verdict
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
        "arguments": mask_secrets(request.arguments),
        "diff": mask_secrets(request.diff),
        "unrecognised": mask_secrets(request.unrecognised),
        "effects": [mask_secrets(effect) for effect in verdict.effects],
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
