"""Processor and memory at rest, and memory over many approvals."""

import asyncio

import psutil

from benchmarks.stage import interface, report, windows

MIB = 1024 * 1024
IDLE_SECONDS = 30
# The replica's own transcript and records are emptied, so that what grows is ours.
APPROVALS = """
new Promise((done) => {
  let left = %d;
  const next = () =>
    replica.show({ shape: left %% 2 ? "run" : "radio", subject: `echo ${Math.random()}`, waits: true });
  replica.onAnswer = () => {
    replica.answers.length = replica.clicks.length = 0;
    document.querySelector(".scroller").firstChild.replaceChildren();
    if (left--) next(); else done();
  };
  left--, next();
})
"""


async def idle():
    async with windows() as open_window:
        replicas = [await open_window() for _ in range(10)]
        async with interface(replicas[0].tab, panels=10) as started:
            process = psutil.Process(started.pid)
            await asyncio.sleep(3)
            process.cpu_percent()
            await asyncio.sleep(IDLE_SECONDS)
            share, memory = process.cpu_percent(), process.memory_info().rss / MIB
    return report(
        "idle with 10 windows", f"{share:.1f}% of a core, {memory:.0f} MiB", share < 1 and memory < 70
    )


async def many_approvals():
    async def after(approvals):
        await replica.js(APPROVALS % approvals)
        await asyncio.sleep(1)
        await replica.tab.call("HeapProfiler.collectGarbage")
        heap = (await replica.tab.call("Runtime.getHeapUsage"))["usedSize"] / MIB
        nodes = (await replica.tab.call("Memory.getDOMCounters"))["nodes"]
        return psutil.Process(started.pid).memory_info().rss / MIB, heap, nodes

    async with windows() as open_window:
        replica = await open_window()
        async with interface(replica.tab) as started:
            before, later = await after(2_000), await after(10_000)
    python = f"{before[0]:.1f} MiB, then {later[0]:.1f} MiB"
    page = f"{before[1]:.2f} MiB and {before[2]} nodes, then {later[1]:.2f} MiB and {later[2]}"
    # SQLite's page cache may still be filling, up to 2 MiB.
    met = report("10,000 approvals, Python", python, later[0] - before[0] < 3)
    return met & report(
        "10,000 approvals, page", page, later[1] - before[1] < 0.5 and later[2] < 2 * before[2]
    )


async def measure():
    return await idle() & await many_approvals()
