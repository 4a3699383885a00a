"""What to say when no request is listed. Only the engine's `all_clear` is ever shown as all clear."""

from textual.content import Content

from agaa_tui.model import Endpoint
from agaa_tui.ui.drawing import BAD, GOOD, KEY, MUTED, WARN, counted, lines, paragraphs, plain
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.view import View

_ENDPOINT_STATES = {
    "connected": ("connected", GOOD),
    "connecting": ("connecting", WARN),
    "closed": ("closed", MUTED),
    "foreign": ("not Antigravity", WARN),
}


def headline(view: View) -> Content:
    status = view.status
    if status.connection == "connecting":
        return plain("Looking for Antigravity…", MUTED)
    if status.connection == "disconnected":
        return plain("Not connected to Antigravity", BAD)
    if status.all_clear:
        return plain("✓ All clear", GOOD)
    if status.waiting:
        return plain(f"{status.waiting} waiting out of sight", WARN)
    return plain("Cannot tell if anything waits" if status.panels else "No agent panel is open", WARN)


def next_step(view: View, keymap: Keymap) -> Content:
    status = view.status
    if status.connection != "connected":
        return how_to_connect(view, keymap)
    if status.all_clear:
        return paragraphs(
            plain(f"Watching {counted(status.panels, 'agent panel')}. The next prompt will appear here."),
            lines(
                _step(keymap["approve"], "approves it once"),
                _step(keymap["auto_approve"], "makes a rule for the next time"),
                _step(keymap["summary"], "sums up what has happened"),
            ),
        )
    if status.waiting:
        return paragraphs(
            plain("A conversation that is not open waits for you."),
            _step(keymap["targets"], f"lists it, and {keymap['open']} opens it"),
        )
    if all(target.state == "no panel" for target in view.targets):
        return paragraphs(
            plain("Connected, but no agent panel is in sight. Open the panel in Antigravity."),
            plain("If it is open already, run: agaa-tui doctor", MUTED),
        )
    return paragraphs(
        plain("Not everything can be seen, so a prompt may be waiting."),
        _step(keymap["targets"], "shows the state of each window"),
    )


def how_to_connect(view: View, keymap: Keymap) -> Content:
    if view.looks_nowhere:
        return plain("No port is tried: config.toml has no `ports`, and `discover` is off. Add a port there.")
    return paragraphs(
        lines(*map(endpoint_line, view.endpoints)),
        lines(_step(keymap["launch"], "launches Antigravity. Or quit it, and start it with:"), _line(view)),
        plain("We connect as soon as a port opens. For more, run: agaa-tui doctor", MUTED),
    )


def endpoint_line(endpoint: Endpoint) -> Content:
    state, colour = _ENDPOINT_STATES[endpoint.state]
    about = endpoint.detail or endpoint.name
    return (
        plain(f"Port {endpoint.port} ") + plain(state, colour) + plain(f": {about}" if about else "", MUTED)
    )


def _line(view: View) -> Content:
    return plain(view.launch_line, f"bold {GOOD}")


def _step(key: str, text: str) -> Content:
    return plain(key, KEY) + plain(f" {text}")
