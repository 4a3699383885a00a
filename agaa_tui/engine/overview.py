"""What the engine's state comes to: the list of what waits, and the status."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import Literal

from agaa_tui.api import Options, Pending, Snapshot, Status
from agaa_tui.config.schema import Config
from agaa_tui.engine.endpoints import Endpoints
from agaa_tui.engine.events import Notices
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.queue import Lane, Queue, short_id
from agaa_tui.engine.rulebook import RETRY_RULES, Rulebook
from agaa_tui.engine.ticket import State
from agaa_tui.model import ROUTINE_KINDS, Request, Rule, Target, Verdict
from agaa_tui.wording import blind_spot

ONLY_A_DOT = "This conversation waits in the background. Open it to see what it asks."
_AS_GOOD_AS_AUTO = {Rule("allow", kind=kind) for kind in ROUTINE_KINDS}.difference(RETRY_RULES)


def is_all_clear(windows: Sequence[Target], *, has_requests: bool, doubts: Sequence[str]) -> bool:
    """The only source of "All clear". Without a window we cannot see what Antigravity asks by itself."""
    # The chat of a window without a panel may be closed, or may have changed beyond recognition.
    sees_all = bool(windows) and all(each.surface and not blind_spot(each) for each in windows)
    suspects = any(each.waiting or each.activity == "waiting" for each in windows)
    return sees_all and not (has_requests or suspects or doubts)


class Overview:
    """Takes snapshots. It only reads the other parts."""

    def __init__(
        self,
        queue: Queue,
        endpoints: Endpoints,
        rulebook: Rulebook,
        gate: Gate,
        notices: Notices,
        options: Options,
    ) -> None:
        self._queue, self._endpoints, self._rulebook = queue, endpoints, rulebook
        self._gate, self._notices, self._options = gate, notices, options

    def snapshot(self, config: Config, kept_rules: tuple[Rule, ...]) -> Snapshot:
        lanes = self._queue.lanes.values()
        dots = (pending for lane in lanes for pending in self._dots(lane))
        pending = sorted((*map(self._queue.view, self._queue.listed()), *dots), key=lambda each: each.since)
        targets = {lane: lane.panel.with_background() for lane in lanes}
        windows = [target for lane, target in targets.items() if lane.windows]
        return Snapshot(
            status=self._status(pending, windows),
            pending=tuple(pending),
            targets=tuple(targets.values()),
            endpoints=self._endpoints.all(),
            mode=self._rulebook.mode(),
            rules=self._rulebook.listed(),
            kept_rules=kept_rules,
            config=config,
            context=self._rulebook.context,
            options=self._options,
        )

    def _dots(self, lane: Lane) -> Iterator[Pending]:
        target, dots = lane.panel.target, lane.panel.only_dots()
        lane.dots_since = {each.id: lane.dots_since.get(each.id) or time.time() for each in dots}
        for each in dots:
            since = lane.dots_since[each.id]
            request = Request(
                id=f"{target.id}/{each.id}",
                target=target.id,
                window=target.window,
                conversation=each.id,
                kind="unknown",
                label="",
                subject=each.title,
            )
            yield Pending(
                request,
                Verdict("ask", each.note or ONLY_A_DOT),
                "waiting",
                since,
                id=short_id(request.id, since),
                place="background",
                title=each.title,
                read_only=self._gate.follows(target),
            )

    def _status(self, pending: Sequence[Pending], windows: Sequence[Target]) -> Status:
        gate, connected, ends = self._gate, self._endpoints.connected(), self._rulebook.mode().ends
        verdicts = [each.verdict.action for each in pending]
        failures = self._notices.failures()
        doubts = (*failures, *(loss.message for loss in self._endpoints.lost.values()))
        has_requests = any(ticket.state is not State.CLOSED for ticket in self._queue.entries)
        is_trying = self._endpoints.is_trying
        return Status(
            connection="connected" if connected else "connecting" if is_trying else "disconnected",
            mode=self._mode_name(),
            paused=gate.paused,
            dry_run=gate.dry_run,
            read_only=bool(gate.following),
            background=self._options.background,
            auto_retry=self._rulebook.auto_retry,
            ports=tuple(each.port for each in connected.values() if each.port),
            panels=sum(bool(each.surface) for each in windows),
            waiting=len(pending) + sum(each.unlisted for each in windows),
            muted=verdicts.count("muted"),
            held=verdicts.count("hold"),
            all_clear=is_all_clear(windows, has_requests=has_requests, doubts=doubts),
            stopped=gate.stopped,
            warnings=(*doubts, *filter(None, map(blind_spot, windows)), *self._notices.warnings()),
            hook="hook" in connected,
            outside_sandbox=self._rulebook.context.outside_sandbox,
            mode_minutes_left=math.ceil((ends - time.time()) / 60) if ends else None,
            failures=failures,
        )

    def _mode_name(self) -> Literal["manual", "rules", "safe", "auto"]:
        allowing = {rule for rule in self._rulebook.rules if rule.action == "allow"}
        mode = "auto" if allowing >= _AS_GOOD_AS_AUTO else self._rulebook.context.mode
        return "rules" if mode == "manual" and allowing else mode
