"""The guard's entry point for commands: hands each part to the inspectors of its program."""

from collections.abc import Iterable

from agaa_tui.model import Finding
from agaa_tui.policy.guard import files
from agaa_tui.policy.guard.call import Call, Nested
from agaa_tui.policy.guard.places import Places
from agaa_tui.policy.parts import Part


def inspect(part: Part, places: Places, nested: Nested) -> Iterable[Finding]:
    for finding in files.writing(Call(part, places, nested), part.writes):
        yield Finding(finding.check, finding.reason, part.span)
