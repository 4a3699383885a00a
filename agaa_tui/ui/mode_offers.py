"""Recommends auto mode to a new user, and offers safe mode on a request that it would have run."""

from textual.content import Content

from agaa_tui.api import Pending, Snapshot
from agaa_tui.model import ROUTINE_KINDS
from agaa_tui.ui.drawing import EMPTY, GOOD, KEY, plain
from agaa_tui.ui.keys import Keymap


def _offer(keys: str, text: str) -> Content:
    return plain(keys, KEY) + plain(f" {text}", GOOD)


def auto_offer(keymap: Keymap) -> Content:
    return _offer(f"{keymap['mode']} 3", "for auto mode (recommended): what can be undone runs.")


def would_help(item: Pending, state: Snapshot) -> bool:
    """Whether taking the offer would answer this request."""
    if item.verdict.action != "ask" or not item.verdict.is_safe or item.read_only:
        return False
    if state.mode.name == "manual":
        return True
    return state.mode.name == "safe" and adds_reads_outside(item, state)


def adds_reads_outside(item: Pending, state: Snapshot) -> bool:
    context = state.context
    is_allowed = context.outside_sandbox or (context.reads_outside_sandbox and context.mode != "manual")
    return item.request.outside_sandbox and not is_allowed


class ModeOffers:
    """Makes each offer on one request only. A read outside the sandbox always says what the key adds."""

    def __init__(self) -> None:
        self._made_on: dict[str, str] = {}  # For each mode, the id of that request.

    def auto(self, item: Pending, state: Snapshot, keymap: Keymap) -> Content | None:
        is_routine = (
            item.verdict.action == "ask" and item.request.kind in ROUTINE_KINDS and not item.read_only
        )
        is_offered = is_routine and state.mode.name == "manual" and self._is_first("auto", item)
        return auto_offer(keymap) if is_offered else None

    def safe(self, item: Pending, state: Snapshot, keymap: Keymap) -> Content:
        text = self._safe_mode(item, state)
        return _offer(keymap["safe_mode"], text) if text else EMPTY

    def _is_first(self, mode: str, item: Pending) -> bool:
        return self._made_on.setdefault(mode, item.id) == item.id

    def _safe_mode(self, item: Pending, state: Snapshot) -> str:
        if not would_help(item, state):
            return ""
        if not adds_reads_outside(item, state):
            return "turns on safe mode, in which reads like this run." * self._is_first("safe", item)
        if state.mode.name == "safe":
            return "lets reads run outside the sandbox too."
        return "turns on safe mode, in which reads run, also outside the sandbox."
