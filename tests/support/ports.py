"""Things that can hold a port: servers that are no browser, and the machine of a test."""

import contextlib
import json
import socketserver
import threading

import pytest

from tests.support.machine import narrowed_machine


def http_reply(body, status="200 OK", header="Server: test"):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return f"HTTP/1.1 {status}\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


@pytest.fixture
def listen():
    """`listen(reply)` serves bytes, or what `reply(request)` yields. It keeps the `requests` that it got."""
    with contextlib.ExitStack() as stack:

        def start(reply):
            class Handler(socketserver.BaseRequestHandler):
                def handle(self):
                    with contextlib.suppress(OSError):
                        server.requests.append(request := self.request.recv(65536))
                        if reply is None:
                            self.request.recv(1)
                            return
                        for chunk in [reply] if isinstance(reply, bytes) else reply(request):
                            self.request.sendall(chunk)

            server = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler))
            server.daemon_threads, server.requests, server.port = True, [], server.server_address[1]
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def machine(monkeypatch):
    with narrowed_machine(monkeypatch) as narrowed:
        yield narrowed
