"""An agent must not loosen the tool that watches it. Our files are covered where paths are judged."""

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, for_programs, shorten
from agaa_tui.policy.guard.names import words
from agaa_tui.policy.guard.patterns import hold

_HARMLESS = words("check scan status history doctor pause completion --help -h --version")
# Programs that only look at the files they are given.
_LOOKS = words("""
    cat head tail less more bat grep rg ls dir tree stat file wc diff test [ [[ echo printf cd find type jq du
    get-content get-childitem get-item test-path select-string findstr set-location write-host write-output
""")


def _ourselves(call: Call) -> Findings:
    if not (call.texts and call.texts[0] in _HARMLESS) and "--help" not in call.flags:
        yield Finding("own-config", "runs agaa-tui in a way that could approve the agent's own prompts")


def any_program(call: Call) -> Findings:
    """Any editor or database client could change our files, so only known readers may be given them."""
    if call.program in _LOOKS:
        return
    for word in call.words:
        could_leave = word.text.startswith(("/", "~", "$", "%", "..")) or word.text[1:2] == ":"
        if (could_leave or call.part.folder != ".") and call.locate(word).ours:
            yield Finding("own-config", f"{call.program} is given {shorten(word.text)}, a file of agaa-tui")


INSPECTORS = [
    *for_programs("agaa-tui agaa_tui", _ourselves),
    *hold("own-config", "removes agaa-tui itself", {"pip pipx uv": "... uninstall ... agaa-tui|agaa_tui"}),
]
