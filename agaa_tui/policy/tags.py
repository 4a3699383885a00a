"""How far a request reaches beyond its project's files, in the few words that the summary lists."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from agaa_tui.model import Request
from agaa_tui.policy.context import Context
from agaa_tui.policy.line_check import check_line
from agaa_tui.policy.paths import Place, Places, from_file_url
from agaa_tui.policy.programs.effects import CHANGES, LOOKS, Effect
from agaa_tui.policy.programs.packages import is_named_for_shipping
from agaa_tui.policy.rules.matching import subjects_of
from agaa_tui.policy.rules.tool_names import may_write
from agaa_tui.policy.scene import places_of

# A path that ends in a script's name: `scripts/deploy.sh`, or `bin/release` without a suffix.
_SCRIPT = re.compile(
    r"(?i)(?:.*[/\\])?([\w.-]+)\.(?:\w*sh|ps1|bat|cmd|py|[cm]?[jt]s|rb|php|pl)|.*[/\\]([\w-]+)"
)


def with_shipping_scripts(effects: Iterable[Effect]) -> Iterator[Effect]:
    """Adds that a script sends something, if it is named for deploying or releasing."""
    for effect in effects:
        yield effect
        is_run = effect.verb in ("runs", "starts") and not (effect.by and effect.by.pretends)
        found = _SCRIPT.fullmatch(effect.target.text[-200:]) if is_run else None
        if found and is_named_for_shipping(found[1] or found[2]):
            says = f"the script {found[0][-60:]} is named for deploying or releasing"
            yield replace(effect, verb="sends", tag="deploy", says=says)


def tags_of(request: Request, context: Context) -> set[str]:
    """Those of its effects, such as `deploy`, `push` and `install`, and `writing tool` or `outside path`."""
    places = places_of(request, context)
    if request.kind == "mcp":
        return {"writing tool"} if may_write(request.subject) else set()
    if request.kind in ("path", "edit"):
        # Antigravity asks about a path only when it lies outside, but about an edit wherever it lies.
        can_tell = request.kind == "path" or places.knows_workspace
        zones = {places.locate(from_file_url(path)).zone for path in subjects_of(request)}
        return {"outside path"} if can_tell and "outside" in zones else set()
    if request.kind not in ("command", "permission"):
        return set()
    tags = set()
    for effect in with_shipping_scripts(check_line(request, context).effects):
        tags.add(effect.tag)
        if (call := effect.by) and not call.part.elsewhere:
            place = effect.place if effect.verb in LOOKS | CHANGES else places.locate(".", call.folder)
            tags.add("outside path" if _is_plainly_outside(place, places) else "")
    return tags - {""}


def _is_plainly_outside(place: Place, places: Places) -> bool:
    """Where the workspace is not known, an absolute path may well lie in it."""
    return place.zone == "outside" and (places.knows_workspace or place.path.startswith(("..", "~/.")))
