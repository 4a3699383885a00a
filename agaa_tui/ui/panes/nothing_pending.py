"""What to say when no request is listed. Only the engine's `all_clear` is ever shown as all clear."""

from textual.content import Content

from agaa_tui.model import Endpoint
from agaa_tui.text import clock_time
from agaa_tui.ui.drawing import BAD, GOOD, MUTED, WARN, counted, key_line, lines, paragraphs, plain
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.mode_offers import auto_offer
from agaa_tui.ui.view import View

_ENDPOINT_STATES = {
    "connected": ("connected", GOOD),
    "connecting": ("connecting", WARN),
    "closed": ("closed", MUTED),
    "silent": ("does not answer", WARN),
    "foreign": ("is another program's", WARN),
}


_UNSEEN_BY_THE_HOOK = (
    "Without a debug port it cannot see Retry, plans, quota, or the prompts that Antigravity shows itself."
)


def headline(view: View) -> Content:
    status = view.status
    if status.connection == "connecting":
        return plain("Starting the demo…" if view.is_demo else "Looking for Antigravity…", MUTED)
    if status.connection == "disconnected":
        return plain("The demo has stopped" if view.is_demo else "Not connected to Antigravity", BAD)
    if status.all_clear:
        is_clear = status.lost_work == "" and not view.losses
        return plain("✓ All clear", GOOD) if is_clear else plain("Nothing waits", MUTED)
    if status.waiting:
        return plain(f"{status.waiting} waiting out of sight", WARN)
    if view.has_only_the_hook:
        return plain("No tool call waits here", MUTED)
    return plain("Cannot tell if anything waits" if status.panels else "No agent panel is open", WARN)


def next_step(view: View, keymap: Keymap) -> Content:
    status = view.status
    if view.losses:
        return _losses(view, keymap)
    if status.connection != "connected":
        return how_to_connect(view, keymap)
    advice = auto_offer(keymap) if view.mode.name == "manual" and not status.read_only else None
    if view.has_only_the_hook:
        return paragraphs(what_the_hook_sees(view), advice)
    if status.all_clear or view.is_demo:
        watching = f"Watching {counted(status.panels, 'agent panel')}{' and the hook' * status.hook}."
        return paragraphs(
            plain(f"{watching} What waits for you will appear here."),
            advice,
            lines(
                key_line(keymap["approve"], "approves it once"),
                key_line(keymap["auto_approve"], "makes a rule for the next time"),
                key_line(keymap["mode"], "changes the mode"),
                key_line(keymap["summary"], "sums up what has happened"),
            ),
        )
    if not status.panels and all(each.state in ("no panel", "watching") for each in view.targets):
        return paragraphs(
            plain("Connected, but no agent panel is in sight. Open the panel in Antigravity."),
            plain("If it is open already, run: agaa-tui doctor", MUTED),
        )
    return paragraphs(
        plain("Not everything can be seen, so a prompt may be waiting."),
        key_line(keymap["targets"], "shows the state of each window"),
    )


def _losses(view: View, keymap: Keymap) -> Content:
    keys = lines(
        key_line(keymap["put_back"], "shows what it would put back, and asks"),
        key_line(keymap["summary"], "sums up what has happened"),
    )
    listed = (
        lines(
            plain(f"{each.project}: {each.path} {each.outcome()}", BAD),
            plain(f"  {clock_time(each.time)}, {each.origin()}", MUTED),
        )
        for each in view.losses[:20]
    )
    connecting = how_to_connect(view, keymap) if view.status.connection != "connected" else None
    return paragraphs(keys, lines(*listed), connecting)


def what_the_hook_sees(view: View) -> Content:
    reach = "Tool calls reach agaa-tui through Antigravity's hook."
    if not view.targets:
        reach += " None has come lately. If the hook is new, restart Antigravity so that it loads it."
    return paragraphs(plain(reach), plain(_UNSEEN_BY_THE_HOOK, MUTED))


def how_to_connect(view: View, keymap: Keymap) -> Content:
    if view.is_demo:
        return plain("The demo is not running.", MUTED)
    if view.looks_nowhere:
        return plain("No port is tried: config.toml has no `ports`, and `discover` is off. Add a port there.")
    launching = plain("Quit Antigravity if it is running. Then press ") + key_line(
        keymap["launch"], "to launch it, or type:"
    )
    return paragraphs(
        lines(launching, plain(view.launch_line, f"bold {GOOD}")),
        lines(*map(endpoint_line, view.endpoints)),
        plain("agaa-tui connects as soon as a port opens. For more, run: agaa-tui doctor", MUTED),
    )


def endpoint_line(endpoint: Endpoint) -> Content:
    state, colour = _ENDPOINT_STATES[endpoint.state]
    about = endpoint.detail or (endpoint.name if endpoint.port else "")
    name = f"Port {endpoint.port}" if endpoint.port else endpoint.id.capitalize()
    return plain(f"{name} ") + plain(state, colour) + plain(f": {about}" if about else "", MUTED)
