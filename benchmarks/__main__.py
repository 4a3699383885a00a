"""python -m benchmarks [NAME...]. docs/performance.md has the method. Exits with 1 if a limit is passed."""

import asyncio
import compileall
import sys

import agaa_tui
from benchmarks import day, guard, hook, latency, looking, resources, restore, scripts, startup, streaming
from benchmarks.stage import scratch_home

BENCHMARKS = {
    "latency": lambda: asyncio.run(latency.measure()),
    "streaming": lambda: asyncio.run(streaming.measure()),
    "startup": startup.measure,
    "resources": lambda: asyncio.run(resources.measure()),
    "hook": hook.measure,
    "restore": restore.measure,
    "looking": looking.measure,
    "scripts": scripts.measure,
    "day": day.measure,
    "guard": lambda: guard.main() == 0,
}


def main(names):
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"No benchmark is named {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}.")
    # As an install does, even where Python is told to write no bytecode.
    compileall.compile_dir(agaa_tui.__path__[0], quiet=1)
    met = True
    for name in names or BENCHMARKS:
        with scratch_home():
            met &= BENCHMARKS[name]()
    return 0 if met else 1


sys.exit(main(sys.argv[1:]))
