"""What the user has approved already, and is not asked again: a call's own card, and exceptions. No I/O."""

import contextlib
import json
import posixpath
import re
from collections import deque

from msgspec.structs import replace

from agaa_tui.api import Event, HoldException
from agaa_tui.engine.events import Events
from agaa_tui.engine.panel import likeness
from agaa_tui.engine.queue import Entry, asked_by, may_except, short_id
from agaa_tui.model import Refused, Request, Verdict
from agaa_tui.wording import brief

CARD_FOLLOWS_WITHIN = 15.0  # Seconds.
# Where `~` can be on a remote machine: /home/me, /root, /Users/me or c:/users/me.
_ANY_HOME = r"(?:/home/[^/]+|/root|/Users/[^/]+|[a-z]:/users/[^/]+)"


class ApprovedCalls:
    """Each approval serves one card, and only one that asks for exactly what the call did, or for less."""

    def __init__(self) -> None:
        self._calls: deque[tuple[Request, Verdict, float]] = deque(maxlen=100)

    def remember(self, call: Request, verdict: Verdict, now: float) -> None:
        self._calls.append((call, verdict, now))

    def claim(self, entry: Entry, home: str, now: float) -> None:
        """Hears of every request that arrives, and marks it if it is the card of an approved call."""
        card = entry.ticket.request
        while self._calls and self._calls[0][2] < now - CARD_FOLLOWS_WITHIN:
            self._calls.popleft()
        for each in self._calls:
            call, verdict, _ = each
            if card.may_hand_back and likeness(card) == likeness(call):
                self._calls.remove(each)  # The agent calls again, so the next card is for the new call.
                return
            if _asks_no_more(card, call) and _is_in_folder_of(card, call, home):
                self._calls.remove(each)
                entry.approved_as = (asked_by(card), verdict)
                return


def _asks_no_more(card: Request, call: Request) -> bool:
    if card.may_hand_back or card.doubt or card.outside_sandbox > call.outside_sandbox:
        return False
    if card.conversation:
        is_same_agent = card.conversation == call.conversation
    else:
        is_same_agent = bool(card.workspace) and _path(card, "") == _path(call, "")
    if card.kind in ("path", "edit") and call.kind in ("path", "edit"):
        is_same = _path(card, card.subject) == _path(call, call.subject)
    else:
        is_same = _kind(card) == _kind(call) != "" and card.subject == call.subject
        is_same = is_same and (_kind(card) == "command" or _arguments(card) == _arguments(call))
    return is_same_agent and is_same and (call.access != "read" or card.access == "read")


def _arguments(request: Request) -> str:
    """The same however the JSON is laid out."""
    with contextlib.suppress(ValueError, RecursionError):
        return json.dumps(json.loads(request.arguments or "{}"), sort_keys=True)
    return request.arguments


def _is_in_folder_of(card: Request, call: Request, home: str) -> bool:
    """A card may show only the end of the folder, after `…`, and the home as `~`."""
    folder, shown = _path(call, call.folder), card.folder.replace("\\", "/")
    if not shown:
        return True
    if re.match(r"[a-z]:", folder):
        shown = shown.casefold()
    if shown.partition("/")[0] == "~":
        return bool(
            re.fullmatch(
                f"(?:{_ANY_HOME}|{re.escape(_path(call, home))}){re.escape(shown[1:].rstrip('/'))}", folder
            )
        )
    if cut := re.fullmatch(r"(?:…|\.\.\.)/?(.*[^/])/?", shown):
        return folder.endswith(f"/{cut[1]}")
    return folder == _path(card, shown)


def _kind(request: Request) -> str:
    if request.outside_sandbox:
        return "command"
    return request.kind if request.kind in ("command", "url", "mcp") else ""


def _path(request: Request, path: str) -> str:
    folder, path = (text.replace("\\", "/") for text in (request.workspace, path))
    whole = posixpath.normpath(path if path[1:2] == ":" else posixpath.join(folder, path))
    return whole.casefold() if whole[1:2] == ":" else whole


class Exceptions:
    """The held requests that the user has allowed until we quit. They are never written anywhere."""

    def __init__(self, events: Events) -> None:
        self._events = events
        self._made: dict[tuple[object, ...], tuple[HoldException, Verdict]] = {}

    def listed(self) -> tuple[HoldException, ...]:
        return tuple(exception for exception, _ in self._made.values())

    def make(self, request: Request, verdict: Verdict) -> None:
        key = _in_its_project(request)
        self._made[key] = (HoldException(short_id(key), request, verdict.reason), verdict)

    def end(self, exception_id: str) -> None:
        if not (keys := [key for key, (each, _) in self._made.items() if each.id == exception_id]):
            raise Refused("That exception has ended already.")
        del self._made[keys[0]]

    def applied(self, request: Request, verdict: Verdict) -> Verdict:
        """The verdict, or `auto` if an exception covers it. One ends here if it no longer fits."""
        if not self._made or verdict.needs_facts or (key := _in_its_project(request)) not in self._made:
            return verdict
        made_for = self._made[key][1]
        if (verdict.findings, verdict.scripts_read) != (made_for.findings, made_for.scripts_read):
            del self._made[key]
            what = "a script" if verdict.scripts_read != made_for.scripts_read else "the reason to hold it"
            message = f"The exception for {brief(request)} has ended, because {what} has changed."
            self._events.emit(Event("notice", message))
        elif may_except(request, verdict):
            reason = f"your exception allows it, although {verdict.reason}"
            return replace(verdict, action="auto", reason=reason, choice=request.choice("once"))
        return verdict

    def count_hit(self, request: Request, verdict: Verdict) -> None:
        if verdict.is_excepted and (made := self._made.get(key := _in_its_project(request))):
            self._made[key] = (replace(made[0], hits=made[0].hits + 1), made[1])


def _in_its_project(request: Request) -> tuple[object, ...]:
    return (request.workspace or request.window, request.remote, *asked_by(request))
