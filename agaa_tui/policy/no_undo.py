"""What auto mode asks about, because no restore point could take it back."""

import re
from collections.abc import Iterator, Sequence

from agaa_tui.model import Rule
from agaa_tui.policy.case import Case
from agaa_tui.policy.rules.tool_names import how_it_leaves
from agaa_tui.text import shorten

# One tool for many jobs names the job in an argument: `"action": "send"`.
_ACTION = re.compile(r'(?i)"(?:action|operation|method)"\s*:\s*"([\w -]{1,40})"')


def what_has_no_undo(case: Case, rules: Sequence[Rule]) -> list[str]:
    """A few words on each such effect of the request that none of these allow rules covers."""
    return list(dict.fromkeys(_of_tool(case)))


def _of_tool(case: Case) -> Iterator[str]:
    request = case.request
    if request.kind == "mcp":
        for name in (request.subject.strip(), *_ACTION.findall(request.arguments)[:1]):
            if says := how_it_leaves(name):
                yield f"the tool {shorten(request.subject, 80)} {says}"
