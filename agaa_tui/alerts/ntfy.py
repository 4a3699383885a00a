"""Pushes a message to a phone through an ntfy server. The topic in the URL is a secret, like a password."""

import base64
from urllib.parse import unquote, urlsplit

from agaa_tui.config.ntfy_url import url_problem
from agaa_tui.text import mask_secrets, shorten, visible

MAX_BYTES = 3900  # From 4,096 bytes on, ntfy turns a message into an attachment or refuses it.
MAX_MESSAGES = 5  # For one alert.
_MAX_LINE = 900  # Characters, so that a line fits in any script.


def messages(body: str) -> list[str]:
    """The body, masked, in pieces that ntfy takes. A long one is split between lines."""
    lines = [shorten(visible(line), _MAX_LINE) for line in mask_secrets(body).splitlines()]
    pieces: list[list[str]] = [[]]
    size = 0
    for index, line in enumerate(lines):
        length = len(line.encode()) + 1
        if size + length > MAX_BYTES:
            if len(pieces) == MAX_MESSAGES:
                pieces[-1].append(f"And {len(lines) - index:,} more. `agaa-tui pending` lists them all.")
                break
            pieces.append([])
            size = 0
        pieces[-1].append(line)
        size += length
    return ["\n".join(piece) for piece in pieces]


async def push(url: str, title: str, message: str) -> None:
    """Raises NotSent."""
    # The config check imports this module at start-up, and needs none of the sending.
    from agaa_tui.alerts.sending import TIMEOUT, NotSent, within_timeout

    if problem := url_problem(url):
        raise NotSent(f"its address {problem}", may_pass=False)
    status, reason = await within_timeout(lambda: _post(url.strip(), title, message, TIMEOUT))
    if not 200 <= status < 300:
        raise NotSent(reason, may_pass=status in (0, 408, 429) or status >= 500)


def _post(url: str, title: str, message: str, timeout: float) -> tuple[int, str]:
    """The HTTP status, which is 0 if none came, and what it means if it is a failure."""
    import http.client
    import urllib.request

    parts = urlsplit(url)
    headers = {"Title": _header(title), "Content-Type": "text/plain; charset=utf-8", "User-Agent": "agaa-tui"}
    if parts.username is not None:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = f"Basic {_base64(login)}"
    address = parts._replace(netloc=parts.netloc.rpartition("@")[2], path=parts.path.rstrip("/")).geturl()
    # No handler for redirects: urllib would follow one with a GET, which succeeds and publishes nothing.
    opener = urllib.request.OpenerDirector()
    for handler in (urllib.request.ProxyHandler, urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
        opener.add_handler(handler())
    opener.add_handler(urllib.request.UnknownHandler())
    try:
        with opener.open(
            urllib.request.Request(address, message.encode(), headers), timeout=timeout
        ) as reply:
            status: int = reply.status
    except OSError as error:
        cause = getattr(error, "reason", error)
        return 0, f"{parts.hostname} could not be reached ({getattr(cause, 'strerror', None) or cause})"
    except (http.client.HTTPException, ValueError):
        return 0, f"{parts.hostname} did not answer as a web server does"
    advice = {401: ": check the login in the URL", 403: ": check the topic and the login in the URL"}
    hint = ": use the address that it redirects to" if 300 <= status < 400 else advice.get(status, "")
    return (
        status,
        f"{parts.hostname} answered {status} {http.client.responses.get(status, '')}".strip() + hint,
    )


def _header(title: str) -> str:
    """A header is ASCII, and ntfy decodes the form of RFC 2047."""
    title = shorten(visible(mask_secrets(title)), 150)
    return title if title.isascii() and "=?" not in title else f"=?UTF-8?B?{_base64(title)}?="


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
