"""What the product is measured against: the floor of a CDP round trip, and a poller."""

import asyncio
import contextlib

from agaa_tui.cdp.connection import open_connection
from tests.support.browser import socket_url

# It knows where the replica puts its buttons, and checks nothing.
FLOOR_OBSERVER = """
new MutationObserver((records) => {
  for (const record of records) for (const node of record.addedNodes) {
    if (!node.querySelectorAll) continue;
    globalThis.radio = node.querySelector("input[type=radio]");
    const button = [...node.querySelectorAll("button")].find((b) => /^(Run|Submit)/.test(b.textContent));
    if (button) { globalThis.button = button; return floor(radio?.checked === false ? "two" : "one"); }
  }
}).observe(document, { childList: true, subtree: true });
"""
FLOOR_CLICKS = {"one": ["button.click()"], "two": ["radio.click()", "button.click()"]}

POLLER = """
setInterval(function poll() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT);
  for (let element; (element = walker.nextNode()); ) {
    const text = element.textContent.trim().toLowerCase();
    const isLabel = text.length < 50 && ["run", "accept", "allow", "retry"].some((word) => text.startsWith(word));
    if (isLabel && element.tagName === "BUTTON" && /Reject/.test(element.closest(".card")?.textContent)) element.click();
  }
}, 1500);
"""  # noqa: E501


@contextlib.asynccontextmanager
async def floor(tab):
    """Observer, binding, click: one call for a button, and two in turn for a radio card."""
    clicking = set()

    async def click(steps):
        for expression in FLOOR_CLICKS[steps]:
            await call("Runtime.evaluate", expression=expression, contextId=context)

    def on_event(method, params, _):
        if method == "Runtime.bindingCalled":
            task = asyncio.create_task(click(params["payload"]))
            clicking.add(task)
            task.add_done_callback(clicking.discard)

    async with open_connection(socket_url(tab.driver.port)) as connection:
        reading = asyncio.create_task(connection.read(on_event))
        attached = await connection.call(
            "Target.attachToTarget", {"targetId": tab.target_id, "flatten": True}
        )

        def call(method, **params):
            return connection.call(method, params, attached["sessionId"])

        context = await isolated_world(call, tab)
        await call("Runtime.addBinding", name="floor", executionContextId=context)
        await call("Runtime.evaluate", expression=FLOOR_OBSERVER, contextId=context)
        try:
            yield
        finally:
            await asyncio.gather(*clicking)
            reading.cancel()


@contextlib.asynccontextmanager
async def poller(tab):
    await tab.call("Runtime.evaluate", expression=POLLER, contextId=await isolated_world(tab.call, tab))
    yield


async def isolated_world(call, tab):
    world = await call("Page.createIsolatedWorld", frameId=tab.target_id, worldName="baseline")
    return world["executionContextId"]
