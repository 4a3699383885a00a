"""Calls that the user has just approved through the hook, so that their cards do not ask again. No I/O."""

import posixpath
from collections import deque

from agaa_tui.engine.panel import likeness
from agaa_tui.model import Request, Verdict

CARD_FOLLOWS_WITHIN = 15.0  # Seconds.


class ApprovedCalls:
    """Each approval serves one card, and only one that asks for nothing more than the call did."""

    def __init__(self) -> None:
        self._calls: deque[tuple[Request, Verdict, float]] = deque(maxlen=100)

    def remember(self, call: Request, verdict: Verdict, now: float) -> None:
        self._calls.append((call, verdict, now))

    def claim(self, card: Request, verdict: Verdict, now: float) -> bool:
        """Hears of every request that arrives. True if it is the card of an approved call."""
        for each in self._calls:
            call, approved, at = each
            if card.source == "hook" and likeness(card) == likeness(call):
                self._calls.remove(each)  # The agent calls again, so the next card is for the new call.
                return False
            is_recent = now - at <= CARD_FOLLOWS_WITHIN
            if is_recent and _asks_no_more(card, call) and _objections(verdict) <= _objections(approved):
                self._calls.remove(each)
                return True
        return False


def _objections(verdict: Verdict) -> set[object]:
    return {*(each.check for each in verdict.findings), *verdict.rules} if verdict.action == "hold" else set()


def _asks_no_more(card: Request, call: Request) -> bool:
    if card.source != "page" or card.doubt or card.outside_sandbox > call.outside_sandbox:
        return False
    if card.conversation:
        is_same_agent = card.conversation == call.conversation
    else:
        is_same_agent = bool(card.workspace) and _path(card, "") == _path(call, "")
    if card.kind in ("path", "edit") and call.kind in ("path", "edit"):
        is_same = _path(card, card.subject) == _path(call, call.subject)
    else:
        is_same = (
            _kind(card) == _kind(call) != "" and card.subject == call.subject and _is_in_folder_of(card, call)
        )
    return is_same_agent and is_same and (_writes(call) or not _writes(card))


def _is_in_folder_of(card: Request, call: Request) -> bool:
    """A card may show only the end of the folder, after `…` or `~`."""
    shown = card.folder.replace("\\", "/").lstrip("….~").strip("/")
    return not shown or f"/{_path(call, call.folder)}".casefold().endswith(f"/{shown}".casefold())


def _kind(request: Request) -> str:
    if request.outside_sandbox:
        return "command"
    return request.kind if request.kind in ("command", "url", "mcp") else ""


def _writes(request: Request) -> bool:
    return request.access != "read"


def _path(request: Request, path: str) -> str:
    folder, path = (text.replace("\\", "/") for text in (request.workspace, path))
    return posixpath.normpath(path if path[1:2] == ":" else posixpath.join(folder, path))
