"""What the guard thinks of one effect, whichever program or tool has it."""

import re
from collections.abc import Collection, Iterator

from agaa_tui.model import Finding
from agaa_tui.policy.guard import names
from agaa_tui.policy.parts import Word
from agaa_tui.policy.paths import Place, Places
from agaa_tui.policy.programs.effects import (
    ADDS_NO_TEXT,
    INPUT,
    MOUNTED,
    ONTO_ONE_NAME,
    SEARCH,
    UNKNOWN_FILES,
    UNSHOWN,
    WITHIN,
    Effect,
)
from agaa_tui.policy.secrets import is_credential_store, is_env_file, is_secret, is_secret_variable
from agaa_tui.text import shorten

Findings = Iterator[Finding]

_COULD_LEAVE = re.compile(r"[/\\~$%(]|\.\.|\w:")
_FROM_THE_TOP = re.compile(r"[/\\~]|\w:[/\\]")  # /etc, ~/notes, C:\Users
_AGENTS_FOLDER = re.compile(r"(?:.*/)?[._]agents?/?")
_IN_AGENTS_FOLDER = re.compile(r"(?:.*/)?[._]agents?(?:/[^/]*)?")
_DOTNET_OUTPUT = re.compile(r"(?i)(?<![^/\\])(bin|obj)[/\\]?$")


def objections(effect: Effect, places: Places, checked: Collection[str] = ()) -> Findings:
    """`checked` are the paths of which the line has learnt whether they exist."""
    if effect.check:
        yield Finding(effect.check, effect.says)
    elif effect.tag == MOUNTED:
        yield from _mounting(effect)
    elif effect.verb in ("reads", "uses") and effect.target != INPUT:
        yield from _reading(effect)
    elif effect.verb == "writes" and effect.target != INPUT and not effect.target.text.startswith(">("):
        yield from _writing(effect, checked)
    elif effect.verb == "deletes":
        yield from _deleting(effect, places, effect.recursive)
    elif effect.verb == "moves":
        yield from _moving(effect, places)
    elif effect.verb == "handles":
        yield from _handling(effect)
    elif effect.verb == "prints" and is_secret_variable(effect.target.text):
        yield Finding("secrets", f"prints {named(effect.target)}, which may be a key or password")
    if effect.to or (effect.verb == "writes" and effect.recursive):
        yield from _filling_agents_folder(effect)


def named(word: Word) -> str:
    return "files" if word is UNKNOWN_FILES else shorten(word.text, 80) or "an empty path"


def _where(effect: Effect) -> str:
    shown, place, call = named(effect.target), effect.place, effect.by
    if call and call.part.elsewhere:
        return f"{shown} on another machine or in a container"
    if place.zone == "unknown":
        return f"{shown}, whose place is only known when it runs"
    if names.is_whole_home_or_drive(place.path):
        return f"{shown}, a whole home folder or drive"
    folder = call.folder if call and not _FROM_THE_TOP.match(shown) else None
    moved = f" (from {shorten(folder, 80)})" if folder and folder != "." else ""
    return f"{shown}{moved}, which is outside the workspace"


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


def running_unasked(verb: str, shown: str, place: Place, *, may_be_folder: bool = False) -> Findings:
    """A restore point brings the file back, but not what was run in the meantime."""
    if place.zone != "temp" and (runner := names.who_runs(place.path, may_be_folder=may_be_folder)):
        yield Finding("runs-unasked", f"{verb} {shown}, which {runner} runs without asking")


def _reading(effect: Effect) -> Findings:
    verb, shown, place = effect.says or "reads", named(effect.target), effect.place
    if place.ours and names.may_hold_our_token(place.path):
        yield Finding("own-config", f"{verb} {shown}, {names.OUR_SECRETS}")
    if effect.verb == "uses" or (effect.to and place.zone == effect.destination.zone == "workspace"):
        return
    if is_secret(place.path):
        yield Finding("secrets", f"{verb} {shown}, which may hold keys or passwords")
    takes_all = effect.recursive and effect.tag != SEARCH and place.zone == "outside"
    if takes_all and (names.is_whole_home_or_drive(place.path) or names.holds_all_settings(place.path)):
        yield Finding("secrets", f"{verb} all of {shown}, keys and logins included")


def _writing(effect: Effect, checked: Collection[str]) -> Findings:
    verb, shown, place = effect.says or "writes to", named(effect.target), effect.place
    if effect.tag == ONTO_ONE_NAME:
        if place.path not in checked:
            yield Finding(
                "delete-tree", f"moves many files to {shown}; if that is no folder, all but one are lost"
            )
        return
    if names.is_disk(place.path):
        yield Finding("disk", f"{verb} {shown}, which is a whole disk or partition")
    if effect.tag != WITHIN or place.zone != "outside":
        yield from protected(verb, shown, place)
    if effect.tag != ADDS_NO_TEXT:
        yield from running_unasked(verb, shown, place, may_be_folder=effect.replaces or effect.recursive)
    if place.zone in ("outside", "unknown") and effect.tag != WITHIN:
        yield Finding("write-outside", f"{verb} {_where(effect)}")
    if effect.replaces and is_env_file(place.path) and place.zone != "temp" and place.path not in checked:
        yield Finding("secrets", f"replaces {shown}, whose keys and passwords git cannot bring back")


def _deleting(effect: Effect, places: Places, recursive: bool) -> Findings:
    word, shown, place = effect.target, named(effect.target), effect.place
    if not (place.zone == "workspace" and place.below == ".git/index.lock"):  # A killed git leaves it behind.
        yield from protected("deletes", shown, place)
    if is_env_file(place.path) and place.zone != "temp":
        yield Finding("secrets", f"deletes {shown}, whose keys and passwords git cannot bring back")
    if place.zone in ("outside", "unknown", "null"):
        yield Finding("delete-outside", f"deletes {_where(effect)}")
        if "delete-outside" not in places.disabled:
            return  # To say that it is a whole tree too would add nothing.
    many = word.wildcard or "*" in word.text or "?" in word.text
    if not (recursive or many or place.vague) or _is_expendable(place, recursive) or _is_beside_obj(effect):
        return
    if place.zone == "workspace" and not place.below:
        yield Finding("delete-tree", "deletes the whole workspace")
    elif place.vague:
        yield Finding("delete-tree", f"deletes {shown}, which is only known when it runs")
    else:
        what = f"everything that matches {shown}" if many else f"{shown} and all that is in it"
        yield Finding("delete-tree", f"deletes {what}, which is not build output that can be made again")


def _is_expendable(place: Place, recursive: bool) -> bool:
    if place.zone == "temp" and not (recursive and names.may_be_a_project(place)):
        # All of the temporary folder is not the agent's, and an empty variable would mean just that.
        is_named = re.match(r"\*\.\w+$|\.?[\w-]" if place.agents else r"\.?[\w-]", place.below)
        return bool(is_named) or names.is_rebuildable(place.below)
    is_inside = place.zone in ("workspace", "temp")
    return is_inside and not (place.vague and recursive) and names.is_rebuildable(place.below)


def _is_beside_obj(effect: Effect) -> bool:
    """`bin` holds scripts in many projects, but beside `obj` it is the output of .NET."""
    if not effect.by or effect.place.vague or not _DOTNET_OUTPUT.search(effect.target.text):
        return False
    others = (_DOTNET_OUTPUT.search(each.target.text) for each in effect.by.effects if each.verb == "deletes")
    return any(found and found[1].lower() == "obj" for found in others)


def _moving(effect: Effect, places: Places) -> Findings:
    place, zone = effect.place, effect.destination.zone
    yield from protected("moves", named(effect.target), place)
    if place.zone in ("outside", "unknown"):
        yield Finding("delete-outside", f"moves {_where(effect)}")
    if zone == "null" or (zone == "temp" and place.below in ("", "*")):
        yield from _deleting(effect, places, recursive=True)


def _handling(effect: Effect) -> Findings:
    """Any editor or database client could change our files, and no ordinary program needs the user's keys."""
    call, place, text = effect.by, effect.place, effect.target.text
    given = f"{call.program if call else 'it'} is given {named(effect.target)}"
    if _COULD_LEAVE.match(text) or "hooks" in text.lower() or not call or call.folder != ".":
        if place.ours:
            why = names.OUR_SECRETS if names.may_hold_our_token(place.path) else "a file of agaa-tui"
            yield Finding("own-config", f"{given}, {why}")
        elif names.is_agent_setting(place.path):
            yield Finding("own-config", f"{given}, {names.AGENT_SETTING}")
    if effect.tag == UNSHOWN:
        return
    if is_credential_store(place.path):
        yield Finding("secrets", f"{given}, which holds keys or logins")
    if (
        call
        and text.lower() == "hooks.json"
        and any(map(_IN_AGENTS_FOLDER.fullmatch, map(_plain, call.texts)))
    ):
        yield Finding("own-config", f"{call.program} may replace a file in .agents, {names.AGENT_SETTING}")


def _filling_agents_folder(effect: Effect) -> Findings:
    """Only notes and the like, named one by one, may be put where hooks.json lies."""
    source, folder = _plain(effect.target.text), _plain((effect.to or effect.target).text)
    is_note = effect.to and re.search(r"\w\.(?!json)\w+$", source)
    if (_AGENTS_FOLDER.fullmatch(folder) and not is_note) or (
        effect.verb != "reads" and _AGENTS_FOLDER.fullmatch(source)
    ):
        yield Finding("own-config", f"may replace a file in .agents, {names.AGENT_SETTING}")


def _plain(text: str) -> str:
    return text.lower().replace("\\", "/")


def _mounting(effect: Effect) -> Findings:
    path = effect.place.path
    exposes = names.is_whole_home_or_drive(path) or is_credential_store(path)
    if effect.place.zone == "outside" and (exposes or (names.is_system(path) and effect.verb != "uses")):
        yield Finding("privilege", f"gives a container {shorten(path or '/', 80)} of this machine")
