"""What the engine's state comes to: the status line, and who needs a person."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from agaa_tui.engine.attention import Need
from agaa_tui.engine.rulebook import RETRY_RULES
from agaa_tui.engine.views import Status
from agaa_tui.engine.wording import blind_spot, headline

if TYPE_CHECKING:
    from agaa_tui.engine.core import Engine


def status_of(engine: "Engine") -> Status:
    endpoints, targets, tickets = engine.endpoints(), engine.targets(), list(engine.desk.tickets())
    states = {endpoint.state for endpoint in endpoints}
    is_connecting = "connecting" in states or engine.listening.endpoints is None
    verdicts = [ticket.verdict.action for ticket in tickets if ticket.listed]
    waiting = len(verdicts) + sum(len(target.waiting) + target.unlisted for target in targets)
    panels = sum(bool(target.surface) for target in targets)
    unseen = [*filter(None, map(blind_spot, targets)), *engine.listening.lost.values()]
    # The chat of a window without a panel may be closed, or may have changed beyond recognition.
    sees_all = panels > 0 and all(target.surface for target in targets) and not unseen
    return Status(
        connection="connected"
        if "connected" in states
        else "connecting"
        if is_connecting
        else "disconnected",
        mode=engine.rulebook.mode(),
        paused=engine.paused,
        dry_run=engine.options.dry_run,
        read_only=bool(engine.peers.following),
        background=engine.options.background,
        auto_retry=RETRY_RULES[0] in engine.rulebook.in_force(),
        ports=tuple(endpoint.port for endpoint in endpoints if endpoint.state == "connected"),
        panels=panels,
        waiting=waiting,
        muted=verdicts.count("muted"),
        held=verdicts.count("hold"),
        all_clear=sees_all and not waiting and not tickets,
        stopped=engine.stopped,
        warnings=(*engine.peers.warnings(), *unseen, *engine.bridge.warnings()),
    )


def needs_of(engine: "Engine") -> Iterator[Need]:
    if engine.stopped:
        yield Need(engine.stopped, "stopped", f"Automatic clicks have stopped. {engine.stopped}", urgent=True)
    for port, message in engine.listening.lost.items():
        yield Need((port, engine.listening.losses), "lost", message, urgent=True)
    for panel in engine.desk.panels.values():
        target = panel.target
        if target.endpoint in engine.peers.following:
            continue
        if target.state in ("not responding", "crashed"):
            yield Need(target.id, "window", blind_spot(target))
        parked = (ticket for tickets in panel.parked.values() for ticket in tickets)
        for ticket in (*panel.tickets.values(), *panel.expected, *parked):
            if ticket.needs_person:
                request, verdict = ticket.request, ticket.verdict
                message = f"{headline(request)} [{verdict.action}] {verdict.reason}"
                sort = f"{verdict.action} {request.kind}" if verdict.action == "hold" else verdict.action
                yield Need((ticket.since, ticket.likeness), sort, message, ticket.view())
        yield from engine.background.needs(panel)
