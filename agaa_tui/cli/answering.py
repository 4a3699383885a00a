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
GONE = "It has been answered, or has gone or changed. `agaa-tui pending` lists what waits now."
MOST_LINES = 40  # Of one subject or diff.
NO_REPLY = "agaa-tui did not reply. `agaa-tui pending` shows whether it still waits."
EXAMPLES = """\b
Examples:
  agaa-tui pending
  agaa-tui approve k3x9m 7hq2d
  agaa-tui approve k3x9m --held
  agaa-tui reject k3x9m --note "Open a pull request instead"
"""


def _ask_what_waits() -> tuple[list[tuple["Address", "Reply"]], list[str]]:
    from agaa_tui.control.messages import Call

    replies, problems = ask_instances(Call(wants_pending=True))
    return replies, problems or [NOT_RUNNING] * (not replies)


@click.command(epilog=EXAMPLES)
@json_option
def pending(as_json: bool) -> None:
    """List the waiting requests, each with its id.

    `approve` and `reject` take these ids. Exits with 1 if agaa-tui is not running.
    """
    import json

    from agaa_tui.text import visible
    from agaa_tui.wording import clear_words, lost_work_line, pending_json

    replies, problems = _ask_what_waits()
    # A dry run lists the same requests as the instance that answers them.
    answering = [reply for _, reply in replies if not reply.status.dry_run] or [reply for _, reply in replies]
    waiting = [each for reply in answering for each in reply.pending if not each.read_only]
    for each in sorted(waiting, key=lambda each: each.since):
        click.echo(json.dumps(pending_json(each)) if as_json else "\n".join(map(visible, _lines(each))))
    statuses = [reply.status for reply in answering if not reply.status.read_only]
    remarks = [*dict.fromkeys(lost_work_line(status) for status in statuses if status.lost_work)]
    remarks += (text for status in statuses for text in (status.stopped, *status.warnings) if text)
    if statuses and not (waiting or as_json):
        is_clear = all(reply.status.all_clear for reply in answering) and not problems
        unsure = "Nothing is listed, but agaa-tui cannot see every agent."
        remarks.insert(0, f"{clear_words(*statuses).capitalize()}." if is_clear else unsure)
    for remark in remarks:
        click.echo(visible(remark), err=as_json)
    exit_on(problems)


def _is_only_a_dot(item: "Pending") -> bool:
    """The sidebar says that the conversation waits, and we have not seen for what."""
    return item.place == "background" and item.request.kind == "unknown" and not item.request.choices


def _lines(item: "Pending") -> Iterator[str]:
    from agaa_tui.text import duration, mask_secrets, shorten
    from agaa_tui.wording import effect_lines, sentence

    request, verdict = item.request, item.verdict
    kind = "command outside the sandbox" if request.outside_sandbox else request.kind
    facts = [
        request.window,
        "conversation" if _is_only_a_dot(item) else kind,
        {"hold": "HELD", "muted": "muted"}.get(verdict.action, ""),
        "" if item.place == "in view" else item.place,
        item.busy,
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
    yield from (f"  {line}" for line in effect_lines(verdict, MOST_LINES))


@click.command(epilog=EXAMPLES)
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--held", is_flag=True, help="Approve them even if the guard or a hold rule holds them.")
def approve(ids: tuple[str, ...], held: bool) -> None:
    """Approve requests, by the ids that `pending` shows.

    Exits with 1 if one of them has gone or changed, or is held and --held is missing. The rest go on.
    """
    _answer_each(ids, "once", "", confirmed=held)


@click.command(epilog=EXAMPLES)
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--note", metavar="TEXT", default="", help="Tell the agent what to do instead.")
def reject(ids: tuple[str, ...], note: str) -> None:
    """Reject requests, by the ids that `pending` shows.

    Exits with 1 if one of them has gone or changed. The others are rejected.
    """
    from agaa_tui.control.instances import LONGEST_NOTE

    if len(note) > LONGEST_NOTE:
        raise click.BadParameter(
            f"it is longer than the limit of {LONGEST_NOTE:,} characters", param_hint="--note"
        )
    _answer_each(ids, "reject", note.strip(), confirmed=False)


def _answer_each(ids: tuple[str, ...], role: str, note: str, *, confirmed: bool) -> None:
    from agaa_tui.model import Refused
    from agaa_tui.text import shorten, visible
    from agaa_tui.wording import brief

    replies, unreachable = _ask_what_waits()
    listed = [(address, each) for address, reply in replies for each in reply.pending if not each.read_only]
    # As copied from the end of an alert, or typed as a list.
    wanted_ids = dict.fromkeys(word.strip(".") for word in " ".join(ids).lower().replace(",", " ").split())
    problems = []
    for wanted in wanted_ids or [""]:
        found = [(address, each) for address, each in listed if each.id == wanted]
        if len(found) != 1:
            problems += unreachable or [f"No request has the id {shorten(wanted, 40)}. {GONE}"]
            continue
        try:
            _send(*found[0], role, note, confirmed=confirmed)
        except Refused as refusal:
            problems += (f"{wanted}: " * (len(wanted_ids) > 1) + line for line in refusal.args)
        else:
            click.echo(
                visible(f"{'Approved' if role == 'once' else 'Rejected'} {brief(found[0][1].request)}.")
            )
    exit_on(dict.fromkeys(problems))


def _send(address: "Address", item: "Pending", role: str, note: str, *, confirmed: bool) -> None:
    """Raises Refused, with an argument for each line."""
    import asyncio

    from agaa_tui.api import AnswerRequest, OpenConversation
    from agaa_tui.control.instances import call
    from agaa_tui.control.messages import Call
    from agaa_tui.model import Answer, Refused
    from agaa_tui.text import mask_secrets, visible
    from agaa_tui.wording import sentence

    request = item.request
    if role == "once" and item.verdict.action == "hold" and not confirmed:
        why = sentence(mask_secrets(item.verdict.reason))
        raise Refused(
            f"That request is held: {why}", f"To approve it anyway: agaa-tui approve {item.id} --held"
        )
    if _is_only_a_dot(item):
        opening = OpenConversation(request.target, request.conversation)
        reply = asyncio.run(call(address, Call(command=opening)))
        raise Refused((reply.refusal or OPENED) if reply else NO_REPLY)
    fitting = [choice for choice in request.choices if choice.role == role]
    if not fitting or (role == "once" and request.kind == "question"):
        verb = "approve it just once" if role == "once" else "reject it"
        raise Refused(f"That request offers no way to {verb}. Answer it in the interface or in Antigravity.")
    choice = max(fitting, key=lambda each: each.takes_note == bool(note))
    if note and not choice.takes_note:
        raise Refused("That request has no box for a note, so nothing was sent. Reject it without --note.")
    command = AnswerRequest(item.id, Answer((choice,), note), confirmed, via="command")
    reply = asyncio.run(call(address, Call(command=command)))
    if reply is None or reply.refusal:
        raise Refused(reply.refusal if reply else NO_REPLY)
    if reply.remark:
        click.echo(visible(reply.remark), err=True)
