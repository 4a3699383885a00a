"""Shows a capture, or any saved page, in a local browser with its scripts and the network off."""

import asyncio
import contextlib
import json
import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from agaa_tui import tasks
from agaa_tui.cdp.browser import BrowserError, LocalBrowser, find_browser
from agaa_tui.cdp.connection import CdpError, Connection, open_connection
from agaa_tui.cdp.probe import LOOPBACK, Browser, probe
from agaa_tui.cdp.profile import merged_profile
from agaa_tui.config.profile import Profile
from agaa_tui.diagnose.layout import without_indentation
from agaa_tui.files import text_of
from agaa_tui.model import Refused

LARGEST_FILE = 50_000_000
MOST_DOCUMENTS = 30
LOAD_TIMEOUT = 60.0

HOST = "replay.localhost"
# The sandbox also stops forms and <meta> refreshes, which no other directive does.
POLICY = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'"

# Some panel roots count only in their place, so a document is served from a path like its own.
PLACES = {
    "page": "page.html",
    "cascade": "cascade-panel.html",
    "manager": "workbench-jetski-agent.html",
    "webview": "webview/index.html",
}
DOCUMENT_MARK = "<!-- agaa-tui document: {place}, indented -->"
# Earlier versions wrote captures without indentation.
_MARKED = re.compile(f"<!-- agaa-tui document: ({'|'.join(PLACES)})(, indented)? -->".encode())
# A browser notes the address of a page that it saves, and a panel's address can name its workspace.
_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)[^\s?#]*\?([^\s#]{1,5000})")
_WORKSPACE_KEYS = ("workspaceUri", "folder", "workspace", "remoteKind")
_MANAGER = re.compile(
    rb"""jetski-?agent|<title>\s*(?:Manager|Launchpad)\s*<|\A[^<]{0,9}<\w+[^>]{0,999}\sid=["']?conversation\b""",
    re.IGNORECASE,
)


# A part of a panel that was copied out of the page, such as one card, lacks the panel's root.
_WHOLE_PAGE = re.compile(rb"<(?:html|body)\b|monaco-workbench", re.IGNORECASE)
FRAGMENT_FOLDER = "/webview/fragment/"
_GIVE_IT_A_ROOT = "document.querySelector({roots}) || (document.body.id = 'react-app')"


def _read(file: Path) -> bytes:
    try:
        if not file.is_file():
            raise Refused(f"{file} is not a file" if file.exists() else f"{file} does not exist")
        if file.stat().st_size > LARGEST_FILE:
            raise Refused(f"{file} is larger than the limit of {LARGEST_FILE // 1_000_000} MB")
        content = file.read_bytes()
    except OSError as error:
        raise Refused(f"{file} cannot be read: {error.strerror}") from None
    content = text_of(content, "replace").encode()
    if b"<" not in content:
        raise Refused(f"{file} holds no HTML")
    return content


def _pages(file: Path) -> dict[str, bytes]:
    content = _read(file)
    _, *parts = _MARKED.split(content)
    if not parts:
        is_manager = _MANAGER.search(file.name.encode(errors="replace")) or _MANAGER.search(content)
        folder = "/webview/" if is_manager or _WHOLE_PAGE.search(content) else FRAGMENT_FOLDER
        place = PLACES["manager" if is_manager else "cascade"]
        return {f"{folder}{place}{_workspace_query(content)}": content}
    if len(parts) > 3 * MOST_DOCUMENTS:
        raise Refused(f"{file} holds more than the limit of {MOST_DOCUMENTS} documents")
    documents = enumerate(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    return {
        f"/{number}/{PLACES[place.decode()]}": without_indentation(page) if is_indented else page
        for number, (place, is_indented, page) in documents
    }


def _workspace_query(content: bytes) -> str:
    address = _SAVED_FROM.search(content)
    fields = parse_qsl(address[1].decode(errors="replace")) if address else []
    query = urlencode([(name, value) for name, value in fields if name in _WORKSPACE_KEYS])
    return query and f"?{query}"


@contextlib.contextmanager
def _serving(pages: dict[str, bytes]) -> Iterator[int]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            page = pages.get(self.path) if self.headers["Host"] == HOST else None
            with contextlib.suppress(OSError):
                self.send_response(404 if page is None else 200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Content-Security-Policy", POLICY)
                self.end_headers()
                self.wfile.write(page or b"")

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, *_: object) -> None:
            """The browser is killed with connections open."""

    with Server((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


async def _open_page(connection: Connection, url: str) -> None:
    target = await connection.call("Target.createTarget", {"url": "about:blank"})
    session = (await connection.call("Target.attachToTarget", target | {"flatten": True}))["sessionId"]
    if failure := (await connection.call("Page.navigate", {"url": url}, session)).get("errorText"):
        raise CdpError(failure)
    loaded = {"expression": f"location.host === '{HOST}' && document.readyState === 'complete'"}
    while not (await connection.call("Runtime.evaluate", loaded, session))["result"].get("value"):
        await asyncio.sleep(0.02)
    if FRAGMENT_FOLDER in url:
        profile = merged_profile(Profile())
        roots = [root["selector"] for root in profile["roots"] if root["surface"] != "manager"]
        # A sidebar shows that this is a whole page, even with no conversation open.
        signs = json.dumps(",".join(roots + profile["selectors"]["conversation_row"]))
        expression = _GIVE_IT_A_ROOT.format(roots=signs)
        await connection.call("Runtime.evaluate", {"expression": expression}, session)


async def _open_pages(port: int, paths: list[str]) -> None:
    async with asyncio.timeout(LOAD_TIMEOUT):
        while not isinstance(browser := probe(port), Browser):
            await asyncio.sleep(0.05)
        async with open_connection(browser.socket_url) as connection:
            reading = tasks.start(connection.read_to_end(lambda *_: None), "reading from the browser")
            try:
                for path in paths:
                    await _open_page(connection, f"http://{HOST}{path}")
            finally:
                await tasks.stop(reading)


@contextlib.contextmanager
def replay(file: Path) -> Iterator[int]:
    """Gives the debug port of a browser that has loaded the file. Raises Refused."""
    pages = _pages(file)
    program = find_browser()
    if program is None:
        raise Refused("replaying a file needs Chrome, Chromium or Edge. Install one, or set AGAA_BROWSER")
    with contextlib.ExitStack() as stack:
        served = stack.enter_context(_serving(pages))
        # No other name or address resolves, not even loopback.
        offline = f"--host-resolver-rules=MAP {HOST} {LOOPBACK}:{served}, MAP * ~NOTFOUND"
        try:
            port = stack.enter_context(LocalBrowser(program, "about:blank", extra_args=(offline,))).port
            # In a thread, since the caller may have an event loop of its own.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _open_pages(port, list(pages))).result()
        except BrowserError as error:
            raise Refused(str(error)) from None
        except (CdpError, TimeoutError) as error:
            raise Refused(f"the browser could not load {file}: {str(error) or 'it timed out'}") from None
        yield port
