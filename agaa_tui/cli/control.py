"""agaa-tui pause, resume and status"""

import click

from agaa_tui.cli.options import json_option


@click.command()
@json_option
def pause(as_json: bool) -> None:
    """Stop all automatic clicks, in every running instance.

    The pause lasts until `resume`, also across a restart.
    """
    _tell_all("pause", as_json)


@click.command()
@json_option
def resume(as_json: bool) -> None:
    """End the pause. What is pending is judged at once."""
    _tell_all("resume", as_json)


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the state of every running instance.

    Exits with 1 if none is running.
    """
    _tell_all("status", as_json)


def _tell_all(action: str, as_json: bool) -> None:
    import asyncio
    import json

    import msgspec

    from agaa_tui.control.instances import Message, call, running_instances
    from agaa_tui.engine.pause import is_marked, mark
    from agaa_tui.engine.views import Status
    from agaa_tui.engine.wording import status_line
    from agaa_tui.store.paths import Paths, private_folder
    from agaa_tui.text import visible

    paths = Paths.for_user()
    problems = [mark(paths, action == "pause")] if action != "status" else []
    try:
        addresses = running_instances(private_folder(paths.runtime))
    except OSError as error:
        raise click.ClickException(visible(f"Running instances cannot be looked up: {error}")) from None

    async def call_all() -> list[Message | None]:
        return await asyncio.gather(*(call(address, {"do": action}) for address in addresses))

    for address, reply in zip(addresses, asyncio.run(call_all()), strict=True):
        if reply is None:
            problems.append(f"Process {address.pid} did not answer.")
        elif as_json:
            click.echo(json.dumps({"pid": address.pid, **reply["status"]}))
        else:
            state = msgspec.convert(reply["status"], Status)
            click.echo(f"Process {address.pid}: {status_line(state)}")
            stopped = state.stopped and f"Automatic clicks have stopped. {state.stopped}"
            for warning in filter(None, (stopped, *state.warnings)):
                click.echo(f"  {visible(warning)}")
    if not addresses:
        next_start = " The next start will be paused." if is_marked(paths) else ""
        click.echo(f"agaa-tui is not running.{next_start}", err=as_json)
    for problem in filter(None, problems):
        click.echo(visible(problem), err=True)
    if any(problems) or (action == "status" and not addresses):
        raise SystemExit(1)
