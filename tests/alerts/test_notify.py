import base64
import json
import socket
import ssl
import sys
import threading
from email.header import decode_header, make_header
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from agaa_tui.alerts import desktop, notify, ntfy, sending
from agaa_tui.alerts.desktop import system_notifier, where_to_allow
from agaa_tui.alerts.notify import Notifier, send_test_alert
from agaa_tui.config.schema import Notify
from tests.support.waiting import until

AWKWARD = "--help $(echo a) `echo b` \"c\" 'd' é"
TOPIC = "private-topic"


class PushServer(ThreadingHTTPServer):
    """Answers with `statuses` in turn, then with 200."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), PushHandler)
        self.statuses, self.requests = [], []
        self.answer = b""
        self.may_answer = threading.Event()
        self.may_answer.set()
        self.url = f"http://127.0.0.1:{self.server_port}/{TOPIC}"
        self.settings = Notify(desktop=False, ntfy=self.url)

    def bodies(self):
        return [body for _, _, body in self.requests]


class PushHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        self.server.requests.append((self.path, self.headers, body))
        self.server.may_answer.wait()
        self.send_response(status)
        self.send_header("Location", self.server.url)
        self.end_headers()
        self.wfile.write(self.server.answer)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with PushServer() as started:
        threading.Thread(target=started.serve_forever, args=(0.01,)).start()
        yield started
        started.may_answer.set()
        started.shutdown()


@pytest.fixture(autouse=True)
def quick_and_local(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
    monkeypatch.setattr(notify, "BACK_OFF", (0, 0))


@pytest.fixture
def failures():
    return []


@pytest.fixture
async def notifier(failures):
    yield (made := Notifier(failures.append))
    await made.close()


def program(script, *arguments):
    return Notify(desktop=False, command=(sys.executable, "-S", "-c", script, *map(str, arguments)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_ntfy_gets_masked_sentences_with_a_title_and_the_login(notifier, server):
    url = server.url.replace("//", "//me:p%40ss@") + "/?priority=4 "
    body = "设计 waits: TOKEN=abc123 deploy (id k3f)\nblog waits: \x1b[2J\ud83d (id 9x2)"
    notifier.send(Notify(desktop=False, ntfy=url), "设计 needs you\r\nX: y", body, {"message": "unused"})
    ((path, headers, sent),) = await until(lambda: server.requests)
    assert path == f"/{TOPIC}?priority=4"
    assert sent == "设计 waits: TOKEN=*** deploy (id k3f)\nblog waits: \\x1b[2J\\ud83d (id 9x2)"
    assert str(make_header(decode_header(headers["Title"]))) == "设计 needs you\\r\\nX: y"
    assert base64.b64decode(headers["Authorization"].removeprefix("Basic ")) == b"me:p@ss"


def test_a_long_burst_is_split_so_that_each_request_is_named():
    lines = [f"id {number}: {'设' * 100}" for number in range(500)]
    assert "\n".join(ntfy.messages("\n".join(lines[:40]))).splitlines() == lines[:40]
    pieces = ntfy.messages("\n".join(["🙂" * 5000, *lines]))
    assert len(pieces) == ntfy.MAX_MESSAGES
    assert max(len(piece.encode()) for piece in pieces) < 4096
    *named, last = "\n".join(pieces).splitlines()
    assert last.startswith(f"And {501 - len(named)} more")


async def test_a_push_is_tried_again_until_it_arrives(notifier, server, failures):
    server.statuses = [503, 429]
    notifier.send(server.settings, "title", "body", {})
    await until(lambda: len(server.requests) == 3)
    await notifier.close()
    assert (server.bodies(), failures) == (["body"] * 3, [])


@pytest.mark.parametrize(("status", "tries"), [(500, 3), (403, 1), (301, 1)])
async def test_a_failure_is_shown_until_a_later_push_arrives(
    notifier, server, failures, caplog, status, tries
):
    server.statuses = [status] * tries
    notifier.send(server.settings, "title", "lost", {})
    (failure,) = await until(lambda: failures)
    assert f"not delivered through notify.ntfy: 127.0.0.1 answered {status}" in failure
    assert TOPIC not in failure + caplog.text
    notifier.send(server.settings, "title", "later", {})
    await until(lambda: failures[-1] == "")
    assert server.bodies() == ["lost"] * tries + ["later"]


async def test_a_spent_daily_quota_gets_advice_and_no_second_try(notifier, server, failures):
    server.statuses, server.answer = [429], b'{"code":42908,"http":429,"error":"limit reached"}'
    notifier.send(server.settings, "title", "body", {})
    await until(lambda: failures)
    assert "no more messages from you today" in failures[-1]
    assert len(server.requests) == 1


async def test_a_python_without_root_certificates_gets_advice(notifier, server, failures, monkeypatch):
    def refuse(*arguments, **options):
        error = ssl.SSLCertVerificationError()
        error.verify_message = "unable to get local issuer certificate"
        raise error

    monkeypatch.setattr(ssl.SSLContext, "wrap_socket", refuse)
    notifier.send(Notify(desktop=False, ntfy=server.url.replace("http", "https")), "title", "body", {})
    await until(lambda: failures)
    assert "Install Certificates.command" in failures[-1]


async def test_one_channel_does_not_clear_the_failure_of_another(notifier, server, failures):
    notifier.send(Notify(desktop=False, ntfy=server.url, command=("no-such-program-here",)), "", "body", {})
    await until(lambda: server.requests)
    await notifier.close()
    assert "no-such-program-here was not found" in failures[-1]
    notifier.send(server.settings, "", "the command is no longer configured", {})
    assert failures[-1] == ""


async def test_no_alert_is_dropped_in_silence(notifier, server, failures, monkeypatch):
    monkeypatch.setattr(notify, "MAX_BACKLOG", 20)
    for number in range(22):
        notifier.send(server.settings, "title", str(number), {})
    assert failures[-1].startswith("2 alerts were not delivered")
    await until(lambda: len(server.requests) == 20)
    assert sorted(map(int, server.bodies())) == list(range(20))


async def test_a_silent_server_does_not_keep_us_from_ending(notifier, server, failures, monkeypatch):
    monkeypatch.setattr(notify, "GRACE", 0)
    server.may_answer.clear()
    notifier.send(server.settings, "title", "body", {})
    await until(lambda: server.requests)
    await notifier.close()
    assert failures == ["An alert was not delivered through notify.ntfy: agaa-tui ended first."]


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        (f"example.com/{TOPIC}", "starts with https://"),
        (f"file:///{TOPIC}", "starts with https://"),
        (f"https://example.com:x/{TOPIC}", "valid host and port"),
        (f"https://example.com/{TOPIC} 2", "spaces"),
        (f"https://example.com/{TOPIC}.2", "end in a topic"),
        ("https://example.com/", "end in a topic"),
    ],
)
def test_a_bad_url_is_explained_and_not_repeated(url, problem):
    assert problem in ntfy.url_problem(url)
    assert TOPIC not in ntfy.url_problem(url)


async def test_the_command_gets_its_arguments_as_they_are_and_the_event_on_stdin(notifier, tmp_path):
    file = tmp_path / "got"
    script = "import sys, json; open(sys.argv[1], 'w').write(json.dumps([sys.argv[2], json.load(sys.stdin)]))"
    notifier.send(program(script, file, AWKWARD), "title", "body", {"event": "alert", "message": AWKWARD})
    got = await until(lambda: file.exists() and file.read_text())
    assert json.loads(got) == [AWKWARD, {"event": "alert", "message": AWKWARD}]


async def test_a_failing_command_is_tried_again_and_shown_without_arguments(notifier, failures, tmp_path):
    script = "import sys; open(sys.argv[1], 'a').write('.'); sys.exit(3)"
    notifier.send(program(script, tmp_path / "tries", TOPIC), "", "", {"message": "x" * 1_000_000})
    (failure,) = await until(lambda: failures)
    assert "exit code 3" in failure
    assert TOPIC not in failure
    assert (tmp_path / "tries").read_text() == "..."


async def test_a_command_is_stopped_with_what_it_started(notifier, tmp_path, monkeypatch):
    monkeypatch.setattr(notify, "GRACE", 0)
    file = tmp_path / "child"
    script = (
        "import subprocess, sys, pathlib;"
        "child = subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(600)']);"
        "pathlib.Path(sys.argv[1]).write_text(str(child.pid)); child.wait()"
    )
    notifier.send(program(script, file), "", "", {})
    child = psutil.Process(int(await until(lambda: file.exists() and file.read_text())))
    await notifier.close()
    await until(lambda: has_ended(child))


async def test_a_slow_command_times_out(monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT", 0.05)
    (result,) = await send_test_alert(program("import time; time.sleep(600)"))
    assert (result.state, "timed out" in result.detail) == ("failed", True)


async def test_the_test_alert_tells_how_each_channel_fared(server, monkeypatch):
    async def no_library(*arguments):
        return False

    monkeypatch.setattr(desktop.Desktop, "_through_library", no_library)
    monkeypatch.setattr(desktop, "system_notifier", lambda *text: (program("").command, {}))
    results = await send_test_alert(Notify(ntfy=server.url, command=program("raise SystemExit(3)").command))
    assert [(result.channel, result.state) for result in results] == [
        ("desktop", "unconfirmed"),
        ("notify.ntfy", "sent"),
        ("notify.command", "failed"),
    ]
    assert "test alert" in server.bodies()[0]
    assert "Script Editor" in where_to_allow("darwin")


async def test_a_server_that_is_down_is_named_without_the_topic():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/{TOPIC}"
        (result,) = await send_test_alert(Notify(desktop=False, ntfy=url))
    assert "127.0.0.1 could not be reached" in result.detail
    assert TOPIC not in result.detail


@pytest.mark.skipif(sys.platform != "linux", reason="notify-send is the notifier of Linux")
@pytest.mark.parametrize("broken_bus", [False, True])
async def test_the_systems_notifier_gets_text_as_text(notifier, machine, monkeypatch, broken_bus):
    if broken_bus:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={machine.home}/no-bus")
    machine.script("notify-send", "")
    notifier.send(Notify(), AWKWARD, "<b>\x1b[2J TOKEN=abc123", {})
    await until(lambda: len(machine.arguments()) == 4)
    assert machine.arguments()[1:] == ["--", AWKWARD, r"&lt;b&gt;\\x1b[2J TOKEN=***"]


def test_text_is_no_part_of_a_script_on_macos_or_windows():
    command, _ = system_notifier("title", AWKWARD, "darwin")
    assert command[-3:] == ["--", "title", AWKWARD]
    assert command[:-2] == system_notifier("", "", "darwin")[0][:-2]
    command, variables = system_notifier("title", AWKWARD, "win32")
    assert command == system_notifier("", "", "win32")[0]
    assert variables["AGAA_BODY"] == AWKWARD
