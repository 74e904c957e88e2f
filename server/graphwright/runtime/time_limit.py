"""A visit's timeout. It lasts through the visit's pauses, and stands still while one waits for a person."""

import time
from typing import TYPE_CHECKING
from uuid import uuid4

from graphwright.runtime import keys
from graphwright.runtime.host import Pause

if TYPE_CHECKING:
    from graphwright.runtime.visit import Visit


class TimeLimit:
    """Its memo has the seconds left at the last pause. If they count down, also the time and a timer."""

    def __init__(self, visit: "Visit", seconds: float) -> None:
        self._visit, self._host, self._memo = visit, visit.host, visit.node.id + keys.TIME
        is_going_on = visit.is_reentry and visit.attempt == 1
        saved = self._host.recall(visit.step_key, self._memo)
        if saved and not is_going_on:
            self._host.remember(visit.step_key, self._memo, saved := False)
        self._left: float = saved[0] if saved else seconds
        self._began: float = (saved and saved[1]) or time.time()
        self._alarm: str | None = saved[2] if saved else None
        if self._alarm and self._host.end_of(self._alarm):  # Another worker's clock may be behind.
            self._left = 0

    @property
    def left(self) -> float:
        return max(0.0, self._left - (time.time() - self._began))

    async def note_pause(self) -> None:
        """A visit that waits only for timers or events needs a timer of its own, to end it."""
        visit, left = self._visit, self.left
        if await self._host.waits_for_person(keys.inside(visit.key)):
            self.end()
            self._host.remember(visit.step_key, self._memo, [left, None, None])
            return
        if not (self._alarm and self._host.is_open(self._alarm)):
            self._alarm = f"{keys.inside(visit.key)}timeout {uuid4().hex}"
            self._host.remember(visit.step_key, self._memo, [left, time.time(), self._alarm])
        visit.scope.wait_for(Pause(self._alarm, "timeout", visit.path, visit.place, left), visit)

    def end(self) -> None:
        if self._alarm:
            self._host.close_pauses(self._alarm)
