"""Dispatch for a run that lives only as long as its command."""

import asyncio

from graphwright.runs import pauses
from graphwright.runs.advance import advance
from graphwright.runs.engine import Engine


class DirectDispatcher:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        engine.dispatcher = self

    def advance(self, run: str, turn: int) -> None:
        asyncio.run_coroutine_threadsafe(advance(self._engine, run, turn), self._engine.loop)

    def expire(self, pause: str, seconds: float) -> None:
        loop = self._engine.loop
        loop.call_soon_threadsafe(
            loop.call_later, seconds, loop.run_in_executor, None, pauses.expire, self._engine, pause
        )
