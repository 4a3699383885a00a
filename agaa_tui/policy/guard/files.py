"""What the guard thinks of deleting, writing or reading one path, whichever program does it."""

import re
from collections.abc import Iterable

from agaa_tui.model import Finding
from agaa_tui.policy.guard import names
from agaa_tui.policy.guard.call import Call, Findings, shorten
from agaa_tui.policy.parts import Word
from agaa_tui.policy.paths import Place
from agaa_tui.policy.secrets import is_credential_store, is_env_file, is_secret

UNKNOWN_FILES = Word("$(the files it is given)", computed=True)


def meanings(call: Call, words: Iterable[Word]) -> list[Word]:
    return [meaning for word in words for meaning in call.places.variables.meanings(word)]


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
    elif names.is_agent_setting(place.path):
        yield Finding("own-config", f"{verb} {shown}, {names.AGENT_SETTING}")
    if names.is_in_git_folder(place.below or place.path):
        yield Finding("git-folder", f"{verb} {shown}, where git keeps history, settings and hooks")
    # A project may keep a `.bashrc` of its own, unless the project is the home folder.
    if place.zone == "outside" or names.is_home_setting(place.path):
        if names.is_start_up_file(place.path):
            yield Finding("sensitive-path", f"{verb} {shown}, which is loaded when a shell or login starts")
        if is_credential_store(place.path):
            yield Finding("secrets", f"{verb} {shown}, which holds keys or logins")


def deleting(call: Call, targets: Iterable[Word], recursive: bool) -> Findings:
    for word in (each for target in targets for each in _believed(call, target, recursive)):
        place = call.locate(word)
        yield from protected("deletes", _named(word), place)
        if is_env_file(place.path) and place.zone != "temp":
            yield Finding(
                "secrets", f"deletes {_named(word)}, whose keys and passwords git cannot bring back"
            )
        if place.zone in ("outside", "unknown", "null"):
            yield Finding("delete-outside", f"deletes {_where(call, word, place)}")
            if "delete-outside" not in call.places.disabled:
                continue  # To say that it is a whole tree too would add nothing.
        many = word.wildcard or "*" in word.text or "?" in word.text
        if (recursive or many or place.vague) and not _is_expendable(place, recursive):
            yield Finding("delete-tree", _tree_reason(word, place, many))


def _believed(call: Call, word: Word, recursive: bool) -> list[Word]:
    """A variable may turn out empty, and then `rm -r "$dir/"*` starts at the root."""
    values = meanings(call, [word])
    alone = re.fullmatch(r"\$\w+|\$\{\w+\}|%\w+%", word.text)
    is_path = all(_is_one_path(call, each) for each in values)
    in_temp = all(call.locate(each).zone == "temp" for each in values)
    if is_path and (alone or in_temp or not (recursive or word.wildcard)):
        return values
    return list(dict.fromkeys([word, *values]))


def _is_one_path(call: Call, value: Word) -> bool:
    if call.part.shell == "bash":  # Without quotes, a space splits it.
        return " " not in re.sub(r"\$\([^()]*\)|`[^`]*`", "", value.text)
    return not value.expression and not value.text.lower().startswith("$null")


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
    return f"deletes {what}, which is not build output that can be made again"


def moving_away(call: Call, sources: Iterable[Word]) -> Findings:
    for word in meanings(call, sources):
        place = call.locate(word)
        yield from protected("moves", _named(word), place)
        if place.zone in ("outside", "unknown"):
            yield Finding("delete-outside", f"moves {_where(call, word, place)}")


def writing(call: Call, targets: Iterable[Word], verb: str = "writes to") -> Findings:
    for word in meanings(call, targets):
        if word.text == "-" or word.text.startswith(">("):
            continue
        place = call.locate(word)
        if names.is_disk(place.path):
            yield Finding("disk", f"{verb} {_named(word)}, which is a whole disk or partition")
        yield from protected(verb, _named(word), place)
        if place.zone in ("outside", "unknown"):
            yield Finding("write-outside", f"{verb} {_where(call, word, place)}")


def replacing(call: Call, targets: Iterable[Word]) -> Findings:
    """For writes that discard what the file held."""
    for word in meanings(call, targets):
        if ".env" not in word.text.lower():
            continue
        place = call.locate(word)
        if is_env_file(place.path) and place.zone != "temp" and place.path not in call.places.looked_for:
            yield Finding(
                "secrets", f"replaces {_named(word)}, whose keys and passwords git cannot bring back"
            )


def note_what_exists(call: Call) -> None:
    """After `test -f .env ||` the agent knows what it writes over, and after `mkdir a` that a is a folder."""
    if call.program in ("test", "[", "test-path", "mkdir", "md", "new-item"):
        call.places.looked_for.update(call.locate(word).path for word in call.words if len(word.text) < 300)


def reading(call: Call, sources: Iterable[Word], verb: str = "reads") -> Findings:
    for word in meanings(call, sources):
        place = call.locate(word)
        if place.ours and names.may_hold_our_token(place.path):
            yield Finding("own-config", f"{verb} {_named(word)}, where agaa-tui keeps its tokens")
        if is_secret(place.path):
            yield Finding("secrets", f"{verb} {_named(word)}, which may hold keys or passwords")
