"""agaa-tui pause, resume, status and mode"""

from typing import TYPE_CHECKING, Literal

import click

from agaa_tui.cli.instances import NOT_RUNNING, ask_instances, exit_on
from agaa_tui.cli.options import json_option
from agaa_tui.durations import seconds_in
from agaa_tui.model import Mode

if TYPE_CHECKING:
    from agaa_tui.control.messages import Reply

LONGEST_MODE = 7 * 86_400


@click.command()
@json_option
def pause(as_json: bool) -> None:
    """Stop all automatic answers, in every running agaa-tui.

    With the hook, every call then waits for you, except a read in the project. The pause lasts until you run
    `agaa-tui resume`, even across a restart.
    """
    _tell_all("pause", as_json)


@click.command()
@json_option
def resume(as_json: bool) -> None:
    """End the pause.

    Your mode and rules then answer the requests that are waiting.
    """
    _tell_all("resume", as_json)


@click.command()
@click.option("--short", is_flag=True, help="Print one short line, for tmux or a shell prompt.")
@json_option
def status(short: bool, as_json: bool) -> None:
    """Show the state of every running agaa-tui.

    Exits with 1 if none is running.
    """
    if short and as_json:
        raise click.UsageError("choose either --short or --json")
    if not short:
        return _tell_all("status", as_json)
    from agaa_tui.control.messages import Call

    replies, problems = ask_instances(Call())
    click.echo(_short_line([reply for _, reply in replies], is_unsure=bool(problems)))
    raise SystemExit(0 if replies and not problems else 1)


def _short_line(replies: list["Reply"], *, is_unsure: bool) -> str:
    from agaa_tui.wording import clear_words, mode_words

    if not replies:
        return "agaa: no reply" if is_unsure else "agaa: off"
    # A dry run lists the same requests as the instance that answers. So does a read-only instance,
    # but it can have its own beside them, from the hook or another IDE.
    replies = [each for each in replies if not each.status.dry_run] or replies
    statuses = [each.status for each in replies if not each.status.read_only] or [replies[0].status]
    waiting = sum(each.status.waiting - each.only_watched[0] for each in replies)
    held = sum(each.status.held - each.only_watched[1] for each in replies)
    is_clear = all(each.status.all_clear for each in replies) and not is_unsure
    is_offline = all(each.connection != "connected" for each in statuses)
    parts = [
        "/".join(dict.fromkeys(map(mode_words, statuses))),
        "PAUSED" * any(each.paused for each in statuses),
        "FAULT" * (is_unsure or any(each.status.stopped or each.status.failures for each in replies)),
        clear_words(*statuses) if is_clear else "no IDE" if is_offline else f"{waiting} waiting",
        f"{held} held" * bool(held),
        "LOST WORK" * any(each.lost_work for each in statuses),
    ]
    return f"agaa: {', '.join(filter(None, parts))}"


def _seconds(ctx: click.Context, param: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        seconds = seconds_in(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    if not 0 < seconds <= LONGEST_MODE:
        raise click.BadParameter("it must be more than 0 and at most 7 days")
    return seconds


@click.command()
@click.argument("name", required=False, type=click.Choice(["manual", "safe", "auto"], case_sensitive=False))
@click.option(
    "--for",
    "seconds",
    metavar="TIME",
    callback=_seconds,
    help="Return to the previous mode after this long, such as 60m.",
)
@json_option
def mode(name: Mode | None, seconds: float | None, as_json: bool) -> None:
    """Show or set the mode of every running agaa-tui.

    In manual mode only your rules approve anything. Safe mode also approves what only reads, and auto mode
    approves what can be undone, and asks before anything leaves the machine for good. In every mode, a
    request that looks dangerous is held, and waits for you.
    """
    from agaa_tui.api import SetMode
    from agaa_tui.control.messages import Call
    from agaa_tui.wording import mode_words

    if seconds and not name:
        raise click.UsageError("--for needs a mode, as in: agaa-tui mode auto --for 60m")
    replies, problems = ask_instances(Call(command=SetMode(name, seconds) if name else None))
    for _, reply in replies:
        words = mode_words(reply.status).replace("rules", "manual, with your allow rules")
        then = f", then {reply.mode.then}" if reply.mode.ends else ""
        who = f"Process {reply.pid}: " if len(replies) > 1 else ""
        click.echo(_json(reply) if as_json else f"{who}{words}{then}{' (paused)' * reply.status.paused}")
    exit_on(problems or [NOT_RUNNING] * (not replies))


def _json(reply: "Reply") -> str:
    import json

    import msgspec

    return json.dumps({"pid": reply.pid, **msgspec.to_builtins(reply.status)})


def _tell_all(action: Literal["status", "pause", "resume"], as_json: bool) -> None:
    from agaa_tui.control.messages import Call
    from agaa_tui.store.paths import Paths
    from agaa_tui.store.pause import is_marked, mark
    from agaa_tui.text import visible
    from agaa_tui.wording import lost_work_line, outlook, status_line

    paths = Paths.for_user()
    not_marked = mark(paths, action == "pause") if action != "status" else ""
    replies, problems = ask_instances(Call(do=action))
    for _, reply in replies:
        state = reply.status
        click.echo(_json(reply) if as_json else f"Process {reply.pid}: {status_line(state)}")
        stopped = state.stopped and f"Automatic answers have stopped. {state.stopped}"
        for line in (
            () if as_json else filter(None, (lost_work_line(state), state.outlook, stopped, *state.warnings))
        ):
            click.echo(f"  {visible(line)}")
    if not (replies or problems):
        from agaa_tui.hook.installed import hook_state

        paused = " The next start will be paused." * is_marked(paths)
        click.echo(f"{NOT_RUNNING} {outlook(None, hook_state(paths))}{paused}", err=as_json)
    exit_on([not_marked, *problems])
    if action == "status" and not replies:
        raise SystemExit(1)
