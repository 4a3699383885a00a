"""The families that have not moved to the catalogue yet."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from agaa_tui.model import Shell
from agaa_tui.policy.guard import findings, inline
from agaa_tui.policy.guard.call import Call, Findings, Inspector
from agaa_tui.policy.parts import Part
from agaa_tui.policy.paths import Places
from agaa_tui.policy.programs import CATALOGUE
from agaa_tui.policy.programs.effects import Effect
from agaa_tui.policy.variables import Variables

_BY_PROGRAM: dict[str, list[Inspector]] = {}
for _family in (inline,):
    for _program, _inspector in _family.INSPECTORS:
        _BY_PROGRAM.setdefault(_program, []).append(_inspector)
_LAUNCHERS = "python py pypy php ruby node yarn pnpm bun shx busybox".split()  # noqa: SIM905
_SCRIPT_NAMES = "format install init service console migrate copy move del rm find patch at route http"


def has_inspector(program: str) -> bool:
    return program in _BY_PROGRAM or CATALOGUE.knows(program)


def old_effects(
    part: Part, places: Places, variables: Variables, nested: Callable[[str, Shell], list[Effect]]
) -> Iterator[Effect]:
    call = Call(part, places, lambda text, shell: findings(nested(text, shell), places), variables)
    for finding in _by_program(call):
        yield Effect("acts", check=finding.check, says=finding.reason, span=part.span)


def _by_program(call: Call) -> Findings:
    for inspector in _BY_PROGRAM.get(call.program, ()):
        yield from inspector(call)
    if call.program in _LAUNCHERS and (operands := call.operands("-W -X --filter --cwd -C")):
        name = operands[0].text.replace("\\", "/").rpartition("/")[2].lower()
        if name in _SCRIPT_NAMES.split() and call.program in ("yarn", "pnpm", "bun", "node"):
            return
        launched = call.about(
            replace(call.part, program=name, words=call.words[call.words.index(operands[0]) :])
        )
        for inspector in _BY_PROGRAM.get(launched.program, ()):
            yield from inspector(launched)
