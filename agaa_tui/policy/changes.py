"""Which files a request may change, so that a restore point is no larger than it needs to be."""

from agaa_tui.policy.case import Case
from agaa_tui.policy.paths import from_file_url
from agaa_tui.policy.safe import changes_nothing
from agaa_tui.policy.scene import ELISION, on_windows, places_named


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
    # What a command names is not all that it may write, as when its `cd` fails.
    return () if case.line and not case.findings and changes_nothing(case.line) else None


def _edited(case: Case) -> tuple[str, ...] | None:
    """Only paths that are written in full and plainly, since a card may leave a part out.

    Tidying `link/../a`, or a name with a backslash or a last space, can give another file's path.
    """
    subject, places = case.request.subject, places_named(case.request, case.context)
    written = [from_file_url(line) for line in subject.splitlines()]
    if on_windows(case.request, case.context):
        written = [path[:1].upper() + path[1:].replace("\\", "/") for path in written]
    is_whole = written == [place.absolute for place in places] and not ELISION.search(subject)
    return tuple(written) if is_whole and written else None
