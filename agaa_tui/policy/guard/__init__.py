"""The guard: which effects are held for a person, whatever the mode and the rules. It names no programs."""

from collections.abc import Iterable
from itertools import groupby

from msgspec.structs import replace

from agaa_tui.model import Finding
from agaa_tui.policy.guard.files import objections
from agaa_tui.policy.guard.sequence import Sequel
from agaa_tui.policy.paths import Places
from agaa_tui.policy.programs.effects import Effect


def findings(effects: Iterable[Effect], places: Places) -> list[Finding]:
    """Give it placed effects in their order, since an earlier one can bear on a later one."""
    sequel = Sequel()
    found: list[Finding] = []
    for _, group in groupby(effects, key=lambda effect: (id(effect.by), effect.span)):
        together = list(group)
        of_command = list(sequel.objections(together))
        for effect in together:
            for each in (effect, *sequel.through_links(effect, places)):
                of_command += objections(each, places, sequel.checked)
        of_command.sort(key=lambda finding: _FIRST.get(finding.check, len(_FIRST)))
        found += (replace(finding, span=together[0].span) for finding in of_command)
        sequel.note(together)
    return list(dict.fromkeys(found))


# Of several objections to one command, these are the most telling.
_FIRST = {check: at for at, check in enumerate(("own-config", "privilege", "disk", "download-and-run"))}
