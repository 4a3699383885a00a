"""The interface over a real page in Chromium."""

import json

from agaa_tui.config.validate import read_config
from agaa_tui.ide.cdp_source import CdpSource
from tests.cdp.markup import PAGE, SIDE_PANEL, box, row, shell_line
from tests.support.waiting import until


async def test_a_taught_prompt_becomes_an_ordinary_request(open_app, browser, site, paths):
    card = box("Befehl ausführen?", shell_line("make docs"), row("Nein", "Los"))
    site.pages["/workbench/workbench.html"] = PAGE + SIDE_PANEL
    tab = await browser.open(site.url("/workbench/workbench.html"))
    source = CdpSource((browser.port,), read_config(paths))
    ui = await open_app((120, 35), source=source)
    await tab.js(f"put({json.dumps(card)}, '#steps')")
    await ui.sees("Not recognised", "i teach")
    await ui.settle()
    await ui.press("i", "1", "1")
    await ui.sees("Which choice rejects?", "1 Nein")  # Only "Los" can approve, so that is not asked.
    await ui.press("1")
    await ui.sees("It will wait for you", "Approves Los", "Rejects Nein")
    await ui.press("y")
    await ui.sees("Command ·", "$ make docs", "a Los", "r Nein")
    await ui.settle()
    await ui.press("a")
    assert await until(lambda: tab.js("clicks")) == ["Los"]
