"""Notices that this whole process has stood still, as a stopped or migrated container does."""

import math
import threading
import time

_TICK_SECONDS = 1
_FREEZE_SECONDS = 4
# The time limits that passed during a freeze all fire within this time after it.
_WAKING_SECONDS = 3


class Freezes:
    def __init__(self) -> None:
        self._last_tick, self._woke_at = (time.monotonic(), time.process_time()), -math.inf
        threading.Thread(target=self._keep_ticking, name="freezes", daemon=True).start()

    def has_just_ended(self) -> bool:
        return self._is_tick_missing() or time.monotonic() - self._woke_at < _WAKING_SECONDS

    def _is_tick_missing(self) -> bool:
        """A process that was only busy has used the processor meanwhile."""
        at, used = self._last_tick
        return (time.monotonic() - at) - (time.process_time() - used) > _FREEZE_SECONDS

    def _keep_ticking(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            if self._is_tick_missing():
                self._woke_at = time.monotonic()
            self._last_tick = time.monotonic(), time.process_time()
