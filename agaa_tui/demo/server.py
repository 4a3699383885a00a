"""Serves the replica panel on loopback, at the path that each surface has in Antigravity."""

import json
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any, Self
from urllib.parse import urlsplit

REPLICA = files("agaa_tui.demo") / "replica"
SCRIPTS = ("elements.js", "buttons.js", "cards.js", "surfaces.js", "replica.js", "story.js")
SURFACE_PATHS = {
    "app": "/c/main",
    "side panel": "/workbench/workbench.html",
    "cascade": "/cascade-panel.html",
    "manager": "/workbench-jetski-agent.html",
    "webview": "/webview/index.html",
}
CONTENT_TYPES = {"js": "text/javascript", "css": "text/css"}


def replica_script() -> str:
    """The whole replica as one script, which defines `window.replica` and mounts nothing."""
    parts = [(REPLICA / name).read_text(encoding="utf-8") for name in SCRIPTS]
    return '(() => {\n"use strict";\n' + "\n".join(parts) + "})();\n"


def replica_page(title: str, script: str) -> str:
    return (
        f'<!doctype html><title>{title}</title><link rel="stylesheet" href="/replica.css">'
        f'<body><script src="/replica.js"></script><script>{script}</script></body>'
    )


def _surface_page(surface: str) -> str:
    titles = {"app": "Main - project - Antigravity", "manager": "Manager"}
    options = {"surface": surface} | ({"into": "frame"} if surface == "webview" else {})
    return replica_page(titles.get(surface, "project - Antigravity"), f"replica.mount({json.dumps(options)})")


class ReplicaServer:
    """A context manager. `pages` maps a path to its text, and `actions` a path to what a POST there does."""

    def __init__(self) -> None:
        self.pages = {path: _surface_page(surface) for surface, path in SURFACE_PATHS.items()}
        self.pages["/replica.js"] = replica_script()
        self.pages["/replica.css"] = (REPLICA / "replica.css").read_text(encoding="utf-8")
        self.actions: dict[str, Callable[[], None]] = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.port = self._server.server_port

    def url(self, path: str = SURFACE_PATHS["app"]) -> str:
        return f"http://127.0.0.1:{self.port}{path}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()


def _handler(server: ReplicaServer) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path = urlsplit(self.path).path
            self._reply(server.pages.get(path), CONTENT_TYPES.get(path.rpartition(".")[2], "text/html"))

        def do_POST(self) -> None:
            action = server.actions.get(self.path)
            if action:
                action()
            self._reply("" if action else None, "text/plain")

        def _reply(self, text: str | None, content_type: str) -> None:
            body = (text or "").encode()
            self.send_response(404 if text is None else 200)
            self.send_header("Content-Type", f"{content_type}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            """The terminal belongs to the interface."""

    return Handler
