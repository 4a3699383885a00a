"""From a prompt's appearance to its click, on the page's clock."""

import asyncio
import json
from statistics import median

from benchmarks.baselines import floor, poller
from benchmarks.stage import interface, report, watching, windows

TARGET = 3.0
ROUNDS, WARM_UP, PROMPTS, GAP = 3, 10, 30, 0.06
STEPS = {"button": {"shape": "run"}, "radio": {"shape": "radio", "selected": 1}}
PAGES = {"short": {}, "hidden": {"hidden": True}, "1,000 turns": {"turns": 1000}}


async def delays(replica, step, count, gap=GAP):
    times = []
    for number in range(count):
        shown = json.dumps(step | {"subject": f"npm test -- cart-{number} | tail -20"})
        answer = await replica.js(
            f"new Promise((done) => {{ replica.onAnswer = done; replica.show({shown}) }})"
        )
        times.append(answer["clicked"] - answer["shown"])
        await asyncio.sleep(gap)
    return times


async def compare(open_window, page, product, name):
    """The floor and the product take turns, each on a fresh copy of the page."""
    times = {(clicker, card): [] for clicker in (floor, product) for card in STEPS}
    for clicker in (floor, product) * ROUNDS:
        replica = await open_window(**page)
        async with clicker(replica.tab):
            for card, step in STEPS.items():
                times[clicker, card] += (await delays(replica, step, WARM_UP + PROMPTS))[WARM_UP:]
        await replica.tab.close()
    met = True
    for card in STEPS:
        ours, least = median(times[product, card]), median(times[floor, card])
        figures = f"{ours:.2f} ms, floor {least:.2f} ms: {ours / least:.2f} times"
        met &= report(f"click, {card}, {name}", figures, ours <= TARGET * least)
    return met


async def measure():
    async with windows() as open_window:
        met = [await compare(open_window, page, watching, name) for name, page in PAGES.items()]
        met.append(await compare(open_window, {}, interface, "short, in the interface"))
        replica = await open_window()
        async with poller(replica.tab):
            # A gap that does not divide its period lets prompts fall all over it.
            times = [(await delays(replica, STEPS["button"], 1, 0.17 * turn))[0] for turn in range(9)]
        report("click, button, short, by the poller", f"{median(times):.0f} ms", None)
    return all(met)
