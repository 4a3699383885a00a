"""Pushes a message to a phone through an ntfy server. The topic in the URL is a secret, like a password."""

import base64
from urllib.parse import unquote, urlsplit

from agaa_tui.config.ntfy_url import url_problem
from agaa_tui.text import mask_secrets, shorten, visible

MAX_BYTES = 3900  # From 4,096 bytes on, ntfy turns a message into an attachment or refuses it.
MAX_MESSAGES = 5  # For one alert.
_MAX_LINE = 900  # Characters, so that a line fits in any script.
DAILY_QUOTA = b"42908"  # The code of that error in ntfy's answer.
OUT_OF_QUOTA = "Its quota starts again at midnight UTC; a paid plan or a server of your own has more"
NO_ROOTS = (
    "If this Python has no root certificates, run its Install Certificates.command on macOS, "
    "or name a file of them in SSL_CERT_FILE"
)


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
    failure, may_pass = await within_timeout(lambda: _post(url.strip(), title, message, TIMEOUT))
    if failure:
        raise NotSent(failure, may_pass=may_pass)


def _post(url: str, title: str, message: str, timeout: float) -> tuple[str, bool]:
    """Why it failed, if it did, and whether another try could succeed."""
    import http.client
    import ssl
    import urllib.request

    parts = urlsplit(url)
    headers = {"Title": _header(title), "Content-Type": "text/plain; charset=utf-8", "User-Agent": "agaa-tui"}
    if parts.username is not None:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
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
            is_out_of_quota = status == 429 and DAILY_QUOTA in reply.read(1000)
    except OSError as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"the certificate of {parts.hostname} was not accepted ({cause.verify_message}). {NO_ROOTS}",
                False,
            )
        return f"{parts.hostname} could not be reached ({getattr(cause, 'strerror', None) or cause})", True
    except (http.client.HTTPException, ValueError):
        return f"{parts.hostname} did not answer as a web server does", True
    if is_out_of_quota:
        return f"{parts.hostname} takes no more messages from you today. {OUT_OF_QUOTA}", False
    if 200 <= status < 300:
        return "", False
    advice = {401: ": check the login in the URL", 403: ": check the topic and the login in the URL"}
    hint = ": use the address that it redirects to" if 300 <= status < 400 else advice.get(status, "")
    answer = f"{parts.hostname} answered {status} {http.client.responses.get(status, '')}".strip()
    return answer + hint, status in (408, 429) or status >= 500


def _header(title: str) -> str:
    """A header is ASCII, and ntfy decodes the form of RFC 2047."""
    from email.header import Header

    title = shorten(visible(mask_secrets(title)), 150)
    return title if title.isascii() and "=?" not in title else Header(title, "utf-8").encode(maxlinelen=0)
