"""Checks the URL of `notify.ntfy`."""

import re
from urllib.parse import urlsplit

_EXAMPLE = "such as https://ntfy.sh/<your-topic>"


def url_problem(url: str) -> str:
    """What is wrong with a topic's URL, or nothing. The URL itself is never repeated."""
    url = url.strip()
    if not re.fullmatch(r"[!-~]*", url):
        return "must not hold spaces or characters outside ASCII"
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        return f"must be a URL with a valid host and port, {_EXAMPLE}"
    if parts.scheme not in ("http", "https") or not host:
        return f"must be a whole URL that starts with https:// or http://, {_EXAMPLE}"
    if not re.fullmatch(r"[\w-]{1,64}", parts.path.rstrip("/").rpartition("/")[2]):
        return f"must end in a topic of up to 64 letters, digits, - and _, {_EXAMPLE}"
    return ""
