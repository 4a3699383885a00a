"""A wire between the product and a real browser, which a test can cut, silence or add to."""

import asyncio
import contextlib
import struct


class Relay:
    def __init__(self, browser_port):
        self._browser_port = browser_port
        self._wires = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()

    def cut(self):
        for wire in list(self._wires):
            wire.cut()

    def silence(self):
        """As after sleep: the open sockets carry nothing, and nobody closes them."""
        for wire in self._wires:
            wire.is_silent = True

    def inject(self, payload, opcode=1):
        """A websocket message to the product, between those of the browser."""
        (wire,) = (wire for wire in self._wires if wire.is_websocket)
        size = len(payload)
        length = bytes([size]) if size < 126 else struct.pack("!BQ", 127, size)
        wire.product.write(bytes([0x80 | opcode]) + length + payload)

    async def _serve(self, from_product, product):
        from_browser, browser = await asyncio.open_connection("127.0.0.1", self._browser_port)
        wire = _Wire(product, browser)
        self._wires.append(wire)
        pumps = [
            asyncio.create_task(wire.forward(from_product)),
            asyncio.create_task(wire.back(from_browser)),
        ]
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
        product.close()
        browser.close()
        self._wires.remove(wire)
        for pump in pumps:
            pump.cancel()
        await asyncio.gather(*pumps, return_exceptions=True)


class _Wire:
    def __init__(self, product, browser):
        self.product, self.browser = product, browser
        self.is_silent = self.is_websocket = False

    def cut(self):
        self.product.transport.abort()
        self.browser.transport.abort()

    async def forward(self, reader):
        while data := await reader.read(1 << 16):
            if not self.is_silent:
                self.browser.write(data)

    async def back(self, reader):
        head = await reader.readuntil(b"\r\n\r\n")
        self.product.write(head)
        self.is_websocket = b" 101 " in head
        while data := await (_frame(reader) if self.is_websocket else reader.read(1 << 16)):
            if not self.is_silent:
                self.product.write(data)


async def _frame(reader):
    head = await reader.readexactly(2)
    extended = await reader.readexactly({126: 2, 127: 8}.get(head[1], 0))
    return head + extended + await reader.readexactly(int.from_bytes(extended) if extended else head[1])
