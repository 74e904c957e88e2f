"""How often an API key or a webhook may start a run. Each server counts for itself, in memory."""

import math
import threading
import time
from collections.abc import Callable

from cachetools import TTLCache

from graphwright.errors import TooManyRequests
from graphwright.triggers.credentials import Caller

_MINUTE = 60


class Buckets:
    """A token bucket for each id. A bucket holds a minute's tokens, and fills evenly."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        # By id: how many tokens were missing, and when. After a minute, any bucket is full again.
        self._missing: TTLCache[str, tuple[float, float]] = TTLCache(math.inf, _MINUTE, clock)

    def take(self, id: str, per_minute: int) -> float:
        """Takes a token and returns 0, or returns the seconds until there is one."""
        with self._lock:
            now = self._clock()
            missing, then = self._missing.get(id, (0, now))
            missing = max(0, min(missing, per_minute) - (now - then) * per_minute / _MINUTE) + 1
            if missing > per_minute:
                return (missing - per_minute) * _MINUTE / per_minute
            self._missing[id] = missing, now
            return 0

    def give_back(self, id: str) -> None:
        with self._lock:
            if found := self._missing.get(id):
                self._missing[id] = found[0] - 1, found[1]


class RateLimits:
    def __init__(self, default: int) -> None:
        self.default, self._buckets = default, Buckets()

    def take(self, caller: Caller) -> None:
        limit = caller.rate_limit or self.default
        if seconds := math.ceil(self._buckets.take(caller.id, limit)):
            runs = "1 run" if limit == 1 else f"{limit:,} runs"
            message = f"This {caller.kind} may start {runs} a minute. Try again in {seconds} s."
            raise TooManyRequests("rate-limited", message, retry_after=seconds)

    def give_back(self, caller: Caller) -> None:
        self._buckets.give_back(caller.id)
