"""`doctor`: each link from the config to a panel, and how to mend the one that is broken."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from agaa_tui.config.load import ConfigError
from agaa_tui.config.schema import Config
from agaa_tui.config.validate import read_config
from agaa_tui.diagnose.survey import Survey, surveying
from agaa_tui.ide.installs import installed
from agaa_tui.ide.launch import launch_line
from agaa_tui.ide.launching import launch_port
from agaa_tui.ide.processes import ProcessList, Running
from agaa_tui.store.paths import Paths

_MEND = "Antigravity has changed: run `agaa-tui capture` and follow docs/troubleshooting.md."


class Check(Struct, frozen=True):
    """Only `fail` is a problem. A `note` is worth knowing, and stops nothing."""

    check: Literal["config", "installed", "running", "port", "panel"]
    status: Literal["ok", "note", "fail"]
    detail: str
    fix: str = ""
    port: int | None = None
    surface: str | None = None


async def diagnose(paths: Paths, ports: tuple[int, ...]) -> list[Check]:
    try:
        config = read_config(paths)
        state = "is valid" if paths.config.exists() else "does not exist, so the defaults apply"
        of_config = Check("config", "ok", f"{paths.config} {state}")
    except ConfigError as error:
        config = Config()
        fix = "Mend that, or move the file away. The checks below use the defaults."
        of_config = Check("config", "fail", str(error), fix)
    running = [each for each in ProcessList().look() if each.product] if config.discover else None
    port = launch_port(config, ports)
    start = f"Run `agaa-tui launch{f' --port {port}' if ports else ''}`, or type: {launch_line(port)}"
    if not (ports or config.ports or config.discover):
        start = f"No port is tried: add {port} to `ports` in {paths.config}, or turn `discover` on."
    async with surveying(ports, config) as survey:
        if survey.profile_problem:
            of_config = Check("config", "fail", survey.profile_problem, f"Mend it in {paths.config}.")
        return [
            of_config,
            *_installed(in_use=bool(running or survey.connected())),
            *_running(running, survey, start, narrowed=bool(ports)),
            *_ports(survey, start, chosen=bool(ports)),
            *_panels(survey),
        ]


def _installed(*, in_use: bool) -> Iterator[Check]:
    programs = installed()
    for each in programs:
        yield Check("installed", "ok", f"{each.product.name} at {each.program}")
    if not programs:
        fix = "Install it, or say where it is: agaa-tui launch --program PATH"
        yield Check("installed", "note" if in_use else "fail", "Antigravity is not in its usual places", fix)


def _running(running: list[Running] | None, survey: Survey, start: str, *, narrowed: bool) -> Iterator[Check]:
    connected = {endpoint.port for endpoint in survey.connected()}
    if running is None:
        yield Check("running", "note", "not looked up, since `discover` is false")
    elif not running and connected:
        yield Check("running", "note", "no process here is called Antigravity, but a debug port answers")
    elif not running:
        yield Check("running", "fail", "Antigravity is not running", start)
    for product in dict.fromkeys(each.product for each in running or () if each.product):
        processes = [each for each in running or () if each.product == product]
        main = max(processes, key=lambda each: (each.port() in connected, each.port() is not None))
        who, port = f"{product.name} (process {main.pid})", main.port()
        # With --port, another instance is none of our business.
        status: Literal["note", "fail"] = "note" if narrowed and connected else "fail"
        if port in connected:
            yield Check("running", "ok", f"{who} has its debug port on {port}", port=port)
        elif port and narrowed:
            yield Check("running", status, f"{who} was given port {port}", f"Use --port {port}.", port)
        elif port:
            fix = f"Another program may have had that port first. Quit {product.name}. {start}"
            yield Check("running", status, f"{who} was given port {port}, but is not there", fix, port)
        else:
            fix = f"Quit it, with all of its windows. {start}\n`agaa-tui setup` makes the port permanent."
            yield Check("running", status, f"{who} runs without a debug port", fix)


def _ports(survey: Survey, start: str, *, chosen: bool) -> Iterator[Check]:
    for endpoint in survey.endpoints:
        port, detail = endpoint.port, f"{endpoint.port}: {endpoint.detail or endpoint.name}"
        if endpoint.state == "connected":
            yield Check("port", "ok", f"{port}: connected to {endpoint.name}", port=port)
        elif endpoint.state == "foreign" and endpoint.browser_id:
            yield Check("port", "note", detail, f"If it is Antigravity after all, use --port {port}.", port)
        elif chosen:
            taken = endpoint.state == "foreign"
            fix = "Another program has this port: give Antigravity another with --port." if taken else start
            yield Check("port", "fail", detail, fix, port)
        else:
            yield Check("port", "note", detail, port=port)
    if not chosen and not survey.connected():
        yield Check("port", "fail", "no debug port of Antigravity is open", start)


def _panels(survey: Survey) -> Iterator[Check]:
    for endpoint in survey.connected():
        port = endpoint.port
        targets = [target for target in survey.targets.values() if target.endpoint == endpoint.id]
        without: Literal["note", "fail"] = "note" if any(target.surface for target in targets) else "fail"
        open_it = f"Open the agent panel and a conversation. If they are open, {_MEND}"
        if not targets:
            yield Check("panel", "fail", f"no window on port {port} has an agent panel", open_it, port)
        for target in targets:
            requests = survey.requests[target.id]
            if target.state == "no panel":
                yield Check("panel", without, f"{target.window}: no agent panel", open_it, port)
            elif target.state != "watching":
                fix = "Close any dialog in that window, or reload it."
                yield Check("panel", "fail", f"{target.window}: {target.state}", fix, port)
            else:
                detail = f"{target.window}: {target.surface}, {len(requests)} pending"
                yield Check("panel", "ok", detail, "", port, target.surface)
            if any(request.kind == "unknown" for request in requests):
                fix = f"Some cards are for a person only. If this is an ordinary prompt, {_MEND}"
                yield Check("panel", "note", f"{target.window}: a prompt is of no known kind", fix, port)
