import itertools
import sys
import time

import pytest

from agaa_tui.cdp import probe as probing
from agaa_tui.cdp.probe import Browser, has_antigravity_page, probe
from tests.support.browser import free_port, socket_url
from tests.support.ports import http_reply


def test_a_browser_is_reached_whatever_the_proxy_variables_say(chromium, listen, monkeypatch):
    proxy = listen(http_reply(b"proxy"))
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.port}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert probe(chromium.port).socket_url == socket_url(chromium.port)
    assert proxy.requests == []


def test_the_socket_is_on_the_port_that_was_asked(listen):
    other = listen(b"")
    server = listen(
        http_reply({"webSocketDebuggerUrl": f"ws://localhost:{other.port}/devtools/browser/a-1?x"})
    )
    assert probe(server.port).socket_url == f"ws://127.0.0.1:{server.port}/devtools/browser/a-1"


def test_a_redirect_is_not_followed(listen):
    other = listen(http_reply({"webSocketDebuggerUrl": "ws://localhost/devtools/browser/a"}))
    server = listen(http_reply(b"", "302 Found", f"Location: http://127.0.0.1:{other.port}/json/version"))
    assert "HTTP 302" in probe(server.port).detail
    assert other.requests == []


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"SSH-2.0-OpenSSH_9.6\r\n", "another protocol"),
        (http_reply(b"<h1>dev server</h1>"), "a web server"),
        (http_reply(b"", "404 Not Found"), "HTTP 404"),
        (http_reply(b"\xff\xfe\xfd"), "a web server"),
        (http_reply(b"[" * 100_000), "a web server"),
        (http_reply([1]), "a web server"),
        (http_reply({"webSocketDebuggerUrl": 7}), "a web server"),
        (http_reply({"webSocketDebuggerUrl": "@localhost/devtools"}), "a web server"),
        (http_reply({"webSocketDebuggerUrl": "ws://[/devtools"}), "a web server"),
        (http_reply({"Browser": "node.js/v22.1.0"}), "node.js"),
        (
            lambda _: itertools.chain([b"HTTP/1.1 200 OK\r\n\r\n"], itertools.repeat(b" " * 65536)),
            "too large",
        ),
    ],
    ids=range(11),
)
def test_a_port_that_speaks_something_else_is_named(listen, reply, words):
    result = probe(listen(reply).port)
    assert result.why == "other"
    assert words in result.detail


def drip(_):
    yield b"HTTP/1.1 200 OK\r\nServer: "
    while True:
        time.sleep(0.02)
        yield b"x"


@pytest.mark.parametrize("reply", [None, drip])
def test_a_reply_that_never_ends_is_given_up(listen, monkeypatch, reply):
    monkeypatch.setattr(probing, "REPLY_TIMEOUT", 0.3)
    assert probe(listen(reply).port).why == "silent"


@pytest.mark.parametrize("kernel", ["6.8.0-generic", "6.6.87.2-microsoft-standard-WSL2"])
def test_a_closed_port_says_in_wsl_on_which_side_to_run(monkeypatch, kernel):
    monkeypatch.setattr(probing.platform, "release", lambda: kernel)
    result = probe(free_port())
    assert result.why == "closed"
    assert ("run agaa-tui on Windows" in result.detail) == ("WSL2" in kernel and sys.platform == "linux")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("vscode-file://vscode-app/c:/Programs/Antigravity%20IDE/resources/app/out/workbench.html", True),
        ("vscode-file://vscode-app/Applications/Antigravity.app/Contents/Resources/workbench.html", True),
        ("vscode-file://vscode-app/x/workbench-jetski-agent.html?id=1", True),
        ("vscode-file://vscode-app/usr/share/code/resources/workbench.html?folder=/antigravity/", False),
        ("https://web.test/antigravity/", False),
        ("file:///home/me/antigravity/notes.html", False),
    ],
)
def test_only_its_own_pages_tell_of_antigravity(listen, url, expected):
    assert has_antigravity_page(listen(http_reply([3, {"url": url}])).port) is expected


def test_an_electron_app_is_called_by_its_own_name():
    assert (
        Browser(1, "Chrome/140", "Mozilla/5.0 Code/1.99.0 Chrome/140 Electron/39", "/x").name == "Code 1.99.0"
    )
