"""agaa-tui pending, approve and reject"""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from agaa_tui.cli.instances import NOT_RUNNING, ask_instances, exit_on
from agaa_tui.cli.options import json_option

if TYPE_CHECKING:
    from agaa_tui.api import Pending
    from agaa_tui.control.instances import Address
    from agaa_tui.control.messages import Reply

OPENED = (
    "Nothing was answered, because that conversation had not shown its request. "
    "It is open now, so run `agaa-tui pending` again."
)
MOST_LINES = 40  # Of one subject or diff.
NO_REPLY = "agaa-tui did not reply. `agaa-tui pending` shows whether it still waits."
EXAMPLES = """\b
Examples:
  agaa-tui pending
  agaa-tui approve k3x9m
  agaa-tui approve k3x9m --held
  agaa-tui reject k3x9m --note "Open a pull request instead"
"""


def _ask_what_waits() -> tuple[list[tuple["Address", "Reply"]], list[str]]:
    from agaa_tui.control.messages import Call

    replies, problems = ask_instances(Call(wants_pending=True), needs_current=True)
    return replies, problems or [NOT_RUNNING] * (not replies)


@click.command(epilog=EXAMPLES)
@json_option
def pending(as_json: bool) -> None:
    """List the waiting requests, each with its id.

    `approve` and `reject` take these ids. Exits with 1 if agaa-tui is not running.
    """
    import json

    from agaa_tui.text import visible
    from agaa_tui.wording import pending_json

    replies, problems = _ask_what_waits()
    # A dry run lists the same requests as the instance that answers them.
    answering = [reply for _, reply in replies if not reply.status.dry_run] or [reply for _, reply in replies]
    waiting = [each for reply in answering for each in reply.pending if not each.read_only]
    for each in sorted(waiting, key=lambda each: each.since):
        click.echo(json.dumps(pending_json(each)) if as_json else "\n".join(map(visible, _lines(each))))
    statuses = [reply.status for reply in answering if not reply.status.read_only]
    remarks = [text for status in statuses for text in (status.stopped, *status.warnings) if text]
    if statuses and not (waiting or as_json):
        is_clear = all(reply.status.all_clear for reply in answering) and not problems
        remarks.insert(
            0, "All clear." if is_clear else "Nothing is listed, but agaa-tui cannot see every agent."
        )
    for remark in remarks:
        click.echo(visible(remark), err=as_json)
    exit_on(problems)


def _is_only_a_dot(item: "Pending") -> bool:
    """The sidebar says that the conversation waits, and we have not seen for what."""
    return item.place == "background" and item.request.kind == "unknown" and not item.request.choices


def _lines(item: "Pending") -> Iterator[str]:
    from agaa_tui.text import duration, mask_secrets, shorten
    from agaa_tui.wording import sentence

    request, verdict = item.request, item.verdict
    kind = "command outside the sandbox" if request.outside_sandbox else request.kind
    facts = [
        request.window,
        "conversation" if _is_only_a_dot(item) else kind,
        {"hold": "HELD", "muted": "muted"}.get(verdict.action, ""),
        "" if item.place == "in view" else item.place,
        f"waiting for {duration(time.time() - item.since)}",
    ]
    yield f"{item.id}  {', '.join(filter(None, facts))}"
    for text in filter(None, (request.subject or request.heading, request.diff)):
        lines = mask_secrets(text).rstrip("\n").split("\n")
        yield from (f"    {line}" for line in lines[:MOST_LINES])
        if len(lines) > MOST_LINES:
            yield f"    … and {len(lines) - MOST_LINES} more lines, which `agaa-tui pending --json` prints"
    for lead, text in (("    ", request.arguments), ("  The agent says: ", request.summary)):
        if text:
            yield lead + shorten(" ".join(mask_secrets(text[:5000]).split()), 500)
    yield f"  {'Held' if verdict.action == 'hold' else 'Reason'}: {sentence(mask_secrets(verdict.reason))}"


@click.command(epilog=EXAMPLES)
@click.argument("request_id", metavar="ID")
@click.option("--held", is_flag=True, help="Approve it even though the guard or a hold rule holds it.")
def approve(request_id: str, held: bool) -> None:
    """Approve one request, by the id that `pending` shows.

    Exits with 1 if the request has gone or changed, or if it is held and --held is missing.
    """
    address, item = _find(request_id)
    if item.verdict.action == "hold" and not held:
        from agaa_tui.text import mask_secrets
        from agaa_tui.wording import sentence

        why = sentence(mask_secrets(item.verdict.reason))
        exit_on([f"That request is held: {why}", f"To approve it anyway: agaa-tui approve {item.id} --held"])
    _send(address, item, "once", "", confirmed=held)


@click.command(epilog=EXAMPLES)
@click.argument("request_id", metavar="ID")
@click.option("--note", metavar="TEXT", default="", help="Tell the agent what to do instead.")
def reject(request_id: str, note: str) -> None:
    """Reject one request, by the id that `pending` shows.

    Exits with 1 if the request has gone or changed.
    """
    from agaa_tui.control.instances import LONGEST_NOTE

    if len(note) > LONGEST_NOTE:
        raise click.BadParameter(
            f"it is longer than the limit of {LONGEST_NOTE:,} characters", param_hint="--note"
        )
    _send(*_find(request_id), "reject", note.strip(), confirmed=False)


def _find(request_id: str) -> tuple["Address", "Pending"]:
    from agaa_tui.text import shorten, visible

    replies, problems = _ask_what_waits()
    wanted = request_id.strip(" .").lower()  # As copied from the end of an alert.
    found = [(address, each) for address, reply in replies for each in reply.pending if each.id == wanted]
    if len(found) != 1:
        exit_on(problems)
        gone = "It has been answered, or has gone or changed. `agaa-tui pending` lists what waits now."
        exit_on([f"No request has the id {visible(shorten(wanted, 40))}. {gone}"])
    return found[0]


def _send(address: "Address", item: "Pending", role: str, note: str, *, confirmed: bool) -> None:
    import asyncio

    from agaa_tui.api import AnswerRequest, OpenConversation
    from agaa_tui.control.instances import call
    from agaa_tui.control.messages import Call
    from agaa_tui.model import Answer
    from agaa_tui.text import visible
    from agaa_tui.wording import brief

    request = item.request
    if _is_only_a_dot(item):
        reply = asyncio.run(
            call(address, Call(command=OpenConversation(request.target, request.conversation)))
        )
        exit_on([(reply.refusal or OPENED) if reply else NO_REPLY])
    fitting = [choice for choice in request.choices if choice.role == role]
    if not fitting or (role == "once" and request.kind == "question"):
        verb = "approve it just once" if role == "once" else "reject it"
        exit_on([f"That request offers no way to {verb}. Answer it in the interface or in Antigravity."])
    choice = max(fitting, key=lambda each: each.takes_note == bool(note))
    if note and not choice.takes_note:
        exit_on(["That request has no box for a note, so nothing was sent. Reject it without --note."])
    command = AnswerRequest(item.id, Answer((choice,), note), confirmed, via="command")
    reply = asyncio.run(call(address, Call(command=command)))
    exit_on([reply.refusal if reply else NO_REPLY])
    click.echo(visible(f"{'Approved' if role == 'once' else 'Rejected'} {brief(request)}."))
