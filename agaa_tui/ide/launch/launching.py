"""`launch`: picks a program and a port, starts it once, and says how that went."""

import socket
import subprocess
import sys
import time
from pathlib import Path

from msgspec import Struct

from agaa_tui.cdp.probe import LOOPBACK, Browser, probe, wsl_advice
from agaa_tui.config.schema import Config
from agaa_tui.ide.discovery import Discovery, Found
from agaa_tui.ide.launch.installs import Installed, installed
from agaa_tui.ide.launch.processes import ProcessList, Running
from agaa_tui.ide.launch.products import Product, data_folder, read_port_file
from agaa_tui.ide.launch.starting import LaunchError, is_bundle, launch_line, named_program, start_detached
from agaa_tui.ide.setup.argv_json import argv_file, saved_port

AGENT_BROWSER_PORT = 9222
USUAL_PORT = Config().ports[0]
WAIT = 30.0
WAIT_AFTER_EXIT = 12.0  # A launcher script ends before the program that it started is up.


class LaunchReport(Struct, frozen=True):
    ok: bool
    message: str
    port: int


def _is_free(port: int) -> bool:
    with socket.socket() as trial:
        if sys.platform == "linux":
            # Or a port that an IDE gave up a moment ago would count as taken.
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        elif sys.platform == "darwin":
            return trial.connect_ex((LOOPBACK, port)) != 0
        try:
            trial.bind((LOOPBACK, port))
        except OSError:
            return False
    return True


def usable_ports(config: Config, ports: tuple[int, ...]) -> list[int]:
    """In order of preference: the agent's own Chrome needs 9222, so that one comes last."""
    return list(ports) or sorted(config.ports, key=lambda port: port == AGENT_BROWSER_PORT) or [USUAL_PORT]


def launch_port(config: Config, ports: tuple[int, ...]) -> int:
    """The first free port of those that are watched, or failing that the first."""
    candidates = usable_ports(config, ports)
    return next(filter(_is_free, candidates), candidates[0])


def launch_ide(
    config: Config,
    ports: tuple[int, ...],
    folder: Path | str | None = None,
    program: Path | str | None = None,
    wait: float = WAIT,
) -> LaunchReport:
    port = launch_port(config, ports)
    try:
        return _launch(config, ports, port, Path(folder) if folder else None, program, wait)
    except LaunchError as error:
        return LaunchReport(False, str(error), port)


def _launch(
    config: Config,
    ports: tuple[int, ...],
    port: int,
    folder: Path | None,
    program: Path | str | None,
    wait: float,
) -> LaunchReport:
    choices = [named_program(program)] if program else installed()
    processes = ProcessList(choices[0] if program else None)
    running = [each for each in processes.look() if each.product] if config.discover else []
    found = Discovery().find(ports, config)
    # Of two products, the one in use is the one that is meant.
    in_use = {each.product for each in running}
    chosen = next((each for each in choices if each.product in in_use), choices[0] if choices else None)
    for each in found:
        another_product = program and chosen and each.product not in (None, chosen.product)
        if _is_antigravity(each) and not another_product:
            return _already_open(each, folder)
    if same := [each for each in running if chosen is None or each.product == chosen.product]:
        return _already_running(same, ports, port, chosen)
    if chosen is None:
        advice = wsl_advice() or "Say where it is: agaa-tui launch --program PATH"
        raise LaunchError(f"Antigravity was not found in its usual places. {advice}")
    if not _is_free(port):
        holder = next((each.endpoint for each in found if each.endpoint.port == port), None)
        what = (holder and (holder.detail or holder.name)) or "another program"
        raise LaunchError(f"Port {port} is taken: {what}. Pick another with --port, or in `ports`.")
    taken = {each for each in _saved_ports(chosen.product) if not _is_free(each)}
    opened = _await_port(start_detached(chosen.program, port, folder), chosen, port, taken, wait)
    message = f"Started {chosen.product.name} with its debug port on {opened}."
    if opened != port:
        message += f" The port is set in {argv_file(chosen.product)}."
    return LaunchReport(True, message, opened)


def _saved_ports(product: Product) -> list[int]:
    """The port that argv.json makes the IDE open whatever its command line says, if there is one."""
    saved = saved_port(product)
    if saved == 0 and (picked := read_port_file(data_folder(product))):
        return [picked[0]]
    return [saved] if saved else []


def _is_antigravity(found: Found) -> bool:
    """Stricter than `--port`, which here only says where to start it."""
    return found.endpoint.state == "connecting" and "antigravity" in found.endpoint.name.lower()


def _already_open(found: Found, folder: Path | None) -> LaunchReport:
    port = found.endpoint.port
    message = f"{found.endpoint.name} already runs with its debug port on {port}, so nothing was started."
    if folder:
        message += f" Open {folder} from its File menu."
    return LaunchReport(True, message, port)


def _already_running(
    running: list[Running], ports: tuple[int, ...], port: int, chosen: Installed | None
) -> LaunchReport:
    name = next(each.product.name for each in running if each.product)
    for given in (port for each in running for port in each.possible_ports()):
        reply = probe(given)
        if isinstance(reply, Browser) and (reply.is_electron or given in map(Running.port, running)):
            message = (
                f"{name} already runs with its debug port on {given}. Use it with: agaa-tui --port {given}"
            )
            return LaunchReport(given in ports, message, given)
    raise LaunchError(
        f"{name} is already running (process {running[0].pid}) without a debug port, and only a fresh start "
        "can open one. Save your work and quit it, with all of its windows. Then launch again, or type:\n"
        f"  {launch_line(port, chosen.program if chosen else None)}"
    )


def _await_port(
    process: "subprocess.Popen[bytes]", chosen: Installed, port: int, taken: set[int], wait: float
) -> int:
    """Returns the port that opened. Those in `taken` belong to other programs."""
    deadline = time.monotonic() + wait
    while True:
        for candidate in (port, *_saved_ports(chosen.product)):
            if candidate not in taken and isinstance(probe(candidate), Browser):
                return candidate
        code = process.poll()
        if code == 0 and is_bundle(chosen.program):
            code = None  # `open` ends as soon as it has handed the app to the system.
        if code is not None:
            deadline = min(deadline, time.monotonic() + (0 if code else WAIT_AFTER_EXIT))
        if time.monotonic() < deadline:
            time.sleep(0.1)
            continue
        if code is None:
            what = f"was started, but port {port} did not open in {wait:g} s. If it still runs, quit it."
        elif code:
            what = f"ended with exit code {code} before port {port} opened."
        else:
            what = f"ended, and port {port} did not open. If it was already running, quit it and try again."
        raise LaunchError(
            f"{chosen.program} {what} To see what it prints, type:\n  {launch_line(port, chosen.program)}"
        )
