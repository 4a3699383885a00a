"""The program that Antigravity starts for each tool call. It asks the running agaa-tui and prints the answer.
If none replies, it starts hook/alone.py to judge the call.

`agaa-tui hook install` copies this file beside hooks.json and adds a last line that calls `main`. The copy
outlives upgrades and uninstalls, so it imports nothing of agaa-tui, and the exchange must stay compatible:

    client    its secret, from the address file
    instance  its own secret, from the same file
    client    the length of the call, and the call
    instance  an empty line each second while the call waits, and then the answer

Each item but the call is one line. The agent waits for every import here: `socket` and `json` would
double the time.
"""

import _socket
import os
import sys
import time

ADDRESS_FILE = "hook.address"
STANDBY_FILE = "hook.standby"  # Touched by each instance that waits to take over.
TRIAL = b'{"agaaTuiTrial": true}'  # What `hook install` and `hook status` send in place of a call.
TRIAL_ALONE = b'{"decision": "allow", "reason": "The hook works, and no agaa-tui is running."}'
LARGEST_CALL = 4_000_000  # Bytes. Of a larger call, one more byte than this is sent.
REPLY_SECONDS = 5.0
SILENT_SECONDS = 20
JUDGE_SECONDS = 20
NO_PACKAGE = 3  # The exit code of a judge that cannot be imported.

NO_OPINION = b'{"decision": "allow"}'
NOT_RUNNING = (
    b'{"decision": "deny", "reason": "agaa-tui must approve tool calls on this machine, but it is not running'
    b' or does not reply. Ask the user to start agaa-tui. Do not try another way."}'
)
NOBODY_ANSWERED = (
    b'{"decision": "deny", "reason": "Nobody answered the request to approve this call, so it was not run.'
    b' Ask the user before you try it again."}'
)
NOT_JUDGED = (
    b'{"decision": "force_ask", "reason": "agaa-tui is not running, and its hook failed to check this call."}'
)


def read_call() -> bytes:
    """Reads to the end, since Antigravity may fail a hook that leaves its input unread."""
    call = sys.stdin.buffer.read(LARGEST_CALL + 1)
    while sys.stdin.buffer.read(1 << 20):
        pass
    return call


def read_line(link: _socket.socket) -> bytes:
    line = b""
    while not line.endswith(b"\n"):
        part = link.recv(1 << 16)
        if not part or len(line) > LARGEST_CALL:
            raise ConnectionError
        line += part
    return line.strip()


def connect(folder: str, deadline: float) -> _socket.socket:
    """Raises OSError or ValueError unless this user's instance replies in time."""
    with open(os.path.join(folder, ADDRESS_FILE), "rb") as file:
        if sys.platform != "win32" and os.fstat(file.fileno()).st_uid != os.geteuid():
            raise PermissionError
        port, our_secret, its_secret = file.read(500).split()[:3]
    link = _socket.socket()
    # Windows tries a closed port for two seconds.
    link.settimeout(0.5 if sys.platform == "win32" else max(0.1, deadline - time.monotonic()))
    link.connect(("127.0.0.1", int(port)))
    link.sendall(our_secret + b"\n")
    # Another program may have the port of an instance that died. It must not see the call, or answer it.
    greeting = b""
    while len(greeting) <= len(its_secret):
        link.settimeout(max(0.0, deadline - time.monotonic()))
        part = link.recv(len(its_secret) + 1 - len(greeting))
        if not part:
            break
        greeting += part
    if greeting != its_secret + b"\n":
        raise ConnectionError
    return link


def find_instance(folder: str) -> _socket.socket | None:
    deadline = time.monotonic() + REPLY_SECONDS
    while time.monotonic() < deadline:
        try:
            return connect(folder, deadline)
        except (OSError, ValueError, OverflowError):
            if not is_taking_over(folder):
                break
            time.sleep(0.05)
    return None


def is_taking_over(folder: str) -> bool:
    try:
        return abs(time.time() - os.stat(os.path.join(folder, STANDBY_FILE)).st_mtime) < 3
    except OSError:
        return False


def has_ended(parent: int) -> bool:
    """When the user stops the agent, Antigravity may end only the shell that started us."""
    if sys.platform == "win32":
        import _winapi

        try:
            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
        except OSError as error:
            return not isinstance(error, PermissionError)
        ended = _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_OBJECT_0
        _winapi.CloseHandle(process)
        return ended
    return os.getppid() != parent


def ask(link: _socket.socket, call: bytes, parent: int) -> bytes:
    """Empty if the instance fails. It may be holding the call by then, so that must end in a denial."""
    try:
        link.settimeout(SILENT_SECONDS)
        link.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
        link.sendall(b"%d\n%b" % (len(call), call))
        link.settimeout(1)
        silent = 0  # Counted and not timed, so that a computer's sleep is no silence.
        while silent < SILENT_SECONDS:
            try:
                if answer := read_line(link):
                    return answer
                silent = 0
            except TimeoutError:
                silent += 1
            if has_ended(parent):
                return NOBODY_ANSWERED
    except OSError:
        pass
    return b""


def judge_alone(judge: list[str], call: bytes) -> bytes:
    """Without our package there is no opinion. Any other failure may hide a dangerous call."""
    if b'"terminationReason"' in call and b'"toolCall"' not in call:
        return NO_OPINION
    try:
        import subprocess

        result = subprocess.run(judge, input=call, capture_output=True, timeout=JUDGE_SECONDS)
    except FileNotFoundError:
        return NO_OPINION
    except Exception:
        return NOT_JUDGED
    if result.returncode == NO_PACKAGE:
        return NO_OPINION
    return result.stdout if result.stdout.startswith(b'{"decision"') and not result.returncode else NOT_JUDGED


def deny(answer: bytes, judge: list[str], call: bytes) -> bytes:
    """The judge is started only to write the call's row of history."""
    if call != TRIAL:
        judge_alone(judge, call)
    return answer


def note_arrival(file: str) -> None:
    try:
        os.close(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600))
        os.utime(file)
    except OSError:
        return


def main(runtime_folder: str, last_call_file: str, required: bool, judge: list[str]) -> None:
    if sys.argv[1:] == ["--check"]:  # The launcher asks whether this Python can run this file.
        return
    parent = os.getppid()
    call = read_call()
    if call != TRIAL:
        note_arrival(last_call_file)
    link = find_instance(os.environ.get("AGAA_RUNTIME_DIR") or runtime_folder)
    if link:
        answer = ask(link, call, parent)
        link.close()  # So that an instance that wakes up cannot take its own answer for delivered.
        answer = answer or deny(NOBODY_ANSWERED, [*judge, "lost"], call)
    elif call == TRIAL:
        answer = TRIAL_ALONE
    elif required:
        answer = deny(NOT_RUNNING, [*judge, "required"], call)
    else:
        answer = judge_alone(judge, call)
    sys.stdout.buffer.write(answer + b"\n")
    sys.stdout.buffer.flush()
    os._exit(0)  # At once: a failure after this would make the launcher print a second answer.
