"""A clock that stands still until the test moves it. The engine takes its time from its event loop."""

import asyncio
import math
import time

# Time moves in whole ticks, which a float holds exactly. Otherwise sums such as 0.3 + 0.2 would round
# according to the machine's uptime, and differently on the wall clock.
TICK = 2**-20


def _in_whole_ticks(moment):
    return math.ceil(moment / TICK) * TICK


class Clock:
    def __init__(self):
        self._loop = asyncio.get_running_loop()
        self.now = _in_whole_ticks(self._loop.time())
        self._loop.time = lambda: self.now
        self._wall_ahead = _in_whole_ticks(time.time() - self.now)
        # On Windows the loop runs a timer up to 16 ms early, and this clock would never catch up with it.
        self._resolution, self._loop._clock_resolution = self._loop._clock_resolution, TICK / 2

    def release(self):
        """Lets time run again, from where it stands."""
        del self._loop.time
        self._loop._clock_resolution = self._resolution
        real = self._loop.time
        ahead = self.now - real()
        self._loop.time = lambda: real() + ahead

    def wall(self):
        """Stands in for `time.time`."""
        return self._loop.time() + self._wall_ahead

    def suspend(self, seconds):
        """The machine sleeps: only the wall clock goes on."""
        self._wall_ahead += _in_whole_ticks(seconds)

    async def advance(self, seconds=0.0):
        """Runs every timer on the way in its turn, and returns when nothing is left to do."""
        end = _in_whole_ticks(self.now + seconds)
        while True:
            await asyncio.sleep(0)
            if self._loop._ready:
                continue
            due = min(
                (timer.when() for timer in self._loop._scheduled if not timer.cancelled()), default=end + 1
            )
            if due > end:
                self.now = end
                return
            self.now = max(self.now, _in_whole_ticks(due))
