"""Shares a limited number of child processes between workflows. All of it runs on one event loop."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from graphwright.team_code.child import Child
from graphwright.team_code.setup import Setup


@dataclass(frozen=True)
class Limits:
    processes: int = 16
    memory_mb: int = 2048
    idle_seconds: float = 300


class Pool:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._held: Counter[str] = Counter()
        self._waiting: dict[asyncio.Future[None], str] = {}
        self._idle: dict[Child, asyncio.TimerHandle] = {}

    @asynccontextmanager
    async def place(self, owner: str) -> AsyncIterator[None]:
        """The right to use one child. An owner gets another only while it holds fewer than are free."""
        turn = asyncio.get_running_loop().create_future()
        self._waiting[turn] = owner
        self._give_turns()
        try:
            await turn
            yield
        finally:
            if self._waiting.pop(turn, None) is None:
                self._held -= Counter([owner])
                self._give_turns()

    def _give_turns(self) -> None:
        while ready := [turn for turn in self._waiting if not turn.cancelled()]:
            turn = min(ready, key=lambda each: self._held[self._waiting[each]])
            if self._held[self._waiting[turn]] >= self._limits.processes - self._held.total():
                return
            self._held[self._waiting.pop(turn)] += 1
            turn.set_result(None)

    async def take(self, setup: Setup) -> Child:
        """The child that was used last, so that the others grow idle and end."""
        while self._idle:
            child, timer = self._idle.popitem()
            timer.cancel()
            if child.is_alive and child.setup == setup:
                return child
            child.kill()
        return await Child.start(setup)

    def give_back(self, child: Child) -> None:
        # A slow leak ends here, between calls, and so fails none.
        if child.memory(with_descendants=False) > self._limits.memory_mb * 1024**2 / 2:
            child.kill()
        else:
            loop = asyncio.get_running_loop()
            self._idle[child] = loop.call_later(self._limits.idle_seconds, self._end_idle, child)

    def _end_idle(self, child: Child) -> None:
        del self._idle[child]
        child.kill()
