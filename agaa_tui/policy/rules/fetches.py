"""The sites that a command only fetches from, for rules that have both `command` and `host`."""

import re

from agaa_tui.policy.parts import Part
from agaa_tui.policy.rules.words import programs_named

FETCHERS = frozenset({"curl", "invoke-webrequest", "invoke-restmethod"})

_NOWHERE = r"/dev/null|(?i:nul)"
# Flags that send no data and write no file. Each has the values that it may take, if it takes one.
_CURL_FLAGS: dict[str, str | None] = {
    r"-[sSfiIvLkg46]+|--(?:silent|show-error|fail|fail-with-body|include|head)": None,
    r"--(?:verbose|location|insecure|compressed|retry-connrefused)": None,
    r"-[sSfiIvLk]*m|--(?:max-time|connect-timeout|retry|retry-delay)": r"[\d.]+",
    r"-[sSfiIvLk]*o|--output": _NOWHERE,
    r"-[sSfiIvLk]*w|--write-out": r"(?!@|.*%output).*",
    r"-X|--request": r"GET|HEAD",
    r"-H|--header": r"(?i:accept[\w-]*|content-type|origin|cache-control):.*",
}
_CMDLET_FLAGS: dict[str, str | None] = {
    r"(?i)-(?:uri|usebasicparsing|skiphttperrorcheck|disablekeepalive)": None,
    r"(?i)-timeoutsec": r"\d+",
    r"(?i)-method": r"(?i:get|head)",
    r"(?i)-erroraction": r"[A-Za-z]+",
}
_URL = re.compile(r"(?:https?://)?(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:[/?][^\s\\]*)?", re.IGNORECASE)


def takes_host(prefix: str) -> bool:
    """Whether a rule for this prefix can name the sites that it fetches from."""
    return not FETCHERS.isdisjoint(programs_named(prefix.split()[0]))


def fetched_urls(part: Part) -> list[str]:
    """Nothing if the command may do more than fetch, such as send data or save a file."""
    if part.program not in FETCHERS or part.more_arguments or any(word.computed for word in part.words):
        return []
    flags = _CURL_FLAGS if part.program == "curl" else _CMDLET_FLAGS
    urls = []
    texts = (word.text for word in part.words[1:])
    for text in texts:
        if not text.startswith("-") and _URL.fullmatch(text):
            urls.append(text)
            continue
        flag = next((flag for flag in flags if re.fullmatch(flag, text)), None)
        if flag is None or ((values := flags[flag]) and not re.fullmatch(values, next(texts, "\n"))):
            return []
    return urls
