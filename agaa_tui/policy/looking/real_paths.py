"""What the disk adds to an effect on a path: where links lead, what is there, and what a folder holds."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from agaa_tui.model.facts import Entry, Files, FilesIn, Unseen
from agaa_tui.policy.looking.inquiry import Inquiry
from agaa_tui.policy.looking.scripts import INSTALLED
from agaa_tui.policy.parts import Word
from agaa_tui.policy.paths import Place
from agaa_tui.policy.programs.effects import CHANGES, INPUT, LOOKS, SEARCH, WITHIN, Effect
from agaa_tui.policy.secrets import may_be_secret

_NOT_SEARCHED = (".git", "node_modules", "site-packages")
_UNCHECKED = "it also reads hidden files, which could not be checked for secrets"


def entries_of(inquiry: Inquiry, effect: Effect) -> tuple[Entry, ...]:
    """What its target stands for on the disk. Nothing if that is not known."""
    is_plain = (
        effect.verb in LOOKS | CHANGES and effect.target is not INPUT and "**" not in effect.target.text
    )
    if not is_plain or effect.place.absolute == inquiry.workspace:
        return ()
    found = inquiry.entries(effect.place, effect.target, effect.by.folder if effect.by else ".")
    if isinstance(found, Unseen) and not effect.target.wildcard:
        inquiry.why_ask = f"it is not known where {inquiry.shown(effect.place.absolute)} leads: {found.why}"
    elif isinstance(found, Unseen):
        inquiry.why_not_safe = f"the files that {effect.target.text} matches were not all seen"
    return found if isinstance(found, tuple) else ()


def goes_through(inquiry: Inquiry, effect: Effect) -> bool:
    """To delete or move a link leaves what it leads to alone, unless a slash goes through it."""
    return effect.target.text.endswith(("/", "\\", "/.")) or (effect.recursive and inquiry.places.windows)


def behind_links(inquiry: Inquiry, effect: Effect, entries: Sequence[Entry]) -> Iterator[Effect]:
    """The same effect on each place that a link takes it to."""
    for entry in entries:
        if entry.is_link and effect.verb in ("deletes", "moves") and not goes_through(inquiry, effect):
            continue
        if place := inquiry.leads_to(entry.path, entry.real):
            shown = f"{inquiry.shown(entry.path)} (a link to {inquiry.shown(place.absolute or entry.real)})"
            if effect.verb in LOOKS:
                _check_read(inquiry, shown, effect.place, place, prints=effect.verb != "names")
            elif effect.verb in CHANGES and not place.agents:
                inquiry.why_not_safe = f"it changes {shown}"
            yield replace(effect, target=Word(shown), place=place)


def is_package(written: Place, real: Place) -> bool:
    """Whether a link leads into an installed package, as those of package managers do."""
    is_from_packages = INSTALLED.search(written.below) and not real.path.startswith("~/.")
    return bool(is_from_packages or INSTALLED.search(real.path)) and not may_be_secret(real.path)


def _check_read(inquiry: Inquiry, shown: str, written: Place, real: Place, *, prints: bool) -> None:
    if prints and may_be_secret(real.path):
        inquiry.why_not_safe = f"it reads {shown}, which may hold secrets"
    elif real.zone not in ("workspace", "null") and not (real.agents or is_package(written, real)):
        inquiry.why_not_safe = f"it reads {shown}, which is outside the workspace"


def check_search(inquiry: Inquiry, effect: Effect) -> None:
    """A command that prints from all the files in a folder also prints from the secret ones."""
    root, _, pattern = effect.place.absolute.partition("/**/")
    if effect.verb == "reads" and effect.target.wildcard and not pattern:
        _check_matches(inquiry, effect)
    if effect.verb != "reads" or effect.to or not (effect.recursive or pattern) or not effect.by:
        return
    globs = [glob.removeprefix("**/").removesuffix("/**").rstrip("/") for glob in effect.arguments]
    skipping = (*_NOT_SEARCHED, *(glob[1:] for glob in globs if glob.startswith("!")))
    matching = (pattern,) if pattern else tuple(glob for glob in globs if not glob.startswith("!"))
    matching = () if re.search("[/{]", "".join(matching)) else matching
    roots = [entry.path for entry in entries_of(inquiry, effect) if entry.kind == "folder"]
    roots += [root] if pattern or root == inquiry.workspace else []
    found = (
        inquiry.ask(FilesIn(tuple(f"{root}/" for root in roots), skipping, matching))
        if roots and root
        else None
    )
    takes_all = root == inquiry.workspace and matching in ((), ("*",)) and ".*" not in skipping
    if inquiry.why_blind and takes_all and effect.tag != SEARCH:
        inquiry.why_not_safe = _UNCHECKED
    if isinstance(found, Unseen) or (found and found.is_cut):
        inquiry.why_not_safe = f"{inquiry.shown(root)} holds more files than could be checked for secrets"
    for file in found.files if isinstance(found, Files) else ():
        if may_be_secret(file.path) or (file.leads_to and may_be_secret(file.leads_to)):
            inquiry.why_not_safe = f"it also reads {inquiry.shown(file.path)}, which may hold secrets"
            break


def _check_matches(inquiry: Inquiry, effect: Effect) -> None:
    """On Windows `*` also matches `.env`."""
    takes_all = inquiry.places.windows and effect.place.below in ("*", "*.*") and effect.tag != SEARCH
    if inquiry.why_blind and takes_all:
        inquiry.why_not_safe = _UNCHECKED
    for entry in entries_of(inquiry, effect):
        if entry.kind == "file" and may_be_secret(entry.path):
            inquiry.why_not_safe = f"it also reads {inquiry.shown(entry.path)}, which may hold secrets"


def as_it_is(effect: Effect, entries: Sequence[Entry], earlier: Sequence[Effect]) -> Effect:
    """With a recursive flag on a plain file dropped, and a copy into a folder known for one."""
    if len(entries) != 1 or entries[0].kind != "file" or effect.target.wildcard:
        return effect
    if effect.tag == WITHIN:
        return replace(effect, replaces=any(each.replaces and each.by is effect.by for each in earlier))
    # `del /s notes.txt` deletes each file of that name, in every folder.
    if effect.verb != "deletes" or (effect.by and effect.by.has("/s")):
        return effect
    may_be_swapped = any(
        each.place.vague or f"{effect.place.path}/".startswith(f"{each.place.path}/")
        for each in earlier
        if each.verb in ("writes", "moves") and each.place.zone != "null"
    )
    return effect if may_be_swapped else replace(effect, recursive=False)
