"""The user's running programs that are Antigravity, or that were given a debug port."""

import contextlib
import re
import threading
import time
from pathlib import Path

from msgspec import Struct

from agaa_tui.ide.launch.installs import Installed
from agaa_tui.ide.launch.products import PORT_FLAG, Product, data_folder, product_of, read_port_file
from agaa_tui.ide.setup.argv_json import saved_port

# A new process may yet become another program, as a launcher script does, so it is read again until then.
SETTLING = 8.0
# A process id can be reused between two looks, so all that was learnt is forgotten now and then.
MEMORY = 120.0

# Chromium rewrites its arguments as one line, so they are searched as one.
_PORT = re.compile(rf"(?:^|\s){PORT_FLAG}[= ](\d{{1,5}})(?!\S)")
_DATA_FOLDER = re.compile(r"\s--user-data-dir[= ](.+?)(?=\s--|\s[\w-]+:|$)")
_HELPER = re.compile(r"\s--type=|\s--node-ipc|\s--clientProcessId")
_SHELLS = ("sh", "bash", "dash", "zsh")


class Running(Struct, frozen=True):
    """A process, and what its command line says about its debug port."""

    pid: int
    product: Product | None
    flag: int | None  # The value of its port flag; with 0 the browser picks a port.
    data_folder: Path | None

    def port(self) -> int | None:
        if self.flag:
            return self.flag
        written = read_port_file(self.data_folder) if self.data_folder else None
        return written[0] if written else None

    def possible_ports(self) -> list[int]:
        """Also those that its command line does not show. Only a reply on the port proves that it is open."""
        ports = [self.port()]
        if self.product:
            written = read_port_file(self.data_folder or data_folder(self.product))
            ports += [saved_port(self.product), written and written[0]]
        return list(dict.fromkeys(filter(None, ports)))


def _age(pid: int) -> float:
    import psutil

    try:
        return max(0.0, time.time() - psutil.Process(pid).create_time())
    except (psutil.Error, OSError, SystemError):
        return 0.0


def _read(pid: int, named: Installed | None) -> Running | None:
    import psutil

    try:
        process = psutil.Process(pid)
        arguments = process.cmdline()
        line = " ".join(arguments)
        if not arguments or _HELPER.search(line):
            return None
        ports = [int(port) for port in _PORT.findall(line) if int(port) < 65536]
        if not (ports or named or "antigravity" in line.lower()):
            return None
        # Another user's IDE is not ours to answer.
        if process.username() != psutil.Process().username():
            return None
        script = arguments[1:2] if Path(arguments[0]).name in _SHELLS else []
        names = (arguments[0], *script, process.name(), process.exe())
    except (psutil.Error, OSError):
        return None
    product = next(filter(None, map(product_of, names)), None)
    if named and str(named.program) in names:
        product = named.product
    if not (product or ports):
        return None
    return Running(pid, product, ports[-1] if ports else None, _data_folder(arguments, line))


def _data_folder(arguments: list[str], line: str) -> Path | None:
    whole = (word.partition("=")[2] for word in arguments if word.startswith("--user-data-dir="))
    guesses = [*_DATA_FOLDER.findall(line), *whole]
    return next((Path(guess) for guess in guesses if Path(guess).is_dir()), None)


class ProcessList:
    """Reads the command line of new processes only, which keeps a look every second or two cheap."""

    def __init__(self, named: Installed | None = None) -> None:
        self._named = named  # A program that the user says is Antigravity, whatever it is called.
        self._born: dict[int, float] = {}
        self._known: dict[int, Running | None] = {}
        self._forget_at = 0.0
        self._lock = threading.Lock()

    def look(self) -> list[Running]:
        import psutil

        with self._lock:
            now = time.monotonic()
            if now > self._forget_at:
                self._known, self._forget_at = {}, now + MEMORY
            self._born = {pid: self._born.get(pid) or now - _age(pid) for pid in psutil.pids()}
            self._known = {pid: running for pid, running in self._known.items() if pid in self._born}
            for pid, born in self._born.items():
                if pid not in self._known or now - born <= SETTLING:
                    # psutil raises this now and then on macOS. The next look reads the process again.
                    with contextlib.suppress(SystemError):
                        self._known[pid] = _read(pid, self._named)
            return [running for running in self._known.values() if running]
