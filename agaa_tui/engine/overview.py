"""What the engine's state comes to: the list of what waits, and the status."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from agaa_tui.api import Options, Pending, Snapshot, Status
from agaa_tui.control.messages import Reply
from agaa_tui.engine.approvals import Exceptions
from agaa_tui.engine.endpoints import HOOK, Endpoints
from agaa_tui.engine.events import Notices
from agaa_tui.engine.gate import Gate
from agaa_tui.engine.queue import Lane, Queue, short_id
from agaa_tui.engine.restoring import Restoring
from agaa_tui.engine.rulebook import RETRY_RULES, Rulebook, RuleKeeper
from agaa_tui.engine.ticket import State
from agaa_tui.model import ROUTINE_KINDS, HookState, Request, Rule, Target, Verdict
from agaa_tui.wording import blind_spot, outlook

ONLY_A_DOT = "This conversation waits in the background. Open it to see what it asks."
_OF_THE_LEADER = ("mode", "mode_minutes_left", "auto_retry", "outside_sandbox", "outlook")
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
        rule_keeper: RuleKeeper,
        exceptions: Exceptions,
        restoring: Restoring,
        gate: Gate,
        notices: Notices,
        options: Options,
    ) -> None:
        self.leaders: tuple[
            Reply, ...
        ] = ()  # The last word of the instances that answer where we only watch.
        self._queue, self._endpoints, self._rulebook, self._keeper = queue, endpoints, rulebook, rule_keeper
        self._exceptions, self._gate, self._notices, self._options = exceptions, gate, notices, options
        self._restoring = restoring

    def snapshot(self, *, own_mode: bool = False) -> Snapshot:
        """Where another instance answers, its requests and its mode are the ones that count."""
        lanes = self._queue.lanes.values()
        targets = {lane.panel.target.id: lane.panel.with_background() for lane in lanes}
        windows = [targets[lane.panel.target.id] for lane in lanes if lane.windows]
        pending = [
            *map(self._queue.view, self._queue.listed()),
            *(dot for lane in lanes for dot in self._dots(lane)),
        ]
        covers = self._restoring.covers()
        for leader in self.leaders:
            theirs = {
                each.id: each for each in leader.targets if self._gate.follows(targets.get(each.id, each))
            }
            targets, covers = theirs | targets, leader.covers | covers
            pending = [each for each in pending if each.request.target not in theirs]
            mirrored = (
                each for each in leader.pending if each.request.target in theirs and not each.read_only
            )
            pending += (replace(each, read_only=True, may_except=False) for each in mirrored)
        status, mode = self._status(pending, windows), self._rulebook.mode()
        if self.leaders and not own_mode and self._endpoints.connected().keys() <= self._gate.following:
            shown = {name: getattr(self.leaders[0].status, name) for name in _OF_THE_LEADER}
            status, mode = replace(status, **shown), self.leaders[0].mode
        return Snapshot(
            status=status,
            pending=tuple(sorted(pending, key=lambda each: each.since)),
            targets=tuple(targets.values()),
            covers=covers,
            endpoints=self._endpoints.all(),
            mode=mode,
            rules=self._rulebook.listed(),
            kept_rules=self._keeper.kept_rules(),
            exceptions=self._exceptions.listed(),
            config=self._rulebook.config,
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
        has_requests = bool(pending) or any(
            ticket.state is not State.CLOSED for ticket in self._queue.entries
        )
        has_requests |= any(lane.asks_elsewhere for lane in self._queue.lanes.values())
        has_requests |= HOOK in gate.following and not self.leaders
        is_trying = self._endpoints.is_trying
        status = Status(
            connection="connected"
            if connected or gate.following
            else "connecting"
            if is_trying
            else "disconnected",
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
            hook=self._endpoints.takes_calls,
            outside_sandbox=self._rulebook.context.outside_sandbox,
            mode_minutes_left=math.ceil((ends - time.time()) / 60) if ends else None,
            failures=failures,
            lost_work=self._notices.lost_work,
        )
        hook, context = self._endpoints.hook or HookState(), self._rulebook.context
        # Rules that allow every kind are called auto mode, but they hand back and send what it would not.
        truly = replace(status, mode="rules") if (status.mode, context.mode) == ("auto", "manual") else status
        ask_all, reads_outside = self._options.ask_all, context.reads_outside_sandbox
        return replace(status, outlook=outlook(truly, hook, ask_all=ask_all, reads_outside=reads_outside))

    def _mode_name(self) -> Literal["manual", "rules", "safe", "auto"]:
        allowing = {rule for rule in self._rulebook.rules if rule.action == "allow"}
        mode = "auto" if allowing >= _AS_GOOD_AS_AUTO else self._rulebook.context.mode
        return "rules" if mode == "manual" and allowing else mode
