"""From a prompt's appearance to its click, on the page's clock."""

import asyncio
import json
import random
from statistics import median

from benchmarks.baselines import floor, poller
from benchmarks.stage import interface, report, watching, windows

ROUNDS, WARM_UP, PROMPTS = 3, 5, 25
# The page says that it waits for these. A wider grant is selected, so the radio card takes two clicks.
STEPS = {"button": {"shape": "bar"}, "radio": {"shape": "radio", "selected": 1, "waits": True}}
# name: (the page, our aim, the limit that fails a run), in times the floor. A hidden window draws nothing,
# so its floor is far lower while our own work stays the same.
PAGES = {
    "short": ({}, 1.5, 2.25),
    "1,000 turns": ({"turns": 1000}, 1.5, 1.5),
    "hidden": ({"hidden": True}, 3.0, 6.0),
}
# Nothing says that this one waits, so its command has to stand still before a rule answers it.
UNANNOUNCED = {"shape": "run"}
STILL_MS, MOST_EXTRA_MS = 250, 25
FOR_SCALE = [
    ("radio, short, with no sign of the pick", watching, STEPS["radio"] | {"plain": True}, (0.1, 0.15)),
    ("button, short, by the poller", poller, UNANNOUNCED, (0, 1.5)),
]


async def delays(replica, step, count, gaps=(0.1, 0.15)):
    """Uneven gaps keep the prompts out of step with the page's frames, and with the poller."""
    times, chance = [], random.Random(0)
    for number in range(count):
        shown = json.dumps(step | {"subject": f"npm test -- cart-{number} | tail -20"})
        answer = await replica.js(
            f"new Promise((done) => {{ replica.onAnswer = done; replica.show({shown}) }})"
        )
        times.append(answer["clicked"] - answer["shown"])
        await asyncio.sleep(chance.uniform(*gaps))
    return times


async def compare(open_window, page, aim, limit, product, name):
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
        goals = f"aim {aim} {'reached' if ours <= aim * least else 'NOT reached'}, limit {limit}"
        figures = f"{ours:.2f} ms, floor {least:.2f} ms: {ours / least:.2f} times; {goals}"
        met &= report(f"click, {card}, {name}", figures, ours <= limit * least)
    return met


async def standing_still(open_window):
    replica = await open_window()
    async with watching(replica.tab):
        times = await delays(replica, UNANNOUNCED, 15)
    await replica.tab.close()
    figures = f"{median(times):.0f} ms, least {min(times):.0f} ms, of which {STILL_MS} ms are the wait"
    met = min(times) >= STILL_MS and median(times) <= STILL_MS + MOST_EXTRA_MS
    return report("click, button that has to stand still", figures, met)


async def measure():
    async with windows() as open_window:
        met = [await compare(open_window, *page, watching, name) for name, page in PAGES.items()]
        met.append(await compare(open_window, *PAGES["short"], interface, "short, in the interface"))
        met.append(await standing_still(open_window))
        for name, clicker, step, gaps in FOR_SCALE:
            replica = await open_window()
            async with clicker(replica.tab):
                report(f"click, {name}", f"{median(await delays(replica, step, 15, gaps)):.0f} ms", None)
            await replica.tab.close()
    return all(met)
