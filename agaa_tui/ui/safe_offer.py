"""Offers safe mode on a request that it would have run."""

from agaa_tui.api import Pending, Snapshot
from agaa_tui.ui.keys import Keymap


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


class SafeOffer:
    """Words the offer. Plain reads get it once; a read outside the sandbox always says what the key adds."""

    def __init__(self) -> None:
        self._first: str | None = None

    def line(self, item: Pending, state: Snapshot, keymap: Keymap) -> str:
        if not would_help(item, state):
            return ""
        key = keymap["safe_mode"]
        if adds_reads_outside(item, state):
            if state.mode.name == "safe":
                return f"{key} lets reads run outside the sandbox too."
            return f"{key} turns on safe mode, in which reads run, also outside the sandbox."
        self._first = self._first or item.id
        return (
            f"{key} turns on safe mode, in which reads like this run by themselves."
            if item.id == self._first
            else ""
        )
