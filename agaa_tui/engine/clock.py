"""The engine's time is its event loop's, which never steps back and which a test can move."""

import asyncio
import time

from msgspec import Struct


def now() -> float:
    return asyncio.get_running_loop().time()


class Expiry(Struct, frozen=True):
    """The end of a permission. Either clock ends it, since the loop's stands still while a laptop sleeps."""

    monotonic: float
    wall: float

    @classmethod
    def after(cls, seconds: float) -> "Expiry":
        return cls(now() + seconds, time.time() + seconds)

    def seconds_left(self) -> float:
        return min(self.monotonic - now(), self.wall - time.time())
