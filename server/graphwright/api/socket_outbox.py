"""The queue of packets that wait to be sent to one socket."""

import queue
import threading
from collections import deque
from collections.abc import Callable

from engineio.packet import Packet

from graphwright.storage.paging import STREAM_BYTES

# Python's Socket.IO client refuses a long-polling answer of more than 16 packets.
_PACKETS_AT_ONCE = 12


def _size(packet: Packet) -> int:
    return len(packet.data) if isinstance(packet.data, str | bytes) else 0


class Outbox:
    """In place of Engine.IO's `queue.Queue`. It tells how much waits, and hands that out a little at a time.

    Engine.IO takes a batch with one blocking `get`, and then with `block=False` until there is no more.
    """

    def __init__(self) -> None:
        self._packets: deque[Packet] = deque()
        self._changed = threading.Condition()
        self._bytes = self._in_batch = 0
        self._is_closed = False
        # Called when the client begins to take a batch, and with each further packet.
        self.on_taken: Callable[[], None] = lambda: None

    @property
    def is_full(self) -> bool:
        return self._bytes >= STREAM_BYTES

    @property
    def is_empty(self) -> bool:
        return not self._packets

    def put(self, packet: Packet | None) -> None:
        """None closes it."""
        with self._changed:
            if packet is None:
                self._is_closed = True
            elif not self._is_closed:
                self._packets.append(packet)
                self._bytes += _size(packet)
            self._changed.notify_all()

    def get(self, block: bool = True, timeout: float | None = None) -> Packet | None:
        with self._changed:
            self._in_batch = 1 if block else self._in_batch + 1
            has_more = self._changed.wait_for(
                lambda: self._packets or self._is_closed, timeout if block else 0
            )
            if not has_more or self._in_batch > _PACKETS_AT_ONCE:
                raise queue.Empty
            if not self._packets:
                return None
            self._bytes -= _size(packet := self._packets.popleft())
        self.on_taken()
        return packet

    def task_done(self) -> None: ...

    def join(self) -> None:
        """Doesn't wait, because a client may never read."""
