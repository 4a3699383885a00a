"""What a tool's name says that it does."""

import re

from agaa_tui.policy.guard.names import words

_READING_VERBS = words("""
    get list read search find fetch query describe show view lookup resolve check count status info inspect
    browse screenshot snapshot diff log logs explain analyze analyse docs thinking sequentialthinking retrieve
""")
_WRITING_VERBS = words("""
    create update delete remove write edit add set put post send push merge insert upsert move rename upload
    deploy apply execute exec run drop publish close reply assign cancel start stop restart replace
""")


def may_write(tool: str) -> bool:
    """A tool counts as writing unless its name says that it only reads."""
    name = tool.rpartition("/")[2]
    names = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if names and names[0] in _READING_VERBS and not {"and", "or"} & set(names):
        return False
    return _READING_VERBS.isdisjoint(names) or not _WRITING_VERBS.isdisjoint(names)
