"""Finds debug ports, and tells Antigravity's from any other."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal

from msgspec import Struct

from agaa_tui.cdp.probe import Browser, NoBrowser, has_antigravity_page, probe
from agaa_tui.config.schema import Config
from agaa_tui.ide.launch.processes import ProcessList
from agaa_tui.ide.launch.products import PRODUCTS, Product, data_folder, read_port_file
from agaa_tui.ide.setup.argv_json import saved_port
from agaa_tui.model import Endpoint

log = logging.getLogger(__name__)

PROBES_AT_ONCE = 32


class Found(Struct, frozen=True):
    """What is on one port. It has a `socket_url` if we are to connect."""

    endpoint: Endpoint
    socket_url: str = ""
    product: Product | None = None  # Where a port file or a process tells.


class Lead(Struct, frozen=True):
    """A reason to try a port."""

    port: int
    product: Product | None = None
    socket_path: str = ""  # From a port file. It differs if another program has the port by now.
    configured: bool = False


class Discovery:
    """Tries the ports that files, processes and the config name, and remembers those that never reply."""

    def __init__(self) -> None:
        self._processes = ProcessList()
        self._pool = ThreadPoolExecutor(PROBES_AT_ONCE, "probe")
        self._silent: dict[int, tuple[NoBrowser, Future[Browser | NoBrowser]]] = {}
        self._lock = threading.Lock()

    def find(self, ports: tuple[int, ...], config: Config, skip: tuple[int, ...] = ()) -> list[Found]:
        leads: dict[int, list[Lead]] = {}
        for lead in self._leads(ports, config):
            if lead.port not in skip:
                leads.setdefault(lead.port, []).append(lead)
        found = []
        for port, reply in self._probe_all(list(leads)).items():
            if isinstance(reply, Browser):
                found.append(_identify(reply, leads[port], trusted=bool(ports)))
            # A stale port file is not worth a mention.
            elif reply.why != "closed" or any(lead.configured for lead in leads[port]):
                state: Literal["foreign", "closed", "silent"] = (
                    "foreign" if reply.why == "other" else reply.why
                )
                found.append(Found(Endpoint(Endpoint.id_of_port(port), state, "", reply.detail, port)))
        return found

    def _leads(self, ports: tuple[int, ...], config: Config) -> list[Lead]:
        leads = []
        if config.discover and not ports:
            for product in PRODUCTS:
                if written := read_port_file(data_folder(product)):
                    leads.append(Lead(written[0], product, written[1]))
                if port := saved_port(product):
                    leads.append(Lead(port))  # Without the product, as the file does not say that it runs.
            try:
                leads += [
                    Lead(port, each.product) for each in self._processes.look() if (port := each.port())
                ]
            except OSError as error:
                log.debug("Could not list processes: %s", error)
        return leads + [Lead(port, configured=True) for port in ports or config.ports]

    def _probe_all(self, ports: list[int]) -> dict[int, Browser | NoBrowser]:
        """All at once. A port that was silent is waited for no more: its next reply is picked up later."""
        with self._lock:
            silent, self._silent = self._silent, {}
            probes = {
                port: silent[port][1] if port in silent else self._pool.submit(probe, port) for port in ports
            }
            replies: dict[int, Browser | NoBrowser] = {}
            for port, future in probes.items():
                if port in silent and not future.done():
                    self._silent[port] = silent[port]
                    replies[port] = silent[port][0]
                    continue
                reply = replies[port] = future.result()
                if isinstance(reply, NoBrowser) and reply.why == "silent":
                    self._silent[port] = (reply, self._pool.submit(probe, port))
            return replies


def _identify(browser: Browser, leads: list[Lead], *, trusted: bool) -> Found:
    current = (lead.product for lead in leads if lead.socket_path in ("", browser.socket_path))
    product = next(filter(None, current), None)
    port, browser_id = browser.port, browser.socket_path.rpartition("/")[2]
    if (
        trusted
        or browser.says_antigravity
        or (browser.is_electron and (product or has_antigravity_page(port)))
    ):
        name = product.name if product and not browser.says_antigravity else browser.name
        return Found(
            Endpoint(Endpoint.id_of_port(port), "connecting", name, "", port, browser_id),
            browser.socket_url,
            product,
        )
    kind = "another Electron app" if browser.is_electron else "a browser"
    detail = f"{kind} ({browser.name}), not Antigravity"
    return Found(
        Endpoint(Endpoint.id_of_port(port), "foreign", browser.name, detail, port, browser_id),
        product=product,
    )


_shared = Discovery()


def discover(ports: tuple[int, ...], config: Config, skip: tuple[int, ...] = ()) -> list[Found]:
    """What is on each port worth trying, those in `skip` aside. Blocks; made to be called again and again."""
    return _shared.find(ports, config, skip)
