"""Wakes the threads that wait for something to change."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# The topic that stands for every topic. It is sent when notifications may have been lost.
EVERYTHING = "*"


class Patience:
    """Whether a request's client still wants an answer. Ending it wakes the request's waits."""

    def __init__(self) -> None:
        self.is_over = False
        self.waiters: list[threading.Event] = []

    def end(self) -> None:
        self.is_over = True
        for waiter in self.waiters:
            waiter.set()


patience: ContextVar[Patience | None] = ContextVar("patience", default=None)


class Changes:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[str, set[threading.Event]] = {}
        self._is_closed = False

    @property
    def is_closed(self) -> bool:
        """Whether to stop waiting: the process is about to exit, or this request's client has gone."""
        return self._is_closed or bool((client := patience.get()) and client.is_over)

    def close(self) -> None:
        """Tells requests to stop waiting, because the process is about to exit."""
        self._is_closed = True
        self.publish({EVERYTHING})

    def publish(self, topics: set[str]) -> None:
        with self._lock:
            for topic in self._waiting if EVERYTHING in topics else topics:
                for waiter in self._waiting.get(topic, ()):
                    waiter.set()

    @contextmanager
    def listen(self, topic: str) -> Iterator[threading.Event]:
        """To miss no change, start listening before you read the data."""
        waiter = threading.Event()
        if client := patience.get():
            client.waiters.append(waiter)
        with self._lock:
            self._waiting.setdefault(topic, set()).add(waiter)
        try:
            yield waiter
        finally:
            with self._lock:
                self._waiting[topic].remove(waiter)
                if not self._waiting[topic]:
                    del self._waiting[topic]
