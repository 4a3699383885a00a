"""Judges one call while no instance answers: the guard and the saved hold rules, and nothing else.

Installed hooks call `main` by this name and with these arguments, so both must stay compatible.
"""

import contextlib
import json
import sys
import threading
import time
from pathlib import Path

from msgspec.structs import replace

from agaa_tui.config.load import ConfigError
from agaa_tui.config.schema import Config
from agaa_tui.config.validate import policy_context, read_config
from agaa_tui.hook import client, meanwhile
from agaa_tui.hook.messages import read_message
from agaa_tui.masking import mask_secrets
from agaa_tui.model import Decision, Refused, Request, Verdict
from agaa_tui.store.history import History, HistoryError
from agaa_tui.store.kept_rules import read_kept_rules
from agaa_tui.store.paths import Paths
from agaa_tui.text import shorten
from agaa_tui.workspace.facts import examine
from agaa_tui.workspace.restore.points import RestorePoints

LONGEST_REASON = 1_000
POINT_SECONDS = 12.0  # For which a call waits for its restore point, well within the client's JUDGE_SECONDS.
_REASONS = {
    "allowed": "agaa-tui was not running, and the guard had no objection, so this was left to Antigravity",
    "asked": "agaa-tui was not running, so Antigravity was told to ask you first",
    "required": "agaa-tui was not running, and the hook is installed with --required, so this was denied",
    "lost": "agaa-tui ended or fell silent while this waited, so it was denied",
}
_DENYING_RULES = {"required": "hook install --required", "lost": "deny a call that nobody answers"}


def main(config: str, state: str, log: str, runtime: str, denied: str = "") -> None:
    """Reads the call from the input, and prints the hook's answer. `denied`: why the client denies it."""
    paths = Paths(Path(config), Path(state), Path(log), Path(runtime))
    sys.stdout.buffer.write(answer(sys.stdin.buffer.read(), paths, denied))


def answer(call: bytes, paths: Paths, denied: str) -> bytes:
    message = read_message(call)
    if message is None or (request := message.request) is None:
        return client.NO_OPINION
    config, verdict = _judge(request, paths)
    got: meanwhile.Got = "denied" if denied else "asked" if verdict.action == "hold" else "allowed"
    if verdict.action == "hold" or verdict.may_change_files or request.housekeeping or denied == "lost":
        row = _row(request.for_the_record(), verdict, denied or got)
        meanwhile.note(paths, got, row.subject)
        _record(row, request, verdict, paths, config)
    if got == "allowed":
        return client.NO_OPINION
    reason = f"agaa-tui holds this call: {shorten(mask_secrets(verdict.reason), LONGEST_REASON)}"
    return json.dumps({"decision": "force_ask", "reason": reason}).encode()


def _judge(request: Request, paths: Paths) -> tuple[Config, Verdict]:
    try:
        config, unreadable = read_config(paths), ""
    except ConfigError as error:
        config, unreadable = Config(), f"your hold rules cannot be read ({error})"
    holds = tuple(rule for rule in (*config.rules, *read_kept_rules(paths)) if rule.action == "hold")
    verdict = examine(request, holds, replace(policy_context(config, paths), mode="manual"))
    if unreadable and verdict.action != "hold" and not (request.only_looks or request.housekeeping):
        verdict = Verdict("hold", unreadable)
    return config, verdict


def _row(request: Request, verdict: Verdict, why: str) -> Decision:
    row = Decision(
        time=time.time(),
        window=request.window,
        workspace=request.workspace,
        kind=request.kind,
        label=request.label,
        subject=request.subject,
        by="ide",
        outcome="external",
        verdict=verdict.action,
        reason=f"{_REASONS[why]}: {verdict.reason}." if verdict.action == "hold" else f"{_REASONS[why]}.",
        source="hook",
    )
    if rule := _DENYING_RULES.get(why):
        return replace(row, by="rule", rule=rule, choice="Reject", role="reject", outcome="confirmed")
    return row


def _record(row: Decision, request: Request, verdict: Verdict, paths: Paths, config: Config) -> None:
    """Writes the row and takes the restore point. A fault changes no answer, since nobody could be asked."""
    with contextlib.closing(History(paths.history, config.limits.history_rows, open_now=False)) as history:
        with contextlib.suppress(HistoryError):
            row = history.record(row)
        if row.role != "reject" and not _take_point(request, verdict, row.id, paths, config):
            with contextlib.suppress(HistoryError):
                history.complete(row.id, row.outcome, f"{row.reason} No restore point could be taken.")


def _take_point(request: Request, verdict: Verdict, row: int, paths: Paths, config: Config) -> bool:
    taken = threading.Event()

    def take() -> None:
        with contextlib.suppress(Refused), RestorePoints(paths, config.restore) as points:
            points.before(request, verdict, row)
            taken.set()

    # A point that is not done in time ends with this process, which the store is made to bear.
    thread = threading.Thread(target=take, daemon=True)
    thread.start()
    thread.join(POINT_SECONDS)
    return taken.is_set()
