"""Package managers' and builders' writes, which have not moved to the catalogue yet."""

import re

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, Inspector, for_programs, writing
from agaa_tui.policy.guard.patterns import hold

_OUTPUT_FLAGS = {
    "go dotnet": "-o --output",
    "pip": "--target --prefix --root",
    "tsc": "--outDir --outFile",
}
_EMPTIES_FOLDER = r"--overwrite(?:=(?:yes|true))?|--force"


def _flag_values(flags: str) -> Inspector:
    return lambda call: writing(call, call.values(flags))


def any_program(call: Call) -> Findings:
    if not (call.program.startswith("create-") or call.program in ("npm", "pnpm", "yarn", "bun")):
        return
    creates = call.program.startswith("create-") or call.texts[:1] in (["create"], ["init"])
    is_plain_init = call.texts[:1] == ["init"] and len(call.operands()) < 2
    if creates and not is_plain_init and any(re.fullmatch(_EMPTIES_FOLDER, text) for text in call.texts):
        yield Finding("delete-tree", "empties the folder before it makes a new project there")


INSPECTORS = [
    *(entry for names, flags in _OUTPUT_FLAGS.items() for entry in for_programs(names, _flag_values(flags))),
    *hold(
        "write-outside",
        "changes settings or files that all your projects share",
        {
            "npm pnpm yarn pip": "config set|delete|unset",
            "conda mamba": "env remove, remove --all",
        },
    ),
]
