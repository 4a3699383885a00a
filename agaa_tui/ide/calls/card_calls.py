"""Which calls of a transcript a card stands for, and what they add to its request."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from agaa_tui.ide.calls.locations import full_path
from agaa_tui.model import Request

SEVERAL_CALLS = "the agent has asked for several different calls that this card could stand for"


def calls_of(card: Request, calls: Iterable[Request]) -> tuple[Request, ...]:
    """The calls of which the card shows all or a leading part."""
    return tuple(call for call in calls if not call.is_python and _matches(card, call))


def _is_command(request: Request) -> bool:
    return request.kind == "command" or request.outside_sandbox


def _matches(card: Request, call: Request) -> bool:
    if _is_command(call) and card.maybe_command:
        # The subject may as well be a resource's name, so it must be whole words of the command.
        words = card.subject.split()
        return bool(words) and re.split(r"[\s;&|]+", call.subject)[: len(words)] == words
    if _is_command(call):
        return _is_command(card) and _leads(card.subject, call.subject)
    if card.kind == "edit" or (card.kind == "path" and card.access == "write"):
        return call.kind == "edit" and any(
            _names_file(line, call.subject) for line in card.subject.split("\n")
        )
    if card.kind == call.kind == "mcp":
        # Where a server's name ends is not always known, and a card may show the tool alone.
        shown, whole = (each.subject.replace("/", "_").replace("-", "_") for each in (card, call))
        return f"_{whole}".endswith(f"_{shown}")
    if card.kind == call.kind == "url":
        return _leads(card.subject, call.subject) or _leads(card.subject, call.subject.partition("://")[2])
    return card.kind == call.kind and _leads(_slashed(card.subject), _slashed(call.subject))


def _leads(shown: str, whole: str) -> bool:
    """A card may fold blanks and line breaks, and marks with an ellipsis where it cuts."""
    start = _folded(shown.removesuffix("…"))
    return bool(start) and _folded(whole).startswith(start)


def _folded(text: str) -> str:
    return " ".join(text.split())


def _slashed(path: str) -> str:
    return full_path(path.strip()).replace("\\", "/").rstrip("/")


def _names_file(shown: str, path: str) -> bool:
    end = _slashed(shown).lstrip("…~").casefold().removeprefix("/")
    return bool(end) and f"/{_slashed(path).casefold()}".endswith(f"/{end}")


def with_calls(card: Request, calls: Sequence[Request]) -> Request:
    """The card with the detail of its calls. No doubt about the card is lifted."""
    if not calls:
        return card
    call = max(calls, key=lambda each: len(each.subject))
    card = replace(card, summary=call.summary or card.summary)
    if _is_command(call):
        return _with_command(card, call, calls)
    if call.kind == "edit":
        diff = "\n".join(filter(None, (each.diff for each in calls))) or card.diff
        return replace(card, diff=diff, overwrites=any(each.overwrites for each in calls))
    # The guard must read the arguments of every call that the card could stand for.
    arguments = list(dict.fromkeys(filter(None, (each.arguments for each in calls))))
    return replace(
        card,
        arguments=f"[{', '.join(arguments)}]" if len(arguments) > 1 else "".join(arguments) or card.arguments,
        may_grow=card.may_grow and card.subject != call.subject,
    )


def _with_command(card: Request, longest: Request, calls: Sequence[Request]) -> Request:
    outside = any(each.outside_sandbox for each in (card, *calls))
    whole = _folded(longest.subject)
    agree = all(whole.startswith(_folded(each.subject)) and each.folder == longest.folder for each in calls)
    # The guard still reads the shorter texts: `rm -rf /` is a leading part of `rm -rf /tmp/build`.
    shorter = [each.subject for each in (card, *calls) if each.subject != longest.subject]
    return replace(
        card,
        kind="permission" if outside else "command",
        outside_sandbox=outside,
        maybe_command=False,
        label="Run" if card.maybe_command else card.label,
        subject=longest.subject,
        folder=_folder(card.folder, longest.folder),
        causes=tuple(dict.fromkeys((*card.causes, *shorter))),
        doubt=card.doubt or ("" if agree else SEVERAL_CALLS),
        may_grow=False,
    )


def _folder(shown: str, called: str) -> str:
    """The call's folder, unless the card plainly names another."""
    is_plain = shown.startswith(("/", "~", "..")) or shown[1:2] == ":"
    is_elided = "…" in shown or "..." in shown
    return shown if not called or (is_plain and not is_elided and not _names_file(shown, called)) else called
