"""An agent must not loosen the tool that watches it. The guard covers our files where it judges paths."""

import re

from agaa_tui.policy.programs.effects import held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Program, Row

# Matched against the arguments, joined by spaces. Any other use is held, so a new flag or command is too.
_HARMLESS = re.compile(
    r"(?s)(?:check|scan|status|history|changes|doctor|pause|pending|completion|hook status)(?: .*)?"
    r"|mode(?: --json)?|(?:[a-z]+ )*(?:--help|-h|--version)"
)
_IMPORTS_US = re.compile(r"(?:import|from|run_module\W+|import_module\W+|__import__\W+)\s*agaa_tui\b")
_RUNS_US = held("own-config", "runs agaa-tui in a way that could approve the agent's own prompts")


def _ourselves(call: Invocation) -> Effects:
    if call.texts[:1] == ["undo"] and not call.pretends:
        yield held("own-config", "runs agaa-tui undo, which is for you and not for the agent")
    elif call.part.more_arguments or not _HARMLESS.fullmatch(" ".join(call.texts)):
        yield _RUNS_US


def through_python(call: Invocation) -> Effects:
    if _IMPORTS_US.search(" ".join([*call.texts, call.part.stdin or ""])):
        yield _RUNS_US
    for at, text in enumerate(call.texts):
        starts_us = re.fullmatch(r"-\w*magaa_tui[\w.]*|(?:.*[/\\])?agaa_tui[/\\]__main__\.py", text)
        if starts_us and not _HARMLESS.fullmatch(" ".join(call.texts[at + 1 :])):
            yield _RUNS_US


ROWS: list[Row] = [
    Program("agaa-tui|agaa_tui|agaa_tui.*", style="plain", does=_ourselves),
    *held("own-config", "removes agaa-tui itself").when("""
        pip|pipx|uv: ... uninstall ... agaa-tui|agaa_tui
    """),
]
