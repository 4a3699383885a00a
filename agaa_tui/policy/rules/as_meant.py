"""A rule's text as its author meant it, after a word processor, a terminal or another tool has had it."""

import re
import unicodedata
from functools import lru_cache

from msgspec.structs import replace

from agaa_tui.model import Rule
from agaa_tui.model.rule import listed
from agaa_tui.text import visible

# How other tools write a rule for a command, such as `Bash(git push:*)` and `command(git push)`.
OTHER_TOOLS_FORM = re.compile(
    r"(?:bash|powershell|shell|shelltool|command|unsandboxed|run_shell_command)\((.+)\)", re.IGNORECASE
)
PROMPT_SIGN = re.compile(r"(?:[$>❯]|PS(?: [^>]*)?>)\s+")  # `$ git push`, `PS C:\shop> git push`
LONG_DASH = re.compile(r"(?<!\S)-?[\u2010-\u2015\u2212]+-?(?=\w)")  # What an editor makes of `--` or `-`.
CURLY_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# `$HOME/shop`, `${env:USERPROFILE}\shop`, `%USERPROFILE%\shop`
HOME_VARIABLE = re.compile(
    r"(?i)^(?:\$\{?(?:env:)?(?:home|userprofile)\}?|%(?:home|userprofile)%|%homedrive%%homepath%)(?=[/\\]|$)"
)
# An item of `git push, make`. A comma between quotes or without a space divides nothing.
_ITEM = re.compile(r"""(?:"[^"]*"|'[^']*'|[^,\n]|,(?=\S))+""")
_NAMING_KEYS = ("command", "path", "host", "tool", "workspace")


def composed(text: str) -> str:
    """macOS spells the é in a file's name as an e and an accent."""
    return unicodedata.normalize("NFC", text)


def items_in(text: str) -> list[str]:
    return [item.strip() for item in _ITEM.findall(text) if item.strip()]


def bare_prefix(prefix: str) -> str:
    """A prefix without what came along when it was pasted from a terminal or another tool's settings."""
    text = "".join(char for char in prefix if char.isspace() or visible(char) == char).strip()
    if form := OTHER_TOOLS_FORM.fullmatch(text):
        text = form[1].strip()
    if sign := PROMPT_SIGN.match(text):
        text = text[sign.end() :]
    return re.sub(r"\s*(?:…|(?<=\s)\.\.\.)$", "", text)


def with_plain_dashes(text: str) -> tuple[str, str]:
    """A long dash may have stood for two dashes or for one."""
    return LONG_DASH.sub("--", text), LONG_DASH.sub("-", text)


@lru_cache(maxsize=1024)
def as_meant(rule: Rule) -> Rule:
    """A hold or mute rule with every likely reading of its texts. An allow rule gets a warning instead."""
    keys = (key for key in _NAMING_KEYS if getattr(rule, key) is not None)
    return replace(rule, **{key: _readings(key, listed(getattr(rule, key))) for key in keys})


def _readings(key: str, texts: tuple[str, ...]) -> tuple[str, ...]:
    items = [item for text in texts for item in items_in(text.translate(CURLY_QUOTES))]
    if key == "command":
        items = [plain for item in items for plain in with_plain_dashes(item)]
    else:
        items = [HOME_VARIABLE.sub("~", item.strip("\"'")) for item in items]
    return tuple(dict.fromkeys((*texts, *items)))
