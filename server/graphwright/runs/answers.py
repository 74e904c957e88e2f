"""Brings an answer, a timer or an event to a run while this process executes it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from graphwright.runs import events
from graphwright.runs.host import RunHost
from graphwright.runtime.host import HostError
from graphwright.storage.changes import EVERYTHING
from graphwright.storage.database import Database
from graphwright_nodes.kit import Suspended

log = logging.getLogger(__name__)


class Answers:
    def __init__(self, database: Database) -> None:
        self._watchers: dict[str, dict[asyncio.Event, asyncio.AbstractEventLoop]] = {}
        database.listeners.append(self._on_changes)

    @contextmanager
    def watch(self, run: str) -> Iterator[asyncio.Event]:
        """The event is set whenever a pause of the run may have ended, in any process."""
        topic, news = events.answers_topic(run), asyncio.Event()
        self._watchers.setdefault(topic, {})[news] = asyncio.get_running_loop()
        try:
            yield news
        finally:
            del self._watchers[topic][news]
            if not self._watchers[topic]:
                del self._watchers[topic]

    def _on_changes(self, topics: set[str]) -> None:
        """Any thread calls this."""
        for topic in list(self._watchers) if EVERYTHING in topics else topics:
            for news, loop in self._watchers.get(topic, {}).copy().items():
                loop.call_soon_threadsafe(news.set)


async def while_taking_answers(
    host: RunHost, news: asyncio.Event, work: Callable[[], Awaitable[None]]
) -> None:
    """Raises Suspended only if `work` has had every answer that was taken. Any other stays `unseen`."""

    async def take() -> None:
        while await news.wait():
            news.clear()
            try:
                await host.take_answers()
            except HostError:
                return  # The work gets this too.
            except Exception:
                log.exception("Run %s gets its answers only when it has to wait", host.run_id)

    woken: list[str] = []
    taking = asyncio.create_task(take())
    try:
        with host.wakes.listen("", woken.append):
            while True:
                woken.clear()
                try:
                    return await work()
                except Suspended:
                    if not woken:
                        raise
    finally:
        taking.cancel()
