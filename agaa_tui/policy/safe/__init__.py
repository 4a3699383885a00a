"""Safe mode: an allow list of what provably only reads. Every function gives a reason, or none if safe."""

from agaa_tui.model import Request
from agaa_tui.policy.context import Context
from agaa_tui.policy.line_check import Line
from agaa_tui.policy.paths import Place
from agaa_tui.policy.safe.arguments import NotSafe
from agaa_tui.policy.safe.settings import is_plain_setting
from agaa_tui.policy.safe.steps import Proof
from agaa_tui.policy.scene import ELISION, places_named
from agaa_tui.policy.shells.reading import Step

__all__ = ["changes_nothing", "is_plain_setting", "only_reads", "why_not_safe", "why_step_not_safe"]

_OTHER_KINDS = {
    "url": "it reaches a site",
    "mcp": "it uses a tool",
}


def why_not_safe(request: Request, line: Line | None, context: Context) -> str:
    """`line` is the request's command, if it is about one. The guard's findings are not considered."""
    if line is not None:
        return (
            _why_not(_for_safe_mode(line), line.steps)
            if line.complete
            else "some of the command cannot be read"
        )
    if request.kind in ("path", "edit"):
        return _why_path_not_safe(request, context)
    if request.kind == "expand":
        return ""
    return _OTHER_KINDS.get(request.kind, "it is not a request to read")


def why_step_not_safe(step: Step, line: Line) -> str:
    """What a wrapper such as `cmd /c` or `xargs` runs is a step of its own, and is not considered."""
    return _why_not(_for_safe_mode(line), (step,))


def only_reads(step: Step, line: Line) -> bool:
    """Whether the step changes nothing, even if it reads outside the workspace."""
    return not _why_not(Proof(line, anywhere=True, may_change=lambda place: False), (step,))


def changes_nothing(line: Line) -> bool:
    """The same for a whole line."""
    proof = Proof(line, anywhere=True, may_change=lambda place: False)
    return line.complete and not _why_not(proof, line.steps)


def _for_safe_mode(line: Line) -> Proof:
    return Proof(line, anywhere=False, may_change=is_agents_to_change)


def is_agents_to_change(place: Place) -> bool:
    """Its notes and scratch files, but not the records that Antigravity keeps among them."""
    return place.agents and not place.vague and ".system_generated" not in place.path


def _why_not(proof: Proof, steps: tuple[Step, ...]) -> str:
    try:
        for step in steps:
            proof.check_step(step)
        proof.check_syntax()
    except NotSafe as reason:
        return str(reason)
    return ""


def _why_path_not_safe(request: Request, context: Context) -> str:
    found = places_named(request, context)
    is_whole = bool(found) and not ELISION.search(request.subject)
    if is_whole and all(map(is_agents_to_change, found)):
        return ""
    if request.kind == "edit":
        return "it changes files"
    if request.access != "read":
        return "it asks to write" if request.access else "the request does not say that it only reads"
    if not is_whole:
        return "the request does not show the whole path"
    return (
        ""
        if all(place.zone == "workspace" or place.agents for place in found)
        else "it reads outside the workspace"
    )
