"""A script's share of the page's main thread while tokens stream into a long transcript."""

from benchmarks.baselines import poller
from benchmarks.stage import report, watching, windows

SECONDS = 30
TOKEN_EVERY_MS = 10


def share_of_scripts_without_url(profile):
    """The page's own script has a URL. Time in the DOM and in built-ins goes to whoever called them."""
    nodes = {node["id"]: node for node in profile["nodes"]}
    entries = [nodes[child] for child in profile["nodes"][0]["children"]]
    counted = [
        node for node in entries if node["callFrame"]["scriptId"] != "0" and not node["callFrame"]["url"]
    ]
    for node in counted:
        counted.extend(nodes[child] for child in node.get("children", ()))
    ids = {node["id"] for node in counted}
    spans = zip(profile["samples"], profile["timeDeltas"][1:], strict=False)
    return sum(span for sample, span in spans if sample in ids) / (profile["endTime"] - profile["startTime"])


async def share(open_window, script):
    replica = await open_window(turns=1000)
    async with script(replica.tab):
        await replica.tab.call("Profiler.enable")
        await replica.tab.call("Profiler.setSamplingInterval", interval=500)
        await replica.tab.call("Profiler.start")
        await replica.call("stream", SECONDS * 1000 // TOKEN_EVERY_MS, TOKEN_EVERY_MS)
        profile = (await replica.tab.call("Profiler.stop"))["profile"]
    await replica.tab.close()
    rate = SECONDS * 1000 / TOKEN_EVERY_MS / ((profile["endTime"] - profile["startTime"]) / 1e6)
    return share_of_scripts_without_url(profile), rate


async def measure():
    async with windows() as open_window:
        (ours, rate), (theirs, _) = await share(open_window, watching), await share(open_window, poller)
    figures = f"{ours:.2%} at {rate:.0f} tokens/s, poller {theirs:.2%}: {ours / theirs:.2f} times"
    return report("main thread while streaming", figures, ours < 0.01 and ours <= theirs / 10)
