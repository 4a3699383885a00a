"""Asks a loopback port what it is. Nothing in a reply can lead to another address."""

import contextlib
import http.client
import json
import platform
import re
import socket
import sys
import time
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from agaa_tui.cdp.places import place_of

LOOPBACK = "127.0.0.1"
CONNECT_TIMEOUT = 0.3  # Windows takes two seconds to refuse a connection.
REPLY_TIMEOUT = 1.5
LARGEST_REPLY = 1024 * 1024

_SOCKET_PATH = re.compile(r"(?:/[\w-]{1,100}){1,8}", re.ASCII)
_OWN_PAGE = re.compile(
    r"/antigravity(?:[ -]ide)?(?:\.app)?/|/(?:workbench-jetski-agent|cascade-panel)\.html$", re.IGNORECASE
)


class Browser(Struct, frozen=True):
    """A port that speaks CDP."""

    port: int
    product: str
    user_agent: str
    socket_path: str

    @property
    def socket_url(self) -> str:
        return f"ws://{LOOPBACK}:{self.port}{self.socket_path}"

    @property
    def is_electron(self) -> bool:
        return "Electron/" in self.user_agent

    @property
    def says_antigravity(self) -> bool:
        return "antigravity" in self.user_agent.lower()

    @property
    def name(self) -> str:
        named = re.search(r"Antigravity[\w -]{0,9}/[\w.]+", self.user_agent, re.IGNORECASE)
        # Electron puts its app's name before Chrome's.
        named = named or re.search(r"[\w.-]+/[\w.]+(?= Chrome/.* Electron/)|Electron/[\w.]+", self.user_agent)
        return (named[0] if named else self.product or "a browser").replace("/", " ")[:80]


class NoBrowser(Struct, frozen=True):
    why: Literal["closed", "silent", "other"]
    detail: str


class _BoundedSocket(socket.socket):
    """Limits a whole reply, which a timeout per read would not do for one that drips."""

    def __init__(self) -> None:
        super().__init__()
        self._deadline = time.monotonic() + REPLY_TIMEOUT
        self._received = 0

    def recv_into(self, *arguments: Any, **keywords: Any) -> int:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        self.settimeout(left)
        count = super().recv_into(*arguments, **keywords)
        self._received += count
        if self._received > LARGEST_REPLY:
            raise _Failed("other", "its reply is too large for a debug port")
        return count


class _Failed(Exception):
    def __init__(self, why: Literal["closed", "silent", "other"], detail: str) -> None:
        self.result = NoBrowser(why, detail)


def wsl_advice() -> str:
    """Empty outside WSL 2."""
    if sys.platform == "linux" and "microsoft-standard" in platform.release().lower():
        return (
            "From WSL 2, 127.0.0.1 does not reach an IDE on Windows:"
            " run agaa-tui on Windows, even for a WSL workspace"
        )
    return ""


def _get(port: int, path: str) -> Any:
    with _BoundedSocket() as connected:
        connected.settimeout(CONNECT_TIMEOUT)
        if connected.connect_ex((LOOPBACK, port)):
            raise _Failed("closed", ". ".join(filter(None, ("nothing listens", wsl_advice()))))
        # http.client knows nothing of proxies or redirects.
        client = http.client.HTTPConnection(LOOPBACK, port)
        client.sock = connected
        try:
            client.request("GET", path)
            with client.getresponse() as reply:
                if reply.status != 200:
                    raise _Failed("other", f"a web server (HTTP {reply.status}), not a debug port")
                return json.loads(reply.read(LARGEST_REPLY + 1))
        except TimeoutError:
            raise _Failed("silent", "something listens, but does not reply") from None
        except OSError:
            raise _Failed("closed", "the connection was closed without a reply") from None
        except http.client.HTTPException:
            raise _Failed("other", "it speaks another protocol, not that of a debug port") from None
        except (ValueError, RecursionError):
            raise _Failed("other", "a web server, not a debug port") from None


def probe(port: int) -> Browser | NoBrowser:
    try:
        match _get(port, "/json/version"):
            case {"webSocketDebuggerUrl": str(url), **rest}:
                # Only the path is taken: the host and port are those that we asked.
                with contextlib.suppress(ValueError):
                    if _SOCKET_PATH.fullmatch(path := urlsplit(url).path):
                        product, agent = (str(rest.get(key, ""))[:500] for key in ("Browser", "User-Agent"))
                        return Browser(port, product, agent, path)
            case {"Browser": str(product)}:
                return NoBrowser("other", f"the debugger of {product[:80]}, which has no windows")
    except _Failed as failure:
        return failure.result
    except OSError as error:
        return NoBrowser("closed", f"could not be tried: {error.strerror}")
    return NoBrowser("other", "a web server, not a debug port")


def has_antigravity_page(port: int) -> bool:
    try:
        pages = _get(port, "/json/list")
    except (_Failed, OSError):
        return False
    return isinstance(pages, list) and any(
        _is_own_page(str(page.get("url"))) for page in pages if isinstance(page, dict)
    )


def _is_own_page(url: str) -> bool:
    """A web page about Antigravity, or a user's file in a folder of that name, does not count."""
    path = unquote(re.split(r"[?#]", url)[0])
    installed = url.startswith("file:") and "/resources/" in path.lower()
    return bool((installed or place_of([url])) and _OWN_PAGE.search(path))
