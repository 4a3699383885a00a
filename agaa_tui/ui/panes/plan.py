"""Draws an implementation plan as Markdown. The agent wrote it, so nothing in it is a link or an escape."""

from rich.markdown import Markdown
from rich.theme import Theme

from agaa_tui.text import visible

# Drawing shares its thread with the clicks, which a longer plan would hold up.
MAX_CHARACTERS = 30_000
# Rich gives code a black ground, whatever the theme.
STYLES = Theme({"markdown.code": "cyan", "markdown.code_block": "none"})


def plan_markdown(plan: str, *, dark: bool) -> Markdown:
    if len(plan) > MAX_CHARACTERS:
        plan = f"{plan[:MAX_CHARACTERS]}\n\n… cut at {MAX_CHARACTERS:,} characters. Read the rest in the IDE."
    source = visible(plan.expandtabs(4), keep_newlines=True)
    markdown = Markdown(source, code_theme="ansi_dark" if dark else "ansi_light", hyperlinks=False)
    for parent in markdown.parsed:
        for token in (parent, *(parent.children or ())):
            # The parser has turned entities such as &#x202e; into characters.
            token.content = visible(token.content, keep_newlines=True)
            # Rich leaves HTML out, which would hide a part of the plan.
            token.type = {"html_block": "code_block", "html_inline": "text"}.get(token.type, token.type)
    return markdown
