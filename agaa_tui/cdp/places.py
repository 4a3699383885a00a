"""Where our script may run, and what a window is called. A URL can hold a token: none leaves this package."""

import ipaddress
import re
from collections.abc import Sequence
from urllib.parse import SplitResult, parse_qs, unquote, urlsplit

from msgspec import Struct

IDE_SCHEMES = ("vscode-file", "vscode-webview")
NOT_THE_CHAT = re.compile(r"/(artifact|settings)")
PRODUCT_IN_TITLE = re.compile(
    r"(?:^| [-–—] )(?:Antigravity(?: IDE)?|Visual Studio Code|code-server)(?= [-–—] |$)"
)


class Place(Struct, frozen=True):
    path: str
    nested: bool
    in_webview: bool
    is_ide: bool
    workspace: str
    remote: str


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
    workspace, remote = _workspace(named)
    return Place(
        path=own.path,
        nested=len(chain) > 1,
        in_webview=own.scheme == "vscode-webview" or under_webview,
        is_ide=own.scheme in IDE_SCHEMES or "workbench" in own.path.rpartition("/")[2],
        workspace=workspace,
        remote=remote,
    )


def _workspace(chain: Sequence[SplitResult]) -> tuple[str, str]:
    query = {name: values[0] for url in chain for name, values in parse_qs(url.query).items()}
    folder, remote = query.get("workspaceUri") or query.get("folder", ""), query.get("remoteKind", "")
    if uri := re.fullmatch(r"([\w-]{2,})://([^/]*)(/.*)", folder):
        scheme, authority, folder = uri[1], unquote(uri[2]), unquote(uri[3])
        if scheme != "file":
            remote = remote or authority.partition("+")[0]
        elif authority:
            folder = f"//{authority}{folder}"
    if re.match(r"/[A-Za-z]:", folder):
        folder = folder[1:].replace("/", "\\")
    return folder, "" if remote in ("local", "none") else remote


def window_name(title: str, surface: str, workspace: str) -> str:
    """From `<workspace> - Antigravity IDE - <file>` or `<conversation> - <project> - Antigravity`."""
    product = PRODUCT_IN_TITLE.search(title)
    name = title[: product.start()] if product else title
    if product and (surface == "app" or "Antigravity" not in product[0]):
        name = name.rpartition(" - ")[2]
    if "://" in name:
        name = ""
    return name.lstrip("● ")[:200] or re.split(r"[\\/]", workspace.rstrip("\\/"))[-1] or "Antigravity"
