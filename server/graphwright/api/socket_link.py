"""One client's Socket.IO connection: what waits to be sent on it, and closing it for good."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from pydantic_core import to_json

from graphwright.accounts.person import Person
from graphwright.api.capacity import Place
from graphwright.storage.paging import STREAM_BYTES

# Python's Socket.IO client refuses a long-polling answer of more than 16 packets.
_PACKETS_AT_ONCE = 12
_LAST_WORDS_SECONDS = 1


def event_packet(name: str, data: object) -> str:
    """The Socket.IO packet for an event. It is made once for all watchers, and not on the event loop."""
    return "2" + to_json([name, data]).decode()


class Link:
    """Engine.IO's own queue has no limit, so packets wait here, where the sender can see how many do."""

    def __init__(self, engine: Any, id: str, on_room: Callable[["Link"], None]) -> None:
        self._engine, self.id, self._socket = engine, id, engine.sockets[id]
        self._loop, self._on_room = asyncio.get_running_loop(), on_room
        self._packets: deque[str] = deque()
        self._unsent_bytes, self._lock = 0, threading.Lock()
        self._has_packets = asyncio.Event()
        self._sending = self._loop.create_task(self._keep_sending())
        self._closing: asyncio.Task[None] | None = None
        self._requests: set[asyncio.Timeout] = set()
        # Both are set once the client has signed in.
        self.person: Person | None = None
        self.place: Place | None = None

    @property
    def is_full(self) -> bool:
        """While it is, send nothing more. `on_room` is called whenever the client has taken something."""
        return self._unsent_bytes >= STREAM_BYTES

    @property
    def is_closing(self) -> bool:
        return self._closing is not None or self._socket.closing

    def send(self, packets: list[str]) -> None:
        """Any thread may call it."""
        with self._lock:
            self._packets += packets
            self._unsent_bytes += sum(map(len, packets))
        self._loop.call_soon_threadsafe(self._has_packets.set)

    def close(self) -> None:
        """What Socket.IO has queued by the end of the current event is still sent."""
        if not self.is_closing:
            self._closing = self._loop.create_task(self._close())

    @asynccontextmanager
    async def request(self) -> AsyncIterator[None]:
        """A poll or an upgrade. Engine.IO may wait forever, so it times out once the link has closed."""
        async with asyncio.timeout(None) as timeout:
            self._requests.add(timeout)
            try:
                yield
            finally:
                self._requests.remove(timeout)

    def closed(self) -> None:
        self._sending.cancel()
        for timeout in self._requests:
            timeout.reschedule(self._loop.time() + _LAST_WORDS_SECONDS)
        if self.place:
            self.place.leave()
        # Engine.IO would leave a WebSocket open until the client closes it. None ends its writer.
        self._loop.call_soon(self._socket.queue.put_nowait, None)

    async def _keep_sending(self) -> None:
        while await self._has_packets.wait():
            self._has_packets.clear()
            while self._packets:
                batch = [self._packets.popleft() for _ in range(min(len(self._packets), _PACKETS_AT_ONCE))]
                for packet in batch:
                    await self._engine.send(self.id, packet)
                await self._socket.queue.join()
                with self._lock:
                    self._unsent_bytes -= sum(map(len, batch))
                self._on_room(self)

    async def _close(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._socket.queue.join(), _LAST_WORDS_SECONDS)
        await self._socket.close(wait=False)
        self._engine.sockets.pop(self.id, None)
