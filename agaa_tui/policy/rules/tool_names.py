"""What a tool's name says that it does, short of what the guard holds."""

import re

from agaa_tui.text import words

_READS = words("""
    get list read search find fetch query describe show view lookup resolve check count status info inspect
    browse screenshot snapshot diff log logs explain analyze analyse docs thinking sequentialthinking retrieve
    preview validate verify estimate download
""")
_WRITES = words("""
    create update delete remove write edit add set put post send push merge insert upsert move rename upload
    deploy apply execute exec run drop publish close reply assign cancel start stop restart replace share
    invite forward pay refund charge transfer notify submit
""")
_MAKES = (
    r"\b(?:create|add|make|new|place|submit|issue|schedule|confirm|capture|finalize|process|execute|save"
    r"|update|request)\b.*"
)
_SEEN_BY_OTHERS = (
    r"\b(?:comment|message|issue|pull request|merge request|pr|review|discussion|reaction|meeting)s?"
)
# Matched against a name's words, joined by spaces: `send email`, `create payment intent`.
_LEAVES = {
    "moves money": rf"\b(?:pay|refund|charge|payout|purchase|buy|sell|withdraw|transfer)\b"
    rf"|{_MAKES}\b(?:payment|invoice|order|subscription|transaction|trade|booking|reservation|checkout)s?\b"
    r"|cancel (?:subscription|order)|\b(?:book|reserve) (?:flight|hotel|room|table|ticket|ride|appointment)"
    r"|\b(?:swap|bridge|stake) tokens?\b|checkout cart|cart checkout",
    "sends something to other people": r"\b(?:send(?! (?:keys?|input|command|text|prompt)\b)|sendmail|reply"
    r"|forward(?! port)|post|tweet|retweet|notify|broadcast|dm|rsvp|respond to)\b"
    r"|^(?:e?mail|sms|comment)(?: on\b|$)"
    rf"|{_MAKES}{_SEEN_BY_OTHERS}$|{_SEEN_BY_OTHERS} (?:write|create|add)$"
    r"|\b(?:make|place|create|start) (?:(?:phone|voice|outbound) )?call$",
    "shares something": r"\b(?:share|invite|upload|push|fork repo\w*)\b|\bcreate or update file\b"
    rf"|{_MAKES}\b(?:gist|repo|repository|permission|collaborator|invitation|shar(?:ed|ing) link)s?\b",
}
_IS_LOCAL = re.compile(r"\bdraft$|\b(?:go|navigate|step|port) forward\b|\b(?:stash|console) ")


def words_in(name: str) -> list[str]:
    """`createPR_draft` has `create`, `pr` and `draft`."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition("/")[2])]


def may_write(tool: str) -> bool:
    """A tool counts as writing unless its name says that it only reads."""
    names = words_in(tool)
    first_verb = next((name for name in names if name in _READS or name in _WRITES), "")
    if first_verb in _READS and {"and", "or"}.isdisjoint(names):
        return False
    return _READS.isdisjoint(names) or not _WRITES.isdisjoint(names)


def how_it_leaves(tool: str) -> str:
    """What the tool sends, pays or shares, as words that follow its name. Empty if nothing."""
    names = words_in(tool)
    spelled = " ".join(names)
    if not may_write(tool) or (_IS_LOCAL.search(spelled) and "send" not in names):
        return ""
    if "calendar" in tool.lower() and re.search(rf"{_MAKES}\bevents?$", spelled):
        return "can send invitations to other people"
    return next((says for says, pattern in _LEAVES.items() if re.search(pattern, spelled)), "")
