"""Which window a bridge lives in, and whether commands that cannot see may be sent there. No I/O."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from agaa_tui.api import Pending, Snapshot
from agaa_tui.bridge.addresses import Address
from agaa_tui.model import Request, Target
from agaa_tui.policy import judge

# These show a project's name too, but have no extensions: a bridge of that name is in another window.
WITHOUT_EXTENSIONS = ("app", "manager", "hook")
MOST_WORDS = 150  # Of a card whose text is searched for a held command.


def _comparable(folder: str) -> str:
    if re.match(r"/?[A-Za-z]:|\\\\|//", folder):
        return folder.replace("\\", "/").strip("/").casefold()
    return folder.rstrip("/")


def could_be_in(address: Address, target: Target) -> bool:
    if target.surface in WITHOUT_EXTENSIONS:
        return False
    if target.workspace:
        return _comparable(target.workspace) in map(_comparable, address.folders)
    return target.window == address.name


def windows_of(address: Address, targets: Sequence[Target]) -> set[str]:
    return {target.window_id for target in targets if could_be_in(address, target)}


def match(window_id: str, addresses: Sequence[Address], targets: Sequence[Target]) -> Address | str:
    """The one bridge that is in this window and can be in no other, or why there is none."""
    fitting = [address for address in addresses if window_id in windows_of(address, targets)]
    if not fitting:
        return "no bridge has this window's workspace"
    if len(fitting) > 1 or len(windows_of(fitting[0], targets)) > 1:
        return "the bridge cannot be matched to one window, as several have this workspace's name"
    return fitting[0]


def requests_in(window_id: str, targets: Sequence[Target], pending: Sequence[Pending]) -> list[Pending]:
    own = {target.id for target in targets if target.window_id == window_id}
    return [each for each in pending if each.request.target in own and each.place != "background"]


def objection(window_id: str, targets: Sequence[Target], pending: Sequence[Pending]) -> str:
    """Why not even a person may send the commands to this window; empty if they may."""
    panels = [target for target in targets if target.window_id == window_id]
    if any(panel.state in ("not responding", "crashed") for panel in panels):
        return "the window does not respond, so what waits in it is not known"
    # The Manager shows the conversations of every window.
    endpoints = {panel.endpoint for panel in panels}
    managers = {
        target.id for target in targets if target.surface == "manager" and target.endpoint in endpoints
    }
    shown = requests_in(window_id, targets, pending) + [p for p in pending if p.request.target in managers]
    if any(
        each.verdict.action == "hold" and each.request.target in {t.id for t in panels} | managers
        for each in pending
    ):
        return "a held request waits, and the commands could accept it"
    if any(each.request.kind != "unknown" for each in shown) or any(panel.unlisted for panel in panels):
        return "a recognised request waits, and the commands could accept it: answer that first"
    return ""


def lone_unknown(window_id: str, targets: Sequence[Target], pending: Sequence[Pending]) -> Pending | None:
    """The window's only request, if it is unknown and blind commands could accept nothing else."""
    shown = requests_in(window_id, targets, pending)
    if len(shown) != 1 or shown[0].verdict.action != "ask" or shown[0].state != "waiting":
        return None
    if not shown[0].request.unrecognised:  # It is a card that only a person may answer.
        return None
    in_background = any(target.waiting for target in targets if target.window_id == window_id)
    return None if in_background or objection(window_id, targets, pending) else shown[0]


def shows_held_command(request: Request, snapshot: Snapshot) -> bool:
    """Nothing tells where a command would start in an unrecognised card, so each word is tried."""
    lines = "\n".join((request.heading, request.subject, request.detail)).splitlines()
    endings = [line[word.start() :] for line in lines for word in re.finditer(r"[^\s`'\"“:]+", line)]
    if request.doubt or len(endings) > MOST_WORDS:
        return True
    rules = [each.rule for each in snapshot.rules if each.rule.action == "hold" and each.rule.command]
    for text in endings:
        for form in {text, text.rstrip("?.`'\"” ")}:
            verdict = judge(replace(request, kind="command", subject=form), rules, snapshot.context)
            # Prose is often unreadable as a command, and that alone means nothing.
            if verdict.action == "hold" and {finding.check for finding in verdict.findings} != {"unreadable"}:
                return True
    return False


def window_of(address: Address, addresses: Sequence[Address], targets: Sequence[Target]) -> str | None:
    """The window that this bridge is in, if that is beyond doubt."""
    return next(
        (each for each in windows_of(address, targets) if match(each, addresses, targets) == address), None
    )


def was_answered(pending: Pending, snapshot: Snapshot) -> bool:
    """The request has gone from a panel that is still there."""
    watched = any(t.id == pending.request.target and t.state == "watching" for t in snapshot.targets)
    return watched and all(each.id != pending.id for each in snapshot.pending)
