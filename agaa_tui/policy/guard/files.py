"""What the guard thinks of deleting, writing or reading one path, whichever program does it."""

import re
from collections.abc import Iterable, Iterator

from agaa_tui.model import Finding
from agaa_tui.policy.guard import names
from agaa_tui.policy.guard.call import Call, Findings, shorten, with_text
from agaa_tui.policy.guard.places import Place
from agaa_tui.policy.parts import Word

_BRACES = re.compile(r"(?<!\$)\{([^{},]*,[^{}]*)\}")
_MOST_ALTERNATIVES = 64
UNKNOWN_FILES = Word("$(the files it is given)", computed=True)


def alternatives(words: Iterable[Word]) -> Iterator[Word]:
    """Opens `{a,b}`, which could hide `..` or a second target."""
    for word in words:
        waiting = [word.text]
        for _ in range(_MOST_ALTERNATIVES):
            if not waiting:
                break
            text = waiting.pop()
            if found := _BRACES.search(text):
                waiting += [
                    text[: found.start()] + item + text[found.end() :] for item in found[1].split(",")
                ]
            else:
                yield with_text(word, text)
        if waiting:
            yield UNKNOWN_FILES


def _named(word: Word) -> str:
    return "files" if word is UNKNOWN_FILES else shorten(word.text) or "an empty path"


def _where(call: Call, word: Word, place: Place) -> str:
    if call.part.elsewhere:
        return f"{_named(word)} on another machine or in a container"
    if place.zone == "unknown":
        return f"{_named(word)}, whose place is only known when it runs"
    if names.is_whole_home_or_drive(place.path):
        return f"{_named(word)}, a whole home folder or drive"
    moved = f" (from {shorten(call.part.folder)})" if call.part.folder not in (".", None) else ""
    return f"{_named(word)}{moved}, which is outside the workspace"


def protected(verb: str, shown: str, place: Place) -> Findings:
    """What may not change even where the workspace happens to contain it."""
    if place.ours:
        yield Finding("own-config", f"{verb} {shown}, which belongs to agaa-tui itself")
    if names.is_in_git_folder(place.below or place.path):
        yield Finding("git-folder", f"{verb} {shown}, where git keeps history, settings and hooks")
    if place.zone == "outside" or place.path.startswith("~/."):
        if names.is_start_up_file(place.path) and not names.is_start_up_file(place.below.partition("/")[2]):
            yield Finding(
                "sensitive-path", f"{verb} {shown}, which is loaded whenever a shell or login starts"
            )
        if names.is_credential_store(place.path):
            yield Finding("secrets", f"{verb} {shown}, which holds keys or logins")


def deleting(call: Call, targets: Iterable[Word], recursive: bool) -> Findings:
    for word in alternatives(targets):
        place = call.locate(word)
        yield from protected("deletes", _named(word), place)
        if place.zone in ("outside", "unknown", "null"):
            yield Finding("delete-outside", f"deletes {_where(call, word, place)}")
        many = word.wildcard or "*" in word.text or "?" in word.text
        if (recursive or many or place.vague) and not _is_expendable(place, recursive):
            yield Finding("delete-tree", _tree_reason(word, place, many))


def _is_expendable(place: Place, recursive: bool) -> bool:
    if place.zone == "temp":
        # All of the temporary folder is not the agent's, and an empty variable would mean just that.
        first = place.below.partition("/")[0]
        return bool(re.match(r"\.?[\w-]", first)) or names.is_rebuildable(place.below)
    return place.zone == "workspace" and not (place.vague and recursive) and names.is_rebuildable(place.below)


def _tree_reason(word: Word, place: Place, many: bool) -> str:
    if place.zone == "workspace" and not place.below:
        return "deletes the whole workspace"
    if place.vague:
        return f"deletes {_named(word)}, which is only known when it runs"
    what = f"everything that matches {_named(word)}" if many else f"{_named(word)} and all that is in it"
    return f"deletes {what}, which is not known to be rebuildable"


def moving_away(call: Call, sources: Iterable[Word]) -> Findings:
    for word in alternatives(sources):
        place = call.locate(word)
        yield from protected("moves", _named(word), place)
        if place.zone in ("outside", "unknown"):
            yield Finding("delete-outside", f"moves {_where(call, word, place)}")


def writing(call: Call, targets: Iterable[Word], verb: str = "writes to") -> Findings:
    for word in alternatives(targets):
        if word.text == "-" or word.text.startswith(">("):
            continue
        place = call.locate(word)
        if names.is_disk(place.path):
            yield Finding("disk", f"{verb} {_named(word)}, which is a whole disk or partition")
        yield from protected(verb, _named(word), place)
        if place.zone in ("outside", "unknown"):
            yield Finding("write-outside", f"{verb} {_where(call, word, place)}")


def reading(call: Call, sources: Iterable[Word], verb: str = "reads") -> Findings:
    for word in alternatives(sources):
        if names.is_secret(call.locate(word).path):
            yield Finding("secrets", f"{verb} {_named(word)}, which may hold keys or passwords")
