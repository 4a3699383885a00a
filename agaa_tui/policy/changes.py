"""Which files a request may change, so that a restore point is no larger than it needs to be."""

import re

from agaa_tui.policy.case import Case
from agaa_tui.policy.paths import from_file_url
from agaa_tui.policy.safe import all_changes
from agaa_tui.policy.scene import ELISION, places_named
from agaa_tui.policy.shells.folders import is_rooted


def files_changed_by(case: Case) -> tuple[str, ...] | None:
    """The absolute paths of all that it can change, or None if they are not known."""
    request = case.request
    if request.housekeeping or not (case.findings or case.why_not_safe):
        return ()
    if request.doubt or any(cause != request.subject for cause in request.causes):
        return None
    if request.kind == "url" or (request.kind == "path" and request.access == "read"):
        return ()
    if request.kind == "edit":
        return _edited(case)
    changes = all_changes(case.line) if case.line and not case.findings else None
    if case.line is None or changes is None or any(effect.to for effect in case.line.effects):
        return None
    # A folder may lie behind what is deleted or matched by a glob, as behind the destination of a copy.
    if any(
        each.verb != "writes" or each.recursive or re.search(r"[*?\[]", each.target.text) for each in changes
    ):
        return None
    return tuple(dict.fromkeys(each.place.absolute for each in changes))


def _edited(case: Case) -> tuple[str, ...] | None:
    """A card may show a file's name without its folder, or with a part left out."""
    subject = case.request.subject
    written = [from_file_url(line.strip()).replace("\\", "/") for line in subject.splitlines()]
    paths = tuple(place.absolute for place in places_named(case.request, case.context))
    is_whole = all(map(is_rooted, written)) and not ELISION.search(subject)
    return paths if is_whole and paths and all(paths) else None
