"""Safe mode: an allow list of what provably only reads. Every function gives a reason, or none if safe."""

from agaa_tui.model import Request
from agaa_tui.policy.context import Context
from agaa_tui.policy.line_check import Line
from agaa_tui.policy.paths import from_file_url
from agaa_tui.policy.safe.arguments import NotSafe
from agaa_tui.policy.safe.settings import is_plain_setting
from agaa_tui.policy.safe.steps import Proof
from agaa_tui.policy.scene import places_of
from agaa_tui.policy.shells.reading import Step

__all__ = ["is_plain_setting", "only_reads", "why_not_safe", "why_step_not_safe"]

_OTHER_KINDS = {
    "edit": "it changes files",
    "url": "it reaches a site",
    "mcp": "it uses a tool",
}


def why_not_safe(request: Request, line: Line | None, context: Context) -> str:
    """`line` is the request's command, if it is about one. The guard's findings are not considered."""
    if line is not None:
        return _why_not(line, line.steps) if line.complete else "some of the command cannot be read"
    if request.kind == "path":
        return _why_path_not_safe(request, context)
    if request.kind == "expand":
        return ""
    return _OTHER_KINDS.get(request.kind, "it is not a request to read")


def why_step_not_safe(step: Step, line: Line) -> str:
    """What a wrapper such as `cmd /c` or `xargs` runs is a step of its own, and is not considered."""
    return _why_not(line, (step,))


def only_reads(step: Step, line: Line) -> bool:
    """Whether the step changes nothing, even if it reads outside the workspace."""
    return not _why_not(line, (step,), anywhere=True)


def _why_not(line: Line, steps: tuple[Step, ...], *, anywhere: bool = False) -> str:
    proof = Proof(line, anywhere=anywhere)
    try:
        for step in steps:
            proof.check_step(step)
        proof.check_syntax()
    except NotSafe as reason:
        return str(reason)
    return ""


def _why_path_not_safe(request: Request, context: Context) -> str:
    if request.access != "read":
        return "it asks to write" if request.access else "the request does not say that it only reads"
    places = places_of(request, context)
    paths = [from_file_url(path.strip()) for path in request.subject.strip().splitlines()]
    if not paths or any("…" in path or "..." in path.replace("[...", "") for path in paths):
        return "the request does not show the whole path"
    for path in paths:
        if places.locate(path, expands=path.startswith(("$", "%"))).zone != "workspace":
            return "it reads outside the workspace"
    return ""
