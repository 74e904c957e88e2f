"""One client's Engine.IO connection: sending on it, and closing it for good."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from engineio import packet
from engineio.exceptions import SocketIsClosedError
from pydantic_core import to_json

from graphwright.accounts.person import Person
from graphwright.api.capacity import Place
from graphwright.api.socket_outbox import Outbox
from graphwright.errors import bad_input

# A poll, a post and an upgrade. Each holds a thread.
MAX_REQUESTS = 3
_LAST_WORDS_SECONDS = 1
_POLL_SECONDS = 0.02


def event_packet(name: str, data: object) -> str:
    """The Socket.IO packet for an event. It is made once for all watchers."""
    return "2" + to_json([name, data]).decode()


class Link:
    """Any thread may call its methods, except `request`."""

    def __init__(
        self, engine: Any, id: str, loop: asyncio.AbstractEventLoop, on_room: Callable[["Link"], None]
    ) -> None:
        self._engine, self.id, self._socket, self._loop = engine, id, engine.sockets[id], loop
        self._outbox: Outbox = self._socket.queue
        self._outbox.on_taken = lambda: on_room(self)
        # Engine.IO's own would keep a thread asleep for each socket, also after it has closed.
        self._socket.schedule_ping = self._schedule_ping
        self._requests: list[Callable[[], None]] = []
        self.is_closing = self.is_refused = False
        # Both are set once the client has signed in.
        self.person: Person | None = None
        self.place: Place | None = None
        # The person in each workspace that a message has acted in. The link ends with any of these roles.
        self.roles: frozenset[Person] = frozenset()

    @property
    def is_full(self) -> bool:
        """While it is, send nothing more. `on_room` is called whenever the client has taken something."""
        return self._outbox.is_full

    def send(self, packets: list[str]) -> None:
        with suppress(SocketIsClosedError):
            for data in packets:
                self._socket.send(packet.Packet(packet.MESSAGE, data))

    def later(self, seconds: float, action: Callable[[], None]) -> None:
        self._loop.call_soon_threadsafe(self._loop.call_later, seconds, action)

    def close(self) -> None:
        """The client gets a moment to take what was sent before."""
        if not self.is_closing:
            self.is_closing = True
            asyncio.run_coroutine_threadsafe(self._close(), self._loop)

    def closed(self) -> None:
        self.is_closing = True
        if self.place:
            self.place.leave()
        self.later(_LAST_WORDS_SECONDS, self._end_requests)

    @contextmanager
    def request(self, end: Callable[[], None] = lambda: None) -> Iterator[None]:
        """A poll, a post or an upgrade. An upgrade may wait forever, so a closed link calls its `end`."""
        if len(self._requests) >= MAX_REQUESTS:
            raise bad_input("This socket has too many requests open.")
        self._requests.append(end)
        try:
            yield
        finally:
            self._requests.remove(end)

    def _end_requests(self) -> None:
        for end in self._requests:
            end()

    async def _close(self) -> None:
        deadline = time.monotonic() + _LAST_WORDS_SECONDS
        while not self._outbox.is_empty and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_SECONDS)
        self._socket.close(wait=False)
        self._engine.sockets.pop(self.id, None)

    def _schedule_ping(self) -> None:
        if self._socket.last_ping:
            self._socket.last_ping = None
            self.later(self._engine.ping_interval, self._ping)

    def _ping(self) -> None:
        with suppress(SocketIsClosedError):
            self._socket.last_ping = time.time()
            self._socket.send(packet.Packet(packet.PING))
