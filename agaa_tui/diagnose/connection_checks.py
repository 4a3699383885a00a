"""The checks from Antigravity's program, through its debug port, to each prompt that waits."""

from collections.abc import Iterator

from msgspec.structs import replace

from agaa_tui.diagnose.check import Check, Status
from agaa_tui.diagnose.survey import Survey
from agaa_tui.ide.launch.installs import installed
from agaa_tui.ide.launch.processes import Running
from agaa_tui.ide.launch.products import Product
from agaa_tui.ide.setup.argv_json import argv_file, saved_port
from agaa_tui.model import Request
from agaa_tui.text import mask_secrets, shorten

LONGEST_TEXT = 200
_CAPTURE = "Antigravity may have changed its pages. `agaa-tui capture` saves what it shows for a bug report."


def installed_checks(*, in_use: bool) -> Iterator[Check]:
    programs = installed()
    for each in programs:
        yield Check("installed", "ok", f"{each.product.name} at {each.program}")
    if not programs:
        fix = "Install it, or say where it is: agaa-tui launch --program PATH"
        yield Check("installed", "note" if in_use else "fail", "Antigravity is not in its usual places", fix)


def running_checks(
    running: list[Running], survey: Survey, start: str, *, narrowed: bool, port_needed: bool
) -> Iterator[Check]:
    """`start` says how to start it with a port. `narrowed` means that the user gave --port."""
    connected = {endpoint.port for endpoint in survey.connected()}
    # With --port, another instance is none of our business.
    status: Status = "fail" if port_needed and not (narrowed and connected) else "note"
    if not running and connected:
        yield Check("running", "note", "no process here is called Antigravity, but a debug port answers")
    elif not running:
        yield Check("running", status, "Antigravity is not running", start)
    # A port file can be stale, and name the port that the other product was given since.
    owners = {each.port(): each.product for each in running}
    for product in dict.fromkeys(each.product for each in running if each.product):
        processes = [each for each in running if each.product == product]
        open_ports = [
            (each.pid, port)
            for each in processes
            for port in each.possible_ports()
            if port in connected and owners.get(port, product) == product
        ]
        for pid, port in open_ports[:1]:
            yield Check(
                "running", "ok", f"{product.name} (process {pid}) has its debug port on {port}", port=port
            )
        if not open_ports:
            main = max(processes, key=lambda each: each.port() is not None)
            yield _not_connected(product, main, status, start, narrowed=narrowed)


def _not_connected(
    product: Product, process: Running, status: Status, start: str, *, narrowed: bool
) -> Check:
    who, saved = f"{product.name} (process {process.pid})", saved_port(product)
    port = saved or process.port()
    if port and narrowed:
        return Check("running", status, f"{who} was given port {port}", f"Use --port {port}.", port)
    if saved is not None:
        detail = f"{argv_file(product)} gives {who} port {saved}, but that port is not open"
        fix = f"The file is read only at the start, so quit {product.name} with all of its windows. {start}"
        return Check("running", status, detail, fix, port)
    if port:
        fix = f"Another program may have had that port first. Quit {product.name}. {start}"
        return Check("running", status, f"{who} was given port {port}, but does not answer on it", fix, port)
    fix = f"Quit it, with all of its windows. {start}\n`agaa-tui setup` makes the port permanent."
    return Check("running", status, f"{who} runs without a debug port", fix)


def port_checks(survey: Survey, start: str, *, narrowed: bool, port_needed: bool) -> Iterator[Check]:
    fixes = {
        "foreign": "Another program has this port: give Antigravity another with --port.",
        "silent": "If this is Antigravity, it may be frozen: close any dialog in it, or restart it.",
    }
    for endpoint in survey.endpoints:
        port, detail = endpoint.port, f"{endpoint.port}: {endpoint.detail or endpoint.name}"
        if endpoint.state == "connected":
            yield Check("port", "ok", f"{port}: connected to {endpoint.name}", port=port)
        elif endpoint.state == "foreign" and endpoint.browser_id:
            yield Check("port", "note", detail, f"If it is Antigravity after all, use --port {port}.", port)
        elif narrowed:
            yield Check("port", "fail", detail, fixes.get(endpoint.state, start), port)
        else:
            yield Check("port", "note", detail, fixes["silent"] if endpoint.state == "silent" else "", port)
    if narrowed or survey.connected():
        return
    if port_needed:
        yield Check("port", "fail", "no debug port of Antigravity is open", start)
    else:
        detail = (
            "No debug port of Antigravity is open, so agaa-tui sees only the tool calls that the hook "
            "reports. It cannot see or answer Antigravity's own prompts, such as approvals, questions, plans "
            "and Retry."
        )
        yield Check("port", "note", detail, start)


def panel_checks(survey: Survey) -> Iterator[Check]:
    if survey.standing_warning:
        yield Check("panel", "note", survey.standing_warning)
    for endpoint in survey.connected():
        port = endpoint.port
        targets = [target for target in survey.targets.values() if target.endpoint == endpoint.id]
        without: Status = "note" if any(target.surface for target in targets) else "fail"
        open_it = f"Open the agent panel and a conversation. If they are open, {_CAPTURE}"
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
            for request in requests:
                yield replace(_prompt_check(request, target.window), port=port, surface=target.surface)
            if target.activity == "waiting" and not requests:
                detail = f"{target.window}: the agent says that it waits, but no prompt was found"
                yield Check("prompt", "note", detail, f"If you can see a prompt there, {_CAPTURE}", port)


def _prompt_check(request: Request, window: str) -> Check:
    def quoted(text: str) -> str:
        return '"{}"'.format(shorten(" ".join(mask_secrets(text).split()), LONGEST_TEXT))

    seen = [f"the heading {quoted(request.heading)}"] if request.heading else []
    seen += [f"the text {quoted(request.subject)}"] if request.subject else []
    seen += [f"the choices {', '.join(quoted(each.text) for each in request.choices)}"] * bool(
        request.choices
    )
    saw = f"Seen: {'; '.join(seen) or 'no text'}."
    if request.unrecognised:
        detail = f"{window}: a prompt was not recognised: {request.unrecognised.rstrip('.')}. {saw}"
        fix = f"No rule answers this prompt, so answer it yourself. {_CAPTURE}"
        return Check("prompt", "note", detail, fix)
    if request.doubt:
        detail = f"{window}: no rule answers this {request.kind} prompt: {request.doubt.rstrip('.')}. {saw}"
        return Check("prompt", "note", detail)
    what = "that only a person may answer" if request.kind == "unknown" else f"of the kind {request.kind}"
    return Check("prompt", "ok", f"{window}: a prompt {what} waits. {saw}")
