"""Where our script may run. A URL can hold a token: none leaves this package."""

import ipaddress
import re
from collections.abc import Sequence
from urllib.parse import SplitResult, urlsplit

from msgspec import Struct

from agaa_tui.cdp.workspace import Workspace, workspace_in_urls

IDE_SCHEMES = ("vscode-file", "vscode-webview")
NOT_THE_CHAT = re.compile(r"/(artifact|settings)")


class Place(Struct, frozen=True):
    """What the URLs of a frame and its ancestors tell about it."""

    path: str
    nested: bool
    in_webview: bool
    is_ide: bool
    workspace: Workspace


def _is_blank(url: SplitResult) -> bool:
    return url.geturl() == "" or (url.scheme == "about" and url.path in ("blank", "srcdoc"))


def _is_local(url: SplitResult) -> bool:
    if url.scheme in IDE_SCHEMES:
        return True
    if url.scheme not in ("http", "https"):
        return False
    host = url.hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def place_of(urls: Sequence[str]) -> Place | None:
    """The place of a frame, given the URLs from its window down to itself; None where no script may run."""
    try:
        chain = [urlsplit(url) for url in urls]
    except ValueError:
        return None
    if _is_blank(chain[0]):
        return None
    # A blank frame belongs to the document that made it.
    named = [url for url in chain if not _is_blank(url)]
    if not all(_is_local(url) for url in named):
        return None
    own = named[-1]
    if len(named) > 1 and own.scheme not in IDE_SCHEMES and NOT_THE_CHAT.search(own.path):
        return None
    # The origin matters, since the IDE previews dev servers inside a webview.
    under_webview = any("/webview/" in url.path and url[:2] == own[:2] for url in named)
    return Place(
        path=own.path,
        nested=len(chain) > 1,
        in_webview=own.scheme == "vscode-webview" or under_webview,
        is_ide=own.scheme in IDE_SCHEMES or "workbench" in own.path.rpartition("/")[2],
        workspace=workspace_in_urls(named),
    )
