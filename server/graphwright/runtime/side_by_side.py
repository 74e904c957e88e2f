"""Work that runs side by side. A piece that has had to wait runs again as soon as its pause ends."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from graphwright_nodes.kit import Suspended

Key = TypeVar("Key", bound=Hashable)


class Wakes:
    """Tells the work of a pass about each pause that ends during it."""

    def __init__(self) -> None:
        self._listeners: dict[object, tuple[str, Callable[[str], None]]] = {}

    @contextmanager
    def listen(self, prefix: str, listener: Callable[[str], None]) -> Iterator[None]:
        """`listener` gets the rest of each pause's key that starts with `prefix`."""
        self._listeners[token := object()] = prefix, listener
        try:
            yield
        finally:
            del self._listeners[token]

    def wake(self, pause: str) -> None:
        for prefix, listener in self._listeners.values():
            if pause.startswith(prefix):
                listener(pause.removeprefix(prefix))


class SideBySide(Generic[Key]):
    """`admit` holds a piece back until it may start, and gives what to call after it; or None to skip it."""

    def __init__(
        self,
        work: Callable[[Key], Awaitable[None]],
        admit: Callable[[Key], Awaitable[Callable[[], None] | None]] | None = None,
    ) -> None:
        self._work, self._admit = work, admit
        self._queue: deque[Key] = deque()
        self._running: set[Key] = set()
        # Those that were added, or woken, while they ran.
        self._again: set[Key] = set()
        self._woken: set[Key] = set()
        self._changed = asyncio.Event()
        self.waiting: set[Key] = set()

    def add(self, keys: Iterable[Key]) -> None:
        for key in keys:
            if key in self._running:
                self._again.add(key)
            else:
                self._queue.append(key)
        self._changed.set()

    def wake(self, keys: Iterable[Key]) -> None:
        """One that is running may have looked at its pause just before that ended."""
        for key in keys:
            if key in self._running:
                self._woken.add(key)
            elif key in self.waiting:
                self.waiting.remove(key)
                self._queue.appendleft(key)
        self._changed.set()

    async def run(self) -> None:
        """Returns when each piece has finished or is `waiting`. One that fails cancels the others."""
        try:
            async with asyncio.TaskGroup() as group:
                while self._queue or self._running:
                    self._changed.clear()
                    while self._queue:
                        await self._start(group, self._queue.popleft())
                    if self._running:
                        await self._changed.wait()
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _start(self, group: asyncio.TaskGroup, key: Key) -> None:
        if self._admit is None:
            release = None
        elif (release := await self._admit(key)) is None:
            return
        self._running.add(key)
        task = group.create_task(self._run_one(key))
        if release:
            task.add_done_callback(lambda _: release())

    async def _run_one(self, key: Key) -> None:
        try:
            await self._work(key)
        except Suspended:
            self.waiting.add(key)
        self._running.remove(key)
        if key in self._again or (key in self._woken and key in self.waiting):
            self.waiting.discard(key)
            self._queue.appendleft(key)
        self._again.discard(key)
        self._woken.discard(key)
        self._changed.set()
